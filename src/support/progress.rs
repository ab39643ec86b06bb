//! How long jobs tell their caller how far they are.

/// Receives the progress of a long job, from any of its threads. `()` ignores it.
///
/// ```
/// struct Stages;
///
/// impl worldcook::Progress for Stages {
///     fn start(&self, stage: &str, _total: Option<u64>) {
///         eprintln!("{stage}");
///     }
///
///     fn advance(&self, _steps: u64) {}
/// }
/// ```
pub trait Progress: Sync {
    /// A stage begins, and the one before it is over. `total` is its number of steps, if that is known.
    fn start(&self, stage: &str, total: Option<u64>);
    /// This many more steps of the current stage are done.
    fn advance(&self, steps: u64);
}

impl Progress for () {
    fn start(&self, _: &str, _: Option<u64>) {}
    fn advance(&self, _: u64) {}
}
