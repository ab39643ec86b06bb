//! The engine's streaming generation log: write it, read it, and compare two.
//!
//! ```
//! use worldcook::log::{self, Mode};
//! use worldcook::source::{LoadOptions, Project};
//!
//! let project = Project::open("fixtures/island")?;
//! let world = project.load(project.find_map("Island")?, &LoadOptions::default())?;
//! let mut text = Vec::new();
//! log::write(&world, &worldcook::generate::generate(&world)?, Mode::Play, &mut text)?;
//! assert!(String::from_utf8(text)?.contains("Island - Persistent Level"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cells;
mod compare;
mod containers;
mod descriptor;
mod lines;
mod listing;
mod parse;
mod printer;

use std::io::{self, Write};

pub(crate) use compare::{Comparison, Side};
pub(crate) use parse::ParsedLog;

use crate::generate::{ActorInstance, Generation};
use crate::world::rules::Rules;
use crate::world::{Actor, Level, World};

/// The kind of run that a log is of. The cells are the same, but the engine lists what is always loaded differently.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// A run from the editor.
    #[default]
    Play,
    /// A cook.
    Cook,
}

/// Writes the log in the format of the world's release. The bytes do not depend on the number of threads.
pub fn write(world: &World, generation: &Generation, mode: Mode, out: &mut dyn Write) -> io::Result<()> {
    let source = Source { world, generation, mode, rules: world.rules() };
    let mut printer = printer::Printer::new(source.rules.log, out);
    if source.rules.log.has_cells {
        containers::write(&mut printer, &source)?;
        cells::write(&mut printer, &source)?;
    } else {
        containers::write_early(&mut printer, &source)?;
    }
    printer.flush()
}

/// What a log is written from.
struct Source<'a> {
    world: &'a World,
    generation: &'a Generation,
    mode: Mode,
    rules: Rules,
}

impl Source<'_> {
    fn actor(&self, instance: ActorInstance) -> &Actor {
        self.generation.actor(self.world, instance)
    }

    fn level_of(&self, instance: ActorInstance) -> &Level {
        self.world.level(self.generation.container(instance.container).level)
    }
}
