//! Finds a project's maps and reads them into a [`World`](crate::world::World).

pub(crate) mod synth;
pub(crate) mod text;
pub(crate) mod unreal;
