//! Stages repairs, writes them so that nothing is lost, and undoes them. Nothing else writes a host's files.

mod approvals;
mod by_hand;
mod choices;
mod commit;
mod content;
mod fields;
mod heals;
mod ids;
mod journal;
mod launcher;
mod permit;
mod registration;
mod settle;
mod stage;
mod store;
mod stored;
mod undo;
mod watch;
mod whole;
mod wrapped;
mod write;

pub use approvals::Approvals;
pub use choices::Choices;
pub use commit::{Refusal, commit, is_current, remove_with_folders};
pub use content::{Content, hash_of};
pub use heals::{Heal, HealLog, Healer, Healers};
pub use ids::Ids;
pub use journal::{Appended, ConfigFolder, FolderRecord, History, Journal, JournalFile};
pub use launcher::{NoStart, keep_copy, why_no_start};
pub use permit::{LOSES_HOOK, Reach, permit};
pub use registration::{Group, HooksFile, Registration, is_ours};
pub use settle::{Judged, Settle, Settled, settle};
pub use store::Store;
pub use stored::Stored;
pub use undo::{Undone, undo_file};
pub use watch::{Sighting, Since, WatchList};
pub use whole::tie_repairs;
pub use wrapped::{
    is_handwritten, note_wrapped, unwrap_entries, was_wrapped_by_repair, wrapped_before_journal,
    wrapped_by_journal,
};
pub use write::Writer;
