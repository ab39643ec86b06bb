//! Writes a world that was read as a project of its own, in either format.

use std::io;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::MapFormat;
use super::scan::ends_with;
use super::text::{self, schema::ActorFile};
use super::write::{Destination, LevelPayload, Payload, WorldWriter, Written};
use crate::Progress;
use crate::world::{Actor, Level, World};

/// Writes `world` into `folder`. It generates the same cells there.
pub(crate) fn convert(world: &World, format: MapFormat, folder: &Path, progress: &dyn Progress) -> io::Result<Written> {
    let destination = Destination::claim(folder)?;
    let writer = WorldWriter::new(world, format, &destination);
    progress.start("Writing actors", Some(world.levels.iter().map(|level| level.actor_count() as u64).sum()));
    for level in &world.levels {
        if ends_with(&*level.file, MapFormat::Text.ending()) {
            convert_text_level(world, level, &writer, progress)?;
        } else {
            writer.write_level(level, LevelPayload::default(), &|_| Ok(Payload::default()), progress)?;
        }
    }
    writer.finish()?;
    destination.commit()
}

/// A text world's meshes and properties are not in the model, so its files are read again.
fn convert_text_level(world: &World, level: &Level, writer: &WorldWriter, progress: &dyn Progress) -> io::Result<()> {
    let own = text::read_level_file(&world.path_of(&level.file)).map_err(|cause| cannot_read(&level.file, cause))?;
    let inline: FxHashMap<&str, &ActorFile> = own.actors.iter().map(|entry| (&*entry.name, entry)).collect();
    let payload = |entry: &ActorFile| Payload {
        meshes: entry.meshes.clone(),
        properties: entry.properties.clone(),
        filler: Vec::new(),
    };
    let payload_of = |actor: &Actor| {
        if actor.file == level.file {
            return Ok(inline.get(&*actor.name).map(|entry| payload(entry)).unwrap_or_default());
        }
        let bytes = std::fs::read(world.path_of(&actor.file)).map_err(|cause| cannot_read(&actor.file, cause))?;
        let entries = text::actors_in(&actor.file, &bytes).map_err(|cause| cannot_read(&actor.file, cause))?;
        Ok(entries.first().map(payload).unwrap_or_default())
    };
    writer.write_level(
        level,
        LevelPayload { mesh_assets: own.mesh_assets, properties: own.properties },
        &payload_of,
        progress,
    )
}

fn cannot_read(file: &str, cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("cannot read {file}: {cause}"))
}
