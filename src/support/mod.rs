//! Small tools that know nothing about worlds.

pub(crate) mod progress;
pub(crate) mod suggest;
pub(crate) mod text_file;
pub(crate) mod wording;
