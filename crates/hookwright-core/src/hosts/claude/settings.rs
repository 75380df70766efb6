//! User, project, local and managed settings.

use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use hookwright_protocol::HostName;
use hookwright_protocol::Os;
use hookwright_run::runtime::real_path;
use hookwright_syntax::document::{Node, TextEdit};

use super::store::LOCATION_VARIABLES;
use super::version::ClaudeVersion;
use super::{status_line, variable_files};
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::hosts::search_roots::have_same_owner;
use crate::hosts::{SearchRoots, subfolder, worktree};
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, Hook, HookSource, LoadState, Owner, SourceKind,
};

/// What the settings files say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct ClaudeSettings {
    pub enabled_plugins: HashMap<String, bool>,
    /// The plugins that the project enables in a file which a session in this subfolder does not load.
    pub enabled_elsewhere: HashSet<String>,
    /// The plugins that managed settings enable, whose hooks count as managed.
    managed_plugins: HashSet<String>,
    /// The last file that sets the status line.
    status_line_file: Option<OpenedFile>,
    /// The file in which `disableAllHooks` is on.
    all_disabled_by: Option<OpenedFile>,
    /// The file in which `allowManagedHooksOnly` is on.
    managed_only_by: Option<OpenedFile>,
}

impl ClaudeSettings {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        let is_managed = hook.file.hook_source.kind == SourceKind::Managed
            || hook
                .plugin()
                .is_some_and(|plugin| self.managed_plugins.contains(&plugin.id));
        match &self.all_disabled_by {
            Some(file) => file.file.hook_source.kind == SourceKind::Managed || !is_managed,
            None => self.managed_only_by.is_some() && !is_managed,
        }
    }
}

pub(super) fn managed_folder(roots: &SearchRoots) -> PathBuf {
    roots.system_path(match roots.environment.os() {
        Os::Linux => "/etc/claude-code",
        Os::Macos => "/Library/Application Support/ClaudeCode",
        Os::Windows => r"C:\Program Files\ClaudeCode",
    })
}

pub(super) fn read(
    reader: &mut InventoryReader<'_>,
    roots: &SearchRoots,
    version: &ClaudeVersion,
) -> ClaudeSettings {
    let files = reader.files;
    let folder = reader.inventory.config_dir.clone();
    let project = roots.project.join(".claude");
    let user = folder.join("settings.json");
    let local = project.join("settings.local.json");
    let managed = managed_folder(roots);
    let is_home = files.real_path(&project) == files.real_path(&folder);
    let user_owner = Owner::Machine.unless_shared(files, &folder, &user);
    // That file is large, and hookwright has a use for it only when the settings are not its to change.
    if user_owner == Owner::Shared {
        let record = variable_files::of_host_record(files, roots);
        reader.inventory.variable_files.push(record);
    }
    let mut layers = vec![(SourceKind::User, user_owner, user)];
    if !is_home {
        layers.push((
            SourceKind::Project,
            Owner::Shared,
            project.join("settings.json"),
        ));
        report_ignored_file(
            reader,
            &folder.join("settings.local.json"),
            SourceKind::User,
            &folder,
        );
        report_ignored_file(
            reader,
            &project.join("hooks").join("hooks.json"),
            SourceKind::Project,
            &project,
        );
    }
    let mut only_at_start = vec![project.join("settings.json")];
    let shared_local = if version.shares_local_settings() {
        local_settings_root(roots)
    } else {
        None
    };
    if shared_local != Some(&roots.project) {
        only_at_start.push(local.clone());
        layers.push((
            SourceKind::Local,
            Owner::Local.unless_shared(files, &roots.project, &local),
            local,
        ));
    }
    if let Some(root) = shared_local {
        let local = root.join(".claude").join("settings.local.json");
        layers.push((
            SourceKind::Local,
            Owner::Local.unless_shared(files, root, &local),
            local,
        ));
    } else {
        worktree::report_missing_in_worktree(
            reader,
            &project.join("settings.local.json"),
            SourceKind::Local,
        );
    }
    worktree::report_missing_in_worktree(
        reader,
        &project.join("settings.json"),
        SourceKind::Project,
    );
    let drop_ins = files.list(&managed.join("managed-settings.d"));
    let drop_ins = drop_ins
        .iter()
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "json")
        })
        .cloned();
    let managed = [managed.join("managed-settings.json")]
        .into_iter()
        .chain(drop_ins);
    layers.extend(managed.map(|path| (SourceKind::Managed, Owner::Administrator, path)));
    report_ignored_file(
        reader,
        &folder.join("hooks.json"),
        SourceKind::User,
        &folder,
    );

    if roots.start_dir == roots.project {
        only_at_start.clear();
    }
    let settings = read_layers(reader, layers, &only_at_start);
    let status_line = settings
        .status_line_file
        .as_ref()
        .and_then(status_line::read);
    reader.inventory.hooks.extend(status_line.map(Into::into));
    settings
}

/// The checkout whose `settings.local.json` counts in all of the repository's folders and worktrees.
fn local_settings_root(roots: &SearchRoots) -> Option<&PathBuf> {
    let root = roots.main_checkout.as_ref().or(roots.repository.as_ref())?;
    let is_own = ["", ".git", ".claude"]
        .iter()
        .all(|name| have_same_owner(&root.join(name), &roots.home));
    (is_own && roots.environment.os() != Os::Windows && *root != real_path(&roots.home))
        .then_some(root)
}

/// The project's settings alone.
pub(super) fn read_project(reader: &mut InventoryReader<'_>) -> ClaudeSettings {
    let folder = reader.inventory.project.join(".claude");
    report_ignored_file(
        reader,
        &folder.join("hooks").join("hooks.json"),
        SourceKind::Project,
        &folder,
    );
    let layers = [
        (SourceKind::Project, "settings.json"),
        (SourceKind::Local, "settings.local.json"),
    ];
    read_layers(
        reader,
        layers
            .map(|(source_kind, name)| (source_kind, Owner::Shared, folder.join(name)))
            .into(),
        &[],
    )
}

/// The files in `not_loaded` are read for their hooks, and their other settings do not count.
fn read_layers(
    reader: &mut InventoryReader<'_>,
    layers: Vec<(SourceKind, Owner, PathBuf)>,
    not_loaded: &[PathBuf],
) -> ClaudeSettings {
    let mut settings = ClaudeSettings::default();
    for (source_kind, owner, path) in layers {
        let file = read_file(reader, &path, source_kind, owner);
        if !not_loaded.contains(&path) {
            let mut variables =
                variable_files::of_settings(reader.files, path.clone(), source_kind, owner);
            variables.is_faulty |= file.as_ref().is_some_and(|file| file.is_rejected);
            reader.inventory.variable_files.push(variables);
        }
        let Some(file) = file else { continue };
        if not_loaded.contains(&path) {
            subfolder::report_not_loaded(reader, &path, "Claude Code");
            settings.enabled_elsewhere.extend(
                enabled_plugin_entries(&file)
                    .filter(|(_, is_on)| *is_on)
                    .map(|(id, _)| id),
            );
        } else {
            merge_layer(&mut settings, reader, &file);
        }
    }
    let switches = [
        (&settings.all_disabled_by, "disableAllHooks"),
        (&settings.managed_only_by, "allowManagedHooksOnly"),
    ];
    if let Some((file, key)) = switches
        .into_iter()
        .find_map(|(file, key)| Some((file.as_ref()?, key)))
    {
        let span = file.get(key).map_or(0..0, |node| node.span.clone());
        let message =
            format!("`{key}` is on, so your own hooks and those of your plugins do not run.");
        let fault = ConfigFault::at_span(Kind::SwitchedOff, &file.file, &span, message);
        reader
            .inventory
            .faults
            .push(fault.with_advice("If that is not meant, remove the setting."));
    }
    settings
}

pub(super) fn read_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    source_kind: SourceKind,
    owner: Owner,
) -> Option<OpenedFile> {
    if reader
        .files
        .read(path)
        .is_ok_and(|bytes| bytes.trim_ascii().is_empty())
    {
        return None;
    }
    let consequence = "Claude Code ignores every hook and setting in it";
    let mut file = reader.open(
        path,
        &HookSource::settings(source_kind),
        owner,
        AcceptedEncoding::Utf8OrUtf16,
        consequence,
    )?;
    let source = file.file.clone();
    let first = reader.inventory.hooks.len();
    let root = source.document.root.as_ref()?;
    reader.check_duplicate_keys(&source, root);
    if let Some(hooks) = root.get("hooks") {
        file.is_rejected = reader.read_events(&file, hooks);
    }
    if let Some(node) = root
        .get("cleanupPeriodDays")
        .filter(|node| node.as_number().is_none())
    {
        let edit = node
            .as_str()
            .and_then(|text| text.parse::<u32>().ok())
            .map(|days| source.document.replace(node, days));
        let message = format!(
            "`cleanupPeriodDays` is {} where a number belongs, so {consequence}.",
            node.describe_type()
        );
        let fault = ConfigFault::at_span(Kind::InvalidEntry, &source, &node.span, message);
        reader.inventory.faults.push(
            fault
                .with_advice("Write the number without quotes.")
                .with_edits(edit),
        );
        reader.set_load_state(first, LoadState::Rejected, |_| true);
        file.is_rejected = true;
    }
    for member in root.members().iter().filter(|member| is_event(&member.key)) {
        let message = format!(
            "`{}` is outside the `hooks` object, so its hooks never run.",
            member.key
        );
        let fault = ConfigFault::at_span(Kind::InvalidEntry, &source, &member.key_span, message);
        let is_alone = root.get("hooks").is_none();

        let last = root.members().iter().rfind(|other| is_event(&other.key));
        let is_only = last.is_some_and(|last| std::ptr::eq(last, member))
            && reader
                .inventory
                .faults
                .iter()
                .all(|fault| fault.location.file != path);
        let mut edits = Vec::new();
        if is_alone && is_only {
            edits.push(TextEdit::insert(member.key_span.start, "\"hooks\": {"));
            edits.push(TextEdit::insert(member.node.span.end, "}"));
        }
        reader.inventory.faults.push(
            fault
                .with_advice("Move it inside \"hooks\": { ... }.")
                .with_edits(edits),
        );
    }
    Some(file)
}

fn is_event(key: &str) -> bool {
    HostName::Claude.spec().event(key).is_some()
}

fn enabled_plugin_entries(file: &OpenedFile) -> impl Iterator<Item = (String, bool)> {
    let members = file.get("enabledPlugins").map_or(&[][..], Node::members);
    members
        .iter()
        .map(|member| (member.key.clone(), member.node.as_bool().unwrap_or(true)))
}

/// A rejected file's plugins still count as enabled, as they are once it is repaired.
fn merge_layer(settings: &mut ClaudeSettings, reader: &mut InventoryReader<'_>, file: &OpenedFile) {
    let source_kind = file.file.hook_source.kind;
    settings
        .enabled_plugins
        .extend(enabled_plugin_entries(file));
    let is_in_project = matches!(source_kind, SourceKind::Project | SourceKind::Local);
    let variables = file.get("env").map_or(&[][..], Node::members).iter();
    let variables = variables
        .filter(|member| !(is_in_project && LOCATION_VARIABLES.contains(&member.key.as_str())))
        .filter_map(|member| Some((member.key.clone(), member.node.as_str()?.into())));
    reader.inventory.environment.extend(variables);
    if file.is_rejected {
        return;
    }
    if file.get(status_line::KEY).is_some() {
        settings.status_line_file = Some(file.clone());
    }
    let is_on = |key| file.get(key).and_then(Node::as_bool);
    if let Some(is_on) = is_on("disableAllHooks") {
        settings.all_disabled_by = is_on.then(|| file.clone());
    }
    if source_kind == SourceKind::Managed {
        settings.managed_plugins.extend(
            enabled_plugin_entries(file)
                .filter(|(_, is_on)| *is_on)
                .map(|(id, _)| id),
        );
        if let Some(is_on) = is_on("allowManagedHooksOnly") {
            settings.managed_only_by = is_on.then(|| file.clone());
        }
    }
}

fn report_ignored_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    source_kind: SourceKind,
    folder: &Path,
) {
    let Ok(document) = reader.files.document(path) else {
        return;
    };
    let Some(root) = &document.root else { return };
    let holds_hooks = |node: &Node| {
        node.members().iter().any(|event| {
            event
                .node
                .items()
                .iter()
                .any(|group| group.get("hooks").is_some())
        })
    };
    let Some(events) = [root.get("hooks"), Some(root)]
        .into_iter()
        .flatten()
        .find(|node| holds_hooks(node))
    else {
        return;
    };
    let message = "Claude Code never reads this file, so the hooks in it do not run.";
    let fault = ConfigFault::at_location(
        Kind::NotLoaded,
        &HookSource::settings(source_kind),
        document.location(events.span.start..events.span.start),
        message,
    );
    reader.inventory.faults.push(fault.with_advice(format!(
        "Move them into {}.",
        folder.join("settings.json").display()
    )));
}
