//! Text worlds: the same model as JSON.

use std::path::Path;

use super::error::{Error, FileFault};
use super::ledger::Ledger;
use super::reader::{Embedded, LevelReader};
use super::{LoadOptions, MapFile, Project};
use crate::world::{Actor, EngineChoice, Release, World};

fn pending() -> FileFault {
    FileFault::Unreadable("text worlds are not read yet".to_owned())
}

pub(super) fn is_partitioned(_: &Path) -> Result<bool, FileFault> {
    Err(pending())
}

pub(super) fn describe_file(_: &Path) -> Result<Actor, FileFault> {
    Err(pending())
}

pub(super) struct TextReader;

impl TextReader {
    pub fn new(_: &Project, _: &LoadOptions) -> Self {
        Self
    }
}

impl LevelReader for TextReader {
    fn read_map(&mut self, map: &MapFile, ledger: &mut Ledger) -> Result<World, Error> {
        Err(ledger.fatal(&map.file, &pending()))
    }

    fn read_embedded(&mut self, _: &MapFile, _: &mut Ledger) -> Result<Embedded, Error> {
        Ok(Embedded::Failed(pending()))
    }

    fn engine(&self) -> EngineChoice {
        EngineChoice { release: Release::V5_7, reason: String::new() }
    }

    fn finish(&mut self, _: &mut World, _: &mut Ledger) -> Result<(), Error> {
        Ok(())
    }
}
