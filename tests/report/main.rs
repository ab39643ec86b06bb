//! `worldcook report`, as far as it can be judged with no browser. tests/browser drives the page.

#[path = "../common/mod.rs"]
mod common;

use std::fs;
use std::path::Path;

use common::{Run, Scratch, fixture};
use serde_json::json;

const GRID: &str = r#"{"grids": [{"name": "Main", "cell_size": 12800}]}"#;

fn page_of(project: &Path, flags: &[&str]) -> String {
    let out = Scratch::new();
    let file = out.join("a folder/map.html");
    Run::of(common::command().arg("report").arg(project).args(flags).arg("--out").arg(&file)).exits(0);
    fs::read_to_string(file).unwrap()
}

fn without_data(page: &str) -> String {
    page.lines().filter(|line| !line.starts_with("<script type=\"text/plain\"")).collect()
}

#[test]
fn the_page_is_the_same_on_every_run_and_from_every_folder() {
    let (copy, scenario) = (Scratch::copy_of(&fixture("island")), fixture("scenarios/jet.json"));
    let flags = |jobs| ["--minimap-size", "64", "--scenario", scenario.to_str().unwrap(), "--jobs", jobs];
    assert!(page_of(&fixture("island"), &flags("1")) == page_of(copy.path(), &flags("3")));
}

#[test]
fn no_text_of_the_project_is_outside_the_data() {
    let label = "</script><img src=x onerror=alert(1)>";
    let hostile = Scratch::text_world(GRID.parse().unwrap(), [json!({"name": "A", "label": label})]);
    let (page, other) = (page_of(hostile.path(), &["--no-geometry"]), page_of(&fixture("broken"), &["--no-geometry"]));
    assert!(!page.contains("onerror"));
    assert!(page != other && without_data(&page) == without_data(&other));
    assert!(page.contains("default-src 'none'") && !page.contains("innerHTML"));
}

#[test]
fn findings_are_mentioned_and_do_not_fail_it() {
    let out = Scratch::new();
    let run = worldcook!("report", fixture("broken"), "--no-geometry", "--out", out.join("map.html"));
    assert_eq!(run.exits(0).says(" errors").stdout, "");
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_earlier_page() {
    let out = Scratch::new();
    let (page, island) = (out.write("map.html", "earlier"), fixture("island"));
    let scenario = out.write("walk.json", r#"{"sources": [{"path": [[0, 0, 0]]}], "layers": {"Nihgt": "loaded"}}"#);
    worldcook!("report", island, "--scenario", scenario, "--out", page).exits(2).says("walk.json").says("Nihgt");
    worldcook!("report", island, "--against", out.join("gone"), "--out", page).exits(2).says("gone");
    worldcook!("report", island, "--no-geometry", "--out", out).exits(2).says("cannot write");
    assert_eq!(fs::read_to_string(page).unwrap(), "earlier");
}

/// The aim is 15 MB for 100,000 actors. What each further actor adds is about the same in a smaller world.
#[test]
fn an_actor_takes_under_140_bytes() {
    let size_with = |actors: &str| {
        let world = Scratch::new();
        worldcook!("synth", "--out", world, "--actors", actors, "--format", "unreal", "--filler", "none").exits(0);
        page_of(world.path(), &["--no-geometry"]).len()
    };
    let each = (size_with("1500") - size_with("500")) / 1000;
    assert!(each < 140, "{each} bytes");
}
