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
