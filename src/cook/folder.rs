//! The folder that a cook goes into: who may write there, what is ours, and how a result is committed.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Error;
use crate::cooked::folder::MANIFEST_FILE;
use crate::cooked::{Cook, Package};
use crate::source::Store;
use crate::support::output_file;
use crate::support::stamp::Stamp;

pub(super) const LOG_FILE: &str = "StreamingGeneration.log";
const CELLS: &str = "cells";
/// The lock, the cache and the drafts. It can be deleted between cooks.
const PRIVATE: &str = ".worldcook";
const PACKAGE_ENDING: &str = ".cell";
const HASH_DIGITS: usize = 16;
/// Windows users meet a limit of 260 characters for a whole path.
const LONGEST_STEM: usize = 64;

/// A package is named after its contents, so a new cook never touches a file that the old manifest needs.
pub(super) fn package_file(cell: &str, hash: &str) -> String {
    format!("{CELLS}/{}-{}{PACKAGE_ENDING}", stem_of(cell), &hash[..HASH_DIGITS.min(hash.len())])
}

fn stem_of(cell: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || character == '-';
    let plain: String = cell.chars().map(|character| if is_plain(character) { character } else { '_' }).collect();
    // The end of a cell's name is what tells it from the others.
    plain[plain.len().saturating_sub(LONGEST_STEM)..].to_owned()
}

/// The stem, if `file` has the form of a package's name.
fn stem_in(file: &str) -> Option<&str> {
    let (stem, hash) = file.strip_prefix(CELLS)?.strip_prefix('/')?.strip_suffix(PACKAGE_ENDING)?.rsplit_once('-')?;
    (hash.len() == HASH_DIGITS && hash.bytes().all(|byte| byte.is_ascii_hexdigit())).then_some(stem)
}

/// The manifest, the log and what is named like a package, by their names relative to the folder.
pub(super) type Listing = FxHashMap<String, Stamp>;

/// A folder that no other cook can write to while this lives.
pub(super) struct Folder {
    path: PathBuf,
    /// The folders that were made for this cook, innermost first. They go again unless it is committed.
    made: Vec<PathBuf>,
    lock: Option<File>,
}

impl Folder {
    /// Waits until no other cook holds the folder.
    pub fn lock(path: &Path, on_wait: &dyn Fn()) -> Result<Self, Error> {
        refuse_foreign_files(path)?;
        let private = path.join(PRIVATE);
        let lock_path = private.join("lock");
        let mut folder = Self { path: path.to_owned(), made: Vec::new(), lock: None };
        while folder.lock.is_none() {
            let is_absent = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
            let made = private.ancestors().take_while(is_absent).map(Path::to_owned).collect();
            fs::create_dir_all(&private).map_err(Error::writing(path))?;
            (folder.lock, folder.made) = (take_lock(&lock_path, on_wait).map_err(Error::writing(&lock_path))?, made);
        }
        folder.clear_drafts();
        fs::create_dir_all(folder.private(Store::DRAFTS)).map_err(Error::writing(path))?;
        Ok(folder)
    }

    pub fn path_of(&self, file: &str) -> PathBuf {
        self.path.join(file)
    }

    pub fn private(&self, file: &str) -> PathBuf {
        self.path.join(PRIVATE).join(file)
    }

    /// Where a file waits until [`Folder::commit`].
    pub fn draft(&self, name: &str) -> PathBuf {
        self.private(Store::DRAFTS).join(name)
    }

    pub fn clear_drafts(&self) {
        // What cannot be removed now is overwritten, or removed by the next cook.
        let _ = fs::remove_dir_all(self.private(Store::DRAFTS));
    }

    pub fn previous_cook(&self) -> Option<Cook> {
        Cook::open(&self.path).ok()
    }

    pub fn list(&self) -> Listing {
        let packages = fs::read_dir(self.path_of(CELLS)).into_iter().flatten().flatten().filter_map(|entry| {
            let file = format!("{CELLS}/{}", entry.file_name().to_str()?);
            stem_in(&file)?;
            Some((file, entry.metadata().ok()?))
        });
        let fixed = [MANIFEST_FILE, LOG_FILE].map(|file| Some((file.to_owned(), self.path_of(file).metadata().ok()?)));
        let files = packages.chain(fixed.into_iter().flatten()).filter(|(_, metadata)| metadata.is_file());
        files.map(|(file, metadata)| (file, Stamp::of(&metadata))).collect()
    }

    /// Moves drafts to the files that they stand for: the packages first and the manifest last. If one cannot be
    /// moved, those before it are taken back.
    pub fn commit(&mut self, drafts: &[(PathBuf, String)]) -> Result<(), Error> {
        let cells = self.path_of(CELLS);
        if !cells.is_dir() {
            fs::create_dir(&cells).map_err(Error::writing(&cells))?;
            self.made.insert(0, cells);
        }
        let mut moved = Vec::with_capacity(drafts.len());
        for (draft, file) in drafts {
            let path = self.path_of(file);
            match put(draft, &path) {
                Ok(displaced) => moved.push((path, displaced)),
                Err(cause) => {
                    moved.iter().rev().for_each(|(path, displaced)| displaced.restore(path));
                    return Err(Error::Write { path, cause });
                }
            }
        }
        self.made.clear();
        Ok(())
    }

    /// Removes the packages of `listing` that are ours and not `current`. Returns why some could not be removed.
    pub fn remove_stale(&self, listing: &Listing, current: &FxHashSet<&str>, previous: Option<&Cook>) -> Vec<String> {
        let previous = previous.iter().flat_map(|cook| &cook.manifest().cells);
        let previous: FxHashSet<&str> = previous.map(|cell| cell.file.as_str()).collect();
        let stale = listing.keys().filter(|file| stem_in(file).is_some() && !current.contains(file.as_str()));
        let ours = stale.filter(|file| previous.contains(file.as_str()) || self.holds_the_cell_it_names(file));
        let remove = |file: &String| {
            let path = self.path_of(file);
            output_file::remove(&path).err().map(|cause| format!("cannot remove {}: {cause}", path.display()))
        };
        ours.filter_map(remove).collect()
    }

    /// Recognises a package that a killed cook left, which no manifest lists.
    fn holds_the_cell_it_names(&self, file: &str) -> bool {
        let package = File::open(self.path_of(file)).ok().and_then(|source| Package::read(file, source).ok());
        package.is_some_and(|package| stem_in(file) == Some(&stem_of(&package.table().cell)))
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        if self.lock.is_none() {
            return;
        }
        self.clear_drafts();
        // Only empty folders go, but for our own. Leaving one behind does no harm.
        for folder in &self.made {
            if folder.ends_with(PRIVATE) {
                let _ = fs::remove_dir_all(folder);
                self.lock = None;
            }
            let _ = fs::remove_dir(folder);
        }
    }
}

/// A manifest or a log is ours if a cook has been here, or if the manifest is one that we can read.
fn refuse_foreign_files(folder: &Path) -> Result<(), Error> {
    let mut files = [MANIFEST_FILE, LOG_FILE].into_iter().map(|file| folder.join(file));
    let Some(found) = files.find(|path| path.symlink_metadata().is_ok()) else { return Ok(()) };
    let has_packages = || {
        let mut entries = fs::read_dir(folder.join(CELLS)).into_iter().flatten().flatten();
        entries.any(|entry| stem_in(&format!("{CELLS}/{}", entry.file_name().to_string_lossy())).is_some())
    };
    if folder.join(PRIVATE).is_dir() || has_packages() || Cook::open(folder).is_ok() {
        return Ok(());
    }
    Err(Error::Foreign(found))
}

/// `None` if the holder failed and took the lock's file away with the folder, so that all must be made again.
fn take_lock(path: &Path, on_wait: impl Fn()) -> io::Result<Option<File>> {
    // A lock needs no right to write, and a cook may have been checked in and made read-only.
    // Windows refuses to lock a file that is open only for appending.
    let opened = File::options()
        .read(true)
        .append(true)
        .create(true)
        .open(path)
        .or_else(|error| File::open(path).or(Err(error)));
    let file = match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => return Ok(None),
        opened => opened?,
    };
    match file.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => {
            on_wait();
            file.lock()?;
        }
        Err(TryLockError::Error(error)) if error.kind() == io::ErrorKind::Unsupported => {}
        Err(TryLockError::Error(error)) => return Err(error),
    }
    let held = Stamp::of(&file.metadata()?);
    Ok(path.metadata().is_ok_and(|metadata| Stamp::of(&metadata) == held).then_some(file))
}

/// What was at a path before a draft was put there.
enum Displaced {
    Nothing,
    KeptAt(PathBuf),
    Lost,
}

impl Displaced {
    fn restore(&self, path: &Path) {
        // The error that led here is the one to report.
        let _ = match self {
            Self::Nothing => output_file::remove(path),
            Self::KeptAt(kept) => output_file::replace(kept, path),
            Self::Lost => Ok(()),
        };
    }
}

fn put(draft: &Path, path: &Path) -> io::Result<Displaced> {
    let Ok(old) = path.symlink_metadata() else {
        return output_file::replace(draft, path).map(|()| Displaced::Nothing);
    };
    if old.is_file() && exchange(draft, path) {
        return Ok(Displaced::KeptAt(draft.to_owned()));
    }
    let kept = draft.with_added_extension("old");
    let displaced = fs::hard_link(path, &kept).map_or(Displaced::Lost, |()| Displaced::KeptAt(kept));
    output_file::replace(draft, path).map(|()| displaced)
}

/// Unlike a rename over a file, this does not make ext4 write the whole draft out first.
#[cfg(target_os = "linux")]
fn exchange(left: &Path, right: &Path) -> bool {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    renameat_with(CWD, left, CWD, right, RenameFlags::EXCHANGE).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn exchange(_: &Path, _: &Path) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_cell_name_makes_a_short_plain_file_name() {
        let hash = "0123456789abcdef0123";
        assert_eq!(package_file("../扉 L0:X-1", hash), "cells/_____L0_X-1-0123456789abcdef.cell");
        let long = package_file(&format!("{}_X7", "M".repeat(300)), hash);
        assert_eq!(stem_in(&long), Some(&*format!("{}_X7", "M".repeat(61))));
        assert_eq!(stem_in("cells/notes.cell"), None);
    }
}
