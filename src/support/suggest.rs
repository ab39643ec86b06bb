//! The nearest names to one that was mistyped.

/// Up to `limit` of the choices, the nearest first.
pub(crate) fn nearest<'a>(wanted: &str, choices: impl IntoIterator<Item = &'a str>, limit: usize) -> Vec<&'a str> {
    let mut scored: Vec<(f64, &str)> = choices.into_iter().map(|choice| (likeness(wanted, choice), choice)).collect();
    scored.sort_by(|left, right| right.0.total_cmp(&left.0).then(left.1.cmp(right.1)));
    scored.dedup();
    scored.into_iter().take(limit).map(|(_, choice)| choice).collect()
}

/// The one choice that `wanted` is probably a slip for.
pub(crate) fn probably_meant<'a>(wanted: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    nearest(wanted, choices, 1).pop().filter(|choice| likeness(wanted, choice) > 0.7)
}

/// From 0 to 1. A path also counts by its last part, which is what people type.
fn likeness(wanted: &str, choice: &str) -> f64 {
    // The measure is quadratic, and a name from a damaged file may be huge.
    let fold = |text: &str| text.chars().take(256).flat_map(char::to_lowercase).collect::<String>();
    let (wanted, choice) = (fold(wanted), fold(choice));
    let last_part = choice.rsplit('/').next().unwrap_or_default();
    strsim::jaro_winkler(&wanted, &choice).max(strsim::jaro_winkler(&wanted, last_part))
}
