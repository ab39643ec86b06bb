//! The contents of editor packages: actors' components, their Blueprints' templates, and the assets that they import.

mod attachment;
mod blueprints;
mod catalog;
mod components;
mod costs;
mod imports;
mod instances;
mod placements;
mod spline;
#[cfg(test)]
mod tests;
mod values;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cache::Cache;
use super::{
    Asset, AssetKind, ContentsReader, LEVEL_CACHE_BYTES, MeshBatch, Meshes, RootTransform, StoredActor, Unresolved,
    byte_size,
};
use crate::source::error::FileFault;
use crate::source::ledger::Ledger;
use crate::source::scan::ends_with;
use crate::source::unreal::assets::{Assets, open_regular};
use crate::source::unreal::package::{Package, PackageFile, Parsed};
use crate::source::{MapFormat, Project};
use crate::world::{Actor, ActorId, LevelId, Name, Transform, World};
use attachment::{Address, Anchor};
use blueprints::Blueprints;
use catalog::Catalog;
use components::{Components, no_actor};
use imports::Holder;
use placements::{Placer, family};

const ANCHOR_CACHE_BYTES: usize = 32 << 20;
/// Keeps the work for each actor of a long chain small.
const MOST_ANCESTORS: usize = 64;

/// The actors that a level holds in its own file, by name.
type InlineActors = Result<Arc<FxHashMap<Name, InlineActor>>, Unresolved>;

struct InlineActor {
    meshes: Meshes,
    root: Result<RootTransform, Unresolved>,
}

pub(super) struct UnrealContents<'a> {
    world: Option<&'a World>,
    assets: Option<Assets<'a>>,
    blueprints: Blueprints,
    catalog: Catalog,
    anchors: Cache<Address, Anchor>,
    inline: Cache<Name, InlineActors>,
    /// For each level, its actors in the order of their names.
    by_name: Vec<OnceLock<Vec<ActorId>>>,
}

/// A file that holds actors.
#[derive(Clone, Copy)]
struct Source<'a> {
    file: &'a str,
    /// Present if they are to be read in place of the project's file.
    bytes: Option<&'a [u8]>,
    level: Option<LevelId>,
}

impl Source<'_> {
    fn is_level(&self) -> bool {
        ends_with(self.file, MapFormat::Unreal.ending())
    }

    fn unreadable(&self, fault: FileFault) -> Unresolved {
        Unresolved::new("its file cannot be read", format!("{}: {fault}", self.file))
    }
}

impl<'a> UnrealContents<'a> {
    pub fn new(project: Option<(&'a Project, &'a World)>) -> Self {
        let levels = project.map_or(0, |(_, world)| world.levels.len());
        Self {
            world: project.map(|(_, world)| world),
            // Reading the world has already reported what is wrong with the config.
            assets: project.map(|(project, world)| Assets::new(project, &mut Ledger::new(world.map().clone()))),
            blueprints: Blueprints::default(),
            catalog: Catalog::default(),
            anchors: Cache::new(ANCHOR_CACHE_BYTES, |_| 0),
            inline: Cache::new(LEVEL_CACHE_BYTES, inline_byte_size),
            by_name: vec![OnceLock::new(); levels],
        }
    }

    fn source<'s>(&self, level: LevelId, actor: &'s Actor) -> Source<'s> {
        Source { file: &actor.file, bytes: None, level: Some(level) }
    }

    fn with_package<T>(&self, source: Source, read: impl FnOnce(&Package) -> Parsed<T>) -> Result<T, Unresolved> {
        let file = match (source.bytes, self.world) {
            (None, Some(world)) => open_regular(&world.path_of(source.file)),
            (bytes, _) => PackageFile::from_bytes(bytes.unwrap_or_default()),
        };
        let outcome = file.and_then(|file| {
            let summary = file.summary.clone();
            Package::read(file).and_then(|package| read(&package)).map_err(|fault| summary.explain(fault))
        });
        outcome.map_err(|fault| source.unreadable(fault))
    }

    fn with_components<T>(
        &self,
        source: Source,
        read: impl FnOnce(&mut Components) -> Parsed<T>,
    ) -> Result<T, Unresolved> {
        // The file stands for the package in the paths of its own objects, since a cook records no package names.
        let stem = source.file.rsplit_once('.').map_or(source.file, |(stem, _)| stem).replace('.', "_");
        self.with_package(source, |package| {
            let mut components = Components::new(self, package, &stem);
            self.catalog.add_generated_meshes(&components.objects);
            read(&mut components)
        })
    }

    fn actor_named(&self, id: LevelId, name: &str) -> Option<&'a Actor> {
        let level = self.world?.level(id);
        let name_of = |&actor: &ActorId| &*level.actor(actor).name;
        let sorted = self.by_name[id.index()].get_or_init(|| {
            let mut actors: Vec<_> = level.actors().map(|(actor, _)| actor).collect();
            actors.sort_by(|left, right| Name::compare(name_of(left), name_of(right)));
            actors
        });
        let found = sorted.get(sorted.partition_point(|actor| Name::compare(name_of(actor), name).is_lt()))?;
        name_of(found).eq_ignore_ascii_case(name).then(|| level.actor(*found))
    }

    fn meshes_in(&self, source: Source, name: &str, described: Transform) -> Meshes {
        if source.is_level() {
            return self.inline_actor(source, name, |actor| actor.meshes.clone());
        }
        self.with_components(source, |components| {
            let actor = components.find_actor(name)?;
            // Every other actor in an external actor's file is one of its child actors.
            let others = components.actor_exports().into_iter().filter(|&other| other != actor);
            let family: Vec<_> = [actor].into_iter().chain(others).collect();
            Placer::new(self, components, source.level).meshes(&family, stated(described))
        })?
    }

    fn root_in(&self, source: Source, name: &str) -> Result<RootTransform, Unresolved> {
        if source.is_level() {
            return self.inline_actor(source, name, |actor| actor.root.clone());
        }
        self.with_components(source, |components| {
            let actor = components.find_actor(name)?;
            Placer::new(self, components, source.level).root(actor)
        })
    }

    /// A level's file is asked for once for each of its actors, so all are placed at the first time.
    fn inline_actor<T>(
        &self,
        source: Source,
        name: &str,
        pick: impl FnOnce(&InlineActor) -> Result<T, Unresolved>,
    ) -> Result<T, Unresolved> {
        let place_all = |components: &mut Components| {
            let named = |export| (components.objects.name_of(export), export);
            let exports: Vec<_> = components.actor_exports().into_iter().map(named).collect();
            let mut placer = Placer::new(self, components, source.level);
            let child_actors = placer.child_actors();
            let place = |(name, export)| {
                let meshes = placer.meshes(&family(export, &child_actors), None);
                let meshes = meshes.unwrap_or_else(|fault| Err(source.unreadable(fault)));
                (name, InlineActor { meshes, root: placer.root(export).map_err(|fault| source.unreadable(fault)) })
            };
            Ok(Arc::new(exports.into_iter().map(place).collect()))
        };
        let actors = self.inline.get_or_make(&source.file.into(), || self.with_components(source, place_all))?;
        pick(actors.get(&name.into()).ok_or_else(|| source.unreadable(no_actor(name)))?)
    }

    /// From 5.6 a descriptor's transform builds on the parent's, and an older parent's descriptor may have none.
    fn builds_on_unstated(&self, level: LevelId, actor: &Actor) -> bool {
        let Some(level) = self.world.map(|world| world.level(level)) else { return false };
        let parent_of = |child: &Actor| Some(level.actor(level.find(child.parent.non_zero()?)?));
        let mut ancestors = std::iter::successors(parent_of(actor), |child| parent_of(child)).take(MOST_ANCESTORS);
        actor.relative_bounds.is_some() && ancestors.any(|ancestor| stated(ancestor.transform).is_none())
    }

    /// The packages that the actor's file asks for itself.
    fn needed_packages(&self, level: LevelId, actor: &Actor) -> Vec<Name> {
        let source = self.source(level, actor);
        if !source.is_level() {
            let imported = self.with_package(source, |package| imports::needed_packages(package, Holder::Actor));
            return imported.unwrap_or_default();
        }
        // The imports of a level's file are those of all its actors together.
        let assets_of = |batch: MeshBatch| batch.materials.into_iter().flatten().chain([batch.mesh]);
        let assets = self.meshes(level, actor).into_iter().flatten().flat_map(assets_of).chain(actor.blueprint.clone());
        assets.filter(|path| path.starts_with('/')).map(|path| path.package().into()).collect()
    }
}

/// A descriptor from before 5.3 has no transform, and gives the identity.
fn stated(described: Transform) -> Option<Transform> {
    (described != Transform::IDENTITY).then_some(described)
}

fn inline_byte_size(actors: &InlineActors) -> usize {
    let actor_size = |actor: &InlineActor| size_of::<InlineActor>() + byte_size(&actor.meshes);
    actors.iter().flat_map(|actors| actors.values()).map(actor_size).sum()
}

impl ContentsReader for UnrealContents<'_> {
    fn meshes(&self, level: LevelId, actor: &Actor) -> Meshes {
        self.meshes_in(self.source(level, actor), &actor.name, actor.transform)
    }

    fn stored_meshes(&self, actor: StoredActor) -> Meshes {
        let level = self.world.and_then(|world| world.levels.iter().position(|level| level.package == *actor.level));
        let source = Source { file: actor.file, bytes: Some(actor.bytes), level: level.map(LevelId::new) };
        self.meshes_in(source, actor.name, actor.transform)
    }

    fn root_transform(&self, level: LevelId, actor: &Actor) -> RootTransform {
        let described = stated(actor.transform);
        if let Some(described) = described.filter(|_| !self.builds_on_unstated(level, actor)) {
            return RootTransform::sure(described);
        }
        let saved = self.root_in(self.source(level, actor), &actor.name);
        let saved = saved.unwrap_or_else(|doubt| RootTransform { transform: actor.transform, doubt: Some(doubt) });
        match described {
            _ if !saved.transform.is_finite() => RootTransform::sure(actor.transform),
            Some(described) if saved.doubt.is_some() => RootTransform::sure(described),
            _ => saved,
        }
    }

    fn mesh_asset(&self, mesh: &Name) -> Option<Arc<Asset>> {
        Some(self.catalog.get(self.assets.as_ref(), mesh).asset.clone()).filter(|asset| asset.kind == AssetKind::Mesh)
    }

    fn dependencies(&self, actors: &[(LevelId, &Actor)]) -> Vec<Arc<Asset>> {
        let roots: FxHashSet<_> =
            actors.par_iter().flat_map_iter(|&(level, actor)| self.needed_packages(level, actor)).collect();
        self.catalog.closure(self.assets.as_ref(), roots)
    }

    fn unreadable_assets(&self) -> Vec<(String, FileFault)> {
        self.catalog.faults()
    }
}
