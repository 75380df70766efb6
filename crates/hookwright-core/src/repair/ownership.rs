//! Which repairs may be made: that depends on who owns each file that they would change.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::keys::entry::CONDITION;
use hookwright_protocol::wrapped::SuppliedProgram;
use hookwright_syntax::document::Syntax;

use super::intercept::{is_launcher_only, reroute};
use super::manual;
use crate::analysis::is_link_as_text;
use crate::discover::removes_hook;
use crate::hosts::HostContext;
use crate::model::{
    Finding, Hook, HookFile, LauncherNeeds, LoadState, Owner, Repair, RepairAction,
};

pub const HOOK_LOSS_OBSTACLE: &str = "a hook would be lost with that edit";

/// Whose files a verb may change, beyond those of this machine.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum RepairScope {
    Machine,
    /// Also this machine's files inside a project.
    Local,
    /// Also files that other machines read, with portable edits only.
    Shared,
}

/// Drops the repairs that are outside `scope`, and says why where none is left.
pub fn filter_by_owner(context: HostContext, scope: RepairScope, findings: &mut [Finding]) {
    for finding in findings
        .iter_mut()
        .filter(|finding| !finding.repairs.is_empty())
    {
        let repairs = std::mem::take(&mut finding.repairs);
        let mut obstacles = Vec::new();
        for repair in repairs {
            match permit(context, scope, finding, &repair) {
                Ok(permitted) => finding.repairs.push(permitted),
                Err(obstacle) => obstacles.push((repair, obstacle)),
            }
        }
        // Whoever may edit a shared file repairs it for everyone.
        if scope == RepairScope::Shared {
            finding.repairs.sort_by_key(Repair::intercepts);
        }
        // What stands in the way of a portable repair is the more useful thing to know.
        let obstacle = obstacles
            .into_iter()
            .filter(|(repair, _)| !repair.only_silences || !finding.is_error())
            .min_by_key(|(repair, _)| !repair.is_portable());
        finding.obstacle = None;
        if finding.repairs.is_empty()
            && let Some((repair, mut obstacle)) = obstacle
        {
            if is_in_toml(finding, &repair)
                && let Some(instruction) = manual::manual_instruction(finding, &repair)
            {
                obstacle = format!("{obstacle}. {instruction}");
            }
            finding.obstacle = Some(obstacle);
            if finding.install_command.is_none() && context.target.system().is_none() {
                finding.install_command = install_in_place_of(context, &repair);
            }
        }
    }
}

/// The repair in the form in which it may be made, or else what stands in its way.
fn permit(
    context: HostContext,
    scope: RepairScope,
    finding: &Finding,
    repair: &Repair,
) -> Result<Repair, String> {
    if !context.host.spec().is_measured && !repair.is_file_repair() {
        return Err(format!(
            "for {} hookwright repairs only encodings, line ends and exec bits",
            context.host.display_name()
        ));
    }
    if repair.intercepts() {
        return Ok(repair.clone());
    }
    match &finding.hook {
        Some(hook) if needs_intercept(context, hook, repair) => {
            if let Some(reason) = context.host.launcher_obstacle(hook) {
                return Err(format!(
                    "hookwright's launcher cannot start it, because {reason}"
                ));
            }
            reroute(context, hook, repair, scope > RepairScope::Machine)
        }
        _ => find_obstacle(context, scope, finding, repair).map_or(Ok(repair.clone()), Err),
    }
}

/// Whether the launcher can come before this hook only by way of this machine's own script. Stopping the noise of a
/// hook that stays dead is not worth that.
fn needs_intercept(context: HostContext, hook: &Rc<Hook>, repair: &Repair) -> bool {
    if context.target.launcher_path().is_none() || !is_launcher_only(repair) {
        return false;
    }
    let owners = || with_duplicates(context, hook).map(|hook| hook.file.owner);
    let is_shared = owners().any(|owner| owner == Owner::Shared)
        && owners().all(|owner| owner != Owner::Administrator);
    (is_shared || hook.is_intercepted()) && (!repair.only_silences || repair.switches_off())
}

/// The command that installs the program which the launcher would have supplied.
fn install_in_place_of(context: HostContext, repair: &Repair) -> Option<String> {
    repair.actions.iter().find_map(|action| match action {
        RepairAction::Wrap(needs) if needs.supply.contains(&SuppliedProgram::Jq) => context
            .target
            .command_to_install(SuppliedProgram::Jq.as_str()),
        _ => None,
    })
}

fn is_in_toml(finding: &Finding, repair: &Repair) -> bool {
    let edits_source = |action: &RepairAction| {
        action.changes_command() || matches!(action, RepairAction::EditDocument(..))
    };
    finding
        .file
        .as_ref()
        .is_some_and(|hook_file| hook_file.document.syntax == Syntax::Toml)
        && repair.actions.iter().all(edits_source)
}

/// The hook, and those that the host takes for the same. They must stay identical, or each of them runs.
pub(super) fn with_duplicates<'a>(
    context: HostContext<'a>,
    hook: &'a Rc<Hook>,
) -> impl Iterator<Item = &'a Rc<Hook>> {
    let text = |hook: &'a Hook| {
        hook.command
            .as_ref()
            .and_then(|command| command.node.as_str())
    };
    context.inventory.hooks.iter().filter(move |other| {
        let is_alike = other.event == hook.event
            && text(other) == text(hook)
            && other.load_state != LoadState::Disabled;
        Rc::ptr_eq(other, hook) || (is_alike && context.host.deduplicates(hook, other))
    })
}

/// The hooks whose command a repair changes. Duplicates with another matcher or `if` are switched on and off by
/// themselves.
pub(super) fn changed_hooks<'a>(
    context: HostContext<'a>,
    hook: &'a Rc<Hook>,
    repair: &Repair,
) -> Vec<&'a Rc<Hook>> {
    let is_switch = |action: &RepairAction| {
        matches!(
            action,
            RepairAction::SwitchOn | RepairAction::Wrap(LauncherNeeds { off: true, .. })
        )
    };
    let mut duplicates: Vec<_> = with_duplicates(context, hook).collect();
    if repair.actions.iter().any(is_switch) {
        duplicates.retain(|duplicate| {
            duplicate.matcher_text() == hook.matcher_text()
                && duplicate.entry.get(CONDITION) == hook.entry.get(CONDITION)
        });
    }
    duplicates
}

fn find_obstacle(
    context: HostContext,
    scope: RepairScope,
    finding: &Finding,
    repair: &Repair,
) -> Option<String> {
    let Some(hook_file) = &finding.file else {
        return Some("the file could not be read".into());
    };
    let loses_hook = |action: &RepairAction| matches!(action, RepairAction::EditDocument(document, edits) if removes_hook(document, edits));
    if repair.actions.iter().any(loses_hook) {
        return Some(HOOK_LOSS_OBSTACLE.into());
    }
    repair
        .actions
        .iter()
        .find_map(|action| match (action.file(), &finding.hook) {
            // An edit that is portable by itself is no use without the launcher that goes with it.
            (Some(path), _) => file_obstacle(
                context,
                scope,
                hook_file,
                path,
                repair.is_portable(),
                matches!(action, RepairAction::MakeExecutable(_)),
            ),
            (None, Some(hook)) if action.changes_command() => {
                command_obstacle(context, scope, hook, repair)
            }
            (None, _) => None,
        })
}

pub(super) fn command_obstacle(
    context: HostContext,
    scope: RepairScope,
    hook: &Rc<Hook>,
    repair: &Repair,
) -> Option<String> {
    if !repair.is_portable() {
        if context.target.launcher_path().is_none() {
            return Some(
                "only hookwright's launcher can repair it: see `hookwright vendor PLUGIN --from RELEASE`".into(),
            );
        }
        if let Some(reason) = context.host.launcher_obstacle(hook) {
            return Some(format!(
                "hookwright's launcher cannot start it, because {reason}"
            ));
        }
    }
    changed_hooks(context, hook, repair)
        .into_iter()
        .find_map(|duplicate| {
            let path = &duplicate.document().path;
            let obstacle = file_obstacle(
                context,
                scope,
                &duplicate.file,
                path,
                repair.is_portable(),
                false,
            )?;
            if *path == hook.document().path {
                return Some(obstacle);
            }
            Some(format!(
                "the same command is in {}, the two must stay alike, and {obstacle}",
                duplicate.file.hook_source.display_name()
            ))
        })
}

fn file_obstacle(
    context: HostContext,
    scope: RepairScope,
    hook_file: &HookFile,
    path: &Path,
    is_portable: bool,
    changes_only_mode: bool,
) -> Option<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let reason = match context.inventory.owner_of(context.files, hook_file, path) {
        _ if Syntax::from_path(path) == Syntax::Toml => {
            "is the host's own file, which hookwright never writes"
        }
        _ if is_link_as_text(context.files, path) => {
            "is a link that git has checked out as text, and an edit would break the link for everyone else"
        }
        None => "lies outside the plugin's own folder",
        Some(Owner::Administrator) => {
            "is not yours to change: it belongs to an administrator or to the host"
        }
        Some(Owner::Shared) if !is_portable => {
            "is shared with other machines, so it cannot name this machine's launcher"
        }
        Some(Owner::Shared) if scope < RepairScope::Shared => {
            "is shared with other machines. `hookwright patch --shared` changes it"
        }
        Some(Owner::Local) if scope < RepairScope::Local => {
            "is inside a project. `hookwright patch` changes it"
        }
        // An author has asked for this very file to be repaired, as with any formatter.
        _ if !changes_only_mode
            && context.target.system().is_none()
            && context.files.is_read_only(path) =>
        {
            "is read-only"
        }
        _ if path == hook_file.document.path && !hook_file.document.is_lossless => {
            "holds bytes that are not valid text, and would lose them"
        }
        _ => return None,
    };
    Some(format!("{name} {reason}"))
}
