//! The formats of a cook: the manifest and the cell packages.

mod manifest;

pub use manifest::{CellEntry, ContentBundleEntry, DataLayerEntry, GridEntry, GridKind, HlodEntry, Manifest};
