//! A whole game loop: a player flies across a cook, and actors come and go around them.
//!
//! `cargo run --example game_loop -- DIR`, where `worldcook cook PROJECT --out DIR` wrote `DIR`.

#![allow(clippy::print_stdout)]

use std::collections::HashMap;
use std::time::{Duration, Instant};

use worldcook::cooked::Cook;
use worldcook::stream::{
    AddStep, Cell, CellContents, Event, Host, Partition, Performance, Settings, Source, Streamer, Work,
};
use worldcook::world::{DVec3, Guid, Transform};

#[derive(Default)]
struct Game {
    actors: HashMap<Guid, Transform>,
}

impl Host for Game {
    fn add(&mut self, cell: Cell<'_>, contents: &mut CellContents, step: AddStep, batch: usize) -> Work {
        let table = &contents.table;
        let Some(actors) = table.actors.chunks(32).nth(batch).filter(|_| step == AddStep::InitializeActors) else {
            return Work::Done;
        };
        for actor in actors {
            let in_map = actor.transform.then(&table.containers[actor.container].transform);
            self.actors.insert(actor.instance_guid, in_map.then(cell.transform));
        }
        Work::Unfinished
    }

    fn remove(&mut self, _: Cell<'_>, contents: &mut CellContents, _: usize) -> Work {
        for actor in &contents.table.actors {
            self.actors.remove(&actor.instance_guid);
        }
        Work::Done
    }

    fn notify(&mut self, event: Event<'_>) {
        if let Event::LoadFailed { cell, error, .. } = event {
            println!("{} is missing: {error}", cell.entry.name);
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name the folder of a cook")?;
    let mut streamer = Streamer::new(Settings::default());
    streamer.add("Main", Partition::from_cook(Cook::open(folder)?)?)?;
    let (mut game, mut player) = (Game::default(), Source::at(DVec3::X * -60_000.0));
    streamer.settle(&player, &mut game);

    let start = Instant::now();
    for frame in 0..=120 {
        player.position.x += 1000.0;
        if streamer.update(&player, &mut game, || start.elapsed()).performance == Performance::Critical {
            streamer.block(&mut game);
        }
        if frame % 15 == 0 {
            println!("X = {:>6}: {} actors in the world", player.position.x, game.actors.len());
        }
        std::thread::sleep(Duration::from_millis(16));
    }
    Ok(())
}
