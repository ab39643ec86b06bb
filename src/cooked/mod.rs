//! Reads a cook: its manifest and its cell packages. `docs/cook-format.md` specifies both.
//!
//! ```
//! use worldcook::cooked::Cook;
//!
//! let cook = Cook::open("tests/released/v1/cook/cooked")?;
//! for cell in &cook.manifest().cells {
//!     let mut package = cook.package(cell)?;
//!     for actor in &package.table().actors {
//!         println!("{} holds {}", cell.name, actor.label);
//!     }
//!     while let Some(chunk) = package.next_chunk()? {
//!         println!("{} bytes of {}", chunk.bytes.len(), chunk.file.path);
//!     }
//! }
//! # Ok::<(), worldcook::cooked::Error>(())
//! ```

pub(crate) mod block;
mod error;
pub(crate) mod folder;
mod manifest;
pub(crate) mod package;
pub(crate) mod stored_path;
pub(crate) mod table;

pub use error::{Error, ErrorKind};
pub use folder::Cook;
pub use manifest::{CellEntry, ContentBundleEntry, DataLayerEntry, GridEntry, GridKind, HlodEntry, Manifest};
pub use package::{Chunk, Package};
pub use table::{ActorEntry, ContainerEntry, FileEntry, Table};
