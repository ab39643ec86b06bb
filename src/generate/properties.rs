//! Seeded property tests of generation, against a model that applies the fix-ups one reference at a time.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::world::rules::Attachment;
use crate::world::{
    Aabb, Actor, ActorKind, BoundsMethod, DVec3, DataLayer, Grid, GridLayout, Guid, HashKind, Level, LevelInstance,
    Reference, Release, SpatialSwitches, Transform,
};

const SEEDS: u64 = 300;
const LAYERS: [&str; 3] = ["Day", "Night", "Quest"];

fn guid(index: usize) -> Guid {
    Guid::from_u128((index as u128 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15_F39C_C060_5CED_C835))
}

/// Parents come before their children, and a few references lead nowhere.
fn random_actor(random: &mut Rng, index: usize, count: usize) -> Actor {
    let mut point = |reach: f64| DVec3::new(random.f64(), random.f64(), random.f64() * 0.1) * reach;
    let (center, half_size) = (point(200_000.0) - 100_000.0, point(1.0).powf(6.0) * 40_000.0);
    let mut actor = Actor::new(guid(index), &format!("Actor_{index}"));
    actor.bounds = (random.u8(..20) > 0).then(|| Aabb::around(center, half_size));
    actor.spatially_loaded = random.u8(..8) > 0;
    actor.editor_only = random.u8(..20) == 0;
    actor.grid = ["Far", "MainGrid", "Unknown"].get(random.usize(..12)).map(|&name| name.into());
    actor.data_layers = LAYERS.into_iter().filter(|_| random.u8(..5) == 0).map(Name::new).collect();
    if index > 0 && random.u8(..8) == 0 {
        actor.parent = guid(random.usize(..index));
    }
    let references = (0..random.usize(..5) / 3)
        .map(|_| Reference { target: guid(random.usize(..count + 2)), editor_only: random.u8(..6) == 0 });
    actor.references = references.collect();
    actor
}

/// The map embeds level 1 and level 2, and level 1 embeds level 2.
fn random_level(random: &mut Rng, depth: usize) -> Level {
    let count = random.usize(1..40);
    let mut actors: Vec<_> = (0..count).map(|index| random_actor(random, index, count)).collect();
    for actor in actors.iter_mut().filter(|_| depth < 2).filter(|actor| actor.guid.0[0] % 11 == 0) {
        let level = Some(Name::new(&format!("/Game/L{}", random.usize(depth + 1..3))));
        actor.kind = ActorKind::LevelInstance(Box::new(LevelInstance { level, embedded: true, ..Default::default() }));
        actor.transform = Transform::from_translation(DVec3::X * random.f64() * 50_000.0);
    }
    let mut level = Level::new(Name::new(&format!("/Game/L{depth}")), "");
    level.world_references = vec![guid(random.usize(..count * 2))];
    level.data_layers = LAYERS.map(|name| DataLayer { instance_name: name.into(), ..DataLayer::default() }).into();
    level.set_actors(actors.into_iter().map(Box::new).collect());
    level
}

fn random_world(seed: u64) -> World {
    let mut random = Rng::with_seed(seed);
    let release = Release::ALL[random.usize(..Release::ALL.len())];
    let (hash, layout) = match random.u8(..4) {
        0 => (HashKind::Spatial, GridLayout::Spatial(SpatialSwitches::MODERN)),
        1 => (HashKind::Spatial, GridLayout::Spatial(SpatialSwitches::PROJECT_DEFAULT)),
        kind => (HashKind::Set, GridLayout::Loose { is_2d: kind == 2, bounds_method: BoundsMethod::default() }),
    };
    let grids = vec![Grid::new("MainGrid".into(), layout, 12800.0), Grid::new("Far".into(), layout, 51200.0)];
    let mut world = World::new(random_level(&mut random, 0), release, hash, grids);
    world.levels.extend([1, 2].map(|depth| random_level(&mut random, depth)));
    world
}

fn each_generation(check: impl Fn(u64, &World, &Generation)) {
    for seed in 0..SEEDS {
        let world = random_world(seed);
        check(seed, &world, &generate(&world).expect("a small world generates"));
    }
}

fn is_placed(actor: &Actor) -> bool {
    !actor.editor_only && actor.level_instance().is_none()
}

/// The pairs of placed actors that a reference or an attachment joins.
fn ties(level: &Level) -> Vec<(Guid, Guid)> {
    let placed: BTreeSet<Guid> =
        level.actors().filter(|(_, actor)| is_placed(actor)).map(|(_, actor)| actor.guid).collect();
    let from = |(_, actor): (_, &Actor)| {
        actor.runtime_references().chain([actor.parent]).map(|to| (actor.guid, to)).collect::<Vec<_>>()
    };
    level.actors().flat_map(from).filter(|(from, to)| placed.contains(from) && placed.contains(to)).collect()
}

fn count_by_recursion(world: &World, level: &Level) -> usize {
    let count = |(_, actor): (_, &Actor)| match actor.level_instance().and_then(|instance| instance.level.as_ref()) {
        _ if actor.editor_only => 0,
        Some(package) => world
            .levels
            .iter()
            .filter(|level| level.package == *package)
            .map(|level| count_by_recursion(world, level))
            .sum(),
        None => 1,
    };
    level.actors().map(count).sum()
}

#[test]
fn every_actor_that_takes_part_is_in_exactly_one_cell() {
    each_generation(|seed, world, generation| {
        let listed: Vec<_> = generation.cells.iter().flat_map(|cell| &cell.actors).collect();
        assert!(listed.iter().all(|&&instance| is_placed(generation.actor(world, instance))), "seed {seed}");
        assert_eq!(listed.len(), count_by_recursion(world, world.main_level()), "seed {seed}");
        assert_eq!(listed.iter().collect::<BTreeSet<_>>().len(), listed.len(), "seed {seed}");
    });
}

#[test]
fn a_cluster_is_never_split() {
    each_generation(|seed, world, generation| {
        let cells =
            generation.cells.iter().flat_map(|cell| cell.actors.iter().map(move |&instance| (instance, &cell.name)));
        let cell_of: BTreeMap<_, _> = cells
            .map(|(instance, name)| ((instance.container.index(), generation.actor(world, instance).guid), name))
            .collect();
        for (index, container) in generation.containers.iter().enumerate() {
            for (from, to) in ties(world.level(container.level)) {
                assert_eq!(cell_of[&(index, from)], cell_of[&(index, to)], "seed {seed}");
            }
        }
    });
}

#[test]
fn a_spatial_cell_holds_the_centre_of_each_of_its_clusters() {
    each_generation(|seed, _, generation| {
        for placement in generation.placements.iter().filter(|placement| placement.rule != PlacementRule::Contained) {
            let Some((cell, bounds)) = generation.cell(placement.cell).cell_bounds.zip(placement.bounds) else {
                continue;
            };
            let center = bounds.center().truncate();
            assert!(cell.min.truncate().cmple(center).all() && center.cmple(cell.max.truncate()).all(), "seed {seed}");
        }
    });
}

type Settings = (bool, Option<Name>, BTreeSet<Name>);

/// The engine's way: start from what each actor says, and mend one mismatch after another until none is left.
fn fix_up_step_by_step(world: &World) -> BTreeMap<Guid, Settings> {
    let (level, rules) = (world.main_level(), world.rules());
    let mut settings: BTreeMap<Guid, Settings> = BTreeMap::new();
    for actor in (0..level.actor_count())
        .filter_map(|index| level.find(guid(index)))
        .map(|id| level.actor(id))
        .filter(|actor| is_placed(actor))
    {
        let own = (
            actor.spatially_loaded && actor.bounds.is_some(),
            actor.grid.clone(),
            actor.data_layers.iter().cloned().collect(),
        );
        let start = match (settings.get(&actor.parent).cloned(), rules.attachment) {
            (Some(parent), Attachment::Inherited) => parent,
            (Some((spatial, grid, layers)), Attachment::SpatialIfAllAre) => (spatial && own.0, grid, layers),
            _ => own,
        };
        settings.insert(actor.guid, start);
    }
    for (guid, (spatial, grid, layers)) in &mut settings {
        if level.world_references.contains(guid) {
            (*spatial, *layers) = Default::default();
        }
        let is_checked =
            (Release::V5_2..Release::V5_8).contains(&world.release()) || (world.release() == Release::V5_8 && *spatial);
        grid.take_if(|grid| is_checked && grid.matches("Unknown"));
    }
    loop {
        let before = settings.clone();
        for (from, to) in ties(level) {
            let (left, right) = (settings[&from].clone(), settings[&to].clone());
            let mended = (
                left.0 && right.0,
                left.1.clone().filter(|_| left.1 == right.1),
                if left.2 == right.2 { left.2 } else { BTreeSet::new() },
            );
            settings.extend([(from, mended.clone()), (to, mended)]);
        }
        if settings == before {
            return settings;
        }
    }
}

#[test]
fn the_closed_form_equals_fixing_up_step_by_step() {
    each_generation(|seed, world, generation| {
        let plan = generation.plan(LevelId::MAP);
        let settings_of = |(id, actor): (_, &Actor)| {
            let Streaming { spatial, grid, layers } = plan.cluster(plan.cluster_of(id)?).streaming.clone();
            let names = generation.layer_sets.layers(layers).iter().map(|layer| Name::new(LAYERS[layer.index()]));
            Some((actor.guid, (spatial, grid, names.collect())))
        };
        let closed: BTreeMap<Guid, Settings> = world.main_level().actors().filter_map(settings_of).collect();
        assert_eq!(closed, fix_up_step_by_step(world), "seed {seed}");
    });
}

#[test]
fn neither_the_order_of_the_input_nor_the_thread_count_changes_anything() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().expect("a thread pool");
    each_generation(|seed, world, generation| {
        let (mut shuffled, mut random) = (world.clone(), Rng::with_seed(seed));
        for level in &mut shuffled.levels {
            let mut actors = level.take_actors();
            random.shuffle(&mut actors);
            actors.iter_mut().for_each(|actor| random.shuffle(&mut actor.references));
            level.set_actors(actors);
        }
        let again = pool.install(|| generate(&shuffled)).expect("a small world generates");
        assert_eq!(
            format!("{:?}", (&again.cells, &again.violations)),
            format!("{:?}", (&generation.cells, &generation.violations)),
            "seed {seed}"
        );
    });
}

/// The engine's map check gave these three messages for a real map.
#[test]
fn a_level_script_that_refers_to_one_of_a_spatial_pair() {
    let person = |own: usize, other: usize| {
        let bounds = Some(Aabb::around(DVec3::splat(500.0), DVec3::ONE));
        Box::new(Actor {
            bounds,
            references: [Reference { target: guid(other), editor_only: false }].into(),
            ..Actor::new(guid(own), "Person")
        })
    };
    let mut level = Level::new("/Game/Level1".into(), "");
    level.set_actors(vec![person(0, 1), person(1, 0)]);
    level.world_references = vec![guid(0)];
    let [first, second] = [0, 1].map(|index| level.find(guid(index)).expect("the level has it"));
    let grids = vec![Grid::new("MainGrid".into(), GridLayout::Spatial(SpatialSwitches::MODERN), 25600.0)];
    let generation = generate(&World::new(level, Release::V5_3, HashKind::Spatial, grids)).expect("it generates");

    let broken: Vec<_> =
        generation.violations.iter().map(|violation| (violation.actor, violation.rule.clone())).collect();
    assert_eq!(broken.len(), 3);
    assert!(broken.contains(&(first, BrokenRule::WorldReferencesSpatial)));
    assert!(broken.contains(&(first, BrokenRule::NonSpatialReferencesSpatial(second))));
    assert!(broken.contains(&(second, BrokenRule::SpatialReferencesNonSpatial(first))));
    assert_eq!(generation.cells.iter().map(|cell| cell.actors.len()).collect::<Vec<_>>(), [2]);
}
