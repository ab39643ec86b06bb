//! The `[budgets]` table.

/// Limits on what streaming may load.
#[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Budgets {}
