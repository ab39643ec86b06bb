//! Packages that `convert` does not write, built here byte by byte: they have only a summary and a registry section.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};

pub const LFS_POINTER: &str = "version https://git-lfs.github.com/spec/v1\n\
    oid sha256:4d7a214614ab2935c943f9e0ff69d22eadbb8f32b1258daaa5e2ca24d17e2393\nsize 4451\n";

/// The four custom versions of 5.5, each as its key and its value.
const CUSTOM_VERSIONS: [[u32; 5]; 4] = [
    [0x697DD581, 0xE64F41AB, 0xAA4A51EC, 0xBEB7B628, 119],
    [0xD89B5E42, 0x24BD4D46, 0x8412ACA8, 0xDF641779, 51],
    [0x601D1886, 0xAC644F84, 0xAA16D3DE, 0x0DEAC7D6, 170],
    [0x5B4C06B7, 0x24634AF8, 0x805BBF70, 0xCDF5D0DD, 13],
];

fn words(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn text(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u32 + 1]), text.as_bytes(), &[0]].concat()
}

fn custom_versions() -> Vec<u8> {
    [words(&[4]), words(CUSTOM_VERSIONS.as_flattened())].concat()
}

/// An object path, a class and tags.
type Asset<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)]);

/// A package of 5.5 with these assets. With none, it is what a deleted actor leaves behind.
pub fn package(assets: &[Asset]) -> Vec<u8> {
    let mut list = words(&[assets.len() as u32]);
    for (path, class, tags) in assets {
        list.extend([text(path), text(class), words(&[tags.len() as u32])].concat());
        list.extend(tags.iter().flat_map(|(key, value)| [text(key), text(value)].concat()));
    }
    let summary = |start: u32| {
        let end = start + 8 + list.len() as u32 + 12;
        let engine = [&[5, 0, 5, 0, 0, 0][..], &words(&[0, 0])].concat();
        [
            words(&[0x9E2A83C1, -8_i32 as u32, 864, 522, 1013, 0]),
            custom_versions(),
            [words(&[end]), text("None"), words(&[0x4040])].concat(),
            // Names, soft paths, localization ID, texts, exports, imports, depends, soft packages, two more tables.
            words(&[0, start, 0, start, 0, 0, start, 0, start, 0, start, start, 0, start, 0, 0]),
            // Two GUIDs and no generations.
            words(&[0; 9]),
            engine.repeat(2),
            words(&[0, 0, 0, 0, start, end, 0, 0, 0, u32::MAX, end, 0, u32::MAX, u32::MAX, 0]),
        ]
        .concat()
    };
    let start = summary(0).len() as u32;
    [summary(start), words(&[start + 8 + list.len() as u32, 0]), list.clone(), words(&[0, 0, 0, 0x9E2A83C1])].concat()
}

/// What a rename leaves in the place of the asset `name`.
pub fn redirector(name: &str, class: &str, destination: &str) -> Vec<u8> {
    package(&[(
        name,
        "/Script/CoreUObject.ObjectRedirector",
        &[("DestinationObject", &format!("{class}'{destination}'"))],
    )])
}

/// The defaults that a Blueprint changes.
#[derive(Default)]
pub struct Overrides {
    pub spatially_loaded: Option<bool>,
    pub grid: Option<&'static str>,
}

pub fn blueprint(name: &str, parent: &str, overrides: Overrides) -> Vec<u8> {
    let delta = |value: Option<Vec<u8>>| value.map_or(vec![0], |bytes| [vec![1], bytes].concat());
    let descriptor = [
        [custom_versions(), words(&[1])].concat(),
        ["None", "None", "/Script/Engine", "Actor"].map(text).concat(),
        delta(overrides.spatially_loaded.map(|flag| words(&[flag.into()]))),
        delta(overrides.grid.map(text)),
        // Two more flags, two empty lists of references, and ten more fields left to the parent.
        vec![0; 2 + 8 + 10],
    ];
    let descriptor = BASE64_STANDARD.encode(descriptor.concat());
    let parent = format!("/Script/Engine.BlueprintGeneratedClass'{parent}'");
    let tags =
        [("ParentClass", &*parent), ("ActorMetaDataClass", "/Script/Engine.Actor"), ("ActorMetaData", &descriptor)];
    let class = format!("{name}_C");
    package(&[(name, "/Script/Engine.Blueprint", &tags), (&class, "/Script/Engine.BlueprintGeneratedClass", &tags)])
}

pub fn position(bytes: &[u8], part: &[u8]) -> usize {
    bytes.windows(part.len()).position(|window| window == part).expect("the bytes hold the part")
}

pub fn edit(path: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(path).unwrap();
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
}

/// Overwrites the first `old`.
pub fn replace(bytes: &mut [u8], old: &[u8], new: &[u8]) {
    let at = position(bytes, old);
    bytes[at..at + new.len()].copy_from_slice(new);
}

/// Changes the descriptor in an actor's package, keeping its length.
pub fn edit_descriptor(package: &mut [u8], change: impl FnOnce(&mut [u8])) {
    let key = text("ActorMetaData");
    let start = position(package, &key) + key.len() + 4;
    let length = package[start..].iter().position(|&byte| byte == 0).unwrap();
    let encoded = &mut package[start..start + length];
    let mut descriptor = BASE64_STANDARD.decode(&*encoded).unwrap();
    change(&mut descriptor);
    encoded.copy_from_slice(BASE64_STANDARD.encode(descriptor).as_bytes());
}
