//! `install`: repair now, and register the hooks that keep things repaired.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, bail, ensure};
use hookwright_core::fs::Files;
use hookwright_core::hosts::{Host, HostContext, InstallPaths};
use hookwright_core::model::{BuiltInKind, Hook, Inventory, Owner};
use hookwright_core::repair::{
    ConfigFolder, HealState, HealStates, HooksFileEditor, Journal, JournalContent,
    LauncherStartError, LockedState, MatcherGroup, Registration, StateFile,
    ensure_launcher_installed, is_installed_by_us,
};
use hookwright_protocol::wrapped::hookwright_command_line;
use hookwright_run::state::{POINTER_FILE, create_folders};
use hookwright_syntax::document::Node;
use serde_json::json;

use super::{existing_guard, generated_files};
use crate::commands::local_hooks::LocalContext;
use crate::commands::local_hooks::folder_record::{load_folder_record, record_to_store};
use crate::commands::local_hooks::healing_status::{
    healer_binary, healer_binary_in, healer_folder,
};

/// A first heal probes each runtime, and may wait for another heal's lock.
const HEAL_TIMEOUT_SECONDS: u64 = 60;
const GUARD_TIMEOUT_SECONDS: u64 = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum GuardMode {
    /// Rescue dead turns
    On,
    /// Log dead turns, and never block
    Observe,
    Off,
}

pub struct InstallOptions {
    /// `None` keeps what is registered, and otherwise observes.
    pub guard: Option<GuardMode>,
    /// Says whether this stop guard may make way for hookwright's.
    pub confirm_replace: fn(&Hook) -> bool,
}

/// What one host now has.
pub struct HostInstall {
    pub paths: InstallPaths,
    pub guard: GuardMode,
    /// The stop guards that made way.
    pub replaced_guards: Vec<Rc<Hook>>,
    /// A stop guard that stays, so that hookwright's was not added.
    pub existing_guard: Option<Rc<Hook>>,
}

pub struct InstallResult {
    /// One host's failure does not stop the others.
    pub hosts: Vec<(&'static dyn Host, anyhow::Result<HostInstall>)>,
    pub notices: Vec<String>,
}

pub fn install(here: &LocalContext, wish: &InstallOptions) -> anyhow::Result<InstallResult> {
    // A project's files alone do not show that its user has the host. Questions come before the lock.
    let hosts = here
        .discover()
        .hosts
        .into_iter()
        .filter(|(_, inventory)| here.files.is_folder(&inventory.config_dir));
    let plans: Vec<_> = hosts
        .map(|(host, inventory)| (host, plan_host_install(host, &inventory, wish), inventory))
        .collect();
    let store = LockedState::lock(&here.state)?;
    let mut installed = InstallResult {
        hosts: Vec::new(),
        notices: Vec::new(),
    };
    let mut healers = StateFile::<HealStates>::read(&here.state)?;
    for (host, lodged, mut inventory) in plans {
        let outcome = install_for_host(
            &here.with_fresh_files(),
            &store,
            host,
            &mut inventory,
            &lodged,
        );
        if outcome.is_ok() {
            let path = here.healer(&healers.content, &inventory).path;
            here.set_healer(
                &mut healers.content,
                &inventory,
                HealState::new(path, false),
            );
        }
        let outcome = outcome.map(|notice| installed.notices.extend(notice));
        installed.hosts.push((host, outcome.map(|()| lodged)));
    }
    installed.notices.extend(healers.save(&store)?);
    Ok(installed)
}

fn plan_host_install(host: &dyn Host, inventory: &Inventory, wish: &InstallOptions) -> HostInstall {
    let lodging = host.install_paths(inventory);
    let rivals = existing_guard::find_stop_guards(inventory, &lodging);
    let own = inventory
        .hooks
        .iter()
        .filter(|hook| hook.is_installed_by_us())
        .filter_map(|hook| hook.built_in());
    let present = own.map(|own| match own.kind {
        BuiltInKind::Heal => GuardMode::Off,
        BuiltInKind::GuardStop { observes } => {
            if observes {
                GuardMode::Observe
            } else {
                GuardMode::On
            }
        }
    });
    // A guard that blocked must not give way to one that only watches.
    let inherited = rivals
        .iter()
        .any(|hook| !existing_guard::only_observes(hook))
        .then_some(GuardMode::On);
    let guard = wish
        .guard
        .or(inherited)
        .or(present.min_by_key(|guard| *guard as u8))
        .unwrap_or(GuardMode::Observe);
    let mut lodged = HostInstall {
        paths: lodging,
        guard,
        replaced_guards: Vec::new(),
        existing_guard: None,
    };
    if guard != GuardMode::Off {
        let stays = rivals
            .iter()
            .find(|hook| !existing_guard::is_replaceable(hook));
        match stays.or(rivals.first().filter(|hook| !(wish.confirm_replace)(hook))) {
            Some(hook) => {
                (lodged.guard, lodged.existing_guard) = (GuardMode::Off, Some(Rc::clone(hook)))
            }
            None => lodged.replaced_guards = rivals.into_iter().cloned().collect(),
        }
    }
    lodged
}

/// The copies are seen to start before any hook names them, and the journal is written before any file changes.
fn install_for_host(
    here: &LocalContext,
    store: &LockedState,
    host: &'static dyn Host,
    inventory: &mut Inventory,
    lodged: &HostInstall,
) -> anyhow::Result<Option<String>> {
    let (files, lodging) = (&here.files, &lodged.paths);
    let mut journal = here.open_journal(store)?;
    journal.ids.apply(inventory);
    let site = HostContext {
        host,
        inventory,
        target: &here.target_for(inventory),
        files,
    };
    let record = record_to_store(
        here,
        &journal,
        site,
        load_folder_record(here, &journal, site),
    );
    journal.set_folder_record(record);
    let owner = Owner::Machine.unless_shared(files, &inventory.config_dir, &lodging.hooks_file);
    ensure!(
        lodging.manifest.is_some() || owner == Owner::Machine || !files.exists(&lodging.hooks_file),
        "{} is a link or is tracked by git, so it reaches other machines and cannot name a program on this one",
        lodging.hooks_file.display()
    );
    let edited = lodged
        .replaced_guards
        .iter()
        .map(|hook| &hook.document().path)
        .chain([&lodging.hooks_file]);
    let edited = edited.map(|path| files.real_path(path));
    let earlier: Vec<_> = edited
        .map(|path| (path.clone(), journal.registrations.get(&path).cloned()))
        .collect();
    for hook in &lodged.replaced_guards {
        let is_it = |handler: &Node| *handler == hook.handler;
        stage_hooks_file_edit(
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
    generated_files::stage_creation(files, lodging, &here.state.launcher_path())?;
    // A file that is refused should cost no copy.
    HooksFileEditor::open(files, host.name(), &lodging.hooks_file)?;
    let healer = ensure_binary_copies(here, store, inventory)?;
    let wanted = own_hook_groups(here, host, inventory, lodged, &healer)?;
    stage_hooks_file_edit(
        files,
        &mut journal,
        inventory,
        &lodging.hooks_file,
        |file| {
            // What is already right keeps its place, and so its approval.
            file.remove(&|handler| {
                is_installed_by_us(handler)
                    && !wanted
                        .iter()
                        .any(|it| it.group["hooks"][0] == handler.to_json())
            })?;
            let present = file.groups(&is_installed_by_us);
            wanted
                .iter()
                .filter(|group| !present.contains(group))
                .try_for_each(|group| file.add(group))?;
            Ok(Vec::new())
        },
    )?;
    // A stop guard must not make way for one that never comes.
    files.group_atomically(files.changes().keys().map(PathBuf::as_path));
    let changes = files.changes();
    changes
        .keys()
        .for_each(|path| journal.record_empty_folder(path));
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
fn stage_hooks_file_edit(
    files: &Files,
    journal: &mut Journal,
    inventory: &Inventory,
    path: &Path,
    change: impl FnOnce(&mut HooksFileEditor) -> anyhow::Result<Vec<MatcherGroup>>,
) -> anyhow::Result<()> {
    let mut file = HooksFileEditor::open(files, inventory.host, path)?;
    let mut displaced = change(&mut file)?;
    let (after, mut before) = (
        file.bytes(),
        file.original_bytes
            .as_deref()
            .map(|it| JournalContent::Inline(it.into())),
    );
    if file.original_bytes.as_ref() == Some(&after) {
        return Ok(());
    }
    if let Some(earlier) = journal.registrations.remove(&files.real_path(path)) {
        displaced.extend(
            earlier
                .displaced
                .into_iter()
                .filter(|group| !displaced.contains(group))
                .collect::<Vec<_>>(),
        );
        if file
            .original_bytes
            .as_ref()
            .is_some_and(|found| earlier.after.matches_bytes(found))
        {
            before = earlier.before;
        }
    }
    let ConfigFolder { host, path: folder } = ConfigFolder::from_inventory(inventory, files);
    let registration = Registration {
        host,
        folder: Some(folder),
        before,
        after: JournalContent::Inline(after[..].into()),
        displaced,
    };
    journal
        .registrations
        .insert(files.real_path(path), registration);
    files
        .stage_file(path, after)
        .map_err(|cause| anyhow::anyhow!("cannot read {}: {cause}", path.display()))
}

/// The start of a session runs one copy and each prompt the other, so that either can bring the other back.
fn own_hook_groups(
    here: &LocalContext,
    host: &dyn Host,
    inventory: &Inventory,
    lodged: &HostInstall,
    healer: &Path,
) -> anyhow::Result<Vec<MatcherGroup>> {
    let (name, launcher) = (host.name().as_str(), here.state.launcher_path());
    let group = |event: &str, program: &Path, args: &[&str], seconds: u64| {
        let program = program
            .to_str()
            .with_context(|| format!("{} is not valid text", program.display()))?;
        let mut handler = match inventory.has_exec_form {
            true => json!({"type": "command", "command": program, "args": args}),
            false => {
                json!({"type": "command", "command": hookwright_command_line(program, args, host.name(), here.places.environment.os())})
            }
        };
        handler["timeout"] = (seconds
            * if host.timeout_is_milliseconds() {
                1000
            } else {
                1
            })
        .into();
        Ok(MatcherGroup {
            event: event.into(),
            group: json!({"hooks": [handler]}),
        })
    };
    let mut groups = vec![
        group(
            "SessionStart",
            healer,
            &["heal", "--announce", "--from", name],
            HEAL_TIMEOUT_SECONDS,
        ),
        group(
            lodged.paths.prompt_event,
            &launcher,
            &["heal", "--changed-only", "--from", name],
            HEAL_TIMEOUT_SECONDS,
        ),
    ];
    let flags = ["guard", "stop", "--host", name, "--observe"];
    let args = &flags[..flags.len() - usize::from(lodged.guard == GuardMode::On)];
    let stops = lodged
        .paths
        .stop_events
        .iter()
        .filter(|_| lodged.guard != GuardMode::Off);
    groups.extend(stops.map(|event| group(event, &launcher, args, GUARD_TIMEOUT_SECONDS)));
    groups.into_iter().collect()
}

/// Makes sure of the launcher and of this host's healer, and returns the copy for the start of a session: the
/// launcher, where no program may start from the host's folder.
pub fn ensure_binary_copies(
    here: &LocalContext,
    store: &LockedState,
    inventory: &Inventory,
) -> anyhow::Result<PathBuf> {
    let (folder, state) = (healer_folder(inventory), here.state.dir().to_string_lossy());
    let (launcher, healer) = (here.state.launcher_path(), healer_binary(inventory));
    if let Some(no_start) = ensure_launcher_installed(&store.writer, &launcher)? {
        bail!(no_start.explain(&launcher));
    }
    for (name, text) in [(POINTER_FILE, &*state), (".gitignore", "*\n")] {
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
    match ensure_launcher_installed(&store.writer, &healer)? {
        None => Ok(healer),
        Some(LauncherStartError::Forbidden(_)) => Ok(launcher),
        Some(no_start) => bail!(no_start.explain(&healer)),
    }
}

/// Replaces the older copies in every config folder that the journal knows, also those that are not in use. One
/// that cannot be replaced refuses the journal, and so changes nothing.
pub fn upgrade_binary_copies(here: &LocalContext, store: &LockedState, journal: &Journal) {
    let registered = journal
        .registrations
        .values()
        .filter_map(|registration| registration.folder.as_deref());
    let mut copies: Vec<_> = registered
        .map(healer_binary_in)
        .chain([here.state.launcher_path()])
        .collect();
    copies.sort();
    copies.dedup();
    for copy in copies.iter().filter(|copy| copy.exists()) {
        let _ = ensure_launcher_installed(&store.writer, copy);
    }
}
