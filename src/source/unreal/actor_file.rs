//! From one actor's file to an [`Actor`]: first the few texts that matter, then their meaning.

use std::path::PathBuf;

use super::classes::Classes;
use super::descriptor::{Descriptor, LayerInstances, Layout, SavedBounds, Settings, Subclass};
use super::package::{Asset, Cursor, PackageFile, Parsed, SavedBy};
use super::{bounds, hlod};
use crate::source::error::FileFault;
use crate::world::{Aabb, Actor, ActorKind, LevelInstance, Name};

/// All that generation needs of most actor files.
#[derive(Clone, Copy)]
pub(super) struct ActorRecord<'a> {
    /// Such as `/Game/M.M:PersistentLevel.Door_1`.
    pub object_path: &'a str,
    pub native_class: &'a str,
    pub descriptor: &'a [u8],
}

/// An actor as its own file gives it.
pub(super) struct Draft {
    pub actor: Box<Actor>,
    pub saved_by: SavedBy,
    pub pending: Option<Box<Pending>>,
}

/// What is left to do for an actor once other files are read. Most actors need nothing.
#[derive(Default)]
pub(super) struct Pending {
    /// Its transform and bounds are still relative to its parent's.
    pub awaits_parent: bool,
    /// Some releases take this for its editor bounds.
    pub old_landscape_cell: Option<Aabb>,
    /// Some releases take it for HLOD relevant.
    pub is_old_level_instance: bool,
    pub is_grid_info: bool,
    pub data_layers: Option<LayerInstances>,
}

/// The [`Record`](crate::source::records::Record) of an actor's file: who saved it and, unless it is a deleted actor's
/// stub, the two texts of an [`ActorRecord`], each after its length, and the descriptor.
pub(in crate::source) fn to_record(package: &PackageFile) -> Parsed<Vec<u8>> {
    let encode = || {
        let registry = package.registry()?;
        let assets = registry.assets()?;
        let saved_by = package.summary.saved_by.to_byte();
        let Some([object_path, native_class, descriptor]) = extract(&assets)? else { return Ok(vec![saved_by]) };
        let mut bytes = Vec::with_capacity(16 + object_path.len() + native_class.len() + descriptor.len() / 4 * 3);
        bytes.push(saved_by);
        for text in [object_path, native_class] {
            bytes.extend_from_slice(&(text.len() as u32).to_le_bytes());
            bytes.extend_from_slice(text.as_bytes());
        }
        Descriptor::append_bytes(descriptor, bytes)
    };
    encode().map_err(|fault| package.summary.explain(fault))
}

/// Reads the actor in a record if `wanted` says so. `None` is also a deleted actor's stub. Only an HLOD proxy needs
/// more than its record, and so the `path` of its file.
pub(super) fn read(
    bytes: &[u8],
    path: impl FnOnce() -> PathBuf,
    classes: &Classes,
    wanted: impl FnOnce(&ActorRecord) -> bool,
) -> Parsed<Option<Draft>> {
    let mut cursor = Cursor::new(bytes, 0);
    let saved_by = SavedBy::from_byte(cursor.u8("record")?);
    if cursor.remaining() == 0 {
        return Ok(None);
    }
    let mut text = || {
        let length = cursor.size("record")?;
        str::from_utf8(cursor.take(length, "record")?).map_err(|cause| cursor.damaged("record", cause))
    };
    let (object_path, native_class) = (text()?, text()?);
    let record = ActorRecord { object_path, native_class, descriptor: cursor.take(cursor.remaining(), "record")? };
    let complete = || {
        let mut draft = decode(record, saved_by, classes)?;
        if draft.actor.hlod().is_some() {
            let package = PackageFile::open(&path())?;
            draft.actor.kind = ActorKind::Hlod(Box::new(hlod::read_record(package, draft.actor.label())?));
        }
        Ok(draft)
    };
    wanted(&record).then(complete).transpose().map_err(|fault| saved_by.explain(fault))
}

/// The object path, the native class, and the descriptor in base64.
fn extract<'a>(assets: &'a [Asset]) -> Parsed<Option<[&'a str; 3]>> {
    let record = |asset: &'a Asset| {
        let (native_class, descriptor) = (asset.tag("ActorMetaDataClass")?, asset.tag("ActorMetaData")?);
        Some([&asset.object_path, native_class, descriptor])
    };
    match (assets.iter().find_map(record), assets.iter().find(|asset| asset.class_name() != "ObjectRedirector")) {
        (None, Some(other)) => Err(FileFault::Unreadable(format!(
            "its asset, of class {}, has no actor descriptor (the field `ActorMetaData`)",
            other.class_name()
        ))),
        (record, _) => Ok(record),
    }
}

/// The actor has no file yet, and an HLOD's record is still empty.
pub(super) fn decode(record: ActorRecord, saved_by: SavedBy, classes: &Classes) -> Parsed<Draft> {
    let saved_class = Name::new(record.native_class);
    let native = classes.get(&saved_class, None);
    let mut descriptor = Descriptor::decode(record.descriptor, native.layout)?;
    match descriptor.blueprint.as_ref().filter(|_| descriptor.leans_on_class()) {
        Some(blueprint) => classes.get(&saved_class, Some(blueprint)).complete(&mut descriptor),
        None => native.complete(&mut descriptor),
    }
    let Descriptor { versions, mut settings, .. } = descriptor;
    let name = &record.object_path
        [record.object_path.bytes().rposition(|byte| matches!(byte, b'.' | b':')).map_or(0, |at| at + 1)..];
    let mut actor = Box::new(Actor {
        guid: descriptor.guid,
        name: name.into(),
        saved_label: descriptor.label.unwrap_or_default(),
        file: Box::default(),
        file_size: 0,
        file_digest: None,
        native_class: native.path.clone(),
        blueprint: descriptor.blueprint,
        transform: descriptor.transform,
        bounds: None,
        relative_bounds: None,
        editor_bounds: None,
        kind: kind_of(native.layout, &mut settings),
        spatially_loaded: settings.spatially_loaded.unwrap_or(true),
        grid: settings.grid.flatten(),
        data_layers: settings.data_layers.unwrap_or_default().into(),
        external_data_layer: settings.external_data_layer.flatten(),
        content_bundle: Default::default(),
        references: descriptor.references.into(),
        parent: descriptor.parent,
        tags: settings.tags.unwrap_or_default().into(),
        folder: descriptor.folder,
        folder_guid: descriptor.folder_guid,
        hlod_layer: settings.hlod_layer.flatten(),
        hlod_relevant: settings.hlod_relevant.unwrap_or(false),
        editor_only: settings.editor_only.unwrap_or(false),
        runtime_only: settings.runtime_only.unwrap_or(false),
        main_world_only: native.is_main_world_only || settings.main_world_only.unwrap_or(false),
        listed_in_outliner: settings.listed_in_outliner.unwrap_or(true),
        level_bounds_relevant: descriptor.level_bounds_relevant,
    });
    let mut pending = Pending {
        awaits_parent: matches!(descriptor.bounds, SavedBounds::Relative(_)) && actor.parent.non_zero().is_some(),
        is_old_level_instance: native.layout == Layout::LevelInstance && versions.fortnite_main < 184,
        is_grid_info: native.layout == Layout::GridInfo,
        ..Pending::default()
    };
    bounds::set(&mut actor, descriptor.bounds);
    match descriptor.subclass {
        Subclass::PartitionCell(cell) if versions.fortnite_main < 156 => match native.layout {
            Layout::Landscape => pending.old_landscape_cell = Some(cell),
            _ => bounds::set_editor_bounds(&mut actor, Some(cell)),
        },
        Subclass::EditorBounds(editor) => bounds::set_editor_bounds(&mut actor, editor),
        Subclass::DataLayers(instances) => pending.data_layers = Some(instances),
        _ => {}
    }
    let saved_by = if versions.earliest_writer(0) == SavedBy::Newer { SavedBy::Newer } else { saved_by };
    Ok(Draft { actor, saved_by, pending: pending.is_needed().then(|| Box::new(pending)) })
}

fn kind_of(layout: Layout, settings: &mut Settings) -> ActorKind {
    let level = settings.level.take().flatten().map(|level| Name::new(level.package()));
    match layout {
        Layout::Plain | Layout::GridInfo => ActorKind::Plain,
        Layout::Partition | Layout::Landscape => ActorKind::Partition,
        Layout::WorldDataLayers => ActorKind::WorldDataLayers,
        Layout::Hlod => ActorKind::Hlod(Box::default()),
        Layout::PackedLevelActor | Layout::PackedLevelInstance => ActorKind::PackedLevel(level),
        Layout::LevelInstance => {
            let (embedded, filter) = (settings.embedded.unwrap_or(true), settings.filter.take().unwrap_or_default());
            ActorKind::LevelInstance(Box::new(LevelInstance { level, embedded, filter }))
        }
    }
}

impl Pending {
    fn is_needed(&self) -> bool {
        let has_data = self.old_landscape_cell.is_some() || self.data_layers.is_some();
        has_data || self.awaits_parent || self.is_old_level_instance || self.is_grid_info
    }
}
