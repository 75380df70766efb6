//! `disable` and `enable`: one hook, switched off or on for good.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use hookwright_core::model::{Hook, Inventory};
use hookwright_core::repair::{ConfigFolder, JournalFile};

use crate::commands::local_hooks::{
    LocalContext, RepairGoal, RepairRequest, StatusReport, collect_status,
};
use crate::commands::patch::apply::{self, PatchResult, switch_failed};
use crate::commands::switch::toggle::apply::patch;

/// What the user named.
pub struct SelectedHooks {
    /// The whole of the id that they gave.
    pub id: String,
    /// The ids that it stands for: itself, or those of the hooks that had it in release 0.1.
    pub ids: BTreeSet<String>,
    pub hooks: Vec<Rc<Hook>>,
}

/// The user may give only the last part of an id.
pub fn select_hooks(
    here: &LocalContext,
    given: &str,
    is_enabling: bool,
) -> anyhow::Result<SelectedHooks> {
    let (survey, journal) = (
        collect_status(here),
        JournalFile::read(&here.state, &here.places)?,
    );
    let choices = |inventory: &Inventory| {
        Some(
            &journal
                .folder_record(&ConfigFolder::from_inventory(inventory, &here.files))?
                .choices,
        )
    };
    let inventories = || survey.hosts.iter().map(|(_, judged)| &judged.inventory);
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
        .chain(hooks.iter().map(|(.., former)| former))
        .chain(remembered)
        .collect();
    let id = resolve_id(&known, given, &survey)?;

    let is_current = current.clone().any(|current| *current == id);
    let mut ids = BTreeSet::from([id.clone()]);
    for (inventory, hook, _) in hooks.iter().filter(|(.., former)| *former == id) {
        // One `enable` undoes what one `disable` did under that id.
        let went_off_with_it =
            choices(inventory).is_some_and(|it| it.formerly_disabled.contains(&id));
        if !is_current || (is_enabling && went_off_with_it) {
            ids.insert(hook.id.clone());
        }
    }
    let hooks = hooks
        .iter()
        .map(|(_, hook, _)| *hook)
        .filter(|hook| ids.contains(&hook.id))
        .cloned()
        .collect();
    Ok(SelectedHooks { id, ids, hooks })
}

fn resolve_id(
    known: &BTreeSet<&String>,
    given: &str,
    survey: &StatusReport,
) -> anyhow::Result<String> {
    let meant: Vec<_> = known
        .iter()
        .filter(|id| **id == given || id.ends_with(&format!(":{given}")))
        .collect();
    match meant[..] {
        [id] => Ok(id.to_string()),
        [] => {
            let listed = survey.hooks().map(|(hook, _)| &hook.id);
            let nearest = listed
                .min_by_key(|id| strsim::levenshtein(id, given))
                .context("this machine has no hooks")?;
            bail!(
                "no hook has the id `{given}`. The nearest is `{nearest}`, and `hookwright list` shows them all"
            )
        }
        _ => bail!(
            "`{given}` ends the ids of {} hooks: give the whole id",
            meant.len()
        ),
    }
}

/// `request` has one of the two aims.
pub fn switch_hooks(
    here: &LocalContext,
    chosen: &SelectedHooks,
    request: &RepairRequest,
) -> anyhow::Result<PatchResult> {
    if matches!(request.goal, RepairGoal::Disable(_)) {
        for hook in &chosen.hooks {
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
    let patched = patch(&here.with_fresh_files(), request)?;
    if let Some(refusal) = patched.refusals.first() {
        bail!("cannot write {}: {}", refusal.path.display(), refusal.cause);
    }
    if let Some(finding) = patched
        .survey
        .findings()
        .find(|finding| switch_failed(&request.goal, finding))
    {
        let why = finding
            .obstacle
            .as_deref()
            .unwrap_or("its file cannot be edited");
        let which = match &finding.hook {
            Some(hook) if chosen.hooks.len() > 1 => &hook.id,
            _ => "the hook",
        };
        bail!(
            "{which} is as it was, because {}",
            why.replace("`hookwright patch --yes`", "--yes")
        );
    }
    Ok(patched)
}
