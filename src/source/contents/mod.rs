//! What is inside actors: the meshes that they place and the assets that they pull in, whatever their format.
//!
//! Reading a map looks at descriptors alone. Everything here is read on demand, from any thread, and only assets are
//! remembered, so memory does not grow with the number of actors.

mod text;

use std::sync::Arc;

use glam::DMat4;
use serde::{Deserialize, Serialize};

use super::scan::ends_with;
use super::{Error, MapFormat, Project};
use crate::world::{Aabb, Actor, LevelId, Name, World};

/// One mesh that an actor draws, once or many times.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshBatch {
    /// The mesh asset's object path. For a text actor that names only a glTF file, that file.
    pub mesh: Name,
    /// The glTF file that a text world names for it, relative to the project.
    pub(crate) gltf: Option<Name>,
    /// Overrides by slot. `None`, or a slot past the end, is the mesh's own material.
    pub materials: Vec<Option<Name>>,
    /// One for each placement, from the mesh's space. A matrix may mirror or shear.
    pub matrices: Vec<DMat4>,
    /// A hidden mesh is loaded but not drawn.
    pub visible: bool,
}

/// Why an actor's meshes are not known.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{reason}: {detail}")]
pub struct Unresolved {
    /// A few words that many actors share and are counted by, such as `its Blueprint is missing`.
    pub(crate) reason: &'static str,
    /// The file or the asset at fault.
    pub(crate) detail: String,
}

/// A mesh, material, texture or other asset, with its costs as far as they are known.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Asset {
    /// Identifies the asset: its package, or a text world's name for it.
    pub path: Name,
    pub kind: AssetKind,
    /// A mesh's box, in its own space.
    pub bounds: Option<Aabb>,
    pub triangles: Option<u64>,
    /// An estimate of the memory that it takes when loaded.
    pub estimated_bytes: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum AssetKind {
    Mesh,
    Material,
    Texture,
    Other,
    /// The project does not hold it, or it cannot be read.
    Unknown,
}

/// An actor's file as a cook holds it.
#[derive(Clone, Copy)]
pub(crate) struct StoredActor<'a> {
    /// Relative to the project. Its ending tells the format.
    pub file: &'a str,
    pub bytes: &'a [u8],
    /// The package of the actor's level.
    pub level: &'a Name,
    /// The object name, since one file may hold several actors.
    pub name: &'a str,
}

/// What differs between the formats. Matrices are in the space of the actor's level.
trait ContentsReader: Sync {
    fn meshes(&self, level: LevelId, actor: &Actor) -> Result<Vec<MeshBatch>, Unresolved>;
    fn stored_meshes(&self, actor: StoredActor) -> Result<Vec<MeshBatch>, Unresolved>;
    fn mesh_asset(&self, mesh: &Name) -> Option<Arc<Asset>>;
    fn dependencies(&self, level: LevelId, actor: &Actor) -> Vec<Arc<Asset>>;
}

/// Looks inside the actors of one world.
pub(crate) struct Contents<'a>(Box<dyn ContentsReader + 'a>);

impl<'a> Contents<'a> {
    pub fn new(_project: &'a Project, world: &'a World) -> Result<Self, Error> {
        Ok(Self(match ends_with(&*world.main_level().file, MapFormat::Text.ending()) {
            true => Box::new(text::TextContents::new(world)?),
            false => Box::new(Packages),
        }))
    }

    /// For the actors of a cook whose project is not at hand. It knows no asset, and only
    /// [`stored_meshes`](Self::stored_meshes) is of use. `file` is any of the actors' files.
    pub fn without_project(file: &str) -> Self {
        Self(match ends_with(file, MapFormat::Text.actor_ending()) {
            true => Box::new(text::TextContents::default()),
            false => Box::new(Packages),
        })
    }

    /// The meshes that `actor` places, in its level's space. Editor-only components are left out.
    pub fn meshes(&self, level: LevelId, actor: &Actor) -> Result<Vec<MeshBatch>, Unresolved> {
        self.0.meshes(level, actor)
    }

    /// As [`meshes`](Self::meshes), from these bytes and not from the project's own copy of the file.
    pub fn stored_meshes(&self, actor: StoredActor) -> Result<Vec<MeshBatch>, Unresolved> {
        self.0.stored_meshes(actor)
    }

    /// What is known of a [`MeshBatch::mesh`]. Its path is the one that [`dependencies`](Self::dependencies) gives.
    pub fn mesh_asset(&self, mesh: &Name) -> Option<Arc<Asset>> {
        self.0.mesh_asset(mesh)
    }

    /// Every asset that the game loads with `actor`, followed transitively, once each and in any order.
    pub fn dependencies(&self, level: LevelId, actor: &Actor) -> Vec<Arc<Asset>> {
        self.0.dependencies(level, actor)
    }
}

/// Parts of the names of classes whose bounds enclose nothing that shows.
const INVISIBLE_CLASSES: [&str; 12] = [
    "Volume",
    "Light",
    "Trigger",
    "Sound",
    "Camera",
    "PlayerStart",
    "Fog",
    "Sky",
    "Capture",
    "Navigation",
    "Decal",
    "WaterZone",
];

/// Whether the bounds of an actor of this native class may stand in for meshes that are not known.
pub(crate) fn may_show(native_class: &Name) -> bool {
    !INVISIBLE_CLASSES.iter().any(|part| native_class.short().contains(part))
}

struct Packages;

impl ContentsReader for Packages {
    fn meshes(&self, _: LevelId, actor: &Actor) -> Result<Vec<MeshBatch>, Unresolved> {
        Err(Unresolved { reason: "Unreal components are not read yet", detail: actor.file.to_string() })
    }

    fn stored_meshes(&self, actor: StoredActor) -> Result<Vec<MeshBatch>, Unresolved> {
        Err(Unresolved { reason: "Unreal components are not read yet", detail: actor.file.to_owned() })
    }

    fn mesh_asset(&self, _: &Name) -> Option<Arc<Asset>> {
        None
    }

    fn dependencies(&self, _: LevelId, _: &Actor) -> Vec<Arc<Asset>> {
        Vec::new()
    }
}
