//! Actor files are read in two steps: from the file to a short record, and from the record to an actor. A cook keeps
//! the records, so that the next one opens only the files that changed.

mod index;
mod journal;
mod store;

use std::cell::RefCell;
use std::io::Read;
use std::num::NonZeroU64;

pub(crate) use store::{FolderState, Store};

use super::error::{Error, FileFault};
use super::scan::{FoundFile, Scan, Scanned};
use super::unreal::package::PackageFile;
use super::{MapFormat, text, unreal};
use crate::support::digest;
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
            MapFormat::Text => text::read_actor_file(found.open()?).map(|bytes| (bytes.len() as u64, bytes))?,
            MapFormat::Unreal => package_record(found)?,
        };
        decode(&Record { file: found.file, bytes: &bytes, size, digest: None })
    })
}

/// The package's length and record. It reads no more of the file than that takes.
fn package_record(found: &FoundFile) -> Result<(u64, Vec<u8>), FileFault> {
    BUFFER.with_borrow_mut(|buffer| {
        let package = PackageFile::read(found.open()?, buffer)?;
        Ok((package.length, unreal::to_record(&package)?))
    })
}

/// A file's record, with the size and the digest of the very bytes that it was made from.
struct Extracted {
    record: Vec<u8>,
    size: u64,
    digest: u64,
}

/// A package up to this size is read with one call.
const SMALL_PACKAGE: u64 = 256 << 10;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; SMALL_PACKAGE as usize + 1]);
}

fn extract(found: &FoundFile, format: MapFormat, expected_size: u64) -> Result<Extracted, FileFault> {
    if format == MapFormat::Text {
        let bytes = text::read_actor_file(found.open()?)?;
        let (size, digest) = (bytes.len() as u64, digest::of(&bytes));
        return Ok(Extracted { record: text::without_payload(bytes)?, size, digest });
    }
    let small = (expected_size <= SMALL_PACKAGE).then(|| extract_small_package(found, expected_size as usize));
    if let Some(extracted) = small.transpose()?.flatten() {
        return Ok(extracted);
    }
    // A file that is no package fails at once, however long it is.
    package_record(found)?;
    // The digest comes before the record, so that after an edit between the two it matches the file no more.
    let (size, digest) = digest::of_reader(found.open()?)?;
    Ok(Extracted { record: package_record(found)?.1, size, digest })
}

/// `None` if one read does not give `size` bytes.
fn extract_small_package(found: &FoundFile, size: usize) -> Result<Option<Extracted>, FileFault> {
    BUFFER.with_borrow_mut(|buffer| {
        if found.open()?.read(&mut buffer[..=size])? != size {
            return Ok(None);
        }
        let bytes = &buffer[..size];
        let record = unreal::to_record(&PackageFile::from_bytes(bytes)?)?;
        Ok(Some(Extracted { record, size: size as u64, digest: digest::of(bytes) }))
    })
}
