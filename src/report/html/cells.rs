//! The cells' columns, in the manifest's order.

use super::columns::{Column, NONE};
use crate::generate::Generation;
use crate::stream::layout::Layout;
use crate::world::Aabb;

pub(super) fn columns(generation: &Generation, layout: &Layout) -> Vec<Column> {
    let entries = || layout.manifest.cells.iter();
    let corners = |bounds: Option<Aabb>| bounds.map_or([[0.0; 3]; 2], |Aabb { min, max }| [min.into(), max.into()]);
    let squares = generation.cells().iter().map(|cell| corners(cell.cell_bounds.or(cell.streaming_bounds)));
    vec![
        Column::integers("cell.gate", layout.cells().map(|cell| layout.gate_index(cell) as i64)),
        Column::texts("cell.name", entries().map(|cell| &cell.name)),
        Column::integers("cell.level", entries().map(|cell| cell.level.map_or(NONE, i64::from))),
        Column::integers("cell.actors", entries().map(|cell| cell.actor_count as i64)),
        Column::integers("cell.bytes", entries().map(|cell| cell.actor_bytes as i64)),
        Column::reals("cell.bounds", entries().flat_map(|cell| corners(cell.bounds)).flatten()),
        Column::reals("cell.square", squares.flat_map(|[min, max]| [min[0], min[1], max[0], max[1]])),
    ]
}
