//! The engine's selection by brute force: every shape against every cell, with angles where the library uses cross
//! products. It shares no code with the library. The benchmark shares this file.

use std::f64::consts::{PI, TAU};

use worldcook::cooked::{CellEntry, DataLayerEntry, GridEntry, Manifest};
use worldcook::stream::{GridFilter, Radius, Shape, Source};
use worldcook::world::{Aabb, DQuat, DVec3, DataLayerOperator, DataLayerState, HashKind};

pub struct Model<'a> {
    manifest: &'a Manifest,
    /// For each grid, its spatial cells: the place in the manifest, and the bounds.
    grids: Vec<Vec<(usize, Aabb)>>,
    /// For each cell, the most that its layers allow.
    ceilings: Vec<DataLayerState>,
    without_sources: Vec<DataLayerState>,
    pub z_culling: bool,
}

impl<'a> Model<'a> {
    /// With the data layers in their initial states.
    pub fn new(manifest: &'a Manifest) -> Self {
        let cells_of = |grid: &GridEntry| {
            let cells = manifest.cells.iter().enumerate();
            let own = cells.filter(|(_, cell)| cell.spatial && cell.grid.as_ref() == Some(&grid.name));
            own.filter_map(|(index, cell)| Some((index, cell.bounds?))).collect()
        };
        let ceilings: Vec<_> = manifest.cells.iter().map(|cell| ceiling(manifest, cell)).collect();
        let alone = |(cell, &ceiling): (&CellEntry, _)| if cell.spatial { DataLayerState::Unloaded } else { ceiling };
        let without_sources = manifest.cells.iter().zip(&ceilings).map(alone).collect();
        Self {
            manifest,
            grids: manifest.grids.iter().map(cells_of).collect(),
            ceilings,
            without_sources,
            z_culling: false,
        }
    }

    /// The state that each cell should reach.
    pub fn wanted(&self, sources: &[Source]) -> Vec<DataLayerState> {
        let mut states = self.without_sources.clone();
        let sphere = [Shape::sphere(Radius::Scaled(1.0))];
        for (grid, cells) in self.manifest.grids.iter().zip(&self.grids) {
            for source in sources.iter().filter(|source| admits(&source.grids, &grid.name)) {
                for shape in if source.shapes.is_empty() { &sphere[..] } else { &source.shapes } {
                    let touches = self.test(grid, source, shape);
                    for &(cell, _) in cells.iter().filter(|(_, bounds)| touches(bounds)) {
                        states[cell] = states[cell].max(source.target.min(self.ceilings[cell]));
                    }
                }
            }
            if self.manifest.hash == HashKind::Spatial && !grid.aligned && grid.snap_to_lower_levels {
                self.snap(cells, &mut states);
            }
        }
        states
    }

    fn test(&self, grid: &GridEntry, source: &Source, shape: &Shape) -> impl Fn(&Aabb) -> bool + use<> {
        let (is_spatial_hash, z_culling) = (self.manifest.hash == HashKind::Spatial, self.z_culling);
        let is_2d = is_spatial_hash || grid.is_2d;
        let radius = match shape.radius {
            Radius::Scaled(scale) => scale * grid.loading_range,
            Radius::Fixed(radius) => radius,
            _ => unreachable!(),
        };
        let turn = if is_2d { DQuat::from_rotation_z(yaw(source.rotation)) } else { source.rotation };
        let center = source.position + turn * shape.offset;
        let (heading, axis) = (yaw(source.rotation) + yaw(shape.rotation), source.rotation * shape.rotation * DVec3::X);
        let half_angle = (shape.angle > 0.0 && shape.angle < 360.0).then_some(shape.angle.to_radians() / 2.0);
        move |bounds| {
            let gap = (bounds.min - center).max(center - bounds.max).max(DVec3::ZERO);
            let squared = gap.x * gap.x + gap.y * gap.y + if is_2d { 0.0 } else { gap.z * gap.z };
            let is_near = match is_spatial_hash {
                true => squared < radius * radius && !(z_culling && gap.z > radius),
                false => squared <= radius * radius,
            };
            is_near
                && half_angle.is_none_or(|half| match is_2d {
                    true => is_in_flat_sector(bounds, center, heading, half),
                    false => is_in_cone(bounds, center, axis, half),
                })
        }
    }

    fn snap(&self, cells: &[(usize, Aabb)], states: &mut [DataLayerState]) {
        let level = |cell: usize| self.manifest.cells[cell].level;
        let mut upward = cells.to_vec();
        upward.sort_by_key(|&(cell, _)| level(cell));
        for &(child, below) in &upward {
            for &(parent, above) in &upward {
                let overlaps =
                    (0..2).all(|axis| above.min[axis] < below.max[axis] && below.min[axis] < above.max[axis]);
                if states[child] == DataLayerState::Activated && level(parent) > level(child) && overlaps {
                    states[parent] = self.ceilings[parent];
                }
            }
        }
    }
}

fn admits(filter: &GridFilter, grid: &str) -> bool {
    match filter {
        GridFilter::Only(names) => names.iter().any(|name| name.matches(grid)),
        GridFilter::Except(names) => names.iter().all(|name| !name.matches(grid)),
        _ => true,
    }
}

fn yaw(rotation: DQuat) -> f64 {
    let forward = rotation * DVec3::X;
    forward.y.atan2(forward.x)
}

fn is_in_flat_sector(bounds: &Aabb, center: DVec3, heading: f64, half: f64) -> bool {
    let (min, max) = (bounds.min - center, bounds.max - center);
    let bearings = [(min.x, min.y), (min.x, max.y), (max.x, min.y), (max.x, max.y)].map(|(x, y)| y.atan2(x) - heading);
    let all_within = |from: f64, span: f64| bearings.iter().all(|bearing| (bearing - from).rem_euclid(TAU) < span);
    match half > PI / 2.0 {
        true => !all_within(half, TAU - 2.0 * half),
        false => !(all_within(half, PI) || all_within(-half - PI, PI) || all_within(PI / 2.0, PI)),
    }
}

/// The distance from the bounding sphere's centre to the cone is at most the sphere's radius.
fn is_in_cone(bounds: &Aabb, apex: DVec3, axis: DVec3, half: f64) -> bool {
    let to_center = bounds.center() - apex;
    let beyond = (axis.angle_between(to_center) - half).clamp(0.0, PI / 2.0);
    to_center.length() * beyond.sin() <= bounds.size().length() / 2.0
}

fn ceiling(manifest: &Manifest, cell: &CellEntry) -> DataLayerState {
    let layers = cell.data_layers.iter().filter_map(|name| find_layer(manifest, name));
    let (external, plain): (Vec<_>, Vec<_>) = layers.partition(|layer| layer.external);
    let states = plain.iter().map(|layer| effective_state(manifest, layer));
    let combined = if manifest.data_layer_operator == DataLayerOperator::And { states.min() } else { states.max() };
    let cap = external.iter().map(|layer| effective_state(manifest, layer)).min();
    combined.unwrap_or(DataLayerState::Activated).min(cap.unwrap_or(DataLayerState::Activated))
}

fn effective_state(manifest: &Manifest, layer: &DataLayerEntry) -> DataLayerState {
    let parent = layer.parent.as_ref().and_then(|name| find_layer(manifest, name));
    parent.map_or(layer.initial_state, |parent| effective_state(manifest, parent).min(layer.initial_state))
}

fn find_layer<'a>(manifest: &'a Manifest, name: &str) -> Option<&'a DataLayerEntry> {
    manifest.data_layers.iter().find(|layer| layer.name == name)
}
