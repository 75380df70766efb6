//! Chooses the repairs that fit together in one round, and stages them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ptr;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::actions::{stage_edits, stage_whole_file_actions};
use super::edits::{FileEdits, can_merge_edits, command_edits, file_edits, merge_edits};
use super::entry::rewrite_entry;
use super::memory::MemoryBudget;
use crate::hosts::HostContext;
use crate::model::{Finding, Hook, Repair, RepairAction};
use crate::repair::ownership::changed_hooks;
use crate::repair::stage_error::{StageError, file_name};

pub struct RoundOutcome<'f> {
    /// The findings whose first repair is staged.
    pub staged: Vec<&'f Finding>,
    errors: HashMap<*const Finding, StageError>,
}

impl RoundOutcome<'_> {
    /// Why the repair of a finding that is not among the staged ones was left out.
    pub fn error_for(&self, finding: &Finding) -> StageError {
        let error = self.errors.get(&ptr::from_ref(finding));
        error.cloned().unwrap_or(StageError::Blocked)
    }
}

/// Stages the first repair of each finding that it can.
pub fn stage_repairs<'f>(context: HostContext, findings: &[&'f Finding]) -> RoundOutcome<'f> {
    let mut round = Round {
        context,
        edits: BTreeMap::new(),
        accepted: Vec::new(),
        errors: HashMap::default(),
    };
    let mut budget = MemoryBudget::new(context.files);
    let mut command_findings = BTreeMap::<_, Vec<&Finding>>::new();
    for &finding in findings {
        let repair = first_repair(finding);
        if let Err(error) = budget.reserve(repair) {
            round.reject(&[finding], &error);
        } else if !repair.actions.iter().any(RepairAction::changes_command) {
            round.try_accept(&[finding], file_edits(repair));
        } else if let Some(hook) = &finding.hook {
            let position = (
                hook.document().path.as_os_str(),
                hook.entry.span.start,
                Rc::as_ptr(hook),
            );
            command_findings.entry(position).or_default().push(finding);
        } else {
            round.reject(&[finding], &StageError::NoCommand);
        }
    }
    // A hook's command waits for the repairs of its files: after them it may not need the launcher.
    let mut busy: HashSet<_> = round
        .accepted
        .iter()
        .filter_map(|(finding, _)| finding.hook.as_ref().map(Rc::as_ptr))
        .collect();
    for findings in command_findings.values() {
        if let Some(hook) = &findings[0].hook
            && !busy.contains(&Rc::as_ptr(hook))
        {
            let changed = changed_hooks(context, hook, first_repair(findings[0]));
            busy.extend(changed.into_iter().map(Rc::as_ptr));
            round.try_accept_command_repairs(hook, findings);
        }
    }
    round.stage()
}

fn first_repair(finding: &Finding) -> &Repair {
    &finding.repairs[0]
}

struct Round<'a, 'f> {
    context: HostContext<'a>,
    /// The merged edits of the accepted repairs, by real path.
    edits: BTreeMap<OsString, FileEdits>,
    /// The findings that have a place in this round, each with the files that it edits.
    accepted: Vec<(&'f Finding, Vec<OsString>)>,
    errors: HashMap<*const Finding, StageError>,
}

impl<'f> Round<'_, 'f> {
    fn reject(&mut self, findings: &[&Finding], error: &StageError) {
        for &finding in findings {
            self.errors.insert(ptr::from_ref(finding), error.clone());
        }
    }

    /// Accepts the findings with all of their edits, unless one of those collides with an accepted edit.
    fn try_accept(&mut self, findings: &[&'f Finding], edits: Vec<FileEdits>) {
        if let Some(file) = edits.iter().find(|file| file.is_blocked_by_syntax_error()) {
            self.reject(findings, &StageError::SyntaxError(file_name(&file.path)));
            return;
        }
        let paths: Vec<_> = edits
            .iter()
            .map(|file| self.context.files.real_path(&file.path).into_os_string())
            .collect();
        let collides = edits.iter().zip(&paths).any(|(file, path)| {
            self.edits
                .get(path)
                .is_some_and(|taken| !can_merge_edits(&taken.edits, &file.edits))
        });
        if collides {
            return;
        }
        for (file, path) in edits.into_iter().zip(&paths) {
            if let Some(taken) = self.edits.get_mut(path) {
                merge_edits(&mut taken.edits, &file.edits);
            } else {
                self.edits.insert(path.clone(), file);
            }
        }
        self.accepted
            .extend(findings.iter().map(|finding| (*finding, paths.clone())));
    }

    /// Takes the portable repairs of the hook's command that fit together. With none, it takes the first repair that
    /// edits the command, or else all that only ask something of the launcher.
    fn try_accept_command_repairs(&mut self, hook: &Rc<Hook>, findings: &[&'f Finding]) {
        let mut edits = Vec::new();
        let mut chosen = Vec::new();
        for &finding in findings {
            let repair = first_repair(finding);
            let wanted = command_edits(repair);
            if repair.is_portable() && can_merge_edits(&edits, &wanted) {
                merge_edits(&mut edits, &wanted);
                chosen.push(finding);
            }
        }
        if chosen.is_empty() {
            let first_with_edits = findings
                .iter()
                .find(|finding| !command_edits(first_repair(finding)).is_empty());
            chosen = match first_with_edits {
                Some(finding) => vec![*finding],
                None => findings.to_vec(),
            };
            edits = command_edits(first_repair(chosen[0]));
        }
        let actions: Vec<_> = chosen
            .iter()
            .flat_map(|finding| &first_repair(finding).actions)
            .collect();
        let changed = changed_hooks(self.context, hook, first_repair(chosen[0]));
        let fails_closed = changed.iter().any(|hook| hook.fails_closed());
        let mut all_edits = Vec::new();
        for hook in changed {
            match rewrite_entry(self.context, hook, &edits, &actions, fails_closed) {
                Ok(edits) => all_edits.push(FileEdits::for_document(hook.document(), edits)),
                Err(error) => return self.reject(&chosen, &error),
            }
        }
        for finding in &chosen {
            all_edits.extend(file_edits(first_repair(finding)));
        }
        self.try_accept(&chosen, all_edits);
    }

    /// Edits come first: their spans fit the text as it is, and a change of encoding or line ends would move them.
    fn stage(self) -> RoundOutcome<'f> {
        let files = self.context.files;
        let mut failed_files = HashMap::default();
        for (path, edits) in &self.edits {
            if let Err(error) = stage_edits(files, edits) {
                failed_files.insert(path, error);
            }
        }
        let mut outcome = RoundOutcome {
            staged: Vec::new(),
            errors: self.errors,
        };
        for (finding, paths) in &self.accepted {
            let result = match paths.iter().find_map(|path| failed_files.get(path)) {
                Some(error) => Err(error.clone()),
                None => stage_whole_file_actions(self.context, finding),
            };
            if let Err(error) = result {
                outcome.errors.insert(ptr::from_ref(*finding), error);
            } else {
                outcome.staged.push(*finding);
            }
        }
        outcome
    }
}
