//! JSON for people: read with errors that say where and what, and written indented.

use std::io::{self, Write};

use super::suggest;

/// The cause, with its line and column if it has them. The caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Error(String);

/// Indented, and with a line end after it.
pub(crate) fn write(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

pub(crate) fn parse<'a, T: serde::Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    if text.trim().is_empty() {
        return Err(Error("it is empty".to_owned()));
    }
    serde_json::from_str(text).map_err(|error| {
        let (line, column, message) = (error.line(), error.column(), error.to_string());
        let cause = message.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&message);
        let cause = &in_plain_words(cause);
        // These causes name their key themselves.
        let names_key = ["unknown field", "missing field", "duplicate field"].iter().any(|own| cause.starts_with(own));
        let (before, column) = text_before(text, line, column);
        // A value that is refused only once it is read whole is reported after the brace that follows it.
        let before = before.strip_suffix('}').filter(|_| error.is_data()).unwrap_or(before);
        let key = last_key(before).filter(|_| !names_key);
        let place = key.map(|key| format!(" ({} key `{key:.80}`)", if error.is_data() { "at" } else { "near" }));
        Error(format!(
            "line {line}, column {column}: {}{}",
            suggest::with_nearest_key(cause),
            place.unwrap_or_default()
        ))
    })
}

/// serde names Rust's types.
fn in_plain_words(cause: &str) -> String {
    let words = match cause.rsplit_once(", expected ") {
        Some((found, "f32" | "f64")) => Some((found, "a number")),
        Some((found, "i32" | "i64")) => Some((found, "a whole number")),
        Some((found, "u32" | "u64" | "usize")) => Some((found, "a whole number that is not negative")),
        Some((found, "a sequence")) => Some((found, "a list")),
        _ => None,
    };
    words.map_or_else(|| cause.to_owned(), |(found, expected)| format!("{found}, expected {expected}"))
}

/// The text up to a line and byte column, and that column in characters, which is how editors count.
fn text_before(text: &str, line: usize, column: usize) -> (&str, usize) {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let before = &text[..text.floor_char_boundary(start + column)];
    (before, before[start..].chars().count().max(1))
}

/// The last key of the innermost object that is open at the end of `text` and has a key.
fn last_key(text: &str) -> Option<&str> {
    let mut keys: Vec<Option<&str>> = Vec::new();
    let (mut string_start, mut last_string) = (None, None);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (string_start, byte) {
            (Some(_), b'\\') => drop(bytes.next()),
            (Some(start), b'"') => (string_start, last_string) = (None, text.get(start..at)),
            (None, b'"') => string_start = Some(at + 1),
            (None, b'{') => keys.push(None),
            (None, b'}') if keys.len() > 1 => drop(keys.pop()),
            (None, b':') => *keys.last_mut()? = last_string,
            _ => {}
        }
    }
    keys.into_iter().flatten().last()
}
