//! Decides which packages must be written, and writes their drafts.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Error;
use super::contents::{Contents, Digests};
use super::folder::{Folder, Listing, package_file};
use super::package::{self, Spread};
use crate::Progress;
use crate::cooked::block::BLOCK_SIZE;
use crate::generate::{Cell, Generation};
use crate::support::stamp::Stamp;
use crate::world::World;

/// A package that a cook wrote or kept.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Packed {
    /// See [`Contents::key`].
    pub key: u128,
    pub hash: String,
    pub length: u64,
    /// Its file's, when the hash was last known to be right.
    pub stamp: Stamp,
}

/// One cell's part in a cook.
pub(super) struct CookedCell {
    pub packed: Packed,
    pub file: String,
    pub actor_bytes: u64,
    /// `None` if the folder holds the package already.
    pub draft: Option<PathBuf>,
}

pub(super) struct CellCook<'a> {
    pub world: &'a World,
    pub generation: &'a Generation,
    pub folder: &'a Folder,
    pub listing: &'a Listing,
    /// What the last cook knew, by key.
    pub known: FxHashMap<u128, Packed>,
    pub digests: Digests,
    pub progress: &'a dyn Progress,
}

impl CellCook<'_> {
    /// One result for each of the generation's cells.
    pub fn run(&self) -> Result<Vec<CookedCell>, Error> {
        let cells = self.generation.cells();
        self.progress.start("Cooking cells", Some(cells.len() as u64));
        // The largest go first, so that no thread is left alone with one at the end.
        let mut sized: Vec<_> = cells.par_iter().enumerate().map(|(index, cell)| (self.weight(cell), index)).collect();
        sized.sort_unstable_by_key(|&(weight, index)| (Reverse(weight), index));
        let share = sized.iter().map(|&(weight, _)| weight).sum::<u64>() / (4 * rayon::current_num_threads() as u64);
        let (large, small) =
            sized.split_at(sized.partition_point(|&(weight, _)| weight > share.max(BLOCK_SIZE as u64)));

        let cook = |&(_, index): &(u64, usize), spread| Ok((index, self.cook(index, &cells[index], spread)?));
        let mut cooked = large.iter().map(|cell| cook(cell, Spread::AllThreads)).collect::<Result<Vec<_>, Error>>()?;
        let small = small.iter().par_bridge().map(|cell| cook(cell, Spread::OneThread));
        cooked.extend(small.collect::<Result<Vec<_>, Error>>()?);
        cooked.sort_unstable_by_key(|&(index, _)| index);
        Ok(cooked.into_iter().map(|(_, cell)| cell).collect())
    }

    fn weight(&self, cell: &Cell) -> u64 {
        self.generation.actors_in(self.world, cell).map(|(actor, _)| actor.file_size).sum()
    }

    fn cook(&self, index: usize, cell: &Cell, spread: Spread) -> Result<CookedCell, Error> {
        let contents = Contents::of(self.world, self.generation, cell, &self.digests)?;
        let key = contents.key();
        let (packed, draft) = match self.known.get(&key).filter(|packed| self.is_in_folder(cell, packed)) {
            Some(packed) => (packed.clone(), None),
            None => {
                let draft = self.folder.draft(&index.to_string());
                let (hash, length) = write_draft(&contents, spread, &draft)?;
                let packed = Packed { key, hash, length, stamp: Stamp::UNKNOWN };
                let is_needed = !self.is_in_folder(cell, &packed);
                if !is_needed {
                    // So that a cook with no cache needs no room for a second copy of everything.
                    fs::remove_file(&draft).map_err(Error::writing(&draft))?;
                }
                (packed, is_needed.then_some(draft))
            }
        };
        self.progress.advance(1);
        let file = package_file(&cell.name, &packed.hash);
        Ok(CookedCell { packed, file, actor_bytes: contents.actor_bytes(), draft })
    }

    fn is_in_folder(&self, cell: &Cell, packed: &Packed) -> bool {
        let file = package_file(&cell.name, &packed.hash);
        let has_the_hash = || {
            let mut hasher = blake3::Hasher::new();
            let read = File::open(self.folder.path_of(&file)).and_then(|file| hasher.update_reader(file).map(drop));
            read.is_ok() && hasher.finalize().to_hex().as_str() == packed.hash
        };
        self.listing.get(&file).is_some_and(|&stamp| stamp == packed.stamp || has_the_hash())
    }
}

/// Returns the package's hash and length.
fn write_draft(contents: &Contents, spread: Spread, draft: &Path) -> Result<(String, u64), Error> {
    let file = File::create(draft).map_err(Error::writing(draft))?;
    let mut out = BufWriter::with_capacity(1 << 16, Hashed { file, hasher: blake3::Hasher::new() });
    package::write(contents, spread, &mut out).map_err(|error| match error {
        Error::Write { cause, .. } => Error::Write { path: draft.to_owned(), cause },
        other => other,
    })?;
    out.flush().map_err(Error::writing(draft))?;
    let hasher = &out.get_ref().hasher;
    Ok((hasher.finalize().to_hex().to_string(), hasher.count()))
}

struct Hashed {
    file: File,
    hasher: blake3::Hasher,
}

impl Write for Hashed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
