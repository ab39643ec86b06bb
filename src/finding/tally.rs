//! Findings counted by severity.

use std::fmt;

use super::{Finding, Severity};
use crate::support::wording::counted;

/// Prints as `2 errors, 1 warning`, or `no findings`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub(crate) struct Tally {
    pub errors: usize,
    pub warnings: usize,
    pub notes: usize,
}

impl Tally {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut tally = Self::default();
        for finding in findings {
            match finding.severity {
                Severity::Error => tally.errors += 1,
                Severity::Warning => tally.warnings += 1,
                Severity::Note => tally.notes += 1,
            }
        }
        tally
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [(self.errors, "error"), (self.warnings, "warning"), (self.notes, "note")];
        let parts: Vec<_> = kinds.iter().filter(|(count, _)| *count > 0).map(|&(n, noun)| counted(n, noun)).collect();
        if parts.is_empty() { formatter.write_str("no findings") } else { formatter.write_str(&parts.join(", ")) }
    }
}
