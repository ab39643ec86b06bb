//! Unreal Engine 5's World Partition streaming generation, without the engine.

// The crate-private helpers of the lower modules serve features that a smaller build leaves out.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

#[cfg(feature = "project")]
pub mod build;
#[cfg(feature = "project")]
pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "project")]
pub mod config;
#[cfg(feature = "project")]
pub mod cook;
pub mod cooked;
pub mod finding;
#[cfg(feature = "project")]
pub mod generate;
#[cfg(feature = "project")]
pub mod log;
#[cfg(feature = "project")]
mod report;
#[cfg(feature = "project")]
pub mod source;
pub mod stream;
mod support;
pub mod world;

pub use support::progress::Progress;
