//! The engine's rules about one level's actors and their references.

use rayon::prelude::*;

use super::views::{Context, Views};
use super::{BrokenRule, LayerSet, LayerSets, Role, Violation};
use crate::world::rules::{Attachment, GridCheck};
use crate::world::{Actor, ActorId, Guid, HashKind, Level, LevelId};

/// What the rules leave for clustering.
#[derive(Default)]
pub(super) struct Verdict {
    /// The references and attachments that survive, referrer first, sorted.
    pub links: Vec<(ActorId, ActorId)>,
    /// By actor.
    pub broken: Vec<(ActorId, BrokenRule)>,
}

/// Applies the rules about the map's own references at once, then judges every actor on the values that are left.
pub(super) fn validate(
    context: &Context,
    id: LevelId,
    views: &mut Views,
    sets: &LayerSets,
    violations: &mut Vec<Violation>,
) -> Verdict {
    let level = context.world.level(id);
    let in_level = |(actor, rule)| Violation { level: id, actor, rule };
    if id == LevelId::MAP {
        violations.extend(fix_world_references(level, views).into_iter().map(in_level));
    }
    let judge = Judge { context, level, views, sets };
    let actors = (0..level.actor_count()).into_par_iter().with_min_len(1024).map(ActorId::new);
    let verdict = actors
        .fold(Verdict::default, |mut verdict, actor| {
            judge.judge_actor(actor, &mut verdict);
            verdict
        })
        .reduce(Verdict::default, |mut left, mut right| {
            left.links.append(&mut right.links);
            left.broken.append(&mut right.broken);
            left
        });
    violations.extend(verdict.broken.iter().cloned().map(in_level));
    verdict
}

fn fix_world_references(level: &Level, views: &mut Views) -> Vec<(ActorId, BrokenRule)> {
    let mut actors: Vec<ActorId> = level.world_references.iter().filter_map(|&guid| level.find(guid)).collect();
    actors.sort_unstable();
    let mut broken = Vec::new();
    for actor in actors {
        let view = &mut views.views[actor.index()];
        if matches!(view.role, Role::Member(_)) {
            if std::mem::take(&mut view.validated.spatial) {
                broken.push((actor, BrokenRule::WorldReferencesSpatial));
            }
            if !std::mem::take(&mut view.validated.layers).is_empty() {
                broken.push((actor, BrokenRule::WorldReferencesLayered));
            }
        }
    }
    broken
}

struct Judge<'a> {
    context: &'a Context<'a>,
    level: &'a Level,
    views: &'a Views,
    sets: &'a LayerSets,
}

impl Judge<'_> {
    fn judge_actor(&self, id: ActorId, verdict: &mut Verdict) {
        let (actor, view) = (self.level.actor(id), &self.views.views[id.index()]);
        match view.role {
            Role::Duplicate => {
                verdict.broken.extend(self.level.find(actor.guid).map(|kept| (id, BrokenRule::DuplicateGuid { kept })));
            }
            Role::EditorOnly | Role::MainWorldOnly => {}
            Role::Embeds(_) => verdict.broken.extend(self.unknown_grid(id, actor).map(|rule| (id, rule))),
            Role::Member(_) => {
                verdict.broken.extend(self.unknown_grid(id, actor).map(|rule| (id, rule)));
                if self.mixes_load_filters(view.validated.layers) {
                    verdict.broken.push((id, BrokenRule::MixedLoadFilters));
                }
                self.judge_references(id, actor, verdict);
            }
        }
    }

    fn unknown_grid(&self, id: ActorId, actor: &Actor) -> Option<BrokenRule> {
        let streaming = &self.views.views[id.index()].validated;
        let grid = streaming.grid.as_ref()?;
        let is_checked = match self.context.rules.grid_check {
            GridCheck::Nobody => false,
            GridCheck::Everybody => true,
            GridCheck::SpatialActors => streaming.spatial,
        };
        let is_exempt = actor.hlod().is_some() && self.context.world.settings.hash == HashKind::Spatial;
        (is_checked && !is_exempt && self.context.grids.find(grid).is_none())
            .then(|| BrokenRule::UnknownGrid(grid.clone()))
    }

    fn mixes_load_filters(&self, set: LayerSet) -> bool {
        let layers = self.context.world.data_layers();
        let mut filters = self.sets.layers(set).iter().map(|id| layers[id.index()].load_filter);
        self.context.rules.load_filters_must_agree
            && filters.next().is_some_and(|first| filters.any(|other| other != first))
    }

    fn judge_references(&self, id: ActorId, actor: &Actor, verdict: &mut Verdict) {
        let mut targets: Vec<Guid> = actor.runtime_references().chain(actor.parent.non_zero()).collect();
        targets.sort_unstable();
        targets.dedup();
        let mut compared = Vec::new();
        for guid in targets.into_iter().filter(|&guid| guid != actor.guid) {
            match self.resolve(id, guid) {
                Ok(Some(target)) => {
                    verdict.links.push((id, target));
                    let stands_for_chain =
                        guid == actor.parent && self.context.rules.attachment == Attachment::Validated;
                    compared.push(if stands_for_chain { self.views.top_parents[id.index()] } else { target });
                }
                Ok(None) => {}
                Err(rule) => verdict.broken.push((id, rule)),
            }
        }
        compared.sort_unstable();
        compared.dedup();
        for target in compared {
            verdict.broken.extend(self.mismatches(id, target).map(|rule| (id, rule)));
        }
    }

    /// The actor that a reference leads to. `None` is one that the engine drops in silence.
    fn resolve(&self, from: ActorId, guid: Guid) -> Result<Option<ActorId>, BrokenRule> {
        let target = self.level.find(guid).ok_or(BrokenRule::MissingReference(guid))?;
        let (own_run, target_run) = (self.views.runs[from.index()], self.views.runs[target.index()]);
        match self.views.views[target.index()].role {
            Role::EditorOnly => Ok(None),
            Role::Member(_) if own_run == target_run => Ok(Some(target)),
            Role::Member(_) if own_run.bundle == target_run.bundle => Err(BrokenRule::CrossExternalDataLayer(target)),
            _ => Err(BrokenRule::MissingReference(guid)),
        }
    }

    fn mismatches(&self, from: ActorId, to: ActorId) -> impl Iterator<Item = BrokenRule> {
        let [referrer, target] = [from, to].map(|id| &self.views.views[id.index()].validated);
        let editor_layers = |id: ActorId| self.views.editor_layers.get(id.index());
        let layers_differ = referrer.layers != target.layers || editor_layers(from) != editor_layers(to);
        [
            (referrer.spatial && !target.spatial, BrokenRule::SpatialReferencesNonSpatial(to)),
            (!referrer.spatial && target.spatial, BrokenRule::NonSpatialReferencesSpatial(to)),
            (layers_differ, BrokenRule::CrossDataLayer(to)),
            (referrer.grid != target.grid, BrokenRule::CrossGrid(to)),
        ]
        .into_iter()
        .filter_map(|(is_broken, rule)| is_broken.then_some(rule))
    }
}
