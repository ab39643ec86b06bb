//! The engine's rules that a world breaks, as data. `check` words them.

use super::{ActorInstance, GridId};
use crate::world::{ActorId, Guid, LevelId, Name};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Violation {
    pub level: LevelId,
    /// The referring actor, where the rule is about a reference.
    pub actor: ActorId,
    pub rule: BrokenRule,
}

/// An `ActorId` here is the reference's target, in the same level, unless it has another name.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BrokenRule {
    /// The actor is left out.
    DuplicateGuid { kept: ActorId },
    /// The actor becomes non-spatial.
    WorldReferencesSpatial,
    /// The actor loses its layers.
    WorldReferencesLayered,
    /// The actor, which may be a level instance, goes to the default grid.
    UnknownGrid(Name),
    /// Both become non-spatial.
    SpatialReferencesNonSpatial(ActorId),
    /// Both become non-spatial.
    NonSpatialReferencesSpatial(ActorId),
    /// The reference is dropped. The level may have the GUID on an actor that cannot be referred to: an embedded
    /// level instance, a main-world-only actor, or one of another content bundle.
    MissingReference(Guid),
    /// Both lose their layers.
    CrossDataLayer(ActorId),
    /// Both go to the default grid.
    CrossGrid(ActorId),
    /// The reference is dropped.
    CrossExternalDataLayer(ActorId),
    /// The actor loses its layers.
    MixedLoadFilters,
    /// The actor gets no HLOD layer.
    InvalidHlodLayer { layer: Name, grid: GridId },
    /// The target is kept. `instance` is the first level instance whose filter would remove it.
    FilteredReference { target: ActorId, instance: ActorInstance },
    /// The level instance is skipped.
    InstanceCycle,
    /// The actor's cluster is spatial but has no bounds, so it is placed at the origin.
    NoBounds,
}
