//! The cells' columns, in the manifest's order.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::columns::{Column, NONE};
use crate::cooked::{CellEntry, Manifest};
use crate::generate::Generation;
use crate::world::Aabb;

/// What cells with the same grid, data layers and content bundle share, as places in the manifest's lists.
#[derive(Serialize)]
pub(super) struct Gate {
    grid: Option<usize>,
    layers: Vec<usize>,
    bundle: Option<usize>,
}

pub(super) fn describe(generation: &Generation, manifest: &Manifest) -> (Vec<Gate>, Vec<Column>) {
    let (mut gates, mut known) = (Vec::new(), FxHashMap::default());
    let gate_places = manifest.cells.iter().map(|cell| {
        *known.entry((&cell.grid, &cell.data_layers, cell.content_bundle)).or_insert_with(|| {
            gates.push(Gate::of(cell, manifest));
            gates.len() as i64 - 1
        })
    });
    let entries = || manifest.cells.iter();
    let corners = |bounds: Option<Aabb>| bounds.map_or([[0.0; 3]; 2], |Aabb { min, max }| [min.into(), max.into()]);
    let squares = generation.cells().iter().map(|cell| corners(cell.cell_bounds.or(cell.streaming_bounds)));
    let columns = vec![
        Column::integers("cell.gate", gate_places),
        Column::texts("cell.name", entries().map(|cell| &cell.name)),
        Column::integers("cell.level", entries().map(|cell| cell.level.map_or(NONE, i64::from))),
        Column::integers("cell.actors", entries().map(|cell| cell.actor_count as i64)),
        Column::integers("cell.bytes", entries().map(|cell| cell.actor_bytes as i64)),
        Column::reals("cell.bounds", entries().flat_map(|cell| corners(cell.bounds)).flatten()),
        Column::reals("cell.square", squares.flat_map(|[min, max]| [min[0], min[1], max[0], max[1]])),
    ];
    (gates, columns)
}

impl Gate {
    fn of(cell: &CellEntry, manifest: &Manifest) -> Self {
        let layer = |name: &String| manifest.data_layers.iter().position(|layer| layer.name == *name);
        Self {
            grid: manifest.grids.iter().position(|grid| Some(&grid.name) == cell.grid.as_ref()),
            layers: cell.data_layers.iter().filter_map(layer).collect(),
            bundle: manifest.content_bundles.iter().position(|bundle| Some(bundle.guid) == cell.content_bundle),
        }
    }
}
