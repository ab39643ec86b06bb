//! `worldcook explain`.

use super::project::ProjectArgs;
use super::{Console, Outcome, TextOrJson};
use crate::check::{self, Explainer, PlacedWorld, find_actor};
use crate::report::answers::write_explanation;

const EXAMPLES: &str = "Examples:
  worldcook explain MyGame \"Castle door\"
  worldcook explain MyGame 9/5G/29Z6AXUGZPZ0CXHLK2DICG.uasset --format json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// How to print the account
    #[arg(long, value_enum, default_value = "text")]
    format: TextOrJson,
    #[command(flatten)]
    project: ProjectArgs,
    /// The actor's label, name, GUID or file. The end of the file's path is enough
    #[arg(help_heading = None)]
    actor: String,
}

pub(super) fn run(args: Args, console: &Console) -> anyhow::Result<Outcome> {
    let open = args.project.open()?;
    let (world, generation) = open.generate(console)?;
    let placed = PlacedWorld::new(&world, &generation);
    let (first, others) = find_actor(&placed, &args.actor)?;
    let explanation =
        Explainer::new(&placed).explain(first, &others, check::findings(&world, &generation, &open.config));
    match args.format {
        TextOrJson::Text => console.print_styled(|out| write_explanation(out, &explanation))?,
        TextOrJson::Json => console.print_json(&explanation)?,
    }
    Ok(Outcome::Passed)
}
