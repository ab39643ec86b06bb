//! What a cook remembers for the next one.

use std::io;

use rustc_hash::FxHashMap;

use super::cells::Packed;
use super::folder::Folder;
use crate::support::cache_file;

const PACKAGES: &str = "packages";

pub(super) fn known_packages(folder: &Folder) -> FxHashMap<u128, Packed> {
    let bytes = cache_file::read(&folder.private(PACKAGES)).unwrap_or_default();
    let packages: Vec<Packed> = serde_json::from_slice(&bytes).unwrap_or_default();
    packages.into_iter().map(|packed| (packed.key, packed)).collect()
}

pub(super) fn save_packages(folder: &Folder, packages: &[Packed]) -> io::Result<()> {
    cache_file::write(&folder.private(PACKAGES), &serde_json::to_vec(packages)?)
}
