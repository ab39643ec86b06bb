//! The engine releases whose rules worldcook knows.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A release of Unreal Engine 5, written as `5.4`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Release {
    V5_0,
    V5_1,
    V5_2,
    V5_3,
    V5_4,
    V5_5,
    V5_6,
    V5_7,
    V5_8,
}

/// The text names no release that worldcook knows.
#[derive(Debug, thiserror::Error)]
#[error("unknown engine release `{0}`: expected 5.0 to {newest}", newest = Release::NEWEST)]
pub struct ParseReleaseError(String);

impl Release {
    pub(crate) const ALL: [Self; 9] =
        [Self::V5_0, Self::V5_1, Self::V5_2, Self::V5_3, Self::V5_4, Self::V5_5, Self::V5_6, Self::V5_7, Self::V5_8];
    pub(crate) const NEWEST: Self = Self::V5_8;

    pub(crate) fn from_version(major: u16, minor: u16) -> Option<Self> {
        Self::ALL.get(usize::from(minor)).copied().filter(|_| major == 5)
    }

    pub(crate) fn minor(self) -> u16 {
        self as u16
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "5.{}", self.minor())
    }
}

impl FromStr for Release {
    type Err = ParseReleaseError;

    /// Also takes a patch number, as in `5.4.4`: patches share their release's rules.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers: Result<Vec<u16>, _> = text.trim().split('.').map(str::parse::<u16>).collect();
        match numbers.as_deref() {
            Ok(&[major, minor] | &[major, minor, _]) => Self::from_version(major, minor),
            _ => None,
        }
        .ok_or_else(|| ParseReleaseError(text.to_owned()))
    }
}

impl TryFrom<String> for Release {
    type Error = ParseReleaseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Release> for String {
    fn from(release: Release) -> Self {
        release.to_string()
    }
}

impl schemars::JsonSchema for Release {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Release".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "pattern": "^5\\.\\d+(\\.\\d+)?$"})
    }
}
