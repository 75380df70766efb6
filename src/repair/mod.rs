//! Stages repairs, writes them so that nothing is lost, and undoes them. Nothing else writes a host's files.

mod approvals;
mod by_hand;
mod commit;
mod ids;
mod journal;
mod launcher;
mod permit;
mod settle;
mod stage;
mod store;
mod undo;
mod write;

pub use approvals::Approvals;
pub use commit::{Refusal, commit, is_current};
pub use ids::Ids;
pub use journal::Journal;
pub use launcher::install_launcher;
pub use permit::{Reach, permit};
pub use settle::{Judged, Settle, Settled, settle};
pub use store::Store;
pub use undo::{Undone, undo_file, unwrap_entries};
pub use write::Writer;
