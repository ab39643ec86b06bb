//! Draws triangles from above into a field of heights, and shades that.

use std::io;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3};

use super::Frame;

/// The colours of the ground, from the lowest height to the highest.
const RAMP: [[f32; 3]; 6] =
    [[38., 70., 96.], [62., 124., 118.], [104., 158., 98.], [182., 186., 112.], [196., 158., 120.], [244., 240., 232.]];
/// Towards a light at the top left.
const LIGHT: Vec3 = Vec3::new(-0.5, -0.5, std::f32::consts::FRAC_1_SQRT_2);

/// Whatever is in a later layer hides the earlier ones, at any height. The top of a large box would otherwise hide
/// all that stands inside it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Layer {
    Empty,
    LargeBox,
    Landscape,
    /// Geometry such as a sea, which a higher landscape does hide.
    Expanse,
    Geometry,
}

/// One tile, with a border of one pixel so that shading has no seams.
pub(super) struct HeightField<'a> {
    frame: &'a Frame,
    ceiling: f64,
    /// In the whole image's pixels, with the border.
    corner: IVec2,
    size: IVec2,
    /// The topmost box, and the highest geometry.
    samples: Vec<[(Layer, f32); 2]>,
}

impl<'a> HeightField<'a> {
    pub fn new(frame: &'a Frame, ceiling: Option<f64>, corner: UVec2, size: UVec2) -> Self {
        let (corner, size) = (corner.as_ivec2() - 1, size.as_ivec2() + 2);
        Self {
            frame,
            ceiling: ceiling.unwrap_or(f64::INFINITY),
            corner,
            size,
            samples: vec![[(Layer::Empty, f32::MIN); 2]; size.x as usize * size.y as usize],
        }
    }

    /// Marks the pixel under `point`, so that what is smaller than a pixel still shows.
    pub fn draw_point(&mut self, point: DVec3, layer: Layer) {
        self.raise(self.frame.to_pixels(point).floor().as_ivec2(), layer, point.z);
    }

    pub fn draw_triangle(&mut self, corners: [DVec3; 3], layer: Layer) {
        let [a, b, c] = corners.map(|corner| self.frame.to_pixels(corner));
        let area = (b - a).perp_dot(c - a);
        if !area.is_normal() {
            return;
        }
        let first = (a.min(b).min(c) - 0.5).ceil().as_ivec2().max(self.corner);
        let last = (a.max(b).max(c) - 0.5).floor().as_ivec2().min(self.corner + self.size - 1);
        let heights = DVec3::from(corners.map(|corner| corner.z));
        for (y, x) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (y, x))) {
            let centre = DVec2::new(x.into(), y.into()) + 0.5;
            let [a, b, c] = [a - centre, b - centre, c - centre];
            let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b)) / area;
            if weights.min_element() >= -1e-9 {
                self.raise(IVec2::new(x, y), layer, weights.dot(heights));
            }
        }
    }

    fn raise(&mut self, pixel: IVec2, layer: Layer, height: f64) {
        let at = pixel.saturating_sub(self.corner);
        if at.min_element() >= 0 && at.cmplt(self.size).all() && height <= self.ceiling {
            let index = self.index(at);
            let ([boxes, geometry], sample) = (&mut self.samples[index], (layer, height as f32));
            match layer {
                Layer::Expanse | Layer::Geometry if sample.1 > geometry.1 => *geometry = sample,
                Layer::LargeBox | Layer::Landscape if sample > *boxes => *boxes = sample,
                _ => {}
            }
        }
    }

    fn seen(&self, index: usize) -> (Layer, f32) {
        match self.samples[index] {
            [boxes, (Layer::Empty, _)] => boxes,
            [land @ (Layer::Landscape, top), (Layer::Expanse, height)] if height < top => land,
            [_, (_, height)] => (Layer::Geometry, height),
        }
    }

    fn index(&self, at: IVec2) -> usize {
        at.y as usize * self.size.x as usize + at.x as usize
    }

    /// Where nothing was drawn the image is transparent.
    pub fn to_png(&self) -> io::Result<Vec<u8>> {
        let UVec2 { x: width, y: height } = (self.size - 2).as_uvec2();
        let mut image =
            tiny_skia::Pixmap::new(width, height).ok_or_else(|| io::Error::other("the tile is too large"))?;
        let pixels = (1..self.size.y - 1).flat_map(|y| (1..self.size.x - 1).map(move |x| IVec2::new(x, y)));
        for (rgba, at) in image.data_mut().as_chunks_mut().0.iter_mut().zip(pixels) {
            *rgba = self.color(self.index(at));
        }
        image.encode_png().map_err(io::Error::other)
    }

    fn color(&self, index: usize) -> [u8; 4] {
        let (layer, height) = self.seen(index);
        if layer == Layer::Empty {
            return [0; 4];
        }
        let row = self.size.x as usize;
        let neighbours = [index - 1, index + 1, index - row, index + row].map(|index| self.seen(index));
        let [west, east, north, south] = neighbours.map(|(other, beside)| if other == layer { beside } else { height });
        let run = 2.0 * self.frame.centimetres_per_pixel as f32;
        let lit = Vec3::new(west - east, north - south, run).normalize_or(Vec3::Z).dot(LIGHT) / LIGHT.z;
        let is_rim = neighbours.iter().any(|&(other, _)| other < layer);
        let shade = if is_rim { 0.5 } else { 0.45 + 0.55 * lit.max(0.0) };
        let base = self.ramp(height);
        // Boxes that only stand for an area recede.
        let base = if layer == Layer::Geometry { base } else { base.lerp(Vec3::splat(215.0), 0.45) };
        (base * shade).extend(255.0).to_array().map(|part| part as u8)
    }

    fn ramp(&self, height: f32) -> Vec3 {
        let [low, high] = self.frame.height_range;
        // Most of a world is near its lowest level, so that is where the colours change fastest.
        let place = ((f64::from(height) - low) / (high - low)).clamp(0.0, 1.0).sqrt() as f32 * (RAMP.len() - 1) as f32;
        let step = (place as usize).min(RAMP.len() - 2);
        Vec3::from(RAMP[step]).lerp(RAMP[step + 1].into(), place - step as f32)
    }
}
