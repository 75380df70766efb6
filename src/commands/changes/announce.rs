//! What `heal` and `install` do for `changes`: they make the first record, and a session's start tells of new hooks.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use hookwright_core::fs::digest;
use hookwright_core::hosts::Host;
use hookwright_core::model::Inventory;
use hookwright_core::repair::{LockedState, StateFile};

use super::compare::{OwnerChanges, compare};
use super::look::{add_first_records, current_journal};
use super::record::{self, SeenFolder, SeenHook, SeenHooks};
use super::survey::{Survey, Surveyor, is_switched_on};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::context::DiscoveredHosts;

/// From 0 to 1. A command that is less like the one before it is announced as a new hook.
const MIN_SIMILARITY: f64 = 0.4;

#[derive(Default)]
pub struct News {
    pub hooks: Vec<NewHook>,
    pub notices: Vec<String>,
}

pub struct NewHook {
    pub host: &'static dyn Host,
    /// Such as "plugin demo@market".
    pub owner: String,
    pub version: Option<String>,
    pub event: String,
}

/// Makes the first record of each config folder that has none. A failure is only a notice.
pub fn start_record(
    local: &LocalContext,
    locked: &LockedState,
    discovered: &DiscoveredHosts,
) -> Vec<String> {
    collect_news(local, locked, discovered, false).notices
}

/// The same, and takes the new hooks that have not been announced. They stay new to `changes`.
pub fn take_news(local: &LocalContext, locked: &LockedState, discovered: &DiscoveredHosts) -> News {
    collect_news(local, locked, discovered, true)
}

fn collect_news(
    local: &LocalContext,
    locked: &LockedState,
    discovered: &DiscoveredHosts,
    wants_hooks: bool,
) -> News {
    let mut news = News::default();
    let work = AssertUnwindSafe(|| {
        let mut record = StateFile::<SeenHooks>::read(&local.state)?;
        let mut is_changed = add_first_records(local, locked, discovered, &mut record.content)?;
        if wants_hooks {
            let seen = &mut record.content;
            is_changed |= find_new_hooks(local, locked, discovered, seen, &mut news.hooks)?;
        }
        if is_changed {
            news.notices.extend(record::save(&mut record, locked)?);
        }
        anyhow::Ok(())
    });
    let cause = match catch_unwind(work) {
        Ok(Ok(())) => return news,
        Ok(Err(error)) => format!("{error:#}"),
        Err(_) => "an error in hookwright itself".into(),
    };
    news.notices
        .push(format!("New hooks cannot be recorded: {cause}."));
    news
}

/// Adds to `new_hooks`, and says whether the record has changed. It parses no script.
fn find_new_hooks(
    local: &LocalContext,
    locked: &LockedState,
    discovered: &DiscoveredHosts,
    record: &mut SeenHooks,
    new_hooks: &mut Vec<NewHook>,
) -> anyhow::Result<bool> {
    let project = local.files.real_path(&local.roots.project);
    let mut is_changed = false;
    let mut of_earlier_hosts = BTreeSet::new();
    for (host, inventory) in &discovered.hosts {
        let Some(seen) = record.folder(&local.config_folder(inventory)) else {
            continue;
        };
        let digest = Some(hooks_digest(inventory));
        let known = seen.project(&project);
        if known.is_some_and(|project| project.announced_digest == digest) {
            continue;
        }
        let journal = current_journal(local, locked)?;
        let surveyor = Surveyor {
            local,
            journal: &journal,
            scripts: None,
        };
        let survey = surveyor.survey(*host);
        let mut of_this_host = Vec::new();
        for changes in compare(seen, &survey, None) {
            let announced = mark_announced(seen, &survey, &changes);
            let Some(owner) = &changes.now else { continue };
            for hook in new_to_the_user(&changes) {
                // Several hosts can read one file.
                let declaration = (hook.file.clone(), hook.entry.key());
                if !announced.contains(&declaration.1) && !of_earlier_hosts.contains(&declaration) {
                    new_hooks.push(NewHook {
                        host: *host,
                        owner: owner.display_name.clone(),
                        version: owner.version.clone(),
                        event: hook.entry.event.clone(),
                    });
                }
                of_this_host.push(declaration);
            }
        }
        of_earlier_hosts.extend(of_this_host);
        seen.open_project(&project).announced_digest = digest;
        is_changed = true;
    }
    Ok(is_changed)
}

/// The added hooks, and those whose command has given way to one that has little in common with it.
fn new_to_the_user(changes: &OwnerChanges) -> impl Iterator<Item = &SeenHook> {
    let replaced = changes.changed.iter().filter(|it| {
        strsim::sorensen_dice(&it.before.entry.command, &it.now.entry.command) < MIN_SIMILARITY
    });
    changes.added.iter().chain(replaced.map(|it| &it.now))
}

/// Notes that the owner's new hooks are announced, and returns the keys of those that already were.
fn mark_announced(
    seen: &mut SeenFolder,
    survey: &Survey,
    changes: &OwnerChanges,
) -> BTreeSet<String> {
    let name = &changes.name;
    let everywhere = seen.everywhere.announced.get(name);
    let mut announced = everywhere.cloned().unwrap_or_default();
    let own = &mut seen.open_project(&survey.project).own;
    announced.extend(own.announced.get(name).into_iter().flatten().cloned());
    let scope = if survey.project_owners.contains(name) {
        own
    } else {
        &mut seen.everywhere
    };
    // A hook that has gone is forgotten, and so announced again if it returns.
    if survey.unreadable.is_empty() {
        scope.announced.remove(name);
    }
    if new_to_the_user(changes).next().is_some() {
        let keys = new_to_the_user(changes).map(|hook| hook.entry.key());
        scope
            .announced
            .entry(name.clone())
            .or_default()
            .extend(keys);
    }
    announced
}

/// Changes whenever a hook appears or is switched on. While it stays, the start of a session compares nothing.
fn hooks_digest(inventory: &Inventory) -> u64 {
    let hooks = inventory.hooks.iter().map(|hook| {
        let is_on = is_switched_on(inventory, hook);
        (
            &hook.id,
            &hook.document().path,
            hook.load_state as u8,
            is_on,
        )
    });
    digest(hooks.collect::<Vec<_>>())
}
