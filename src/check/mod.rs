//! Turns a generated world into findings and answers.

mod baseline;
mod border;
pub(crate) mod budgets;
mod changes;
mod diff;
mod engine_rules;
pub(crate) mod explain;
mod layer_rules;
mod lints;
mod listing;
mod path_list;
mod placed_world;
mod policy;
pub(crate) mod simulate;
mod ties;
mod validation;

use std::cmp::Reverse;

pub(crate) use baseline::Baseline;
pub(crate) use diff::{ActorChange, ActorState, CellChange, Diff, Edit, EditKind, Snapshot, Status, precise};
pub(crate) use explain::{Explainer, Explanation};
pub(crate) use listing::{ActorFilter, ActorRow, find_actor};
pub(crate) use path_list::PathList;
pub(crate) use placed_world::PlacedWorld;
use policy::Policy;
pub(crate) use validation::{Focus, Validation, Verdict};

use crate::config::Config;
use crate::finding::{Code, Finding};
use crate::generate::Generation;
use crate::support::wording::{grouped, listed};
use crate::world::World;

/// Up to this many Git LFS pointers in a map get a finding each.
const POINTERS_NAMED_SINGLY: usize = 5;

/// What is wrong with a world, the worst first: what its reader found, the engine's rules that it breaks, and what the
/// engine would do in silence. The config's severities, thresholds and allowances apply; its budgets are not judged.
///
/// ```
/// use worldcook::config::Config;
/// use worldcook::finding::Code;
/// use worldcook::source::{LoadOptions, Project};
///
/// let project = Project::open("fixtures/broken")?;
/// let config = Config::find(project.root())?;
/// let world = project.load(project.maps()[0], &LoadOptions::new(&config))?;
/// let generation = worldcook::generate::generate(&world)?;
/// let findings = worldcook::check::findings(&world, &generation, &config);
/// assert!(findings.iter().any(|finding| finding.code == Code::CrossDataLayerReference));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn findings(world: &World, generation: &Generation, config: &Config) -> Vec<Finding> {
    let mut findings = unjudged_findings(&PlacedWorld::new(world, generation), config);
    Policy::new(config).apply(&mut findings);
    sort(&mut findings);
    findings
}

/// Before the config's severities and allowances.
fn unjudged_findings(placed: &PlacedWorld, config: &Config) -> Vec<Finding> {
    let mut findings = read_findings(placed.world);
    findings.extend(engine_rules::findings(placed));
    findings.extend(layer_rules::findings(placed));
    findings.extend(lints::findings(placed, &config.thresholds));
    findings
}

/// The reader's findings, with a crowd of Git LFS pointers as one: they have one cause and one cure.
fn read_findings(world: &World) -> Vec<Finding> {
    let is_pointer = |finding: &&Finding| finding.code == Code::LfsPointer;
    let files: Vec<String> = world.findings.iter().filter(is_pointer).map(|finding| finding.file.clone()).collect();
    if files.len() <= POINTERS_NAMED_SINGLY {
        return world.findings.clone();
    }
    let message = format!(
        "{} files of this map are Git LFS pointers, not the files themselves: {}. Fetch them with `git lfs pull`; \
         `worldcook maps --files` lists the files that are needed.",
        grouped(files.len() as u64),
        listed(&files, 1)
    );
    let crowd = Finding::about_file(Code::LfsPointer, world.map(), &files[0], "", message);
    let others = world.findings.iter().filter(|finding| !is_pointer(finding)).cloned();
    others.chain([Finding { related_files: files[1..].to_vec(), ..crowd }]).collect()
}

/// The worst first, and within one code by map and label.
fn sort(findings: &mut [Finding]) {
    fn key(finding: &Finding) -> impl Ord {
        let label = finding.actors.first().map(|actor| &actor.label);
        (Reverse(finding.severity), finding.code, &finding.map, label, &finding.file, &finding.fingerprint)
    }
    findings.sort_unstable_by(|left, right| key(left).cmp(&key(right)));
}
