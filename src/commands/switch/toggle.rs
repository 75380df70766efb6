//! `disable` and `enable`: one hook, switched off or on for good.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use hookwright_core::hosts::host;
use hookwright_core::model::{Hook, Inventory, Owner};
use hookwright_core::repair::{ConfigFolder, JournalFile};

use crate::commands::local_hooks::{
    LocalContext, RepairGoal, RepairRequest, StatusReport, collect_status,
};
use crate::commands::patch::apply::patch;
use crate::commands::patch::plan::switch_failed;
use crate::commands::patch::result::PatchResult;

/// What the user named.
pub struct SelectedHooks {
    /// The whole of the id that they gave.
    pub id: String,
    /// The ids that it stands for: itself, or those of the hooks that had it in release 0.1.
    pub ids: BTreeSet<String>,
    pub hooks: Vec<Rc<Hook>>,
}

/// Finds the hooks that `given` names. It may be only the last part of an id.
pub fn select_hooks(
    local: &LocalContext,
    given: &str,
    is_enabling: bool,
) -> anyhow::Result<SelectedHooks> {
    let status = collect_status(local);
    let journal = JournalFile::read(&local.state, &local.roots)?;
    let choices = |inventory: &Inventory| {
        Some(
            &journal
                .folder_record(&ConfigFolder::from_inventory(inventory, &local.files))?
                .choices,
        )
    };
    let inventories = || status.hosts.iter().map(|(_, checked)| &checked.inventory);
    let hooks = inventories()
        .flat_map(|inventory| inventory.hooks.iter().map(move |hook| (inventory, hook)));
    let hooks: Vec<_> = hooks
        .map(|(inventory, hook)| (inventory, hook, journal.ids.legacy_id(inventory, hook)))
        .collect();
    let remembered = inventories()
        .filter_map(choices)
        .flat_map(|choices| &choices.disabled);
    let current = hooks.iter().map(|(_, hook, _)| &hook.id);
    let known = current
        .clone()
        .chain(hooks.iter().map(|(.., legacy_id)| legacy_id))
        .chain(remembered)
        .collect();
    let id = resolve_id(&known, given, &status)?;

    let is_current = current.clone().any(|current| *current == id);
    let mut ids = BTreeSet::from([id.clone()]);
    for (inventory, hook, _) in hooks.iter().filter(|(.., legacy_id)| *legacy_id == id) {
        // One `enable` undoes what one `disable` did under that id.
        let was_disabled_by_it =
            choices(inventory).is_some_and(|choices| choices.formerly_disabled.contains(&id));
        if !is_current || (is_enabling && was_disabled_by_it) {
            ids.insert(hook.id.clone());
        }
    }
    let (hooks, unmeasured): (Vec<_>, Vec<_>) = hooks
        .iter()
        .map(|(_, hook, _)| *hook)
        .filter(|hook| ids.contains(&hook.id))
        .cloned()
        .partition(|hook| hook.host.is_measured());
    if let (true, Some(hook)) = (hooks.is_empty(), unmeasured.first()) {
        hook.host.require_measured()?;
    }
    Ok(SelectedHooks { id, ids, hooks })
}

fn resolve_id(
    known: &BTreeSet<&String>,
    given: &str,
    status: &StatusReport,
) -> anyhow::Result<String> {
    let matches: Vec<_> = known
        .iter()
        .filter(|id| **id == given || id.ends_with(&format!(":{given}")))
        .collect();
    match matches[..] {
        [id] => Ok(id.to_string()),
        [] => {
            let listed = status.hooks().map(|listed| &listed.hook.id);
            let nearest = listed
                .min_by_key(|id| strsim::levenshtein(id, given))
                .context("this machine has no hooks")?;
            bail!(
                "no hook has the id `{given}`. The nearest is `{nearest}`, and `hookwright list` shows them all"
            )
        }
        _ => bail!(
            "`{given}` ends the ids of {} hooks: give the whole id",
            matches.len()
        ),
    }
}

/// Switches the hooks off or on. The goal of `request` must be `Disable` or `Enable`.
pub fn switch_hooks(
    local: &LocalContext,
    selected: &SelectedHooks,
    request: &RepairRequest,
) -> anyhow::Result<PatchResult> {
    if matches!(request.goal, RepairGoal::Disable(_)) {
        for hook in &selected.hooks {
            let file = hook.document().path.display();
            ensure!(
                hook.command.is_some(),
                "only a command can be switched off. Remove this {} hook from {file}",
                hook.handler_type()
            );
            ensure!(
                !hook.is_installed_by_us(),
                "that is hookwright's own hook: use `hookwright uninstall` or `hookwright install --guard off`"
            );
        }
    }
    let patched = patch(&local.with_fresh_files(), request)?;
    if let Some(write_error) = patched.write_errors.first() {
        bail!(
            "cannot write {}: {}",
            write_error.path.display(),
            write_error.cause
        );
    }
    if let Some(finding) = patched
        .status
        .findings()
        .find(|finding| switch_failed(&request.goal, finding))
    {
        let reason = finding
            .obstacle
            .as_deref()
            .unwrap_or("its file cannot be edited");
        let which = match &finding.hook {
            Some(hook) if selected.hooks.len() > 1 => &hook.id,
            _ => "the hook",
        };
        let other_way = match &finding.hook {
            Some(hook) if hook.file.owner == Owner::Shared => host(hook.host)
                .writer()
                .map(|writer| format!(". {}", writer.how_to_disable(hook)))
                .unwrap_or_default(),
            _ => String::new(),
        };
        bail!(
            "{which} is as it was, because {}{other_way}",
            reason.replace("`hookwright patch --yes`", "--yes")
        );
    }
    Ok(patched)
}
