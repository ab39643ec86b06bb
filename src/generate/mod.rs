//! Streaming generation as pure functions: from a [`World`] to its cells, with no I/O.
//!
//! The steps are the engine's. Each level is validated and clustered once. Each embedding of a level becomes a
//! container. Each cluster of each container is placed in its grid, and the clusters that share a place, data layers
//! and a content bundle make a cell.
//!
//! ```
//! use worldcook::source::{LoadOptions, Project};
//!
//! let project = Project::open("fixtures/island")?;
//! let world = project.load(project.find_map("Island")?, &LoadOptions::default())?;
//! let generation = worldcook::generate::generate(&world)?;
//! let cell_of = |name: &str| {
//!     let mut cells = generation.cells().iter();
//!     cells.position(|cell| generation.actors_in(&world, cell).any(|(actor, _)| actor.name() == name))
//! };
//! // The door refers to the lever, so the two load together.
//! assert!(cell_of("Door_1").is_some() && cell_of("Door_1") == cell_of("Lever_1"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cell_names;
mod cells;
mod clusters;
mod containers;
mod filters;
mod grids;
mod hash_set;
mod hlod;
mod layer_sets;
mod manifest;
mod output;
mod placement;
#[cfg(test)]
mod properties;
mod spatial_hash;
mod validation;
mod views;
mod violation;

pub(crate) use cell_names::bundle_hash;
pub(crate) use layer_sets::{LayerLookup, LayerSet, LayerSets};
pub(crate) use output::{
    ActorInstance, ActorView, CellCoord, CellId, Cluster, ClusterId, Container, ContainerId, GridId, LevelPlan,
    Placement, PlacementRule, Role, Streaming,
};
pub use output::{Cell, Generation};
pub(crate) use violation::{BrokenRule, Violation};

use crate::support::wording::grouped;
use crate::world::{LevelId, Name, World};
use grids::GridLookup;

/// The most actors and level instances that a world may have, counting each embedding of a level.
const INSTANCE_LIMIT: u64 = 50_000_000;

/// A world that cannot be generated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Level instances multiply past the limit.
    #[error(
        "the level instances of {map} multiply to more than {} actors and instances, which is worldcook's limit; \
         the count passed it in {level}, so look at the instances that lead to that level",
        grouped(INSTANCE_LIMIT)
    )]
    #[non_exhaustive]
    TooManyInstances {
        /// The map's package name.
        map: Name,
        /// The level that was being counted.
        level: Name,
    },
}

/// Validates, clusters and places every actor of `world`. The result does not depend on the number of threads.
pub fn generate(world: &World) -> Result<Generation, Error> {
    let grids = GridLookup::new(world);
    let mut layer_sets = LayerSets::default();
    let mut violations = Vec::new();
    let context = views::Context::new(world, &grids);
    let plan = |index| {
        let level = LevelId::new(index);
        let mut views = context.views(level, &mut layer_sets);
        let verdict = validation::validate(&context, level, &mut views, &layer_sets, &mut violations);
        clusters::form(views, verdict)
    };
    let levels: Vec<LevelPlan> = (0..world.levels.len()).map(plan).collect();
    let containers = containers::expand(world, &levels, &mut layer_sets, &mut violations)?;
    let (placements, cells, always_loaded, grid_level_counts) = Default::default();
    let mut generation =
        Generation { levels, containers, placements, cells, always_loaded, grid_level_counts, layer_sets, violations };

    let (extents, places) = placement::place_all(world, &grids, &mut generation);
    cells::gather(world, &extents, places, &mut generation);
    hlod::report_invalid_layers(world, &mut generation);
    Ok(generation)
}
