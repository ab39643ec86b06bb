//! Writes packages in the editor's format, as 5.4 to 5.8 lay them out.
//!
//! They hold what World Partition reads, for tests and benchmarks. Whether the editor opens them is not known.

mod actor;
pub(in crate::source) mod archive;
mod assets;
mod catalog;
mod descriptor;
mod level;
pub(in crate::source) mod package;
pub(in crate::source) mod properties;

use std::collections::BTreeMap;

use archive::Versions;
use catalog::{Catalog, Storage, actor_path};

use super::{ActorRecord, Encoder, LevelPayload, OutputFile, Payload, actor_folder, file_of, safe_name};
use crate::source::MapFormat;
use crate::source::project::{ASSET_ENDING, EXTERNAL_ACTORS, split_mount};
use crate::world::hashing::{GuidHasher, external_file_stem};
use crate::world::{Actor, ActorKind, DataLayer, DataLayerKind, Level, Name, World};

pub(super) struct UnrealEncoder<'a> {
    world: &'a World,
    versions: Versions,
    catalog: Catalog<'a>,
}

impl<'a> UnrealEncoder<'a> {
    pub fn new(world: &'a World) -> Self {
        Self { world, versions: Versions::of(world.release()), catalog: Catalog::of(world) }
    }

    /// A content bundle and an external data layer each keep their actors in a folder of their own.
    fn folder_of(&self, level: &Level, actor: &Actor) -> String {
        if let Some(guid) = actor.content_bundle.non_zero() {
            let bundle = self.world.content_bundles.iter().find(|bundle| bundle.guid == guid);
            let plugin = bundle.map_or_else(|| "Game".to_owned(), |bundle| safe_name(&bundle.name));
            let path = split_mount(&level.package).unwrap_or_default().1;
            return format!("/{plugin}/{EXTERNAL_ACTORS}/ContentBundle/{guid}/{path}");
        }
        let external = actor.external_data_layer.as_ref().and_then(|key| {
            let entry = self.catalog.layer(key)?;
            Some((split_mount(entry.storage.path()?)?.0, entry.layer.external_uid?))
        });
        match external {
            Some((mount, uid)) => format!("/{mount}/{EXTERNAL_ACTORS}/EDL/{uid:X}{}", level.package),
            None => actor_folder(&level.package),
        }
    }

    /// An external layer and those below it have a WorldDataLayers actor of their own; the level's has the rest.
    fn layers_declared_by<'l>(&self, level: &'l Level, actor: &Actor) -> Vec<&'l DataLayer> {
        if actor.kind != ActorKind::WorldDataLayers {
            return Vec::new();
        }
        let declared = |layer: &&DataLayer| external_root(level, layer) == actor.external_data_layer.as_ref();
        level.data_layers.iter().filter(declared).collect()
    }

    /// The WorldDataLayers actors that the level's layers need and that it lacks, as a text world's levels may.
    fn missing_layer_actors(&self, level: &Level) -> Vec<Actor> {
        let mut roots: Vec<Option<&Name>> = level.data_layers.iter().map(|layer| external_root(level, layer)).collect();
        roots.sort();
        roots.dedup();
        for (_, actor) in level.actors().filter(|(_, actor)| actor.kind == ActorKind::WorldDataLayers) {
            roots.retain(|root| *root != actor.external_data_layer.as_ref());
        }
        roots.into_iter().map(|root| layers_actor(level, root)).collect()
    }
}

/// The asset of the external layer that `layer` is or lies below.
fn external_root<'a>(level: &'a Level, layer: &'a DataLayer) -> Option<&'a Name> {
    let parent = |layer: &&DataLayer| {
        let parent = layer.parent.as_ref()?;
        level.data_layers.iter().find(|other| other.instance_name == *parent)
    };
    let mut ancestors = std::iter::successors(Some(layer), parent).take(level.data_layers.len());
    ancestors.find(|layer| layer.external_uid.is_some())?.asset.as_ref()
}

/// The WorldDataLayers actor of a level, or of one of its external layers.
pub(in crate::source) fn layers_actor(level: &Level, external: Option<&Name>) -> Actor {
    let suffix = external.map(|asset| format!("_{}", safe_name(asset.short()))).unwrap_or_default();
    let name = format!("WorldDataLayers{suffix}");
    Actor {
        native_class: Name::new("/Script/Engine.WorldDataLayers"),
        kind: ActorKind::WorldDataLayers,
        spatially_loaded: false,
        main_world_only: true,
        external_data_layer: external.cloned(),
        ..Actor::new(GuidHasher::default().text(&actor_path(level, &name)).finish(), &name)
    }
}

impl Encoder for UnrealEncoder<'_> {
    fn level_files(&self, level: &Level, inline: Vec<ActorRecord>, payload: LevelPayload) -> Vec<OutputFile> {
        let added = self.missing_layer_actors(level);
        let added = added.iter().map(|actor| ActorRecord { actor, parent: None, payload: Payload::default() });
        let (mut inline, mut files) = (inline, Vec::new());
        if inline.is_empty() {
            files.extend(added.map(|record| self.actor_file(level, &self.stem(level, record.actor), record)));
        } else {
            inline.extend(added);
        }
        files.push((file_of(&level.package, MapFormat::Unreal.ending()), self.level_package(level, &inline)));
        files.extend(payload.mesh_assets.iter().filter_map(|(name, mesh)| self.mesh_asset(name, mesh)));
        files
    }

    fn stem(&self, level: &Level, actor: &Actor) -> String {
        external_file_stem(&actor_path(level, &actor.name))
    }

    fn actor_file(&self, level: &Level, stem: &str, record: ActorRecord) -> OutputFile {
        let package = format!("{}/{stem}", self.folder_of(level, record.actor));
        let layers = self.layers_declared_by(level, record.actor);
        (file_of(&package, ASSET_ENDING), self.actor_package(&package, level, &record, &layers))
    }

    fn shared_files(&self) -> Vec<OutputFile> {
        // Where levels disagree about an asset, the one nearest to the map decides; but any may ask for filters.
        let mut layers = BTreeMap::<Name, DataLayer>::new();
        for level in &self.world.levels {
            for layer in level.data_layers.iter().filter(|layer| layer.kind != DataLayerKind::Unresolved) {
                if let Storage::Asset(path) = Storage::of(layer, level) {
                    layers.entry(path).or_insert_with(|| layer.clone()).supports_actor_filters |=
                        layer.supports_actor_filters;
                }
            }
        }
        let blueprints =
            self.world.actors().filter_map(|actor| Some((actor.blueprint.as_ref()?, descriptor::native_class(actor))));
        let mut files: Vec<_> = (layers.iter().map(|(path, layer)| self.data_layer_asset(layer, path)))
            .chain(self.world.hlod_layers.iter().map(|layer| self.hlod_layer_asset(layer)))
            .chain(
                blueprints
                    .collect::<BTreeMap<_, _>>()
                    .into_iter()
                    .map(|(class, native)| self.blueprint_asset(class, native)),
            )
            .flatten()
            .collect();
        let release = self.world.release();
        if self.versions.release != release {
            let config =
                format!("# The packages have the layout of {}.\nengine = \"{release}\"\n", self.versions.release);
            files.push(("worldcook.toml".to_owned(), config.into_bytes()));
        }
        files
    }
}
