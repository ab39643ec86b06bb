//! Actor files are read in two steps: from the file to a short record, and from the record to an actor. A cook keeps
//! the records, so that the next one opens only the files that changed.

mod index;
mod journal;
mod store;

use std::num::NonZeroU64;
use std::path::Path;

pub(crate) use store::{FolderState, Store};

use super::error::{Error, FileFault};
use super::scan::{Scan, Scanned};
use super::{MapFormat, text};
use crate::world::Actor;

/// All that a reader needs of one actor file. It depends on nothing but the file's bytes.
pub(super) struct Record<'a> {
    /// Relative to the project, with `/`.
    pub file: &'a str,
    pub bytes: &'a [u8],
    size: u64,
    /// Known only if the whole file was read.
    digest: Option<NonZeroU64>,
}

impl Record<'_> {
    /// Tells `actor` which file it came from.
    pub fn mark(&self, actor: &mut Actor) {
        (actor.file, actor.file_size, actor.file_digest) = (self.file.into(), self.size, self.digest);
    }
}

/// Calls `decode` for the record of every file that `scan` finds, in parallel.
pub(super) fn read<T: Send>(
    scan: &Scan,
    format: MapFormat,
    store: Option<&Store>,
    decode: impl Fn(&Record) -> Result<T, FileFault> + Sync,
) -> Result<Scanned<T>, Error> {
    if let Some(store) = store {
        return store.read(scan, format, &decode);
    }
    scan.read(|found| {
        let (size, bytes) = match format {
            MapFormat::Text => text::read_actor_file(found.path).map(|bytes| (bytes.len() as u64, bytes))?,
            MapFormat::Unreal => return Err(FileFault::LfsPointer),
        };
        decode(&Record { file: found.file, bytes: &bytes, size, digest: None })
    })
}

/// A file's record, with the size and the digest of the very bytes that it was made from.
struct Extracted {
    record: Vec<u8>,
    size: u64,
    digest: u64,
}

fn extract(path: &Path, format: MapFormat, _expected_size: u64) -> Result<Extracted, FileFault> {
    match format {
        MapFormat::Text => {
            let bytes = text::read_actor_file(path)?;
            let (size, digest) = (bytes.len() as u64, crate::support::digest::of(&bytes));
            Ok(Extracted { record: text::without_payload(bytes)?, size, digest })
        }
        MapFormat::Unreal => Err(FileFault::LfsPointer),
    }
}
