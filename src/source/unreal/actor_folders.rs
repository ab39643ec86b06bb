//! Where a level's actor files are: its own folder, and those that content bundles and external data layers add.

use crate::source::Project;
use crate::source::project::{EXTERNAL_ACTORS, below, split_mount};
use crate::world::{ContentBundle, PackageRoot};

pub(super) struct ActorFolder {
    pub root: PackageRoot,
    pub owner: Owner,
}

#[derive(Clone, PartialEq)]
pub(super) enum Owner {
    Level,
    ContentBundle(ContentBundle),
    /// The layer's UID.
    ExternalDataLayer(u32),
}

pub(super) fn own(project: &Project, level: &str) -> Vec<ActorFolder> {
    let roots = project.external_folders(EXTERNAL_ACTORS, level);
    roots.into_iter().map(|root| ActorFolder { root, owner: Owner::Level }).collect()
}

/// The folders in which any plugin, or the project itself, adds actors to `map`.
pub(super) fn added(project: &Project, map: &str) -> Vec<ActorFolder> {
    let mut folders = Vec::new();
    let path_in_mount = split_mount(map).map_or("", |(_, path)| path);
    let mut mounts: Vec<_> = project.mounts().iter().map(|mount| &mount.name).collect();
    mounts.sort();
    mounts.dedup();
    for mount in mounts {
        let mut add = |kind: &str, path: &str, owner_of: &dyn Fn(&str) -> Option<Owner>| {
            let top = format!("/{mount}/{EXTERNAL_ACTORS}/{kind}");
            for name in project.subfolders_of(&top) {
                let roots = project.folders_of(&format!("{top}/{name}/{path}"));
                folders
                    .extend(roots.into_iter().filter_map(|root| Some(ActorFolder { root, owner: owner_of(&name)? })));
            }
        };
        add("ContentBundle", path_in_mount, &|guid| {
            Some(Owner::ContentBundle(ContentBundle { guid: guid.parse().ok()?, name: mount.clone() }))
        });
        add("EDL", map.trim_start_matches('/'), &|uid| u32::from_str_radix(uid, 16).ok().map(Owner::ExternalDataLayer));
    }
    folders
}

/// Whether `subfolder` of a level's folder is wholly that of a nested level, as `A/B` is in `A`. A name of one or two
/// characters may also be one that the engine spreads the outer level's files over.
pub(super) fn is_nested_level(project: &Project, level: &str, subfolder: &str) -> bool {
    subfolder.split('/').any(|part| part.len() > 2)
        && project.levels_named(&format!("{level}/{subfolder}")).next().is_some()
}

/// Whether the object at `object_path`, whose file is `file_below` the folder of `level`, is a nested level's. A path
/// that names any other level is only stale: the level was moved, or first saved under another name.
pub(super) fn belongs_to_nested_level(level: &str, object_path: &str, file_below: &str) -> bool {
    if object_path.as_bytes().get(level.len()) != Some(&b'/') {
        return false;
    }
    let own_level = object_path.split('.').next().unwrap_or_default();
    below(own_level, level).is_some_and(|nested| below(file_below, nested).is_some())
}
