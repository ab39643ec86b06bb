//! Small text worlds, and what `validate` finds in them.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Run, Scratch, command};

pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
pub const NONE: [&str; 0] = [];

pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

/// A map with two grids that are not aligned, and the runtime layers A, B and C.
pub fn map(more: Value) -> Value {
    let grids = json!([{"name": "Main", "cell_size": 1000, "loading_range": 2000}, {"name": "Far", "cell_size": 4000}]);
    with(json!({"grids": grids, "data_layers": [{"name": "A"}, {"name": "B"}, {"name": "C"}]}), more)
}

/// A map with one aligned grid of 10 m cells.
pub fn aligned_map() -> Value {
    map(json!({"grids": [{"name": "Main", "cell_size": 1000, "loading_range": 2000, "aligned": true}]}))
}

/// A cube of 20 cm centred on (x, y).
pub fn at(name: &str, x: f64, y: f64) -> Value {
    json!({"name": name, "bounds": {"min": [x - 10.0, y - 10.0, 0], "max": [x + 10.0, y + 10.0, 20]}})
}

pub fn actor(name: &str, more: Value) -> Value {
    with(at(name, 100.0, 100.0), more)
}

pub fn instance(name: &str, level: &str, x: f64, y: f64) -> Value {
    let level = format!("/Game/Maps/{level}");
    json!({"name": name, "level_instance": {"level": level}, "transform": {"location": [x, y, 0]}})
}

/// Door, in layer A, refers to Lever, in B. Chest refers to an actor that is gone. Rock is fine.
pub fn troubled_world() -> Scratch {
    let actors = [
        actor("Door", json!({"data_layers": ["A"], "references": ["Lever"], "class": "/Game/BP_Door.BP_Door_C"})),
        actor("Lever", json!({"data_layers": ["B"], "folder": "Castle/Gate"})),
        actor("Chest", json!({"references": ["Key"]})),
        actor("Rock", json!({})),
    ];
    Scratch::text_world(map(json!({})), actors)
}

pub fn file_of(name: &str) -> String {
    format!("Content/__ExternalActors__/Maps/M/{name}.json")
}

/// Sets keys of an actor of the map M, or adds the actor.
pub fn edit(world: &Scratch, name: &str, keys: Value) {
    let old = fs::read(world.join(&file_of(name)))
        .map_or_else(|_| actor(name, json!({})), |bytes| serde_json::from_slice(&bytes).unwrap());
    world.write(&file_of(name), with(old, keys).to_string());
}

pub fn delete(world: &Scratch, name: &str) {
    fs::remove_file(world.join(&file_of(name))).unwrap();
}

/// `worldcook <verb> . <arguments>`, in the world's folder.
pub fn command_in(world: &Scratch, verb: &str, arguments: &[&str]) -> Command {
    let mut command = command();
    command.current_dir(world.path()).args([verb, "."]).args(arguments);
    command
}

pub fn run(world: &Scratch, verb: &str, arguments: &[&str]) -> Run {
    Run::of(&mut command_in(world, verb, arguments))
}

pub fn run_with_input(command: &mut Command, input: &[u8]) -> Run {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { status: output.status.code(), stdout, stderr }
}

pub fn verdict(world: &Scratch, arguments: &[&str]) -> Value {
    Run::of(command_in(world, "validate", arguments).args(["--format", "json"])).json()
}

/// The text at `key` of each item of a list.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or("-")).collect()
}

/// Each finding as its code and its actors' labels.
pub fn brief(findings: &Value) -> Vec<String> {
    let brief = |finding: &Value| {
        [vec![finding["code"].as_str().unwrap()], column(&finding["actors"], "label")].concat().join(" ")
    };
    findings.as_array().unwrap().iter().map(brief).collect()
}

pub fn found(world: &Scratch) -> Vec<String> {
    brief(&verdict(world, &[])["findings"])
}

pub fn found_in(map: Value, actors: impl IntoIterator<Item = Value>) -> Vec<String> {
    found(&Scratch::text_world(map, actors))
}
