//! Text worlds.
