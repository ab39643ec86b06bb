//! The interactive map.
