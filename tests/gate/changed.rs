//! `validate --changed`.

use serde_json::json;

use crate::common::Scratch;
use crate::worlds::*;

const DOOR: &str = "cross-data-layer-reference Door Lever";
const CHEST: &str = "missing-reference Chest";

fn found_for(world: &Scratch, list: &str) -> Vec<String> {
    let run =
        run_with_input(&mut command_in(world, "validate", &["--changed", "-", "--format", "json"]), list.as_bytes());
    brief(&run.json()["findings"])
}

#[test]
fn either_end_of_a_reference_keeps_its_finding() {
    let world = troubled_world();
    assert_eq!(found_for(&world, &format!("Game/{}\nSource/Main.cpp\n", file_of("Door"))), [DOOR]);
    assert_eq!(found_for(&world, &format!("//depot/main/{}#4 - edit change 12 (text)\r\n", file_of("Lever"))), [DOOR]);
    assert_eq!(found_for(&world, &file_of("Rock")), NONE);
    world.write("empty.txt", "");
    run(&world, "validate", &["--changed", "empty.txt"]).exits(0).says("2 filtered out").says("lists no path");
    run(&world, "validate", &["--changed", "absent.txt"]).exits(2).says("absent.txt");
}

#[test]
fn a_changed_map_or_config_keeps_everything() {
    let world = troubled_world();
    world.write("worldcook.toml", "");
    for file in ["Content/Maps/M.world.json", "worldcook.toml"] {
        assert_eq!(found_for(&world, file), [CHEST, DOOR]);
    }
}

#[test]
fn a_deleted_actor_keeps_the_missing_references_of_its_own_map_only() {
    let world = troubled_world();
    assert_eq!(found_for(&world, &file_of("Key")), [CHEST]);
    assert_eq!(found_for(&world, "Content/__ExternalActors__/Maps/Other/Key.json"), NONE);
}

#[test]
fn a_changed_parent_keeps_the_findings_of_what_is_attached_to_it() {
    let actors = [
        actor("Cart", json!({"data_layers": ["A"]})),
        actor("Lamp", json!({"parent": "Cart", "references": ["Switch"]})),
        actor("Switch", json!({})),
    ];
    let findings = found_for(&Scratch::text_world(map(json!({})), actors), &file_of("Cart"));
    assert!(findings.contains(&"cross-data-layer-reference Lamp Switch".to_owned()), "{findings:?}");
}

#[test]
fn a_new_level_instance_brings_its_levels_findings() {
    let world = troubled_world();
    world.add_level("L", json!({}), [actor("Inner", json!({"references": ["Gone"]}))]);
    world.write(&file_of("Hut"), instance("Hut", "L", 0.0, 0.0).to_string());
    for file in [&file_of("Hut"), "Content/Maps/L.world.json"] {
        assert_eq!(found_for(&world, file), ["missing-reference Inner"]);
    }
}

#[test]
fn an_unreadable_file_is_kept_whatever_changed() {
    let world = troubled_world();
    world.write(&file_of("Rock"), "{");
    assert_eq!(found_for(&world, "README.md"), ["unreadable-file"]);
}
