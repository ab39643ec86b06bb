//! The pages of the manual, and their parts.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub blocks: Vec<Block>,
    /// Where the links and images lead.
    pub links: Vec<String>,
    /// What may follow `#` in a link to this page.
    pub anchors: Vec<String>,
}

/// A fenced block of code.
pub struct Block {
    pub language: String,
    pub code: String,
}

impl Page {
    /// The README and each page of `docs/`.
    pub fn all() -> Vec<Self> {
        let files =
            [root().to_owned(), root().join("docs")].into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
        let paths = files.map(|entry| entry.unwrap().path());
        paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).map(Self::read).collect()
    }

    pub fn read(path: PathBuf) -> Self {
        let source = fs::read_to_string(&path).unwrap();
        let (mut page, mut text, mut language) = (Self { path, ..Self::default() }, String::new(), None);
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string())
                }
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, text) = (Some(name.into_string()), String::new());
                }
                Event::Text(part) | Event::Code(part) => text.push_str(&part),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor_of(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    page.blocks.extend(language.take().map(|language| Block { language, code: text.clone() }));
                }
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let is_kept = |character: &char| character.is_alphanumeric() || "-_".contains(*character);
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}
