//! Keeps the repairs of shared files, which the journal does not hold, from showing as changes.

use std::collections::BTreeSet;

use hookwright_core::repair::{ConfigFolder, JournalFile, LockedState, StateFile};

use super::record::{self, Scope, SeenHook, SeenHooks};
use super::scripts::ScriptReader;
use super::survey::{Survey, Surveyor};
use crate::commands::local_hooks::LocalContext;

/// Runs `repair`, and makes the same edits in the record. If that fails, they only show at the next look.
pub fn without_counting<T>(repair: impl FnOnce() -> T) -> T {
    let before = survey_recorded_hosts();
    let result = repair();
    if let Ok(before) = before
        && !before.is_empty()
    {
        let _ = carry_over(&before);
    }
    result
}

fn survey_recorded_hosts() -> anyhow::Result<Vec<(ConfigFolder, Survey)>> {
    let local = LocalContext::open(None)?;
    let mut record = StateFile::<SeenHooks>::read(&local.state)?.content;
    if record.is_empty() {
        return Ok(Vec::new());
    }
    let journal = JournalFile::read(&local.state, &local.roots)?;
    let surveyor = Surveyor {
        local: &local,
        journal: &journal,
        scripts: Some(&ScriptReader::new(&local.state, &journal)),
    };
    let mut surveys = Vec::new();
    for (host, inventory) in local.discover().hosts {
        let folder = local.config_folder(&inventory);
        if record.folder(&folder).is_some() {
            surveys.push((folder, surveyor.survey(host)));
        }
    }
    Ok(surveys)
}

fn carry_over(before: &[(ConfigFolder, Survey)]) -> anyhow::Result<()> {
    let state = LocalContext::open(None)?.state;
    let locked = LockedState::lock(&state)?;
    let mut record = StateFile::<SeenHooks>::read(&state)?;
    for (folder, after) in survey_recorded_hosts()? {
        let before = before.iter().find(|(earlier, _)| *earlier == folder);
        let (Some((_, before)), Some(seen)) = (before, record.content.folder(&folder)) else {
            continue;
        };
        update_scope(&mut seen.everywhere, before, &after);
        update_scope(&mut seen.open_project(&after.project).own, before, &after);
    }
    if record.damage.is_none() {
        record::save(&mut record, &locked)?;
    }
    Ok(())
}

fn update_scope(scope: &mut Scope, before: &Survey, after: &Survey) {
    for (name, after) in &after.owners {
        let Some(before) = before.owners.get(name) else {
            continue;
        };
        // A repair adds no hook, removes none and keeps their order.
        let (before, after) = (&before.owner.hooks, &after.owner.hooks);
        if before.len() != after.len() {
            continue;
        }
        let pairs = || before.iter().zip(after);
        let seen_hooks = scope.owners.get_mut(name).map(|owner| &mut owner.hooks);
        for seen in seen_hooks.into_iter().flatten() {
            if let Some((before, after)) = pairs().find(|(before, _)| before.entry == seen.entry) {
                update_hook(seen, before, after);
            }
        }
        if let Some(announced) = scope.announced.get_mut(name) {
            for (before, after) in pairs() {
                if announced.contains(&before.entry.key()) {
                    announced.insert(after.entry.key());
                }
            }
        }
    }
}

/// A script that somebody had changed before the repair stays changed.
fn update_hook(seen: &mut SeenHook, before: &SeenHook, after: &SeenHook) {
    seen.entry = after.entry.clone();
    let paths: BTreeSet<_> = before.scripts.keys().chain(after.scripts.keys()).collect();
    for path in paths {
        if seen.scripts.get(path) == before.scripts.get(path) {
            seen.scripts.remove(path);
            if let Some(state) = after.scripts.get(path) {
                seen.scripts.insert(path.clone(), state.clone());
            }
        }
    }
}
