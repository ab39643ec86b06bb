//! The formats of findings.
