//! `worldcook diff`.

use std::path::{Path, PathBuf};

use super::project::ProjectOptions;
use super::{Console, Outcome, snapshot};
use crate::check::{Diff, Snapshot};
use crate::report::diff::{write_markdown, write_text};
use crate::report::findings::Detail;
use crate::support::wording::{counted, listed};

const EXAMPLES: &str = "Examples:
  worldcook diff ../MyGame-main MyGame --map Island
  worldcook diff main.snapshot MyGame --format markdown

Exit status: 0 no differences, 1 differences, 2 could not do the job.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The older project, or a file that `worldcook snapshot` saved
    #[arg(value_name = "OLD_PROJECT")]
    old: PathBuf,
    /// The newer project, or a snapshot
    #[arg(value_name = "NEW_PROJECT")]
    new: PathBuf,
    /// How to print the differences
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Show every change in text and Markdown, where long lists are otherwise cut
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    options: ProjectOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub(super) fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let old = state_at(&args.old, &args.options, console)?;
    // The old side has settled which map is meant, unless the new project has none of that name.
    let is_there = || args.options.open(&args.new).is_ok_and(|open| open.project.find_map(&old.map).is_ok());
    let mut options = args.options.clone();
    if options.maps.is_empty() && args.new.is_dir() && is_there() {
        options.maps.push(old.map.to_string());
    }
    let new = state_at(&args.new, &options, console)?;
    if old.map != new.map {
        console.warn(format_args!("comparing two different maps, {} and {}", old.map, new.map));
    }
    let diff = Diff::between(&old, &new);
    let detail = if args.all { Detail::All } else { Detail::Grouped };
    match args.format {
        Format::Text => console.print_styled(|out| write_text(out, &diff, detail))?,
        Format::Json => console.print_json(&diff)?,
        Format::Markdown => console.print(|out| write_markdown(out, &diff, detail))?,
    }
    Ok(if diff.is_empty() { Outcome::Passed } else { Outcome::Failed })
}

/// One side of a diff: a snapshot file, or a project's map as it is now.
pub(super) fn state_at(path: &Path, options: &ProjectOptions, console: &Console) -> anyhow::Result<Snapshot> {
    if !Snapshot::is_at(path) {
        return snapshot::take(&options.open(path)?, console);
    }
    let snapshot = Snapshot::read(path)?;
    if let unread @ [_, ..] = snapshot.unread_files() {
        let (count, files) = (counted(unread.len(), "file"), listed(unread, 1));
        console.warn(format_args!("{} was saved without {count} that could not be read: {files}", path.display()));
    }
    Ok(snapshot)
}
