//! The cell border that sends a cluster up the levels of a spatial hash.

use std::fmt;

use super::placed_world::PlacedWorld;
use crate::generate::{Placement, PlacementRule};
use crate::world::GridLayout;

/// A line of the grid.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) struct Border {
    /// The line is where this coordinate, `X` or `Y`, has the value `at`.
    pub axis: char,
    pub at: f64,
    /// How far the cluster must move to clear it.
    pub overlap: f64,
}

impl Border {
    /// The border, one level below its own, that a cluster crosses. `None` if it is at the level that it fits.
    pub fn crossed_by(placed: &PlacedWorld, placement: &Placement) -> Option<Self> {
        let (grid, bounds) = (placed.grid(placement.grid), placement.bounds?);
        let GridLayout::Spatial(switches) = grid.layout else { return None };
        let below = level_of(placed, placement)?.checked_sub(1).filter(|&below| below >= placement.fit_level)?;
        if !matches!(placement.rule, PlacementRule::Contained | PlacementRule::TopCell) {
            return None;
        }
        let (side, shift) = (grid.cell_side(below), if switches.aligned { 0.0 } else { 0.5 });
        ['X', 'Y'].into_iter().enumerate().find_map(|(index, axis)| {
            let (min, max, origin) = (bounds.min[index], bounds.max[index], grid.origin[index]);
            let at = origin + (((max - origin) / side + shift).floor() - shift) * side;
            (min < at).then(|| Self { axis, at, overlap: (at - min).min(max - at) })
        })
    }
}

impl fmt::Display for Border {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} = {}", self.axis, self.at + 0.0)
    }
}

/// The grid level that a spatial cluster is at, even if its cell was merged into the persistent level.
pub(super) fn level_of(placed: &PlacedWorld, placement: &Placement) -> Option<u8> {
    match placement.rule {
        PlacementRule::NotSpatial | PlacementRule::Filtered => None,
        PlacementRule::TopCell => {
            Some(placed.generation.grid_level_counts[placement.grid.index()].saturating_sub(1) as u8)
        }
        _ => placed.generation.cell(placement.cell).coord.map(|coord| coord.level),
    }
}

/// What a spatial hash goes by: the longer side in X and Y.
pub(super) fn footprint(placement: &Placement) -> f64 {
    placement.bounds.map_or(0.0, |bounds| bounds.size().truncate().max_element())
}
