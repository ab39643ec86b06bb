//! Generates a seeded world of any size.
//!
//! Each actor is a function of the recipe and its index alone, so actors are made in parallel, written at once and
//! never held, and the files do not depend on the number of threads.

mod actors;
mod filler;
mod scenery;

use std::io;
use std::path::Path;

use rayon::prelude::*;

pub(crate) use filler::Filler;

use super::MapFormat;
use super::write::{ActorRecord, Destination, LevelPayload, WorldWriter, Written};
use crate::Progress;
use crate::world::{HashKind, Release};

/// Text worlds get a folder for each this many actors.
const GROUP: usize = 1000;

/// Everything that decides a generated world.
pub(crate) struct Recipe {
    /// The map is `/Game/Maps/<name>`.
    pub name: String,
    /// The number of the map's own actors, at least 1: its WorldDataLayers actor is one.
    pub actors: usize,
    pub seed: u64,
    pub shape: Shape,
    /// The number of runtime data layers.
    pub layers: usize,
    pub hash: HashKind,
    pub cell_size: u32,
    pub release: Release,
    pub filler: Filler,
}

/// How the actors relate to each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Shape {
    /// Terrain tiles and clumps of props, with attachments, references and layers
    Open,
    /// Every actor refers to one hub
    OneCluster,
    /// Every actor refers to the next
    Chain,
    /// Every actor has a reference across data layers, which is a finding
    Findings,
    /// Every actor is in the same cell
    OneCell,
    /// Every actor is an instance of one level of ten actors
    Instances,
}

/// Writes the world as a project in `folder`.
pub(crate) fn synthesize(
    recipe: &Recipe,
    format: MapFormat,
    folder: &Path,
    progress: &dyn Progress,
) -> io::Result<Written> {
    let destination = Destination::claim(folder)?;
    let world = scenery::world(recipe);
    let population = actors::Population::new(recipe, &world);
    let writer = WorldWriter::new(&world, format, &destination);
    for level in &world.levels {
        let mesh_assets = if level.package == *world.map() { scenery::mesh_assets() } else { Default::default() };
        let payload = LevelPayload { mesh_assets, ..LevelPayload::default() };
        writer.write_level(level, &|actor| Ok(scenery::payload_of(actor)), || payload, &())?;
    }
    let count = recipe.actors.saturating_sub(world.main_level().actor_count());
    progress.start("Writing actors", Some(count as u64));
    (0..count).into_par_iter().try_for_each(|index| {
        let (actor, parent, payload) = population.actor(index);
        progress.advance(1);
        writer.write_actor(&format!("{:04}", index / GROUP), ActorRecord { actor: &actor, parent, payload })
    })?;
    writer.finish()?;
    destination.commit()
}
