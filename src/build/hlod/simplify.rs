//! Merges shapes into one mesh and simplifies that with `meshopt`.

use std::sync::Arc;

use glam::DVec3;
use meshopt::{SimplifyOptions, VertexDataAdapter};

use crate::build::mesh::{self, Joined, MAX_TRIANGLES, Mesh, Shape};

/// Simplification stops at whichever of these it reaches first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Target {
    pub triangles: Option<usize>,
    /// In centimetres.
    pub error: Option<f64>,
}

pub(super) struct Simplified {
    pub mesh: Mesh,
    /// How far the surface has moved, in centimetres and as `meshopt` estimates it.
    pub error: f64,
}

/// `None` if there are too many triangles to merge, even with each mesh thinned out first.
pub(super) fn merge_and_simplify(shapes: &[Shape], origin: DVec3, target: Target) -> Option<Simplified> {
    let (sections, earlier_error) = match mesh::merge(shapes, origin) {
        Some(sections) => (sections, 0.0),
        None => {
            let (shapes, error) = thinned(shapes);
            (mesh::merge(&shapes, origin)?, error)
        }
    };
    let Simplified { mesh, error } = simplify(&Joined::new(sections), target);
    Some(Simplified { mesh, error: error + earlier_error })
}

/// Simplifies each mesh once, for all its placements, so that a dense forest fits in memory when merged.
fn thinned(shapes: &[Shape]) -> (Vec<Shape>, f64) {
    let share = MAX_TRIANGLES as f64 / 2.0 / mesh::triangle_count(shapes) as f64;
    let mut done = rustc_hash::FxHashMap::default();
    let mut worst: f64 = 0.0;
    let mut thin = |shape: &Shape| {
        let full = shape.mesh.as_ref()?;
        let (mesh, error) = done.entry((full.digest(), shape.materials.clone())).or_insert_with(|| {
            let sections = shape.sections().map(|(section, material)| mesh::Section { material, ..section.clone() });
            let triangles = Some((full.triangle_count() as f64 * share).ceil() as usize);
            let Simplified { mesh, error } =
                simplify(&Joined::new(sections.collect()), Target { triangles, error: None });
            (Arc::new(mesh), error)
        });
        let axes = shape.matrices.iter().flat_map(|matrix| [matrix.x_axis, matrix.y_axis, matrix.z_axis]);
        worst = axes.map(|axis| axis.length() * *error).fold(worst, f64::max);
        Some(Shape::new(shape.name.clone(), mesh.clone(), shape.matrices.clone()))
    };
    (shapes.iter().filter_map(&mut thin).collect(), worst)
}

fn simplify(joined: &Joined, target: Target) -> Simplified {
    let adapter = VertexDataAdapter::new(meshopt::typed_to_bytes(&joined.positions), size_of::<[f32; 3]>(), 0);
    let (indices, error) = match adapter {
        Ok(vertices) if !joined.indices.is_empty() => reduce(&joined.indices, &vertices, target),
        _ => (Vec::new(), 0.0),
    };
    Simplified { mesh: joined.select(&indices), error: error.into() }
}

fn reduce(indices: &[u32], vertices: &VertexDataAdapter, target: Target) -> (Vec<u32>, f32) {
    let wanted = target.triangles.map_or(0, |triangles| triangles.saturating_mul(3)).min(indices.len());
    let collapse = |limit: f32| {
        let mut error = 0.0;
        (meshopt::simplify(indices, vertices, wanted, limit, SimplifyOptions::ErrorAbsolute, Some(&mut error)), error)
    };
    let mut result = collapse(target.error.map_or(f32::MAX, |error| error as f32));
    // A cell of things that are all smaller than the error would have an empty proxy.
    for _ in 0..8 {
        if !result.0.is_empty() {
            break;
        }
        result = collapse(result.1 / 2.0);
    }
    if result.0.is_empty() {
        result = (indices.to_vec(), 0.0);
    }
    // Collapsing edges stops at seams and borders; clustering vertices does not.
    if target.error.is_none() && result.0.len() > wanted {
        let mut relative_error = 0.0;
        let clustered = meshopt::simplify_sloppy(&result.0, vertices, wanted, f32::MAX, Some(&mut relative_error));
        if !clustered.is_empty() {
            result = (clustered, result.1 + relative_error * meshopt::simplify_scale(vertices));
        }
    }
    result
}
