//! What worldcook reports: one model for every rule and every output format.

mod code;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use code::Code;

use crate::world::{Actor, Guid};

/// How much a finding matters. The severities are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Severity {
    /// Worth knowing.
    Note,
    /// Probably not what the author meant.
    Warning,
    /// The engine changes or drops something, or the world could not be read.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

/// One thing that is wrong with a map.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of problem.
    pub code: Code,
    /// The code's severity, unless the config changes it.
    pub severity: Severity,
    /// The cause, what the engine does about it, and the cure.
    pub message: String,
    /// The map's package name. Empty for a finding about the project as a whole.
    pub map: String,
    /// The file to open first, relative to the project and with `/`.
    pub file: String,
    /// Identifies the finding across moves and relabels. A baseline stores it.
    pub fingerprint: String,
    /// The actors involved, the referring one first.
    pub actors: Vec<FindingActor>,
}

/// An actor that a finding names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct FindingActor {
    /// The actor's GUID in its own level.
    pub guid: Guid,
    /// What the editor calls it.
    pub label: String,
    /// Its file, relative to the project and with `/`.
    pub file: String,
}

impl From<&Actor> for FindingActor {
    fn from(actor: &Actor) -> Self {
        Self { guid: actor.guid, label: actor.label().to_owned(), file: actor.file.to_string() }
    }
}

impl Finding {
    /// A finding about `actors`, in the first one's file. `subject` tells apart findings of one code about the same
    /// actors; it must not change when an actor is moved or relabelled.
    pub(crate) fn about_actors(code: Code, map: &str, actors: &[&Actor], subject: &str, message: String) -> Self {
        let actors: Vec<FindingActor> = actors.iter().map(|&actor| actor.into()).collect();
        let file = actors.first().map(|actor| actor.file.clone()).unwrap_or_default();
        let fingerprint = fingerprint(code, map, &actors, subject);
        Self { code, severity: code.default_severity(), message, map: map.to_owned(), file, fingerprint, actors }
    }

    /// A finding that names no actor. `subject` alone identifies it among those of its code and map.
    pub(crate) fn about_file(code: Code, map: &str, file: &str, subject: &str, message: String) -> Self {
        Self { file: file.to_owned(), ..Self::about_actors(code, map, &[], subject, message) }
    }

    /// Whether this finding means that part of the world was not read.
    pub fn is_incomplete_read(&self) -> bool {
        matches!(self.code, Code::UnreadableFile | Code::LfsPointer)
    }
}

/// Baselines store this, so it must never change.
fn fingerprint(code: Code, map: &str, actors: &[FindingActor], subject: &str) -> String {
    let mut hasher = blake3::Hasher::new();
    for part in [code.as_str(), map, subject] {
        hasher.update(part.to_ascii_lowercase().as_bytes()).update(&[0]);
    }
    for actor in actors {
        hasher.update(&actor.guid.to_bytes());
    }
    hasher.finalize().to_hex()[..32].to_owned()
}
