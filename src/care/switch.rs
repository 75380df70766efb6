//! `disable` and `enable`: one hook, switched off or on for good.

use std::rc::Rc;

use anyhow::{Context, bail, ensure};

use super::patch::is_unthrown;
use super::{Aim, Here, Patched, Request, patch, survey};
use crate::hook::Hook;
use crate::repair::{Journal, Stored};

/// The whole id of the hook that the user means, who may give only its last part.
pub fn full_id(here: &Here, given: &str) -> anyhow::Result<String> {
    let (survey, journal) = (survey(here), Stored::<Journal>::read(&here.state)?.content);
    let remembered = journal.choices.values().flat_map(|choices| &choices.disabled);
    let mut known: Vec<_> = survey.hooks().map(|(hook, _)| &hook.id).chain(remembered).collect();
    known.sort();
    known.dedup();
    let meant: Vec<_> =
        known.iter().filter(|id| **id == given || id.ends_with(&format!(":{given}"))).collect();
    match meant[..] {
        [id] => Ok(id.to_string()),
        [] => {
            let nearest = known
                .iter()
                .min_by_key(|id| strsim::levenshtein(id, given))
                .context("this machine has no hooks")?;
            bail!(
                "no hook has the id `{given}`. The nearest is `{nearest}`, and `hookwright list` shows them all"
            )
        }
        _ => bail!("`{given}` ends the ids of {} hooks: give the whole id", meant.len()),
    }
}

/// `request` has one of the two aims.
pub fn switch(here: &Here, request: &Request) -> anyhow::Result<Patched> {
    if let Aim::Disable(id) = &request.aim {
        let is_meant = |hook: &&Rc<Hook>| hook.id == *id;
        for hook in survey(here).hooks().map(|(hook, _)| hook).filter(is_meant) {
            let file = hook.document().path.display();
            ensure!(
                hook.command.is_some(),
                "only a command can be switched off. Remove this {} hook from {file}",
                hook.kind()
            );
            ensure!(
                !hook.is_installed_by_us(),
                "that is hookwright's own hook: use `hookwright uninstall` or `hookwright install --guard off`"
            );
        }
    }
    let patched = patch(&here.afresh(), request)?;
    if let Some(refusal) = patched.refusals.first() {
        bail!("cannot write {}: {}", refusal.path.display(), refusal.cause);
    }
    if let Some(finding) = patched.survey.findings().find(|finding| is_unthrown(&request.aim, finding)) {
        let why = finding.obstacle.as_deref().unwrap_or("its file cannot be edited");
        bail!("the hook is as it was, because {}", why.replace("`hookwright patch --yes`", "--yes"));
    }
    Ok(patched)
}
