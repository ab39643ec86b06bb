//! Data layers and content bundles: the two ways to switch parts of a world on and off.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Guid, Name};

/// One data layer instance of a level.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct DataLayer {
    /// Such as `DataLayer_EB08F461...`. Cell names hash it, and 5.0-style actors name it.
    pub instance_name: Name,
    /// What the editor shows. Two layers may share it.
    pub short_name: Name,
    /// The asset's object path, after redirects. 5.0-style and private layers have none.
    pub asset: Option<Name>,
    /// The file that declares the instance.
    pub file: Box<str>,
    pub kind: DataLayerKind,
    /// The parent's instance name.
    pub parent: Option<Name>,
    pub initial_state: DataLayerState,
    pub load_filter: LoadFilter,
    /// The UID of an external data layer, which names the folder of its actors.
    pub external_uid: Option<u32>,
    pub supports_actor_filters: bool,
    pub included_by_default: bool,
    /// Added to the grid's priority; lower loads first.
    pub priority: i32,
    /// Overrides whether the grid blocks on slow streaming.
    pub block_on_slow_streaming: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum DataLayerKind {
    #[default]
    Runtime,
    /// Organises work, and never splits cells.
    Editor,
    /// The asset could not be read, so the instance matches no actor. The reader has reported why.
    Unresolved,
}

/// How far a data layer lets its cells load. The states are ordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum DataLayerState {
    /// Not in memory.
    #[default]
    Unloaded,
    /// In memory, but not in the world.
    Loaded,
    /// In the world.
    Activated,
}

impl fmt::Display for DataLayerState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Unloaded => "unloaded",
            Self::Loaded => "loaded",
            Self::Activated => "activated",
        })
    }
}

/// Which side of a networked game loads a data layer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LoadFilter {
    /// Both.
    #[default]
    None,
    /// Never a server.
    ClientOnly,
    /// Never a client.
    ServerOnly,
}

/// How the states of a cell's several data layers combine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DataLayerOperator {
    /// The highest state wins.
    #[default]
    Or,
    /// The lowest state wins.
    And,
}

/// A set of actors that a plugin adds to a map.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ContentBundle {
    pub guid: Guid,
    /// The plugin's name, or the name that a text world gives.
    pub name: Name,
}
