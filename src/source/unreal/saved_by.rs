//! Chooses the engine release from the files that were read.

use super::package::SavedBy;
use crate::finding::Code;
use crate::source::ledger::Ledger;
use crate::support::wording::counted;
use crate::world::{EngineChoice, Release};

/// The releases that saved a map's files.
#[derive(Default)]
pub(super) struct Savers {
    newest: Option<SavedBy>,
    /// How many files are newer than any known release, and the first of them by name.
    too_new: Option<(usize, Box<str>)>,
}

impl Savers {
    pub fn count(&mut self, saved_by: SavedBy, file: &str) {
        self.newest = self.newest.max(Some(saved_by));
        if saved_by == SavedBy::Newer {
            let (count, first) = self.too_new.get_or_insert_with(|| (0, file.into()));
            *count += 1;
            *first = file.min(first).into();
        }
    }

    /// An engine opens older files but not newer ones, so the newest release in evidence is the one in use.
    pub fn choose(&self, association: Option<Release>) -> EngineChoice {
        let (release, reason) = match (self.newest, association) {
            (Some(SavedBy::Newer), _) => {
                (Release::NEWEST, "it is the newest that worldcook knows, and some files are newer")
            }
            (saved, Some(release)) if Some(SavedBy::Known(release)) > saved => {
                (release, "it is the project's EngineAssociation")
            }
            (Some(SavedBy::Known(release)), _) => (release, "it is the newest release that saved the map's files"),
            (None, _) => (Release::NEWEST, "it is the newest that worldcook knows"),
        };
        EngineChoice { release, reason: reason.to_owned() }
    }

    pub fn report(&self, ledger: &mut Ledger) {
        let Some((count, first)) = &self.too_new else { return };
        let message = format!(
            "A release newer than {newest} saved {}, such as {first}. The parts whose layout still holds were read, and \
             the rules of {newest} apply, so the cells may differ from the engine's. Upgrade worldcook, or check it with \
             `worldcook log --against`.",
            counted(*count, "file"),
            newest = Release::NEWEST
        );
        ledger.report_file(Code::NewerRelease, first, "", message);
    }
}
