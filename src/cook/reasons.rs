//! Says why a cell was written again, by comparing its old table with its new one.

use rustc_hash::FxHashMap;

use crate::cooked::{ActorEntry, CellEntry, Cook, Table};

/// `old` is the cell of the same name in the `previous` cook, whose packages are still there.
pub(super) fn of(previous: Option<(&Cook, &CellEntry)>, new: &CellEntry) -> Vec<String> {
    let Some((cook, old)) = previous else { return vec!["it is new".to_owned()] };
    if old.hash == new.hash {
        return vec!["its package was missing or damaged".to_owned()];
    }
    let reasons = match (cook.package(old), cook.package(new)) {
        (Ok(old), Ok(new)) => differences(old.table(), new.table()),
        _ => return vec!["it changed, and its old package cannot be read".to_owned()],
    };
    if reasons.is_empty() { vec!["another release of worldcook packed it".to_owned()] } else { reasons }
}

fn differences(old: &Table, new: &Table) -> Vec<String> {
    let mut before: FxHashMap<_, _> = old.actors.iter().map(|actor| (actor.instance_guid, actor)).collect();
    let tell = |table: &Table, actor: &ActorEntry, change: &str| {
        format!("'{}' {change} ({})", actor.label, table.files[actor.file].project_path())
    };
    let mut reasons = Vec::new();
    for actor in &new.actors {
        let change = match before.remove(&actor.instance_guid) {
            Some(was) => change_of((old, was), (new, actor)),
            None => Some("came into the cell"),
        };
        reasons.extend(change.map(|change| tell(new, actor, change)));
    }
    let gone = old.actors.iter().filter(|actor| before.contains_key(&actor.instance_guid));
    reasons.extend(gone.map(|actor| tell(old, actor, "left the cell")));
    reasons
}

fn change_of((old, was): (&Table, &ActorEntry), (new, is): (&Table, &ActorEntry)) -> Option<&'static str> {
    let (old_file, new_file) = (&old.files[was.file], &new.files[is.file]);
    if (old_file.size, old_file.digest) != (new_file.size, new_file.digest) {
        Some("was edited")
    } else if old_file != new_file {
        Some("is in a file of another name")
    } else if old.containers[was.container] != new.containers[is.container] {
        Some("moved with its level instance")
    } else if *was != (ActorEntry { container: was.container, file: was.file, ..is.clone() }) {
        Some("changed through its Blueprint, its parent or the config")
    } else {
        None
    }
}
