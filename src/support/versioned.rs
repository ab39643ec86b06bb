//! The version check that comes before a stored format is read.

/// Refuses a version other than the one that this build writes.
pub(crate) fn require(found: u32, known: u32) -> Result<(), String> {
    match found {
        _ if found == known => Ok(()),
        _ if found > known => {
            Err(format!("it has format version {found}, and this worldcook reads {known}; upgrade worldcook"))
        }
        _ => Err(format!("it has format version {found}, which no worldcook wrote")),
    }
}

/// Parses JSON whose `format_version` must be `known`. A later version is named as such, whatever else it holds.
pub(crate) fn parse_json<'a, T: serde::Deserialize<'a>>(text: &'a str, known: u32) -> Result<T, String> {
    require(super::json::parse::<Version>(text).map_err(|error| error.to_string())?.format_version, known)?;
    super::json::parse(text).map_err(|error| error.to_string())
}

#[derive(serde::Deserialize)]
#[serde(expecting = "an object with a `format_version`")]
struct Version {
    format_version: u32,
}
