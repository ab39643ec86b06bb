//! Data flows one way: a module imports only from those below it.

use std::path::Path;

use crate::common::read_tree;

/// From the top down. The modules of one entry are plain data, and may import each other.
const LAYERS: [&[&str]; 12] = [
    &["cli"],
    &["report"],
    &["cook"],
    &["check"],
    &["build"],
    &["log"],
    &["generate"],
    &["source"],
    &["stream"],
    &["cooked"],
    &["world", "finding", "config"],
    &["support"],
];

/// Each file of the library but its root, with its top-level module.
fn sources() -> Vec<(String, String, String)> {
    let files = read_tree(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).into_iter();
    let with_module =
        |(file, bytes): (String, _)| Some((file.split_once('/')?.0.to_owned(), file, String::from_utf8(bytes).ok()?));
    files.filter(|(file, _)| file.ends_with(".rs")).filter_map(with_module).collect()
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// The first word of each `crate::` path. A doc comment may point anywhere.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let paths = lines.flat_map(|line| line.split("crate::").skip(1));
    paths.map(|path| {
        path.split(|character: char| !character.is_alphanumeric() && character != '{').next().unwrap_or_default()
    })
}

#[test]
fn a_module_imports_only_from_those_below_it() {
    let mut wrong = Vec::new();
    for (module, file, code) in sources() {
        let own = layer_of(&module).unwrap_or_else(|| panic!("{module} has no place among the layers"));
        // A group, as in `crate::{a, b}`, would hide its members from this test.
        let is_wrong = |import: &&str| import.starts_with('{') || layer_of(import).is_some_and(|layer| layer < own);
        wrong.extend(imports(&code).filter(is_wrong).map(|import| format!("{file} imports crate::{import}")));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn generation_does_no_input_or_output() {
    for (_, file, code) in sources().into_iter().filter(|(module, ..)| module == "generate") {
        assert!(!["std::fs", "std::io", "crate::source"].iter().any(|path| code.contains(path)), "{file}");
    }
}

#[test]
fn only_the_command_line_uses_its_dependencies() {
    for (_, file, code) in sources().into_iter().filter(|(module, ..)| module != "cli") {
        let uses_one = |line: &str| ["anyhow::", "clap::", "indicatif::"].iter().any(|path| line.contains(path));
        assert!(!code.lines().filter(|line| !line.contains("cfg_attr(feature = \"cli\"")).any(uses_one), "{file}");
    }
}
