//! A builder's folder. Files are staged and moved in at the end, so that a failure leaves the last result whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

use rustc_hash::FxHashSet;
use tempfile::TempDir;

use crate::support::output_file::{self, cannot_write};

/// Leaves room for a suffix and an ending within the usual limit of 255 bytes.
const LONGEST_STEM: usize = 160;

pub(super) struct Output {
    folder: PathBuf,
    staging: TempDir,
}

impl Output {
    pub fn new(folder: &Path) -> io::Result<Self> {
        let stage = |()| tempfile::Builder::new().prefix(".worldcook-").tempdir_in(folder);
        let staging = fs::create_dir_all(folder).and_then(stage).map_err(|error| cannot_write(folder, error))?;
        Ok(Self { folder: folder.to_owned(), staging })
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        fs::write(self.staging.path().join(name), bytes).map_err(|error| cannot_write(&self.folder.join(name), error))
    }

    /// Moves the files in, `last` after the others.
    pub fn commit(self, last: &str) -> io::Result<()> {
        let staged = fs::read_dir(self.staging.path())?.map(|entry| entry.map(|entry| entry.file_name()));
        let mut names = staged.collect::<io::Result<Vec<_>>>()?;
        names.sort_by_key(|name| name == last);
        names.iter().try_for_each(|name| {
            let path = self.folder.join(name);
            output_file::replace(&self.staging.path().join(name), &path).map_err(|error| cannot_write(&path, error))
        })
    }
}

/// Turns users' names into file names that are safe on every platform and differ in more than letter case.
#[derive(Default)]
pub(super) struct FileNames(FxHashSet<String>);

impl FileNames {
    pub fn glb(&mut self, name: &str) -> String {
        let safe = |character: char| if character.is_alphanumeric() || character == '-' { character } else { '_' };
        let mut stem: String = name.chars().map(safe).collect();
        stem.truncate(stem.floor_char_boundary(LONGEST_STEM));
        // Every device name of Windows, such as `NUL` and `COM1`, is this short.
        if stem != name || stem.chars().count() <= 4 {
            stem += &format!("-{:08x}", crc32fast::hash(name.as_bytes()));
        }
        let mut file = format!("{stem}.glb");
        let mut repeats = 1;
        while !self.0.insert(file.to_lowercase()) {
            repeats += 1;
            file = format!("{stem}-{repeats}.glb");
        }
        file
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_become_distinct_plain_files() {
        let mut names = super::FileNames::default();
        assert_eq!([names.glb("Map_扉_X-1"), names.glb("map_扉_x-1")], ["Map_扉_X-1.glb", "map_扉_x-1-2.glb"]);
        assert!(names.glb("../a:b").starts_with("___a_b-"));
        assert!(names.glb("NUL").starts_with("NUL-"));
        assert!(names.glb(&"扉".repeat(200)).len() < 200);
    }
}
