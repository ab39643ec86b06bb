//! Writes a cook.
