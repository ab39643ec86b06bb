//! The generation log: write, read, compare.
