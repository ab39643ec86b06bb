//! Reads JSON that people write, with errors that say where and what.

use std::path::Path;

use serde::de::DeserializeOwned;

use super::{suggest, text_file};

/// The cause, with its line and column if it has them. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Error(String);

/// Reads a file of at most `limit` bytes, in any encoding that [`text_file`] takes.
pub(crate) fn read<T: DeserializeOwned>(path: &Path, limit: u64) -> Result<T, Error> {
    parse(&text_file::read(path, limit).map_err(|error| Error(error.to_string()))?)
}

pub(crate) fn parse<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    if text.trim().is_empty() {
        return Err(Error("it is empty".to_owned()));
    }
    serde_json::from_str(text).map_err(|error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&message);
        Error(format!("line {line}, column {column}: {}", suggest::with_nearest_key(cause)))
    })
}
