//! Output for people and for CI services.

pub(crate) mod findings;
pub(crate) mod html;
