//! Looks at the hooks: compares them with the record, and makes them the new record.

use std::collections::BTreeMap;

use hookwright_core::hosts::Host;
use hookwright_core::repair::{ConfigFolder, JournalFile, LockedState, StateFile};
use jiff::Timestamp;

use super::compare::{OwnerChanges, compare};
use super::record::{self, Scope, SeenFolder, SeenHooks};
use super::scripts::ScriptReader;
use super::survey::{Survey, Surveyor};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::context::DiscoveredHosts;

pub struct Look {
    pub hosts: Vec<HostLook>,
    pub notices: Vec<String>,
    /// Why the record could not be written.
    pub save_error: Option<anyhow::Error>,
}

pub struct HostLook {
    pub host: &'static dyn Host,
    /// `None` if this look is the first, and has nothing to compare with.
    pub last_look: Option<Timestamp>,
    /// How many hooks there are now.
    pub hooks: usize,
    /// The owners with a change.
    pub owners: Vec<OwnerChanges>,
}

/// A state folder that cannot be written does not keep the changes from being shown.
pub(super) fn look(local: &LocalContext, discovered: &DiscoveredHosts) -> anyhow::Result<Look> {
    let locked = LockedState::lock(&local.state);
    let mut record = StateFile::<SeenHooks>::read(&local.state)?;
    let journal = match &locked {
        Ok(locked) => current_journal(local, locked)?,
        Err(_) => JournalFile::read(&local.state, &local.roots)?,
    };
    let scripts = ScriptReader::new(&local.state, &journal);
    let surveyor = Surveyor {
        local,
        journal: &journal,
        scripts: Some(&scripts),
    };
    let mut notices = Vec::new();
    if let Some(damage) = journal.damage() {
        notices.push(format!("{damage}, so a repair may show as a change."));
    }
    let mut hosts = Vec::new();
    for (host, inventory) in &discovered.hosts {
        let folder = local.config_folder(inventory);
        let started = Timestamp::now();
        let survey = surveyor.survey(*host);
        let mut look = HostLook {
            host: *host,
            last_look: None,
            hooks: survey.owners.values().map(|it| it.owner.hooks.len()).sum(),
            owners: Vec::new(),
        };
        if let Some(seen) = record.content.folder(&folder) {
            look.last_look = Some(seen.last_look());
            look.owners = compare(seen, &survey, Some(&scripts));
            remember(seen, &survey, &look.owners);
            seen.looked_at = started.as_millisecond();
        } else {
            let first = first_record(&surveyor, *host, folder, survey);
            record.content.add(first);
        }
        notices.extend(look.owners.iter().filter_map(unreadable_notice));
        look.owners.retain(|owner| !owner.is_empty());
        hosts.push(look);
    }
    let damage = record.damage.clone();
    let save_error = match locked.and_then(|locked| record::save(&mut record, &locked)) {
        Ok(notice) => {
            notices.extend(notice);
            None
        }
        Err(error) if hosts.iter().all(|look| look.last_look.is_none()) => {
            let problem = damage.unwrap_or_else(|| "the hooks cannot be recorded".into());
            return Err(error.context(problem));
        }
        Err(error) => Some(error),
    };
    Ok(Look {
        hosts,
        notices,
        save_error,
    })
}

/// The journal without the records of files that an update has replaced, whose repairs are no longer there to undo.
pub(super) fn current_journal(
    local: &LocalContext,
    locked: &LockedState,
) -> anyhow::Result<JournalFile> {
    JournalFile::open_for_writing(locked, &local.roots)
}

/// Records the hooks of each config folder that has no record yet, and says whether there was one.
pub(super) fn add_first_records(
    local: &LocalContext,
    locked: &LockedState,
    discovered: &DiscoveredHosts,
    seen: &mut SeenHooks,
) -> anyhow::Result<bool> {
    let mut unseen = Vec::new();
    for (host, inventory) in &discovered.hosts {
        let folder = local.config_folder(inventory);
        if seen.folder(&folder).is_none() {
            unseen.push((*host, folder));
        }
    }
    if unseen.is_empty() {
        return Ok(false);
    }
    let journal = current_journal(local, locked)?;
    let surveyor = Surveyor {
        local,
        journal: &journal,
        scripts: Some(&ScriptReader::new(&local.state, &journal)),
    };
    for (host, folder) in unseen {
        seen.add(first_record(&surveyor, host, folder, surveyor.survey(host)));
    }
    Ok(true)
}

fn first_record(
    surveyor: &Surveyor,
    host: &'static dyn Host,
    folder: ConfigFolder,
    survey: Survey,
) -> SeenFolder {
    let mut seen = SeenFolder {
        folder,
        looked_at: Timestamp::now().as_millisecond(),
        everywhere: Scope::default(),
        projects: Vec::new(),
    };
    let (own, mut others): (BTreeMap<_, _>, BTreeMap<_, _>) = survey
        .owners
        .into_iter()
        .partition(|(name, _)| survey.project_owners.contains(name));
    if !survey.project_owners.is_empty() {
        others.extend(surveyor.owners_elsewhere(host, &survey.project_owners));
    }
    seen.everywhere.owners = others.into_iter().map(|(n, it)| (n, it.owner)).collect();
    seen.open_project(&survey.project).own.owners =
        own.into_iter().map(|(n, it)| (n, it.owner)).collect();
    seen
}

/// Stores what was shown. What an owner is like outside the project stays unseen if it is different here.
fn remember(seen: &mut SeenFolder, survey: &Survey, owners: &[OwnerChanges]) {
    for project in &mut seen.projects {
        project.announced_digest = None;
    }
    for changes in owners {
        let name = &changes.name;
        let own = &mut seen.open_project(&survey.project).own;
        // While a file cannot be read, there is no telling where its hooks apply.
        let is_own = match changes.unreadable {
            Some(_) => own.owners.contains_key(name),
            None => survey.project_owners.contains(name),
        };
        own.forget(name);
        let scope = if is_own { own } else { &mut seen.everywhere };
        scope.forget(name);
        match &changes.now {
            Some(owner) => drop(scope.owners.insert(name.clone(), owner.clone())),
            // The empty owner hides the one that other projects have.
            None if is_own => drop(scope.owners.insert(name.clone(), Default::default())),
            None => {}
        }
    }
}

fn unreadable_notice(changes: &OwnerChanges) -> Option<String> {
    Some(format!(
        "{} cannot be read, so it is not known what has become of the hooks of {}.",
        changes.unreadable.as_ref()?.display(),
        changes.latest()?.display_name
    ))
}
