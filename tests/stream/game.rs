//! A game that the tests control, and that checks every call the streamer makes.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use worldcook::cooked::{CellEntry, Manifest};
use worldcook::stream::CellState::{self, *};
use worldcook::stream::{
    AddStep, Cell, CellId, Event, Frame, Host, LoadError, Loader, Partition, Role, Settings, Source, Streamer, Work,
};
use worldcook::world::Guid;

const LEGAL_MOVES: [(CellState, CellState); 11] = [
    (Removed, Unloaded),
    (Unloaded, Removed),
    (Unloaded, Loading),
    (Loading, LoadedNotVisible),
    (Loading, FailedToLoad),
    (FailedToLoad, Unloaded),
    (LoadedNotVisible, Unloaded),
    (LoadedNotVisible, MakingVisible),
    (MakingVisible, Visible),
    (Visible, MakingInvisible),
    (MakingInvisible, LoadedNotVisible),
];

/// What a cell loads as. Its reference count tells how many are alive.
pub type Token = Arc<()>;

#[derive(Clone, Default)]
pub struct Disk(Arc<Mutex<DiskState>>);

#[derive(Default)]
pub struct DiskState {
    /// The names of all cells ever asked for, in order.
    pub started: Vec<String>,
    pub pending: VecDeque<(CellId, String)>,
    /// How many more loads end without being waited for.
    pub ready: usize,
    pub failing: BTreeSet<String>,
    token: Token,
}

impl Disk {
    pub fn state(&self) -> MutexGuard<'_, DiskState> {
        self.0.lock().unwrap()
    }

    pub fn contents_alive(&self) -> usize {
        Arc::strong_count(&self.state().token) - 1
    }
}

impl Loader<Token> for Disk {
    fn start(&mut self, cell: CellId, entry: &CellEntry) {
        self.state().started.push(entry.name.clone());
        self.state().pending.push_back((cell, entry.name.clone()));
    }

    fn poll(&mut self) -> Option<(CellId, Result<Token, LoadError>)> {
        let ready = self.state().ready.checked_sub(1)?;
        self.state().ready = ready;
        self.wait()
    }

    fn wait(&mut self) -> Option<(CellId, Result<Token, LoadError>)> {
        let mut state = self.state();
        let (cell, name) = state.pending.pop_front()?;
        Some((cell, if state.failing.contains(&name) { Err("bad sector".into()) } else { Ok(state.token.clone()) }))
    }
}

#[derive(Default)]
pub struct Witness {
    /// Each step of adding, and the removal, takes this many calls beyond the first.
    pub extra_batches: usize,
    /// By partition and cell, for the cells that have ever changed.
    pub states: BTreeMap<(String, String), CellState>,
    pub moves: Vec<(CellState, CellState)>,
    pub calls: Vec<(String, Option<AddStep>, usize)>,
    pub proxies: BTreeSet<Guid>,
    /// The events that are about neither cells' states nor proxies.
    pub news: Vec<String>,
}

impl Witness {
    fn work(&mut self, cell: Cell<'_>, step: Option<AddStep>, batch: usize) -> Work {
        let state = self.states[&(cell.partition.to_owned(), cell.entry.name.clone())];
        assert_eq!(state, if step.is_some() { MakingVisible } else { MakingInvisible });
        self.calls.push((cell.entry.name.clone(), step, batch));
        if batch < self.extra_batches { Work::Unfinished } else { Work::Done }
    }
}

impl Host<Token> for Witness {
    fn add(&mut self, cell: Cell<'_>, _: &mut Token, step: AddStep, batch: usize) -> Work {
        self.work(cell, Some(step), batch)
    }

    fn remove(&mut self, cell: Cell<'_>, _: &mut Token, batch: usize) -> Work {
        self.work(cell, None, batch)
    }

    fn notify(&mut self, event: Event<'_>) {
        match event {
            Event::CellChanged { cell, from, to, .. } => {
                assert!(LEGAL_MOVES.contains(&(from, to)), "{from:?} to {to:?}");
                assert!(to != MakingVisible || !self.states.values().any(|&state| state == to), "two cells are added");
                let before = self.states.insert((cell.partition.to_owned(), cell.entry.name.clone()), to);
                assert_eq!(before.unwrap_or(Unloaded), from);
                self.moves.push((from, to));
            }
            Event::ProxyChanged { actor, shown, .. } => {
                assert!(if shown { self.proxies.insert(actor) } else { self.proxies.remove(&actor) }, "told twice");
            }
            Event::LoadFailed { cell, error, .. } => self.news.push(format!("{} failed: {error}", cell.entry.name)),
            Event::LayerChanged { layer, state, .. } => self.news.push(format!("{layer} {state}")),
            other => self.news.push(format!("{other:?}")),
        }
    }
}

pub struct Game {
    pub streamer: Streamer<Token>,
    pub witness: Witness,
    pub disk: Disk,
}

impl Game {
    pub fn new(manifest: &Manifest) -> Self {
        Self::with(manifest, |_| ())
    }

    pub fn playing(role: Role, manifest: &Manifest) -> Self {
        Self::with(manifest, |settings| settings.role = role)
    }

    /// The partition is called `map`.
    pub fn with(manifest: &Manifest, adjust: impl FnOnce(&mut Settings)) -> Self {
        let (mut settings, disk) = (Settings::default(), Disk::default());
        adjust(&mut settings);
        let mut streamer = Streamer::new(settings);
        streamer.add("map", Partition::new(manifest.clone(), disk.clone()).unwrap()).unwrap();
        Self { streamer, witness: Witness::default(), disk }
    }

    pub fn map(&mut self) -> &mut Partition<Token> {
        self.streamer.partition_mut("map").unwrap()
    }

    /// One frame in which each batch takes a millisecond.
    pub fn frame(&mut self, sources: &[Source]) -> Frame {
        let mut milliseconds = 0..;
        self.streamer.update(sources, &mut self.witness, || Duration::from_millis(milliseconds.next().unwrap()))
    }

    /// The names of the visible cells once all has settled.
    pub fn settle(&mut self, sources: &[Source]) -> String {
        self.streamer.settle(sources, &mut self.witness);
        self.cells_in(Visible)
    }

    pub fn cells_in(&self, wanted: CellState) -> String {
        let cells = self.witness.states.iter().filter(|&(_, &state)| state == wanted);
        cells.map(|((_, name), _)| name.as_str()).collect::<Vec<_>>().join(" ")
    }
}
