//! Stages repairs, writes them so that nothing is lost, and undoes them. Nothing else writes a host's files.

mod approvals;
mod atomic_groups;
mod choices;
mod commit;
mod config_folder;
mod content;
mod handlers;
mod heal_results;
mod heal_state;
mod history;
mod hooks_file_editor;
mod ids;
mod intercept;
mod inventory_digest;
mod journal;
mod launcher;
mod launcher_check;
mod locked_state;
mod manual;
mod ownership;
mod plugin_release;
mod port_records;
mod ported_file;
mod registration;
mod rounds;
mod stage;
mod stage_error;
mod state_file;
mod tracing;
mod undo;
mod watch;
mod wrapped;
mod write;

pub use approvals::{ApprovalPolicy, approvals_lost_by_rewriting};
pub use atomic_groups::group_repairs_atomically;
pub use choices::UserChoices;
pub use commit::{WriteError, commit, is_unchanged_on_disk, remove_file_and_empty_folders};
pub use config_folder::ConfigFolder;
pub use content::{JournalContent, sha256_hex, sha256_of_file};
pub use heal_results::HealResultFile;
pub use heal_state::{HealLog, HealLogEntry, HealState, HealStates};
pub use history::FileHistory;
pub use hooks_file_editor::{GroupPosition, HooksFileEditor, is_installed_by_us};
pub use ids::StableIds;
pub use intercept::{apply_intercepts, check_intercepts, remove_intercepts, without_connection};
pub use inventory_digest::inventory_digest;
pub use journal::{AppendedText, FolderRecord, Journal, JournalFile};
pub use launcher::ensure_launcher_installed;
pub use launcher_check::{LauncherCheck, LauncherStartError};
pub use locked_state::LockedState;
pub use ownership::{HOOK_LOSS_OBSTACLE, RepairScope, filter_by_owner};
pub use port_records::{PortRecord, PortRecords};
pub use ported_file::PortMark;
pub use registration::{MatcherGroup, Registration};
pub use rounds::{CheckedInventory, RepairOptions, RepairOutcome, repair_until_stable};
pub use state_file::{StateFile, StateFileFormat};
pub use tracing::{
    KnownHook, TraceJournal, TracingNeed, command_key, form_key, stage_tracing, stage_untracing,
    tracing_need,
};
pub use undo::{UndoError, UndoOutcome, undo_file};
pub use watch::{WatchList, WatchSnapshot, WatchStatus};
pub use wrapped::{
    infer_wrapped_ids, is_handwritten, is_minimum_python, unwrap_entries, update_wrapped_ids,
    was_wrapped_by_repair, wrapped_ids_from_journal,
};
pub use write::AtomicWriter;
