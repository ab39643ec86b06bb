//! Reads Unreal editor packages.

use std::path::Path;

use super::error::{Error, FileFault};
use super::ledger::Ledger;
use super::reader::{Embedded, LevelReader};
use super::{LoadOptions, MapFile, Project};
use crate::world::{Actor, EngineChoice, Release, World};

fn pending() -> FileFault {
    FileFault::Unreadable("Unreal packages are not read yet".to_owned())
}

pub(super) fn is_partitioned(_: &Path) -> Result<bool, FileFault> {
    Err(pending())
}

pub(super) fn is_package(_: &Path) -> Result<bool, FileFault> {
    Ok(false)
}

pub(super) fn describe_file(_: &Path) -> Result<Option<Actor>, FileFault> {
    Err(pending())
}

pub(super) struct UnrealReader;

impl UnrealReader {
    pub fn new(_: &Project, _: &LoadOptions, _: &mut Ledger) -> Self {
        Self
    }
}

impl LevelReader for UnrealReader {
    fn read_map(&mut self, map: &MapFile, ledger: &mut Ledger) -> Result<World, Error> {
        Err(ledger.fatal(&map.file, &pending()))
    }

    fn read_embedded(&mut self, _: &MapFile, _: &mut Ledger) -> Result<Embedded, Error> {
        Ok(Embedded::Failed(pending()))
    }

    fn engine(&self) -> EngineChoice {
        EngineChoice { release: Release::NEWEST, reason: String::new() }
    }

    fn finish(&mut self, _: &mut World, _: &mut Ledger) -> Result<(), Error> {
        Ok(())
    }
}
