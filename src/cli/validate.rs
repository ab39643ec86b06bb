//! `worldcook validate`.

use super::{Console, Outcome};

#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args, _: &Console) -> anyhow::Result<Outcome> {
    anyhow::bail!("`validate` is not built yet")
}
