//! A second cook.
