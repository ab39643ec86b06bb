//! Actors that a fix-up reaches only through a chain of references.

use crate::check::placed_world::PlacedWorld;
use crate::check::ties::{Hop, Setting, Spread, loses};
use crate::config::Thresholds;
use crate::finding::{Code, Finding};
use crate::support::wording::grouped;
use crate::world::{ActorId, LevelId};

pub(super) fn chained_fix_ups(placed: &PlacedWorld, thresholds: &Thresholds) -> Vec<Finding> {
    let mut findings = Vec::new();
    for ((level, setting), spread) in Spread::all(placed) {
        let plan = placed.generation.plan(level);
        let is_victim = |(actor, hop): &(ActorId, Hop)| {
            hop.distance >= thresholds.chain_length.max(1) && loses(plan, *actor, setting)
        };
        findings.extend(
            spread.reached().filter(is_victim).map(|(actor, hop)| finding(placed, level, setting, &spread, actor, hop)),
        );
    }
    findings
}

fn finding(placed: &PlacedWorld, id: LevelId, setting: Setting, spread: &Spread, victim: ActorId, hop: Hop) -> Finding {
    let (level, plan) = (placed.world.level(id), placed.generation.plan(id));
    let label = |actor: ActorId| format!("'{}'", level.actor(actor).label());
    let has = |actor: ActorId| setting.phrase(placed, &plan.view(actor).validated);
    let (between, more) = spread.between(victim);
    let mut chain: Vec<String> = [victim].iter().chain(&between).map(|&actor| label(actor)).collect();
    chain.extend((more > 0).then(|| format!("({} more)", grouped(more as u64))));
    chain.extend([hop.origin].into_iter().chain(hop.rival).map(label));
    let origin = label(hop.origin);
    let cause = match hop.rival {
        Some(rival) => format!("At its end {origin} has {} and {} has {}", has(hop.origin), label(rival), has(rival)),
        None if loses(plan, hop.origin, setting) => format!("At its end {origin} loses {}", has(hop.origin)),
        None => format!("At its end {origin} has {}", has(hop.origin)),
    };
    let effect = match setting {
        Setting::Layers => "loads when it should not",
        Setting::Grid => "loads at the default grid's range",
        Setting::Spatial => "is always loaded",
    };
    let message = format!(
        "{} loses {} through a chain of references, so it {effect}: {}. {cause}. Mend that, or cut the chain.",
        label(victim),
        has(victim),
        chain.join(" - ")
    );
    let named = [victim].into_iter().chain(between).chain([hop.origin]).chain(hop.rival);
    let finding = placed.finding(Code::ChainedFixUp, id, &[level.actor(victim)], setting.key(), message);
    finding.naming(named.map(|actor| level.actor(actor)))
}
