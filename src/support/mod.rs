//! Small tools that know nothing about worlds.

#[cfg(feature = "project")]
pub(crate) mod csv;
pub(crate) mod json;
#[cfg(feature = "project")]
pub(crate) mod output_file;
pub(crate) mod progress;
pub(crate) mod suggest;
pub(crate) mod table;
pub(crate) mod text_file;
#[cfg(feature = "project")]
pub(crate) mod versioned;
pub(crate) mod wording;
