//! Walks a folder and reads its files in parallel.

use std::io;
use std::path::Path;

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::error::{Error, FileFault};
use crate::Progress;

/// One folder to search, at any depth.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub root: &'a Path,
    /// Relative to `root`, with `/`.
    pub folder: &'a str,
    /// The file names to read end in one of these, in any case.
    pub endings: &'a [&'a str],
    /// Whether to leave out a subfolder, given relative to `folder`.
    pub skip: &'a (dyn Fn(&str) -> bool + Sync),
    pub progress: &'a dyn Progress,
}

/// A file that a scan found.
pub(crate) struct FoundFile<'a> {
    pub path: &'a Path,
    /// Relative to the root, with `/`.
    pub file: &'a str,
}

/// What a scan read, and the files and folders that it could not. Neither is in any order.
pub(crate) struct Scanned<T> {
    pub items: Vec<T>,
    pub faults: Vec<(String, FileFault)>,
}

impl<T> Default for Scanned<T> {
    fn default() -> Self {
        Self { items: Vec::new(), faults: Vec::new() }
    }
}

impl<T> Scanned<T> {
    pub fn merge(mut self, mut other: Self) -> Self {
        self.items.append(&mut other.items);
        self.faults.append(&mut other.faults);
        self
    }
}

type Read<'a, T> = &'a (dyn Fn(&FoundFile) -> Result<T, FileFault> + Sync);

/// Files are handed to other threads in batches of this many, while the walk goes on.
const BATCH: usize = 256;

impl Scan<'_> {
    /// Calls `read` for every file. Each of the folder's own subfolders is walked on a thread of its own.
    pub fn read<T: Send>(&self, read: impl Fn(&FoundFile) -> Result<T, FileFault> + Sync) -> Result<Scanned<T>, Error> {
        let top = self.root.join(self.folder);
        let mut subfolders = Vec::new();
        let here = self.walk(&top, WalkDir::new(&top).max_depth(1), &read, |entry| subfolders.push(entry))?;
        let below = subfolders.par_iter().map(|entry| self.walk(&top, WalkDir::new(entry.path()), &read, drop));
        Ok(below.try_reduce(Scanned::default, |left, right| Ok(left.merge(right)))?.merge(here))
    }

    fn walk<T: Send>(
        &self,
        top: &Path,
        walk: WalkDir,
        read: Read<T>,
        mut on_folder: impl FnMut(DirEntry),
    ) -> Result<Scanned<T>, Error> {
        let mut scanned = Scanned::default();
        let mut batch = Vec::new();
        let mut entries = walk.min_depth(1).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    if is_hidden(&entry) || (self.skip)(&self.name_of(top, entry.path())[self.folder.len() + 1..]) {
                        entries.skip_current_dir();
                    } else {
                        on_folder(entry);
                    }
                }
                Ok(entry) if self.wants(entry.path()) && !is_hidden(&entry) => batch.push(entry),
                Ok(_) => {}
                Err(error) => scanned.faults.extend(self.fault_of(top, error)?),
            }
            if batch.len() == BATCH {
                scanned = scanned.merge(self.read_batch(top, std::mem::take(&mut batch), read));
            }
        }
        Ok(scanned.merge(self.read_batch(top, batch, read)))
    }

    fn read_batch<T: Send>(&self, top: &Path, batch: Vec<DirEntry>, read: Read<T>) -> Scanned<T> {
        let (items, faults) = batch.par_iter().with_min_len(16).partition_map(|entry| {
            let file = self.name_of(top, entry.path());
            // Opening a pipe would wait for ever.
            let result = match entry.file_type().is_file() {
                true => read(&FoundFile { path: entry.path(), file: &file }),
                false => Err(FileFault::Unreadable("it is not a regular file".to_owned())),
            };
            result.map_or_else(|fault| rayon::iter::Either::Right((file, fault)), rayon::iter::Either::Left)
        });
        self.progress.advance(batch.len() as u64);
        Scanned { items, faults }
    }

    /// A dead link matters only if it is named like a file to read, or like a folder.
    fn fault_of(&self, top: &Path, error: walkdir::Error) -> Result<Option<(String, FileFault)>, Error> {
        let path = error.path().unwrap_or(top).to_owned();
        let Some(cause) = error.into_io_error() else { return Err(Error::LinkLoop(path)) };
        let is_stray = cause.kind() == io::ErrorKind::NotFound && path.extension().is_some() && !self.wants(&path);
        Ok((!is_stray).then(|| (self.name_of(top, &path), cause.into())))
    }

    fn wants(&self, path: &Path) -> bool {
        self.endings.iter().any(|ending| ends_with(path.as_os_str().as_encoded_bytes(), ending))
    }

    fn name_of(&self, top: &Path, path: &Path) -> String {
        let below = path.as_os_str().as_encoded_bytes().get(top.as_os_str().len()..).unwrap_or_default();
        let name = [self.folder, &String::from_utf8_lossy(below)].concat();
        if cfg!(windows) { name.replace('\\', "/") } else { name }
    }
}

/// Such as `.DS_Store`, `._Actor.uasset` and `.svn`.
fn is_hidden(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

/// Whether `name` ends in `ending`, in any case.
pub(crate) fn ends_with(name: impl AsRef<[u8]>, ending: &str) -> bool {
    let name = name.as_ref();
    name.len().checked_sub(ending.len()).is_some_and(|start| name[start..].eq_ignore_ascii_case(ending.as_bytes()))
}
