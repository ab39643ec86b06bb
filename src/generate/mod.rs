//! Streaming generation as pure functions: from a [`World`] to its cells, with no I/O.

mod layer_sets;
mod output;
mod violation;

pub(crate) use layer_sets::{DataLayerId, LayerLookup, LayerSet, LayerSets};
pub(crate) use output::{
    ActorInstance, ActorView, CellCoord, CellId, Cluster, ClusterId, Container, ContainerId, GridId, LevelPlan,
    Placement, PlacementRule, Role, Streaming,
};
pub use output::{Cell, Generation};
pub(crate) use violation::{BrokenRule, Violation};

/// A world that cannot be generated.
#[derive(Debug, thiserror::Error)]
#[error("generation is not built yet")]
pub struct Error;

/// Validates, clusters and places every actor of `world`.
pub fn generate(_: &crate::world::World) -> Result<Generation, Error> {
    Err(Error)
}
