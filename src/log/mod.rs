//! The engine's streaming generation log: write it, read it, and compare two.

use std::io::{self, Write};

use crate::generate::Generation;
use crate::world::World;

/// The kind of run that a log is of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// A run from the editor.
    #[default]
    Play,
    /// A cook.
    Cook,
}

/// Writes the log as the world's release would.
pub fn write(world: &World, _: &Generation, _: Mode, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "[+] Containers:\n |- [+] Container: {}", world.map())
}
