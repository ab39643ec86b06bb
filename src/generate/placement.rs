//! Puts each cluster of each container, whole, in one place of its grid.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::containers::own_bounds;
use super::grids::GridLookup;
use super::hash_set::LooseGrid;
use super::output::Run;
use super::spatial_hash::SpatialGrid;
use super::{
    BrokenRule, CellCoord, CellId, ClusterId, ContainerId, Generation, GridId, Placement, PlacementRule, Violation,
};
use crate::world::rules::Rules;
use crate::world::{Aabb, ActorKind, DVec3, GridLayout, HashKind, Name, World};

/// Keeps coordinates within 64 bits, whatever the bounds.
pub(super) const HIGHEST_LEVEL: u8 = 62;

/// A part of a grid. With data layers and a content bundle, it makes a cell.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    /// A spatial hash's top cell, or a partition's cell for what is not spatial.
    NotSpatial,
    At(CellCoord),
    /// A level of a level-streaming partition.
    Level(Name),
}

/// The top level of each grid in each run. A run's own bounds decide it, in a spatial hash.
pub(super) struct Extents(FxHashMap<Run, Vec<u8>>);

impl Extents {
    fn new(world: &World, generation: &Generation) -> Self {
        let (main, plan) = (generation.container(ContainerId::MAIN), &generation.levels[0]);
        let mut bounds: FxHashMap<Run, Option<Aabb>> = [(Run::default(), main.bounds)].into_iter().collect();
        for &run in plan.runs.iter().filter(|&&run| run != Run::default()) {
            bounds.entry(run).or_insert_with(|| {
                let embedded = generation.containers.iter().filter(|container| container.run == run);
                let own = own_bounds(world, plan, main, |actor| plan.runs[actor.index()] == run);
                Aabb::union_of(embedded.filter_map(|container| container.bounds).chain(own))
            });
        }
        let top_levels =
            |bounds| world.settings.grids.iter().map(|grid| SpatialGrid::top_level(grid, bounds)).collect();
        Self(bounds.into_iter().map(|(run, bounds)| (run, top_levels(bounds))).collect())
    }

    pub fn top_level(&self, run: Run, grid: GridId) -> u8 {
        self.0.get(&run).map_or(0, |levels| levels[grid.index()])
    }

    pub fn highest_top_level(&self, grid: GridId) -> u8 {
        self.0.values().map(|levels| levels[grid.index()]).max().unwrap_or(0)
    }
}

/// The lowest level whose cells are at least `length` wide.
pub(super) fn fit_level(length: f64, cell_size: f64) -> u8 {
    (libm::log2(length / cell_size).ceil() as u8).min(HIGHEST_LEVEL)
}

/// Fills in the placements but for their cells, and returns the place of each.
pub(super) fn place_all(world: &World, grids: &GridLookup, generation: &mut Generation) -> (Extents, Vec<Place>) {
    let mut clusters = Vec::new();
    for (index, container) in generation.containers.iter_mut().enumerate() {
        container.first_placement = clusters.len() as u32;
        let count = generation.levels[container.level.index()].clusters.len();
        clusters.extend((0..count).map(|cluster| (ContainerId::new(index), ClusterId::new(cluster))));
    }
    let extents = Extents::new(world, generation);
    let placer = Placer { world, rules: world.rules(), grids, generation, extents: &extents };
    let (mut placements, mut places) = (Vec::new(), Vec::new());
    let placed =
        clusters.into_par_iter().with_min_len(256).map(|(container, cluster)| placer.place(container, cluster));
    placed.unzip_into_vecs(&mut placements, &mut places);
    generation.placements = placements;
    report_missing_bounds(generation);
    (extents, places)
}

struct Placer<'a> {
    world: &'a World,
    rules: Rules,
    grids: &'a GridLookup<'a>,
    generation: &'a Generation,
    extents: &'a Extents,
}

impl Placer<'_> {
    fn place(&self, container: ContainerId, cluster: ClusterId) -> (Placement, Place) {
        let holder = self.generation.container(container);
        let own = &self.generation.plan(holder.level).cluster(cluster).streaming;
        let (spatial, grid_name) = holder.hand_down(own, &self.rules);
        let keeps_grid =
            spatial || self.world.settings.hash == HashKind::Spatial || self.rules.hash_set.non_spatial_keeps_grid;
        let mut placement = Placement {
            container,
            cluster,
            bounds: None,
            grid: self.grids.resolve(grid_name.filter(|_| keeps_grid)),
            fit_level: 0,
            rule: PlacementRule::NotSpatial,
            cell: CellId::PERSISTENT,
        };
        placement.bounds = self.bounds(&placement);
        let mut place = Place::NotSpatial;
        if self.generation.members_of(&placement).next().is_none() {
            placement.rule = PlacementRule::Filtered;
        } else if spatial {
            (place, placement.rule, placement.fit_level) = self.place_spatial(&placement, grid_name);
        }
        (placement, place)
    }

    fn bounds(&self, placement: &Placement) -> Option<Aabb> {
        let transform = &self.generation.container(placement.container).transform;
        let members = self.generation.members_of(placement);
        let boxes = members.filter_map(|member| self.generation.actor(self.world, member).bounds);
        let bounds = match self.rules.instance_transforms_cluster_box {
            true => Aabb::union_of(boxes).map(|bounds| bounds.transformed(transform)),
            false => Aabb::union_of(boxes.map(|bounds| bounds.transformed(transform))),
        };
        // Sound boxes and transforms can still overflow together.
        bounds.filter(Aabb::is_sound)
    }

    fn place_spatial(&self, placement: &Placement, grid_name: Option<&Name>) -> (Place, PlacementRule, u8) {
        let grid = &self.world.settings.grids[placement.grid.index()];
        let bounds = placement.bounds.unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ZERO));
        match grid.layout {
            GridLayout::Spatial(switches) => {
                let top_level = self.extents.top_level(self.generation.run_of(placement), placement.grid);
                let is_partition =
                    |member| matches!(self.generation.actor(self.world, member).kind, ActorKind::Partition);
                let all_partition =
                    self.rules.partition_actors_by_location && self.generation.members_of(placement).all(is_partition);
                let fit = fit_level(bounds.size().truncate().max_element(), grid.cell_size);
                match SpatialGrid::new(grid, switches, top_level).place(&bounds, all_partition) {
                    Some((coord, rule)) => (Place::At(coord), rule, fit),
                    None => (Place::NotSpatial, PlacementRule::TopCell, fit),
                }
            }
            GridLayout::Loose { is_2d, .. } => {
                let grid = LooseGrid::new(grid, is_2d, self.rules.hash_set);
                let (coord, rule) = grid.place(&bounds);
                (Place::At(coord), rule, grid.fit_level(&bounds))
            }
            GridLayout::Persistent => (Place::NotSpatial, PlacementRule::Partition, 0),
            GridLayout::LevelStreaming => {
                let known_name = grid_name.filter(|name| self.grids.find(name).is_some());
                let level = known_name.and_then(|name| name.split_once('.')).map_or("Default", |(_, level)| level);
                (Place::Level(Name::new(level)), PlacementRule::Partition, 0)
            }
        }
    }
}

fn report_missing_bounds(generation: &mut Generation) {
    let is_spatial =
        |placement: &&Placement| !matches!(placement.rule, PlacementRule::NotSpatial | PlacementRule::Filtered);
    let unbounded = generation.placements.iter().filter(|placement| placement.bounds.is_none()).filter(is_spatial);
    let first_members = unbounded.filter_map(|placement| generation.members_of(placement).next());
    let mut actors: Vec<_> =
        first_members.map(|member| (generation.container(member.container).level, member.actor)).collect();
    actors.sort_unstable();
    actors.dedup();
    generation.violations.extend(actors.into_iter().map(|(level, actor)| Violation {
        level,
        actor,
        rule: BrokenRule::NoBounds,
    }));
}
