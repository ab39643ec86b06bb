//! Restores the source files that a cook holds.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::Progress;
use crate::cooked::{self, CellEntry, Cook, FileEntry, Package};
use crate::support::output_file;
use crate::support::sync::locked;

/// Stands for `..` in the path of a file from outside the project's folder.
pub(crate) const PARENT_FOLDER: &str = "__Parent__";

/// A cook could not be unpacked whole.
#[derive(Debug, thiserror::Error)]
pub(crate) enum UnpackError {
    #[error(transparent)]
    Cooked(#[from] cooked::Error),
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error("{} is a link, which could lead out of the destination; remove it", .0.display())]
    Link(PathBuf),
    #[error("two cells hold different bytes for {0}")]
    Conflict(String),
}

#[derive(Default)]
pub(crate) struct Unpacked {
    pub files: usize,
    pub bytes: u64,
    /// How many of the files are under [`PARENT_FOLDER`].
    pub from_outside: usize,
}

/// Writes every file of `cells` below `destination`, each whole or not at all.
pub(crate) fn unpack(
    cook: &Cook,
    cells: &[&CellEntry],
    destination: &Path,
    progress: &dyn Progress,
) -> Result<Unpacked, UnpackError> {
    progress.start("Unpacking", Some(cells.len() as u64));
    let unpacker = Unpacker { destination, claimed: Mutex::default() };
    cells.par_iter().try_for_each(|cell| {
        unpacker.unpack(cook.package(cell)?)?;
        progress.advance(1);
        Ok::<(), UnpackError>(())
    })?;
    let claimed = unpacker.claimed.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(Unpacked {
        files: claimed.len(),
        bytes: claimed.values().map(|&(size, _)| size).sum(),
        from_outside: claimed.keys().filter(|file| file.starts_with(PARENT_FOLDER)).count(),
    })
}

struct Unpacker<'a> {
    destination: &'a Path,
    /// The size and digest of each file that some cell has begun to write. An instanced level's are in many cells.
    claimed: Mutex<FxHashMap<String, (u64, u64)>>,
}

impl Unpacker<'_> {
    fn unpack(&self, mut package: Package) -> Result<(), UnpackError> {
        for index in 0..package.table().files.len() {
            let Some(path) = self.claim(&package.table().files[index])? else {
                copy_next_file(&mut package, &mut io::sink())?;
                continue;
            };
            let mut copied = Ok(());
            let written = output_file::write(&path, |out| {
                copied = copy_next_file(&mut package, out);
                copied.as_ref().map_err(|error| io::Error::other(error.to_string())).copied()
            });
            if let Err(damage @ UnpackError::Cooked(_)) = copied {
                return Err(damage);
            }
            written?;
        }
        Ok(package.next_chunk().map(drop)?)
    }

    /// Where to write `entry`, unless another cell does.
    fn claim(&self, entry: &FileEntry) -> Result<Option<PathBuf>, UnpackError> {
        let file = format!("{PARENT_FOLDER}/").repeat(entry.levels_up as usize) + &entry.path;
        let contents = (entry.size, entry.digest);
        let earlier = locked(&self.claimed).insert(file.clone(), contents);
        if let Some(earlier) = earlier {
            return if earlier == contents { Ok(None) } else { Err(UnpackError::Conflict(file)) };
        }
        let mut path = self.destination.to_owned();
        for part in Path::new(&file).components() {
            path.push(part);
            if path.is_symlink() {
                return Err(UnpackError::Link(path));
            }
        }
        // On Windows, pushing a part such as `C:x` starts the path anew.
        if path.starts_with(self.destination) { Ok(Some(path)) } else { Err(UnpackError::Link(path)) }
    }
}

fn copy_next_file(package: &mut Package<impl Read>, out: &mut dyn Write) -> Result<(), UnpackError> {
    while let Some(chunk) = package.next_chunk()? {
        out.write_all(chunk.bytes)?;
        if chunk.is_last() {
            break;
        }
    }
    Ok(())
}
