//! What the engine does in silence.

mod orphans;

pub(super) use orphans::orphaned_actors;

use super::scene::Scene;
use crate::config::Thresholds;
use crate::finding::Finding;

pub(super) fn findings(_scene: &Scene, _thresholds: &Thresholds) -> Vec<Finding> {
    Vec::new()
}
