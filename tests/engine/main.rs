//! Agreement with the engine: the log, its comparison, and the readers under damaged input.

#[path = "../common/mod.rs"]
mod common;

mod corpus;
mod fuzz;
mod log;
mod maps;
