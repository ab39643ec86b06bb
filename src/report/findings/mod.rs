//! The formats of findings: one small writer for each, all from one [`Verdict`].

mod ci_messages;
mod junit;
pub(crate) mod markdown;
pub(crate) mod pages;
mod sarif;
pub(crate) mod text;

use std::fmt::Write as _;
use std::io::{self, Write};

use crate::check::Verdict;
use crate::finding::{Finding, FindingActor};
use crate::support::wording::{counted, grouped, listed, printable};
use crate::support::{csv, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub(crate) enum Format {
    Text,
    Json,
    Sarif,
    Junit,
    Github,
    Teamcity,
    Markdown,
    Csv,
}

/// How much the formats for people show of many findings with one code.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Detail {
    #[default]
    Grouped,
    All,
}

#[derive(Default)]
pub(crate) struct Options {
    pub detail: Detail,
    /// The project's folder, from the top of the repository, for the services that want paths from there.
    pub project_folder: String,
}

impl Options {
    fn path_in_repository(&self, file: &str) -> String {
        let mut parts = Vec::new();
        for part in self.project_folder.split(['/', '\\']).chain(file.split('/')) {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()),
                _ => parts.push(part),
            }
        }
        parts.join("/")
    }
}

/// The text format holds colour codes, which the caller strips where they are not wanted.
pub(crate) fn write(out: &mut dyn Write, format: Format, verdict: &Verdict, options: &Options) -> io::Result<()> {
    match format {
        Format::Text => text::write(out, verdict, options.detail),
        Format::Json => json::write(out, verdict),
        Format::Sarif => sarif::write(out, verdict, options),
        Format::Junit => junit::write(out, verdict),
        Format::Github => ci_messages::write_github(out, verdict, options),
        Format::Teamcity => ci_messages::write_teamcity(out, verdict, options),
        Format::Markdown => markdown::write(out, verdict, options.detail),
        Format::Csv => write_csv(out, verdict),
    }
}

fn write_csv(out: &mut dyn Write, verdict: &Verdict) -> io::Result<()> {
    let header = [
        "severity",
        "code",
        "map",
        "label",
        "guid",
        "file",
        "other_label",
        "other_guid",
        "other_file",
        "message",
        "fingerprint",
    ];
    let row = |finding: &Finding| {
        let columns = |actor: &FindingActor| [actor.label.clone(), actor.guid.to_string(), actor.file.clone()];
        let [label, guid, _] = finding.actors.first().map(columns).unwrap_or_default();
        let own = [
            finding.severity.to_string(),
            finding.code.to_string(),
            finding.map.clone(),
            label,
            guid,
            finding.file.clone(),
        ];
        let other = finding.actors.get(1).map(columns).unwrap_or_default();
        own.into_iter().chain(other).chain([finding.message.clone(), finding.fingerprint.clone()])
    };
    csv::write(out, &header, verdict.findings.iter().map(row))
}

/// What a finding is about, in a few words: `Door, Lever`, or else a file.
pub(super) fn subject(finding: &Finding) -> String {
    if finding.actors.is_empty() {
        finding.file.clone()
    } else {
        listed(finding.actors.iter().map(|actor| &actor.label), 2)
    }
}

/// The message, then the map and each actor's file, a line each. Users' text is printable.
fn description(finding: &Finding) -> String {
    let mut text = printable(&finding.message).into_owned();
    let map = (!finding.map.is_empty()).then_some(("Map", &finding.map));
    for (name, place) in map.into_iter().chain(finding.actors.iter().map(|actor| (actor.label.as_str(), &actor.file))) {
        let _ = write!(text, "\n{}: {}", printable(name), printable(place));
    }
    text
}

/// `Failed: 2 errors in 1 map (3,193 actors); 900 in the baseline.`
fn summary(verdict: &Verdict) -> String {
    let mut text = format!(
        "{}: {} in {} ({})",
        if verdict.passed { "Passed" } else { "Failed" },
        verdict.summary.reported,
        counted(verdict.maps.len(), "map"),
        counted(verdict.maps.iter().map(|map| map.actors).sum(), "actor")
    );
    let others = [
        (verdict.summary.baselined, "in the baseline"),
        (verdict.fixed.len(), "fixed"),
        (verdict.summary.allowed, "allowed by the config"),
        (verdict.summary.filtered, "filtered out"),
    ];
    for (count, what) in others.into_iter().filter(|(count, _)| *count > 0) {
        let _ = write!(text, "; {} {what}", grouped(count as u64));
    }
    text + "."
}

/// Sorted findings in runs of one severity and code: those to show in full, and the rest.
fn groups(findings: &[Finding], detail: Detail) -> impl Iterator<Item = (&[Finding], &[Finding])> {
    use crate::finding::{Code, Severity};
    findings.chunk_by(|left, right| (left.severity, left.code) == (right.severity, right.code)).map(move |group| {
        let limit = match (group[0].code, group[0].severity) {
            _ if detail == Detail::All => usize::MAX,
            (Code::LfsPointer, _) => 2,
            (_, Severity::Error) => 10,
            _ => 3,
        };
        // One more finding is no longer than the line that would stand for it.
        group.split_at(if group.len() - 1 <= limit { group.len() } else { limit })
    })
}

/// `'Rock', 'Tree' and 7 more`, for the findings of a group that are not shown in full.
fn others(rest: &[Finding]) -> String {
    let place = |finding: &Finding| format!("in {}", finding.file);
    let name =
        |finding: &Finding| finding.actors.first().map_or_else(|| place(finding), |actor| format!("'{}'", actor.label));
    let mut names: Vec<String> = rest.iter().map(name).collect();
    names.dedup();
    let lengths = names.iter().scan(0, |total, name| Some(*total + name.len()).inspect(|sum| *total = *sum));
    listed(&names, lengths.take_while(|&total| total <= 100).count().max(1))
}
