//! What a run of `patch` repaired, and the state in which it leaves the machine.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_core::fs::StagedChange;
use hookwright_core::model::{Finding, Hook};
use hookwright_core::repair::WriteError;

use crate::commands::local_hooks::{
    HookState, LocalContext, RecordOptions, StatusReport, add_records, collect_status,
};

pub struct PatchResult {
    /// The machine afterwards.
    pub status: StatusReport,
    /// The repaired findings. The first repair of each is the one that was made.
    pub repaired: Vec<Finding>,
    /// The hooks that had an error before, and have none now.
    pub now_running: Vec<Rc<Hook>>,
    pub changes: BTreeMap<PathBuf, StagedChange>,
    pub write_errors: Vec<WriteError>,
    /// Whether `status` has been judged by the records.
    pub(super) has_records: bool,
}

impl PatchResult {
    /// Adds the repairs of a later run, and takes over its view of the machine.
    pub fn merge_later_run(&mut self, mut later: Self) {
        later.status.notices.append(&mut self.status.notices);
        self.status = later.status;
        self.has_records = later.has_records;
        self.write_errors = later.write_errors;
        self.repaired.extend(later.repaired);
        self.now_running.extend(later.now_running);
    }

    /// Judges the hooks by their records too. Those from before a repair do not count.
    pub fn add_records(&mut self, local: &LocalContext) {
        if std::mem::replace(&mut self.has_records, true) {
            return;
        }
        let options = RecordOptions {
            repaired: &self.repaired,
            ..RecordOptions::default()
        };
        add_records(local, &mut self.status, &options);
    }

    /// Drops the repairs whose files could not be written, and checks the machine again.
    pub(super) fn keep_only_what_was_written(&mut self, local: &LocalContext) {
        self.status = collect_status(&local.with_fresh_files());
        self.has_records = false;
        let refused: HashSet<_> = self
            .write_errors
            .iter()
            .map(|write_error| &write_error.path)
            .collect();
        self.changes.retain(|path, _| !refused.contains(path));
        self.repaired.retain(|finding| {
            !finding
                .changed_files()
                .any(|path| refused.contains(&local.files.real_path(path)))
        });
        let working: HashSet<_> = self
            .status
            .hooks()
            .filter(|status| status.state == HookState::NoFaultFound)
            .map(|status| &status.hook.id)
            .collect();
        self.now_running.retain(|hook| working.contains(&hook.id));
    }
}
