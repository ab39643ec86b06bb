//! Why an actor is in its cell.

mod fix_ups;
mod placing;
mod step;

use rustc_hash::FxHashMap;
use serde::Serialize;
pub(crate) use step::{Step, Topic, Value};

use super::border::{Border, level_of};
use super::listing::ActorRow;
use super::placed_world::PlacedWorld;
use super::ties::{Setting, Spread};
use crate::finding::Finding;
use crate::generate::{ActorInstance, Placement, Violation};
use crate::world::{Aabb, ActorId, Guid, LevelId, Name, Release};

/// How many actors a step names before it counts the rest.
const NAMED: usize = 5;
/// How many of an actor's other instances an explanation lists.
const INSTANCES_LISTED: usize = 20;

/// Made once for a world, in linear time. After that, the steps of any actor take constant time.
pub(crate) struct Explainer<'a> {
    placed: &'a PlacedWorld<'a>,
    spreads: FxHashMap<(LevelId, Setting), Spread>,
    /// The first few that each actor commits.
    violations: FxHashMap<(LevelId, ActorId), Vec<&'a Violation>>,
    /// Each level's links with the target first, sorted.
    backlinks: Vec<Vec<(ActorId, ActorId)>>,
}

/// What `explain` prints.
#[derive(Serialize)]
pub(crate) struct Explanation<'a> {
    pub engine: Release,
    pub actor: ActorRow<'a>,
    pub placement: Option<PlacementFacts<'a>>,
    pub steps: Vec<WordedStep>,
    /// How often the actor's level is instanced, and the first few of the other instances.
    pub instance_count: usize,
    pub other_instances: Vec<ActorRow<'a>>,
    /// Those that name the actor.
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub(crate) struct WordedStep {
    pub topic: Topic,
    pub text: String,
    /// The GUIDs of the other actors that the text names.
    pub actors: Vec<Guid>,
}

/// The outcome of the steps, for scripts.
#[derive(Serialize)]
pub(crate) struct PlacementFacts<'a> {
    cell: &'a str,
    spatial: bool,
    grid: &'a Name,
    data_layers: Vec<&'a Name>,
    loading_range: Option<f64>,
    cluster_size: usize,
    cluster_bounds: Option<Aabb>,
    fit_level: Option<u8>,
    level: Option<u8>,
    border: Option<Border>,
}

/// The steps of one actor, as they are gathered.
struct Account<'a> {
    explainer: &'a Explainer<'a>,
    placed: &'a PlacedWorld<'a>,
    instance: ActorInstance,
    level: LevelId,
    steps: Vec<Step>,
}

impl<'a> Explainer<'a> {
    pub fn new(placed: &'a PlacedWorld<'a>) -> Self {
        let mut violations = FxHashMap::<_, Vec<&Violation>>::default();
        for violation in &placed.generation.violations {
            let own = violations.entry((violation.level, violation.actor)).or_default();
            if own.len() < NAMED && fix_ups::is_told_alone(&violation.rule) {
                own.push(violation);
            }
        }
        let reversed = |plan: &crate::generate::LevelPlan| {
            let mut links: Vec<_> = plan.links.iter().map(|&(from, to)| (to, from)).collect();
            links.sort_unstable();
            links
        };
        Self {
            placed,
            spreads: Spread::all(placed),
            violations,
            backlinks: placed.generation.levels.iter().map(reversed).collect(),
        }
    }

    /// Each step that led the actor to its cell, or that left it out of all.
    pub fn steps(&self, instance: ActorInstance) -> Vec<Step> {
        let level = self.placed.level_of(instance);
        let mut account = Account { explainer: self, placed: self.placed, instance, level, steps: Vec::new() };
        account.tell_origin();
        match self.placed.generation.placement_of(instance) {
            Some(placement) => {
                account.tell_fix_ups();
                account.tell_placing(placement);
            }
            None => account.tell_absence(),
        }
        account.steps
    }

    /// `others` are the same actor's other instances, and `findings` are the world's.
    pub fn explain(
        &self,
        instance: ActorInstance,
        others: &[ActorInstance],
        mut findings: Vec<Finding>,
    ) -> Explanation<'a> {
        let (placed, actor) = (self.placed, self.placed.actor(instance));
        findings.retain(|finding| {
            finding.actors.iter().any(|named| named.guid == actor.guid && *named.file == *actor.file)
        });
        let word = |step: Step| {
            let named = step
                .values
                .iter()
                .flat_map(|value| if let Value::Actors(actors, _) = value { &actors[..] } else { &[] });
            WordedStep {
                topic: step.topic,
                text: step.text(placed),
                actors: named.map(|&other| placed.actor(other).guid).collect(),
            }
        };
        Explanation {
            engine: placed.world.release(),
            actor: ActorRow::new(placed, instance),
            placement: placed.generation.placement_of(instance).map(|placement| self.facts(placement)),
            steps: self.steps(instance).into_iter().map(word).collect(),
            instance_count: others.len() + 1,
            other_instances: others.iter().take(INSTANCES_LISTED).map(|&other| ActorRow::new(placed, other)).collect(),
            findings,
        }
    }

    fn facts(&self, placement: &Placement) -> PlacementFacts<'a> {
        let placed = self.placed;
        let (cell, grid, level) =
            (placed.generation.cell(placement.cell), placed.grid(placement.grid), level_of(placed, placement));
        PlacementFacts {
            cell: &cell.name,
            spatial: cell.spatial,
            grid: &grid.name,
            data_layers: placed.layer_names(cell.layers).collect(),
            loading_range: cell.spatial.then_some(grid.loading_range),
            cluster_size: placed.generation.members_of(placement).count(),
            cluster_bounds: placement.bounds,
            fit_level: level.map(|_| placement.fit_level),
            level,
            border: Border::crossed_by(placed, placement),
        }
    }
}

impl Account<'_> {
    fn say<const N: usize>(&mut self, topic: Topic, template: &'static str, values: [Value; N]) {
        debug_assert_eq!(template.matches("{}").count(), N, "{template}");
        self.steps.push(Step { topic, template, values: values.into() });
    }

    /// Another actor of the same container.
    fn beside(&self, actor: ActorId) -> ActorInstance {
        ActorInstance { actor, ..self.instance }
    }
}
