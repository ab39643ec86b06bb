//! Writes a cook: the manifest, the generation log and one package per cell. `docs/cook.md` is the manual.
//!
//! ```
//! use worldcook::config::Config;
//! use worldcook::cook::{CookOptions, cook};
//! use worldcook::source::Project;
//!
//! let out = tempfile::tempdir()?;
//! let project = Project::open("fixtures/island")?;
//! let config = Config::find(project.root())?;
//! let options = CookOptions::new(&config);
//! let first = cook(&project, project.find_map("Island")?, out.path(), &options)?;
//! assert_eq!(first.written.len() as u64, first.summary.total.cells);
//! let second = cook(&project, project.find_map("Island")?, out.path(), &options)?;
//! assert!(second.written.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod cache;
mod cells;
pub(crate) mod contents;
mod direct;
mod draft;
mod error;
mod folder;
mod options;
mod output;
pub(crate) mod package;
mod reasons;
mod report;
pub(crate) mod unpack;

use std::path::Path;

pub use direct::direct_loader;
pub use error::Error;
use folder::Folder;
pub use options::CookOptions;
use output::Output;
pub use report::{CellGroup, FindingGroup, Report, Summary, Totals, WrittenCell};

use crate::check;
use crate::finding::{Finding, Severity};
use crate::generate::{Generation, generate};
use crate::source::{MapFile, Project};
use crate::world::World;

/// Brings the cook of `map` in the folder `out` up to date. The result is always that of a cook into an empty folder.
///
/// If another cook is writing there, this waits for it. On an error the folder holds what it held before.
pub fn cook(project: &Project, map: &MapFile, out: &Path, options: &CookOptions) -> Result<Report, Error> {
    let mut folder = Folder::lock(out, options.on_wait)?;
    let listing = folder.list();
    let mut world = project.load(map, &options.load)?;
    refuse_incomplete(&world, options)?;
    if let Some(folder) = options.hlods {
        crate::build::hlod::take_in(&mut world, folder)?;
    }
    options.progress().start("Generating", None);
    let generation = generate(&world)?;
    let findings = judge(&world, &generation, options)?;
    let (report, packages) =
        Output { world: &world, generation: &generation, options, listing: &listing }.write(&mut folder, findings)?;
    let _ = cache::save_packages(&folder, &packages);
    Ok(report)
}

fn refuse_incomplete(world: &World, options: &CookOptions) -> Result<(), Error> {
    let unread = world.read_findings().iter().filter(|finding| finding.is_incomplete_read());
    if options.allow_unreadable || unread.clone().next().is_none() {
        return Ok(());
    }
    Err(Error::Incomplete(unread.cloned().collect()))
}

fn judge(world: &World, generation: &Generation, options: &CookOptions) -> Result<Vec<FindingGroup>, Error> {
    let mut findings = check::findings(world, generation, options.config);
    let fails = |finding: &Finding| finding.severity == Severity::Error && options.stops_for(finding.code);
    if findings.iter().any(fails) {
        findings.retain(fails);
        return Err(Error::Findings(findings));
    }
    Ok(FindingGroup::of(&findings))
}
