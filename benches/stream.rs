//! What a frame of streaming costs beside brute force, and a sweep beside a cook.
//!
//! `cargo bench --bench stream [-- --cells N --actors N]`; both are 100,000 by default, and `--actors 0` skips the sweep.
//!
//! **Frames.** The world is a square of 128 m cells. Sources travel along diagonals, 4.1 m a frame, which is just
//! enough that *every* frame selects cells afresh. Loads end at once and the host does nothing, so the time is the
//! streamer's own: selection, ordering and the cells' lives. The brute force is the tests' model, which only selects,
//! from a packed array of all the cells' boxes. Each time is the median of several rounds. A frame at rest has no
//! source move; its allocations are counted over 1,000 frames.
//!
//! **Sweep.** `worldcook synth` writes a world in the engine's format. The whole command `simulate PROJECT` and a cook
//! into an empty folder then take turns, with the files in the system's cache. Each time is the median of three.

#![allow(clippy::print_stdout)]

#[path = "../tests/stream/allocations.rs"]
mod allocations;
#[path = "../tests/stream/model.rs"]
mod model;

use std::ffi::OsStr;
use std::hint::black_box;
use std::process::Command;
use std::time::{Duration, Instant};

use worldcook::cooked::{CellEntry, GridEntry, Manifest};
use worldcook::stream::{CellId, LoadError, Loader, Partition, Role, ServerStreaming, Settings, Source, Streamer};
use worldcook::world::{Aabb, DVec3, HashKind};

const CELL_SIZE: f64 = 12_800.0;
const RANGE: f64 = 25_600.0;
const STEP: f64 = 290.0;

#[derive(Default)]
struct AtOnce(Vec<CellId>);

impl Loader<()> for AtOnce {
    fn start(&mut self, cell: CellId, _: &CellEntry) {
        self.0.push(cell);
    }

    fn poll(&mut self) -> Option<(CellId, Result<(), LoadError>)> {
        Some((self.0.pop()?, Ok(())))
    }

    fn wait(&mut self) -> Option<(CellId, Result<(), LoadError>)> {
        self.poll()
    }
}

struct Case {
    hash: HashKind,
    cells: usize,
    range: f64,
    sources: usize,
}

impl Case {
    fn side(&self) -> usize {
        (self.cells as f64).sqrt().ceil() as usize
    }

    fn manifest(&self) -> Manifest {
        let (mut manifest, mut grid) = (Manifest::default(), GridEntry::default());
        (grid.name, grid.cell_size, grid.loading_range) = ("Main".into(), CELL_SIZE, self.range);
        (manifest.hash, manifest.grids) = (self.hash, vec![grid]);
        for index in 0..self.cells {
            let mut cell = CellEntry::default();
            let center = DVec3::new((index % self.side()) as f64, (index / self.side()) as f64, 0.0) * CELL_SIZE;
            (cell.name, cell.spatial, cell.grid) = (index.to_string(), true, Some("Main".into()));
            cell.bounds = Some(Aabb::around(center, DVec3::splat(CELL_SIZE / 2.0)));
            manifest.cells.push(cell);
        }
        manifest
    }

    /// Each source goes to and fro in the middle half of the world.
    fn place(&self, sources: &mut [Source], frame: usize) {
        let half = self.side() as f64 * CELL_SIZE / 2.0;
        let lap = (half / STEP) as usize;
        for (index, source) in sources.iter_mut().enumerate() {
            let along = |shift: usize| ((frame + index * shift) % (2 * lap)).abs_diff(lap) as f64 * STEP + half / 2.0;
            source.position = DVec3::new(along(7919), along(104_729) + 1000.0, 0.0);
        }
    }

    fn print_row(&self) {
        let manifest = self.manifest();
        let model = model::Model::new(&manifest);
        let role = if self.sources > 1 { Role::Server(ServerStreaming::InAndOut) } else { Role::Client };
        let mut streamer = streamer(role, manifest.clone());
        let (mut sources, mut frame) = (vec![Source::at(DVec3::ZERO); self.sources], 0);
        let clock = Instant::now();

        self.place(&mut sources, frame);
        streamer.settle(&sources, &mut ());
        let moving = per_call(|| {
            frame += 1;
            self.place(&mut sources, frame);
            black_box(streamer.update(&sources, &mut (), || clock.elapsed()));
        });
        streamer.settle(&sources, &mut ());
        let in_range = streamer.partition("").unwrap().resident_cells().count();
        assert_eq!(in_range, model.wanted(&sources).iter().filter(|&&state| state != Default::default()).count());
        let brute = per_call(|| drop(black_box(model.wanted(black_box(&sources)))));
        let mut rest = || _ = black_box(streamer.update(black_box(&sources), &mut (), || clock.elapsed()));
        let allocations = allocations::during(|| (0..1000).for_each(|_| rest()));
        let at_rest = per_call(rest);
        let (Self { hash, cells, sources, .. }, ratio) = (self, brute / moving);
        println!(
            "| {hash:?} | {cells} | {sources} | {in_range} | {moving:.2} | {brute:.0} | {ratio:.0}x | {at_rest:.2} | {allocations} |"
        );
    }
}

fn streamer(role: Role, manifest: Manifest) -> Streamer<()> {
    let mut settings = Settings::default();
    settings.role = role;
    let mut streamer = Streamer::new(settings);
    streamer.add("", Partition::new(manifest, AtOnce::default()).unwrap()).unwrap();
    streamer
}

/// In microseconds.
fn per_call(mut work: impl FnMut()) -> f64 {
    median((0..15).map(|_| {
        let (start, mut calls) = (Instant::now(), 0.0);
        // Doubling keeps the clock out of the measure.
        for burst in (0..).map(|round| 1 << round).take_while(|_| start.elapsed() < Duration::from_millis(2)) {
            (0..burst).for_each(|_| work());
            calls += f64::from(burst);
        }
        start.elapsed().as_secs_f64() * 1e6 / calls
    }))
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn seconds_of(arguments: &[&dyn AsRef<OsStr>]) -> f64 {
    let start = Instant::now();
    let output = Command::new(env!("CARGO_BIN_EXE_worldcook")).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

fn print_sweep_row(actors: usize, hash: &str) {
    let folder = tempfile::tempdir().unwrap();
    let project = folder.path().join("project");
    seconds_of(&[&"synth", &"--format=unreal", &"--hash", &hash, &"--actors", &actors.to_string(), &"--out", &project]);
    let rounds = [0, 1, 2].map(|round| {
        let out = folder.path().join(round.to_string());
        let cook = seconds_of(&[&"cook", &project, &"--out", &out]);
        [cook, seconds_of(&[&"simulate", &project]), seconds_of(&[&"simulate", &out])]
    });
    let [cook, of_project, of_cook] = [0, 1, 2].map(|column| median(rounds.map(|round| round[column])));
    println!("| {hash} | {actors} | {cook:.2} | {of_project:.2} | {:.2} | {of_cook:.2} |", of_project / cook);
}

fn option(name: &str) -> usize {
    std::env::args().skip_while(|argument| argument != name).nth(1).map_or(100_000, |value| value.parse().unwrap())
}

fn main() {
    let (cells, actors) = (option("--cells").max(10_000), option("--actors"));
    println!(
        "| Hash | Cells | Sources | Cells in range | Update (µs) | Brute force (µs) | Ratio | At rest (µs) | Allocations at rest |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    for hash in [HashKind::Spatial, HashKind::Set] {
        let sizes = [cells / 100, cells, cells * 4].map(|cells| (cells, RANGE, 1));
        for (cells, range, sources) in sizes.into_iter().chain([(cells, RANGE * 4.0, 1), (cells, RANGE, 100)]) {
            Case { hash, cells, range, sources }.print_row();
        }
    }
    println!("\n| Cells | A server with streaming off brings in every cell (ms) |\n|--:|--:|");
    for cells in [cells / 10, cells] {
        let case = Case { hash: HashKind::Set, cells, range: RANGE, sources: 0 };
        let (mut streamer, start) = (streamer(Role::Server(ServerStreaming::Off), case.manifest()), Instant::now());
        streamer.settle(&Source::at(DVec3::ZERO), &mut ());
        println!("| {cells} | {:.1} |", start.elapsed().as_secs_f64() * 1e3);
    }
    if actors > 0 {
        println!(
            "\n| Hash | Actors | First cook (s) | Sweep of the project (s) | Sweep / cook | Sweep of the cook (s) |"
        );
        println!("|---|--:|--:|--:|--:|--:|");
        ["spatial", "set"].into_iter().for_each(|hash| print_sweep_row(actors, hash));
    }
}
