//! Turns a generated world into findings and answers.

pub(crate) mod budgets;
