//! Which of the portable repairs `--fix` makes: those that a maintainer would merge.

use std::path::Path;

use hookwright_core::discover::{HostFolders, Package};
use hookwright_core::hosts::HostContext;
use hookwright_core::model::{ConfigFaultKind, Finding, Repair, RepairAction};
use hookwright_core::rules::is_made_up_event;

const EDITS_CODE: &str = "the fix changes a script's code. --unsafe-fixes makes it";
const UNSAFE_RULE: &str = "the fix may change what the hook does. --unsafe-fixes makes it";
const NOT_LOADED: &str = "no host is known to load these hooks from here. To have them fixed, name them on the command line";

pub(super) struct FixPolicy {
    /// Whether a script's code may be edited.
    pub allows_unsafe_fixes: bool,
    pub host_folders: HostFolders,
}

impl FixPolicy {
    /// Drops the repairs that `--fix` does not make, and says why where none is left.
    pub fn filter_repairs(
        &self,
        package: &Package,
        host_context: HostContext,
        findings: &mut [Finding],
    ) {
        for finding in findings {
            let mut first_obstacle = None;
            for repair in std::mem::take(&mut finding.repairs) {
                match self.obstacle(package, host_context, finding, &repair) {
                    Some(obstacle) => first_obstacle = first_obstacle.or(Some(obstacle)),
                    None => finding.repairs.push(repair),
                }
            }
            if finding.repairs.is_empty()
                && let Some(obstacle) = first_obstacle
            {
                finding.obstacle = Some(obstacle.into());
            }
        }
    }

    fn obstacle(
        &self,
        package: &Package,
        host_context: HostContext,
        finding: &Finding,
        repair: &Repair,
    ) -> Option<&'static str> {
        let declared_in = finding.declaring_file();
        let is_machine_local = |action: &RepairAction| {
            self.host_folders.is_machine_local(
                package,
                action.file().unwrap_or(declared_in),
                host_context.files,
            )
        };
        let edits_code = |action: &RepairAction| matches!(action, RepairAction::EditScript(..));
        if repair.actions.iter().any(is_machine_local) {
            Some(
                "the file is this machine's own. `hookwright patch` repairs those, and can undo it",
            )
        } else if is_file_ignored_by_host(host_context, declared_in) {
            Some("no host reads this file")
        } else if finding
            .event
            .as_ref()
            .is_some_and(|event| is_made_up_event(host_context.host, event))
        {
            Some("the hook would still be under a name that is no event")
        } else if package.is_unused {
            Some(NOT_LOADED)
        } else if !self.allows_unsafe_fixes && repair.actions.iter().any(edits_code) {
            Some(EDITS_CODE)
        } else if !self.allows_unsafe_fixes && !finding.rule.has_safe_fix {
            Some(UNSAFE_RULE)
        } else {
            None
        }
    }
}

/// Whether a finding has no fix only for want of `--unsafe-fixes`.
pub(super) fn needs_unsafe_fixes(finding: &Finding) -> bool {
    !finding.is_repairable()
        && matches!(finding.obstacle.as_deref(), Some(EDITS_CODE | UNSAFE_RULE))
}

/// Whether a finding says of the file as a whole that it is not read.
fn is_file_ignored_by_host(host_context: HostContext, file: &Path) -> bool {
    let mut unread = host_context
        .inventory
        .faults
        .iter()
        .filter(|fault| fault.kind == ConfigFaultKind::NotLoaded);
    unread.any(|fault| fault.location.span.is_empty() && fault.location.file == file)
}
