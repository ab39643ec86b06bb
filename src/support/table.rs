//! Aligned columns for the terminal.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::wording::printable;

/// One long value does not widen its whole column.
const WIDEST_COLUMN: usize = 72;

/// Writes a header and rows. Columns of numbers are right-aligned, and users' text is made printable.
pub(crate) fn write<Row>(out: &mut dyn Write, header: &[&str], rows: impl IntoIterator<Item = Row>) -> io::Result<()>
where
    Row: IntoIterator<Item: AsRef<str>>,
{
    let to_fields = |row: Row| row.into_iter().map(|field| printable(field.as_ref()).into_owned()).collect();
    let header_row: Vec<String> = header.iter().map(|&title| title.to_owned()).collect();
    let rows: Vec<Vec<String>> = [header_row].into_iter().chain(rows.into_iter().map(to_fields)).collect();
    let columns: Vec<(usize, bool)> = (0..header.len())
        .map(|index| {
            let fields = rows.iter().filter_map(|row| row.get(index));
            let width = fields.clone().map(|field| field.width()).max().unwrap_or(0);
            (width.min(WIDEST_COLUMN), fields.skip(1).all(|field| is_quantity(field)))
        })
        .collect();
    for row in &rows {
        let mut line = String::new();
        for (field, &(width, numeric)) in row.iter().zip(&columns) {
            let padding = " ".repeat(width.saturating_sub(field.width()));
            line.extend(if numeric { [&padding, field, "  "] } else { [field, &padding, "  "] });
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}

/// A number, perhaps with a unit, or nothing.
fn is_quantity(field: &str) -> bool {
    let (number, unit) = field.split_once(' ').unwrap_or((field, ""));
    unit.len() <= 3 && number.bytes().all(|byte| byte.is_ascii_digit() || b"-,.%".contains(&byte))
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_align_right_and_wide_characters_count_twice() {
        let mut out = Vec::new();
        super::write(&mut out, &["Label", "Actors"], [["扉", "7"], ["Door", "1,200"]]).unwrap();
        assert_eq!(String::from_utf8(out).unwrap(), "Label  Actors\n扉          7\nDoor    1,200\n");
    }
}
