//! User, project, local and managed settings.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use hookwright_run::machine::{Os, real_path};

use super::events::EVENTS;
use super::store::MOVERS;
use super::version::Installed;
use crate::document::{Document, Node};
use crate::hook::{Defect, DefectKind as Kind, Holder, Hook, Loading, Origin, Owner};
use crate::host::places::have_one_owner;
use crate::host::reader::{Opened, Reader, Reads};
use crate::host::{Places, subfolder, worktree};

/// What the settings files say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct Settings {
    pub enabled_plugins: HashMap<String, bool>,
    /// The plugins that the project enables in a file which a session in this subfolder does not load.
    pub enabled_elsewhere: HashSet<String>,
    /// The plugins that managed settings enable, whose hooks count as managed.
    managed_plugins: HashSet<String>,
    /// The file in which `disableAllHooks` is on.
    no_hooks: Option<Opened>,
    /// The file in which `allowManagedHooksOnly` is on.
    only_managed: Option<Opened>,
}

impl Settings {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        let is_managed = hook.source.holder.origin == Origin::Managed
            || hook
                .plugin()
                .is_some_and(|plugin| self.managed_plugins.contains(&plugin.id));
        match &self.no_hooks {
            Some(file) => file.source.holder.origin == Origin::Managed || !is_managed,
            None => self.only_managed.is_some() && !is_managed,
        }
    }
}

pub(super) fn managed_folder(places: &Places) -> PathBuf {
    places.system(match places.environment.os() {
        Os::Linux => "/etc/claude-code",
        Os::Macos => "/Library/Application Support/ClaudeCode",
        Os::Windows => r"C:\Program Files\ClaudeCode",
    })
}

pub(super) fn read(reader: &mut Reader<'_>, places: &Places, version: &Installed) -> Settings {
    let (files, folder, project) = (
        reader.files,
        reader.inventory.folder.clone(),
        places.project.join(".claude"),
    );
    let (user, local, managed) = (
        folder.join("settings.json"),
        project.join("settings.local.json"),
        managed_folder(places),
    );
    let is_home = files.real(&project) == files.real(&folder);
    let mut layers = vec![(
        Origin::User,
        Owner::Machine.unless_shared(files, &folder, &user),
        user,
    )];
    if !is_home {
        layers.push((
            Origin::Project,
            Owner::Shared,
            project.join("settings.json"),
        ));
        never_read(
            reader,
            &folder.join("settings.local.json"),
            Origin::User,
            &folder,
        );
        never_read(
            reader,
            &project.join("hooks").join("hooks.json"),
            Origin::Project,
            &project,
        );
    }
    let mut only_at_start = vec![project.join("settings.json")];
    let shared_local = if version.shares_local_settings() {
        local_root(places)
    } else {
        None
    };
    if shared_local != Some(&places.project) {
        only_at_start.push(local.clone());
        layers.push((
            Origin::Local,
            Owner::Local.unless_shared(files, &places.project, &local),
            local,
        ));
    }
    if let Some(root) = shared_local {
        let local = root.join(".claude").join("settings.local.json");
        layers.push((
            Origin::Local,
            Owner::Local.unless_shared(files, root, &local),
            local,
        ));
    } else {
        worktree::note_if_lacking(reader, &project.join("settings.local.json"), Origin::Local);
    }
    worktree::note_if_lacking(reader, &project.join("settings.json"), Origin::Project);
    let drop_ins = files.list(&managed.join("managed-settings.d"));
    let drop_ins = drop_ins
        .iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "json"))
        .cloned();
    let managed = [managed.join("managed-settings.json")]
        .into_iter()
        .chain(drop_ins);
    layers.extend(managed.map(|path| (Origin::Managed, Owner::Administrator, path)));
    never_read(reader, &folder.join("hooks.json"), Origin::User, &folder);

    read_layers(
        reader,
        layers,
        if places.start == places.project {
            &[]
        } else {
            &only_at_start
        },
    )
}

/// The checkout whose `settings.local.json` counts in all of the repository's folders and worktrees.
fn local_root(places: &Places) -> Option<&PathBuf> {
    let root = places
        .main_checkout
        .as_ref()
        .or(places.repository.as_ref())?;
    let is_own = ["", ".git", ".claude"]
        .iter()
        .all(|name| have_one_owner(&root.join(name), &places.home));
    (is_own && places.environment.os() != Os::Windows && *root != real_path(&places.home))
        .then_some(root)
}

/// The project's settings alone.
pub(super) fn read_project(reader: &mut Reader<'_>) -> Settings {
    let folder = reader.inventory.project.join(".claude");
    never_read(
        reader,
        &folder.join("hooks").join("hooks.json"),
        Origin::Project,
        &folder,
    );
    let layers = [
        (Origin::Project, "settings.json"),
        (Origin::Local, "settings.local.json"),
    ];
    read_layers(
        reader,
        layers
            .map(|(origin, name)| (origin, Owner::Shared, folder.join(name)))
            .into(),
        &[],
    )
}

/// The files in `not_loaded` are read for their hooks, and their other settings do not count.
fn read_layers(
    reader: &mut Reader<'_>,
    layers: Vec<(Origin, Owner, PathBuf)>,
    not_loaded: &[PathBuf],
) -> Settings {
    let mut settings = Settings::default();
    for (origin, owner, path) in layers {
        let Some(file) = read_file(reader, &path, origin, owner) else {
            continue;
        };
        if not_loaded.contains(&path) {
            subfolder::note_not_loaded(reader, &path, "Claude Code");
            settings.enabled_elsewhere.extend(
                plugin_choices(&file)
                    .filter(|(_, is_on)| *is_on)
                    .map(|(id, _)| id),
            );
        } else {
            take_in(&mut settings, reader, &file);
        }
    }
    let switches = [
        (&settings.no_hooks, "disableAllHooks"),
        (&settings.only_managed, "allowManagedHooksOnly"),
    ];
    if let Some((file, key)) = switches
        .into_iter()
        .find_map(|(file, key)| Some((file.as_ref()?, key)))
    {
        let span = file.get(key).map_or(0..0, |node| node.span.clone());
        let message =
            format!("`{key}` is on, so your own hooks and those of your plugins do not run.");
        let defect = Defect::within(Kind::SwitchedOff, &file.source, &span, message);
        reader
            .inventory
            .defects
            .push(defect.advise("If that is not meant, remove the setting."));
    }
    settings
}

pub(super) fn read_file(
    reader: &mut Reader<'_>,
    path: &Path,
    origin: Origin,
    owner: Owner,
) -> Option<Opened> {
    if reader
        .files
        .read(path)
        .is_ok_and(|bytes| bytes.trim_ascii().is_empty())
    {
        return None;
    }
    let loss = "Claude Code ignores every hook and setting in it";
    let mut file = reader.open(
        path,
        &Holder::settings(origin),
        owner,
        Reads::Utf8OrUtf16,
        loss,
    )?;
    let (source, first) = (file.source.clone(), reader.inventory.hooks.len());
    let root = source.document.root.as_ref()?;
    reader.repeated_keys(&source, root);
    if let Some(hooks) = root.get("hooks") {
        file.is_lost = reader.events(&file, hooks);
    }
    if let Some(node) = root
        .get("cleanupPeriodDays")
        .filter(|node| node.as_number().is_none())
    {
        let mend = node
            .as_str()
            .and_then(|text| text.parse::<u32>().ok())
            .map(|days| source.document.replace(node, days));
        let message = format!(
            "`cleanupPeriodDays` is {} where a number belongs, so {loss}.",
            node.describe()
        );
        let defect = Defect::within(Kind::InvalidEntry, &source, &node.span, message);
        reader
            .inventory
            .defects
            .push(defect.advise("Write the number without quotes.").mend(mend));
        reader.set_loading(first, Loading::Lost, |_| true);
        file.is_lost = true;
    }
    for member in root
        .members()
        .iter()
        .filter(|member| EVENTS.iter().any(|event| event.name == member.key))
    {
        let message = format!(
            "`{}` is outside the `hooks` object, so its hooks never run.",
            member.key
        );
        let defect = Defect::within(Kind::InvalidEntry, &source, &member.key_span, message);
        let is_alone = root.get("hooks").is_none();
        let wrap = [
            (member.key_span.start, "\"hooks\": {"),
            (member.node.span.end, "}"),
        ];
        let last = root
            .members()
            .iter()
            .rfind(|other| EVENTS.iter().any(|event| event.name == other.key));
        let is_only = last.is_some_and(|last| std::ptr::eq(last, member))
            && reader
                .inventory
                .defects
                .iter()
                .all(|d| d.place.file != path);
        let mends = wrap
            .into_iter()
            .filter(|_| is_alone && is_only)
            .map(|(at, text)| crate::document::Splice::insert(at, text));
        reader.inventory.defects.push(
            defect
                .advise("Move it inside \"hooks\": { ... }.")
                .mend(mends),
        );
    }
    Some(file)
}

fn plugin_choices(file: &Opened) -> impl Iterator<Item = (String, bool)> {
    let members = file.get("enabledPlugins").map_or(&[][..], Node::members);
    members
        .iter()
        .map(|member| (member.key.clone(), member.node.as_bool().unwrap_or(true)))
}

/// A lost file's plugins still count as enabled, as they are once it is repaired.
fn take_in(settings: &mut Settings, reader: &mut Reader<'_>, file: &Opened) {
    let origin = file.source.holder.origin;
    settings.enabled_plugins.extend(plugin_choices(file));
    let is_in_project = matches!(origin, Origin::Project | Origin::Local);
    let variables = file.get("env").map_or(&[][..], Node::members).iter();
    let variables = variables
        .filter(|member| !(is_in_project && MOVERS.contains(&member.key.as_str())))
        .filter_map(|member| Some((member.key.clone(), member.node.as_str()?.into())));
    reader.inventory.environment.extend(variables);
    if file.is_lost {
        return;
    }
    let is_on = |key| file.get(key).and_then(Node::as_bool);
    if let Some(is_on) = is_on("disableAllHooks") {
        settings.no_hooks = is_on.then(|| file.clone());
    }
    if origin == Origin::Managed {
        settings.managed_plugins.extend(
            plugin_choices(file)
                .filter(|(_, is_on)| *is_on)
                .map(|(id, _)| id),
        );
        if let Some(is_on) = is_on("allowManagedHooksOnly") {
            settings.only_managed = is_on.then(|| file.clone());
        }
    }
}

fn never_read(reader: &mut Reader<'_>, path: &Path, origin: Origin, folder: &Path) {
    let Ok(document) = Document::read(reader.files, path) else {
        return;
    };
    let Some(root) = &document.root else { return };
    let holds_hooks = |node: &Node| {
        node.members()
            .iter()
            .any(|event| event.node.items().iter().any(|g| g.get("hooks").is_some()))
    };
    let Some(events) = [root.get("hooks"), Some(root)]
        .into_iter()
        .flatten()
        .find(|node| holds_hooks(node))
    else {
        return;
    };
    let message = "Claude Code never reads this file, so the hooks in it do not run.";
    let defect = Defect::at(
        Kind::Unread,
        &Holder::settings(origin),
        document.place(events.span.start..events.span.start),
        message,
    );
    reader.inventory.defects.push(defect.advise(format!(
        "Move them into {}.",
        folder.join("settings.json").display()
    )));
}
