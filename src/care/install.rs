//! `install`: repair now, and register the hooks that keep things repaired.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use hookwright_run::entry::call_line;
use hookwright_run::state::{POINTER, create_folders};
use serde_json::json;

use super::healing::{healer_copy, healer_copy_in, healer_folder};
use super::recall::{completed, recall};
use super::{Here, own_files, rival};
use crate::document::Node;
use crate::files::Files;
use crate::hook::{Hook, Inventory, Job, Owner};
use crate::host::{Host, Lodging, Site};
use crate::repair::{
    ConfigFolder, Content, Group, Healer, Healers, HooksFile, Journal, NoStart, Registration,
    Store, Stored, is_ours, keep_copy,
};

/// A first heal probes each runtime, and may wait for another heal's lock.
const HEAL_SECONDS: u64 = 60;
const GUARD_SECONDS: u64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    /// Rescue dead turns
    On,
    /// Log dead turns, and never block
    Observe,
    Off,
}

pub struct Wish {
    /// `None` keeps what is registered, and otherwise observes.
    pub guard: Option<Guard>,
    /// Says whether this stop guard may make way for hookwright's.
    pub replaces: fn(&Hook) -> bool,
}

/// What one host now has.
pub struct Lodged {
    pub lodging: Lodging,
    pub guard: Guard,
    /// The stop guards that made way.
    pub replaced: Vec<Rc<Hook>>,
    /// A stop guard that stays, so that hookwright's was not added.
    pub rival: Option<Rc<Hook>>,
}

pub struct Installed {
    /// One host's failure does not stop the others.
    pub hosts: Vec<(&'static dyn Host, anyhow::Result<Lodged>)>,
    pub notices: Vec<String>,
}

pub fn install(here: &Here, wish: &Wish) -> anyhow::Result<Installed> {
    // A project's files alone do not show that its user has the host. Questions come before the lock.
    let hosts = here
        .discover()
        .hosts
        .into_iter()
        .filter(|(_, inventory)| here.files.is_folder(&inventory.folder));
    let plans: Vec<_> = hosts
        .map(|(host, inventory)| (host, decide(host, &inventory, wish), inventory))
        .collect();
    let store = Store::lock(&here.state)?;
    let mut installed = Installed {
        hosts: Vec::new(),
        notices: Vec::new(),
    };
    let mut healers = Stored::<Healers>::read(&here.state)?;
    for (host, lodged, mut inventory) in plans {
        let outcome = lodge(&here.afresh(), &store, host, &mut inventory, &lodged);
        if outcome.is_ok() {
            let path = here.healer(&healers.content, &inventory).path;
            here.set_healer(&mut healers.content, &inventory, Healer::new(path, false));
        }
        let outcome = outcome.map(|notice| installed.notices.extend(notice));
        installed.hosts.push((host, outcome.map(|()| lodged)));
    }
    installed.notices.extend(healers.save(&store)?);
    Ok(installed)
}

fn decide(host: &dyn Host, inventory: &Inventory, wish: &Wish) -> Lodged {
    let lodging = host.lodging(inventory);
    let rivals = rival::guards(inventory, &lodging);
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us())
        .filter_map(|hook| hook.built_in());
    let present = own.map(|own| match own.job {
        Job::Heal => Guard::Off,
        Job::GuardStop { observes } => {
            if observes {
                Guard::Observe
            } else {
                Guard::On
            }
        }
    });
    // A guard that blocked must not give way to one that only watches.
    let inherited = rivals
        .iter()
        .any(|hook| !rival::only_observes(hook))
        .then_some(Guard::On);
    let guard = wish
        .guard
        .or(inherited)
        .or(present.min_by_key(|guard| *guard as u8))
        .unwrap_or(Guard::Observe);
    let mut lodged = Lodged {
        lodging,
        guard,
        replaced: Vec::new(),
        rival: None,
    };
    if guard != Guard::Off {
        let stays = rivals.iter().find(|hook| !rival::is_replaceable(hook));
        match stays.or(rivals.first().filter(|hook| !(wish.replaces)(hook))) {
            Some(hook) => (lodged.guard, lodged.rival) = (Guard::Off, Some(Rc::clone(hook))),
            None => lodged.replaced = rivals.into_iter().cloned().collect(),
        }
    }
    lodged
}

/// The copies are seen to start before any hook names them, and the journal is written before any file changes.
fn lodge(
    here: &Here,
    store: &Store,
    host: &'static dyn Host,
    inventory: &mut Inventory,
    lodged: &Lodged,
) -> anyhow::Result<Option<String>> {
    let (files, lodging) = (&here.files, &lodged.lodging);
    let mut journal = here.open_journal(store)?;
    journal.ids.apply(inventory);
    let site = Site {
        host,
        inventory,
        machine: &here.machine(inventory),
        files,
    };
    let record = completed(here, &journal, site, recall(here, &journal, site));
    journal.set_folder(record);
    let owner = Owner::Machine.unless_shared(files, &inventory.folder, &lodging.hooks_file);
    ensure!(
        lodging.manifest.is_some() || owner == Owner::Machine || !files.exists(&lodging.hooks_file),
        "{} is a link or is tracked by git, so it reaches other machines and cannot name a program on this one",
        lodging.hooks_file.display()
    );
    let edited = lodged
        .replaced
        .iter()
        .map(|hook| &hook.document().path)
        .chain([&lodging.hooks_file]);
    let edited = edited.map(|path| files.real(path));
    let earlier: Vec<_> = edited
        .map(|path| (path.clone(), journal.registrations.get(&path).cloned()))
        .collect();
    for hook in &lodged.replaced {
        let is_it = |handler: &Node| *handler == hook.handler;
        edit(
            files,
            &mut journal,
            inventory,
            &hook.document().path,
            |file| {
                let displaced = file.groups(&is_it);
                file.remove(&is_it).map(|()| displaced)
            },
        )?;
    }
    own_files::stage(files, lodging, &here.state.launcher())?;
    // A file that is refused should cost no copy.
    HooksFile::open(files, host.name(), &lodging.hooks_file)?;
    let healer = keep_copies(here, store, inventory)?;
    let wanted = groups(here, host, inventory, lodged, &healer)?;
    edit(
        files,
        &mut journal,
        inventory,
        &lodging.hooks_file,
        |file| {
            // What is already right keeps its place, and so its approval.
            file.remove(&|handler| {
                is_ours(handler)
                    && !wanted
                        .iter()
                        .any(|it| it.group["hooks"][0] == handler.to_json())
            })?;
            let present = file.groups(&is_ours);
            wanted
                .iter()
                .filter(|group| !present.contains(group))
                .try_for_each(|group| file.add(group))?;
            Ok(Vec::new())
        },
    )?;
    // A stop guard must not make way for one that never comes.
    files.tie(files.changes().keys().map(PathBuf::as_path));
    let changes = files.changes();
    changes
        .keys()
        .for_each(|path| journal.note_empty_folder(path));
    let notice = journal.save(store)?;
    let refusals = journal.commit(store, &changes);
    let Some(refusal) = refusals.first() else {
        return Ok(notice);
    };
    for (path, registration) in earlier
        .into_iter()
        .filter(|(path, _)| refusals.iter().any(|it| it.path == *path))
    {
        match registration {
            Some(registration) => journal.registrations.insert(path, registration),
            None => journal.registrations.remove(&path),
        };
    }
    let _ = journal.save(store);
    bail!("cannot write {}: {}", refusal.path.display(), refusal.cause)
}

/// Stages and journals one edit of a hooks file. `change` returns the hooks that it displaced.
fn edit(
    files: &Files,
    journal: &mut Journal,
    inventory: &Inventory,
    path: &Path,
    change: impl FnOnce(&mut HooksFile) -> anyhow::Result<Vec<Group>>,
) -> anyhow::Result<()> {
    let mut file = HooksFile::open(files, inventory.host, path)?;
    let mut displaced = change(&mut file)?;
    let (after, mut before) = (
        file.bytes(),
        file.found.as_deref().map(|it| Content::Inline(it.into())),
    );
    if file.found.as_ref() == Some(&after) {
        return Ok(());
    }
    if let Some(earlier) = journal.registrations.remove(&files.real(path)) {
        displaced.extend(
            earlier
                .displaced
                .into_iter()
                .filter(|group| !displaced.contains(group))
                .collect::<Vec<_>>(),
        );
        if file
            .found
            .as_ref()
            .is_some_and(|found| earlier.after.is(found))
        {
            before = earlier.before;
        }
    }
    let ConfigFolder { host, path: folder } = ConfigFolder::of(inventory, files);
    let registration = Registration {
        host,
        folder: Some(folder),
        before,
        after: Content::Inline(after[..].into()),
        displaced,
    };
    journal.registrations.insert(files.real(path), registration);
    files
        .stage_file(path, after)
        .map_err(|cause| anyhow::anyhow!("cannot read {}: {cause}", path.display()))
}

/// The start of a session runs one copy and each prompt the other, so that either can bring the other back.
fn groups(
    here: &Here,
    host: &dyn Host,
    inventory: &Inventory,
    lodged: &Lodged,
    healer: &Path,
) -> anyhow::Result<Vec<Group>> {
    let (name, launcher) = (host.name().as_str(), here.state.launcher());
    let group = |event: &str, program: &Path, args: &[&str], seconds: u64| {
        let program = program
            .to_str()
            .with_context(|| format!("{} is not valid text", program.display()))?;
        let mut handler = match inventory.has_exec_form {
            true => json!({"type": "command", "command": program, "args": args}),
            false => {
                json!({"type": "command", "command": call_line(program, args, host.name(), here.places.environment.os())})
            }
        };
        handler["timeout"] = (seconds * if host.counts_milliseconds() { 1000 } else { 1 }).into();
        Ok(Group {
            event: event.into(),
            group: json!({"hooks": [handler]}),
        })
    };
    let mut groups = vec![
        group(
            "SessionStart",
            healer,
            &["heal", "--announce", "--from", name],
            HEAL_SECONDS,
        ),
        group(
            lodged.lodging.prompt,
            &launcher,
            &["heal", "--changed-only", "--from", name],
            HEAL_SECONDS,
        ),
    ];
    let flags = ["guard", "stop", "--host", name, "--observe"];
    let args = &flags[..flags.len() - usize::from(lodged.guard == Guard::On)];
    let stops = lodged
        .lodging
        .stops
        .iter()
        .filter(|_| lodged.guard != Guard::Off);
    groups.extend(stops.map(|event| group(event, &launcher, args, GUARD_SECONDS)));
    groups.into_iter().collect()
}

/// Makes sure of the launcher and of this host's healer, and returns the copy for the start of a session: the
/// launcher, where no program may start from the host's folder.
pub(super) fn keep_copies(
    here: &Here,
    store: &Store,
    inventory: &Inventory,
) -> anyhow::Result<PathBuf> {
    let (folder, state) = (healer_folder(inventory), here.state.dir().to_string_lossy());
    let (launcher, healer) = (here.state.launcher(), healer_copy(inventory));
    if let Some(no_start) = keep_copy(&store.writer, &launcher)? {
        bail!(no_start.explain(&launcher));
    }
    for (name, text) in [(POINTER, &*state), (".gitignore", "*\n")] {
        let path = folder.join(name);
        if std::fs::read(&path).ok().as_deref() != Some(text.as_bytes()) {
            let written = create_folders(&folder).and_then(|()| {
                store
                    .writer
                    .replace(&path, text.as_bytes(), Some(0o644), &|| true)
            });
            written.with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    match keep_copy(&store.writer, &healer)? {
        None => Ok(healer),
        Some(NoStart::Forbidden(_)) => Ok(launcher),
        Some(no_start) => bail!(no_start.explain(&healer)),
    }
}

/// Replaces the older copies in every config folder that the journal knows, also those that are not in use. One
/// that cannot be replaced refuses the journal, and so changes nothing.
pub(super) fn upgrade_copies(here: &Here, store: &Store, journal: &Journal) {
    let registered = journal
        .registrations
        .values()
        .filter_map(|registration| registration.folder.as_deref());
    let mut copies: Vec<_> = registered
        .map(healer_copy_in)
        .chain([here.state.launcher()])
        .collect();
    copies.sort();
    copies.dedup();
    for copy in copies.iter().filter(|copy| copy.exists()) {
        let _ = keep_copy(&store.writer, copy);
    }
}
