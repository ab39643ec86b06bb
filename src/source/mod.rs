//! Finds a project's maps and reads them into a [`World`](crate::world::World).

pub(crate) mod contents;
pub(crate) mod convert;
mod digest;
mod discovery;
mod error;
mod ledger;
mod orphans;
mod outline;
mod project;
mod reader;
mod records;
pub(crate) mod scan;
pub(crate) mod synth;
pub(crate) mod text;
pub(crate) mod unreal;
pub(crate) mod write;

pub(crate) use digest::{ContentsDigest, contents_digest};
pub use error::Error;
pub(crate) use error::FileFault;
pub(crate) use project::names_a_project;
pub use project::{MapFile, Project};
pub(crate) use project::{MapFormat, MapKind};
pub use reader::LoadOptions;
pub(crate) use reader::describe_file;
pub(crate) use records::{FolderState, Store};
