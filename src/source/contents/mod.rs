//! What is inside actors: the meshes that they place and the assets that they pull in, whatever their format.
//!
//! Reading a map looks at descriptors alone. Everything here is read on demand, from any thread. A few numbers are
//! kept for each asset, and all else is in caches of a fixed size.

mod asset_sets;
mod cache;
mod text;
mod unreal;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DMat4;
use serde::{Deserialize, Serialize};

use super::error::FileFault;
use super::scan::ends_with;
use super::{Error, MapFormat, Project};
use crate::support::wording::counted;
use crate::world::{Aabb, Actor, LevelId, Name, Transform, World};
pub(crate) use asset_sets::AssetSets;

type Meshes = Result<Vec<MeshBatch>, Unresolved>;

/// For the actors that levels hold in their own files.
const LEVEL_CACHE_BYTES: usize = 256 << 20;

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
    /// For a spline mesh, whose one matrix lays it between the ends of its curve: the matrix of its component.
    pub(crate) unbent: Option<DMat4>,
    /// A hidden mesh is loaded but not drawn.
    pub visible: bool,
}

impl MeshBatch {
    /// As the engine's instancing HLODs hold it: they ignore a spline mesh's curve.
    pub(crate) fn into_instances(self) -> Self {
        Self { matrices: self.unbent.map_or(self.matrices, |matrix| vec![matrix]), ..self }
    }
}

fn byte_size(meshes: &Meshes) -> usize {
    let batches = meshes.iter().flatten().map(|batch| size_of::<MeshBatch>() + size_of_val(&*batch.matrices));
    size_of::<Meshes>() + batches.sum::<usize>()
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

impl Unresolved {
    fn new(reason: &'static str, detail: impl std::fmt::Display) -> Self {
        Self { reason, detail: detail.to_string() }
    }
}

/// Where an actor stands in its level.
#[derive(Clone, Debug)]
pub(crate) struct RootTransform {
    pub transform: Transform,
    /// Why it is only the best guess.
    pub doubt: Option<Unresolved>,
}

impl RootTransform {
    fn sure(transform: Transform) -> Self {
        Self { transform, doubt: None }
    }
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

impl Asset {
    fn without_costs(path: Name, kind: AssetKind) -> Self {
        Self { path, kind, bounds: None, triangles: None, estimated_bytes: None }
    }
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
    /// The descriptor's, in the level's space.
    pub transform: Transform,
}

/// What differs between the formats. Matrices are in the space of the actor's level.
trait ContentsReader: Sync {
    fn meshes(&self, level: LevelId, actor: &Actor) -> Meshes;
    fn stored_meshes(&self, actor: StoredActor) -> Meshes;
    fn root_transform(&self, level: LevelId, actor: &Actor) -> RootTransform;
    fn mesh_asset(&self, mesh: &Name) -> Option<Arc<Asset>>;
    /// In any order, and an asset may repeat.
    fn dependencies(&self, actors: &[(LevelId, &Actor)]) -> Vec<Arc<Asset>>;
    fn unreadable_assets(&self) -> Vec<(String, FileFault)>;
}

/// Looks inside the actors of one world.
pub(crate) struct Contents<'a>(Box<dyn ContentsReader + 'a>);

impl<'a> Contents<'a> {
    pub fn new(project: &'a Project, world: &'a World) -> Result<Self, Error> {
        Ok(Self(match ends_with(&*world.main_level().file, MapFormat::Text.ending()) {
            true => Box::new(text::TextContents::new(world)?),
            false => Box::new(unreal::UnrealContents::new(Some((project, world)))),
        }))
    }

    /// For the actors of a cook whose project is not at hand. It knows no asset, and only
    /// [`stored_meshes`](Self::stored_meshes) is of use. `file` is any of the actors' files.
    pub fn without_project(file: &str) -> Self {
        Self(match ends_with(file, MapFormat::Text.actor_ending()) {
            true => Box::new(text::TextContents::default()),
            false => Box::new(unreal::UnrealContents::new(None)),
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

    /// Where `actor` stands. Unlike [`Actor::transform`], it is also known for a file from before 5.3.
    pub fn root_transform(&self, level: LevelId, actor: &Actor) -> RootTransform {
        self.0.root_transform(level, actor)
    }

    /// Every asset that the game loads with `actors`, followed transitively, once each and in the order of their paths.
    pub fn dependencies(&self, actors: &[(LevelId, &Actor)]) -> Vec<Arc<Asset>> {
        let mut assets = self.0.dependencies(actors);
        assets.sort_by(|left, right| left.path.cmp(&right.path));
        assets.dedup_by(|left, right| left.path == right.path);
        assets
    }

    /// A warning about the assets that were needed so far and could not be read, if there were any.
    pub fn warning(&self) -> Option<String> {
        let faults: BTreeMap<_, _> = self.0.unreadable_assets().into_iter().collect();
        // Damage is the rarer cause, and the one that nothing else tells of.
        let (file, fault) = faults.iter().min_by_key(|(_, fault)| **fault == FileFault::LfsPointer)?;
        let assets = counted(faults.len(), "asset");
        Some(format!("the boxes, costs and dependencies of {assets} are unknown, such as those of {file}: {fault}"))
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
