//! Text files as people save them: UTF-8 or UTF-16, with or without a byte-order mark.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::wording::byte_size;

/// The limit for files that people write by hand.
pub(crate) const SMALL_FILE_LIMIT: u64 = 64 << 20;

/// Reads and decodes a file of at most `limit` bytes. The error gives the cause; the caller adds the file's name.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<String> {
    decode_owned(read_bytes(path, limit)?)
}

/// Reads a file of at most `limit` bytes. It may be a pipe, whose length is unknown.
pub(crate) fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    read_open(File::open(path)?, limit)
}

/// As [`read_bytes`], for a file that is open.
pub(crate) fn read_open(file: File, limit: u64) -> io::Result<Vec<u8>> {
    let too_large = || invalid(format!("it is larger than the limit of {}", byte_size(limit)));
    let length = file.metadata()?.len();
    if length > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    file.take(limit.saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn decode_owned(bytes: Vec<u8>) -> io::Result<String> {
    match decode(&bytes)? {
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).map_err(io::Error::other),
        text => Ok(text.into_owned()),
    }
}

/// Line ends are left as they are.
pub(crate) fn decode(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    match bytes {
        [0xEF, 0xBB, 0xBF, rest @ ..] => utf8(rest),
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes),
        // With no mark, the zero half of a first ASCII character gives UTF-16 away.
        [1..=255, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=255, ..] => utf16(bytes, u16::from_be_bytes),
        _ => utf8(bytes),
    }
}

fn utf8(bytes: &[u8]) -> io::Result<Cow<'_, str>> {
    str::from_utf8(bytes).map(Cow::Borrowed).map_err(|error| {
        let line = 1 + bytes.iter().take(error.valid_up_to()).filter(|&&byte| byte == b'\n').count();
        invalid(format!("line {line} is neither UTF-8 nor UTF-16; save the file as UTF-8"))
    })
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> io::Result<Cow<'_, str>> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    match char::decode_utf16(pairs.iter().copied().map(unit)).collect() {
        Ok(text) if odd_byte.is_empty() => Ok(Cow::Owned(text)),
        _ => Err(invalid("it starts as UTF-16 but is cut or damaged; save the file as UTF-8".to_owned())),
    }
}

fn invalid(cause: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let text = "{\"label\": \"Café 扉\"}";
        for text_as_saved in [text.to_owned(), format!("\u{FEFF}{text}")] {
            let wide = |order: fn(u16) -> [u8; 2]| text_as_saved.encode_utf16().flat_map(order).collect::<Vec<u8>>();
            for bytes in [text_as_saved.clone().into_bytes(), wide(u16::to_le_bytes), wide(u16::to_be_bytes)] {
                assert_eq!(decode_owned(bytes).unwrap(), text);
            }
        }
    }

    #[test]
    fn a_legacy_code_page_is_refused_with_its_line() {
        assert!(decode(b"{\n\"Caf\xE9\"}").unwrap_err().to_string().contains("line 2"));
    }
}
