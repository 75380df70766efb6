//! Stages repairs, writes them so that nothing is lost, and undoes them. Nothing else writes a host's files.

mod approvals;
mod by_hand;
mod commit;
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
mod write;

pub use approvals::Approvals;
pub use commit::{Refusal, commit, is_current, remove_with_folders};
pub use heals::{Heal, HealLog, Healers};
pub use ids::Ids;
pub use journal::{Choices, Content, Journal};
pub use launcher::{install_launcher, keep_copy};
pub use permit::{Reach, permit};
pub use registration::{Group, HooksFile, Registration, is_ours};
pub use settle::{Judged, Settle, Settled, settle};
pub use store::Store;
pub use stored::Stored;
pub use undo::{Undone, undo_file, unwrap_entries, was_wrapped_by_repair};
pub use watch::{Sighting, Since, WatchList};
pub use write::Writer;
