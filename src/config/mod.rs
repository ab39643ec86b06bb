//! `worldcook.toml`.

pub(crate) mod budgets;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::support::text_file;
use crate::world::Release;

/// A team's settings. The default is what applies with no file.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The engine release whose rules apply.
    pub(crate) engine: Option<Release>,
    /// For each of the project's C++ classes, the engine class that it derives from.
    pub(crate) classes: BTreeMap<String, String>,
    pub(crate) budgets: budgets::Budgets,
    /// The file that the settings came from.
    #[serde(skip)]
    pub(crate) path: Option<PathBuf>,
}

/// The config could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct Error {
    path: PathBuf,
    cause: String,
}

impl Config {
    /// Reads the `worldcook.toml` in `folder` or the nearest above it, if there is one.
    pub fn find(folder: &Path) -> Result<Self, Error> {
        let folder = std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned());
        let path = folder.ancestors().map(|folder| folder.join("worldcook.toml")).find(|path| path.exists());
        path.map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    /// Reads this file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let error = |cause: String| Error { path: path.to_owned(), cause };
        let text = text_file::read(path, text_file::SMALL_FILE_LIMIT).map_err(|cause| error(cause.to_string()))?;
        let config: Self = toml::from_str(&text).map_err(|cause| error(cause.to_string()))?;
        Ok(Self { path: Some(path.to_owned()), ..config })
    }

    /// Whether commands cover this map when no `--map` names one.
    pub(crate) fn covers_map(&self, _package: &str) -> bool {
        true
    }
}
