//! A world beside its generation, with the words that messages use for its parts.

use std::iter::successors;

use crate::finding::{Code, Finding};
use crate::generate::{ActorInstance, ContainerId, Generation, GridId, LayerLookup, LayerSet, LevelPlan};
use crate::support::wording::listed;
use crate::world::{Actor, Grid, Level, LevelId, Name, World};

pub(crate) struct PlacedWorld<'a> {
    pub world: &'a World,
    pub generation: &'a Generation,
    layers: LayerLookup<'a>,
    layer_names: Vec<Name>,
}

impl<'a> PlacedWorld<'a> {
    pub fn new(world: &'a World, generation: &'a Generation) -> Self {
        Self { world, generation, layers: LayerLookup::new(world.data_layers()), layer_names: world.data_layer_names() }
    }

    pub fn levels(&self) -> impl Iterator<Item = (LevelId, &'a Level, &'a LevelPlan)> + use<'a> {
        let pairs = self.world.levels.iter().zip(&self.generation.levels);
        pairs.enumerate().map(|(index, (level, plan))| (LevelId::new(index), level, plan))
    }

    /// Every actor of every container, whether or not it takes part.
    pub fn instances(&self) -> impl Iterator<Item = ActorInstance> + use<'a> {
        let world = self.world;
        self.generation.containers.iter().enumerate().flat_map(move |(index, container)| {
            let actors = world.level(container.level).actors();
            actors.map(move |(actor, _)| ActorInstance { container: ContainerId::new(index), actor })
        })
    }

    pub fn actor(&self, instance: ActorInstance) -> &'a Actor {
        self.generation.actor(self.world, instance)
    }

    pub fn level_of(&self, instance: ActorInstance) -> LevelId {
        self.generation.container(instance.container).level
    }

    /// The level instances that lead to `container`, the innermost first.
    pub fn instances_above(&self, container: ContainerId) -> impl Iterator<Item = ActorInstance> + use<'a> {
        let generation = self.generation;
        successors(generation.container(container).instance, |inner| generation.container(inner.container).instance)
    }

    pub fn grid(&self, grid: GridId) -> &'a Grid {
        &self.world.settings.grids[grid.index()]
    }

    pub fn layer_names(&self, set: LayerSet) -> impl Iterator<Item = &Name> {
        self.generation.layer_sets.layers(set).iter().map(|layer| &self.layer_names[layer.index()])
    }

    /// `no data layer`, `data layer Night`, `data layers Night, Quest`.
    pub fn layers_phrase(&self, set: LayerSet) -> String {
        match self.generation.layer_sets.layers(set).len() {
            0 => "no data layer".to_owned(),
            count => format!("data layer{} {}", if count == 1 { "" } else { "s" }, listed(self.layer_names(set), 8)),
        }
    }

    /// What the editor calls each layer that the actor names: also editor layers, and those that the map lacks.
    pub fn saved_layer_names<'s>(&'s self, actor: &'s Actor) -> impl Iterator<Item = &'s str> {
        let names = actor.data_layers.iter().chain(&actor.external_data_layer);
        names.map(|name| self.layers.find(name).map_or(name.short(), |(id, _)| &self.layer_names[id.index()]))
    }

    pub fn is_incomplete(&self) -> bool {
        self.world.findings.iter().any(Finding::is_incomplete_read)
    }

    /// A finding about actors of one level. The level is part of its identity, since copied levels share GUIDs.
    pub fn finding(&self, code: Code, level: LevelId, actors: &[&Actor], subject: &str, message: String) -> Finding {
        let map = self.world.map();
        if level == LevelId::MAP {
            return Finding::about_actors(code, map, actors, subject, message);
        }
        let package = &self.world.level(level).package;
        let message = format!("In the instanced level {package}: {message}");
        Finding::about_actors(code, map, actors, &format!("{package}:{subject}"), message)
    }
}

/// `grid Far`, or `the default grid (None)`.
pub(super) fn grid_phrase(grid: Option<&Name>) -> String {
    grid.map_or_else(|| "the default grid (None)".to_owned(), |name| format!("grid {name}"))
}
