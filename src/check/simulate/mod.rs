//! What streaming loads: at one point, at the worst points of a world, and along a scenario.
//!
//! Every answer is plain data, and is the same on every run. All of them come from a manifest alone.

mod assets;
mod load;
mod machine;
mod playback;
mod point;
mod probe;
mod read;
mod rig;
mod scenario;
mod stage;
mod sweep;
mod track;
mod worst;

pub(crate) use assets::AssetCosts;
pub(crate) use load::{Breakdown, Load, Measure, Share};
pub(crate) use machine::Summary;
pub(crate) use playback::{Playback, play};
pub(crate) use point::{Point, at, coordinates};
pub(crate) use read::read_cells;
pub(crate) use scenario::Scenario;
pub(crate) use stage::{Conditions, Stage};
pub(crate) use sweep::{Sweep, SweepOptions, sweep, worst_above};

/// A question that cannot be answered.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Stream(#[from] crate::stream::Error),
    #[error("{}: {cause}", path.display())]
    Scenario { path: std::path::PathBuf, cause: String },
    #[error("a step of {step} cm makes {count} samples, and the limit is {limit}; take a longer step")]
    TooManySamples { step: f64, count: f64, limit: f64 },
    #[error("cell {cell} failed to load: {cause}")]
    Load { cell: String, cause: crate::stream::LoadError },
}
