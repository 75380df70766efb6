//! System, user and project settings, in which comments are allowed.

use std::path::{Path, PathBuf};

use hookwright_protocol::HostName;
use hookwright_protocol::Os;
use hookwright_syntax::document::{Location, Node};

use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::hosts::{SearchRoots, subfolder, worktree};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, Hook, HookSource, Owner, SourceKind};

/// How many stray keys among one file's events are reported.
const MAX_REPORTED: usize = 20;

/// What the settings files say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct GeminiSettings {
    /// The hooks that `/hooks disable` has switched off: by name, or by command when they have none.
    disabled: Vec<String>,
    /// What turns every hook off.
    all_disabled_by: Option<ConfigFault>,
}

impl GeminiSettings {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        let name = hook
            .entry
            .get_str("name")
            .filter(|name| !name.is_empty())
            .or(hook.entry.get_str("command"));
        let root = hook
            .plugin()
            .map(|plugin| plugin.root.to_string_lossy())
            .unwrap_or_default();
        self.all_disabled_by.is_some()
            || name.is_some_and(|name| {
                self.disabled
                    .contains(&name.replace("${extensionPath}", &root))
            })
    }

    fn merge_layer(&mut self, file: &OpenedFile) {
        let Some(config) = file.get("hooksConfig") else {
            return;
        };
        self.disabled.extend(
            config
                .get("disabled")
                .and_then(Node::as_strings)
                .unwrap_or_default(),
        );
        if let Some(node) = config.get("enabled") {
            let message = "`hooksConfig.enabled` is off, so Gemini CLI runs no hook at all.";
            let fault = ConfigFault::at_span(Kind::SwitchedOff, &file.file, &node.span, message);
            self.all_disabled_by = (node.as_bool() == Some(false))
                .then(|| fault.with_advice("If that is not meant, remove the setting."));
        }
    }
}

pub(super) fn system_file(roots: &SearchRoots) -> PathBuf {
    roots
        .path_from_variable("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| {
            let folder = roots.system_path(match roots.environment.os() {
                Os::Linux => "/etc/gemini-cli",
                Os::Macos => "/Library/Application Support/GeminiCli",
                Os::Windows => r"C:\ProgramData\gemini-cli",
            });
            folder.join("settings.json")
        })
}

pub(super) fn read(reader: &mut InventoryReader<'_>, roots: &SearchRoots) -> GeminiSettings {
    let files = reader.files;
    let folder = reader.inventory.config_dir.clone();
    let system = system_file(roots);
    let defaults = roots
        .path_from_variable("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let user = folder.join("settings.json");
    let is_home = files.real_path(&roots.project.join(".gemini")) == files.real_path(&folder);
    let read_project_here = |reader: &mut InventoryReader<'_>| {
        let path = roots.project.join(".gemini").join("settings.json");
        worktree::report_missing_in_worktree(reader, &path, SourceKind::Project);
        let file = read_project(reader, &roots.project);
        subfolder::report_not_loaded(reader, &path, "Gemini CLI");
        if roots.start_dir == roots.project {
            file
        } else {
            None
        }
    };
    let layers = [
        read_file(reader, &defaults, SourceKind::Managed, Owner::Administrator),
        read_file(
            reader,
            &user,
            SourceKind::User,
            Owner::Machine.unless_shared(files, &folder, &user),
        ),
        if is_home {
            None
        } else {
            read_project_here(reader)
        },
        read_file(reader, &system, SourceKind::Managed, Owner::Administrator),
    ];
    report_ignored_file(reader, &folder, SourceKind::User);
    let mut settings = GeminiSettings::default();
    layers
        .iter()
        .flatten()
        .for_each(|file| settings.merge_layer(file));
    reader
        .inventory
        .faults
        .extend(settings.all_disabled_by.clone());
    settings
}

pub(super) fn read_project(reader: &mut InventoryReader<'_>, project: &Path) -> Option<OpenedFile> {
    let folder = project.join(".gemini");
    report_ignored_file(reader, &folder, SourceKind::Project);
    read_file(
        reader,
        &folder.join("settings.json"),
        SourceKind::Project,
        Owner::Shared,
    )
}

pub(super) fn read_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    source_kind: SourceKind,
    owner: Owner,
) -> Option<OpenedFile> {
    let consequence = "Gemini CLI refuses to start";
    let file = reader.open(
        path,
        &HookSource::settings(source_kind),
        owner,
        AcceptedEncoding::PlainUtf8WithComments,
        consequence,
    )?;
    let root = file.file.document.root.as_ref()?;
    reader.check_duplicate_keys(&file.file, root);
    if let Some(hooks) = root.get("hooks") {
        reader.read_events(&file, hooks);
        check_non_event_keys(reader, &file, hooks);
    }
    for member in root.members().iter().filter(|member| {
        HostName::Gemini
            .spec()
            .events
            .iter()
            .any(|event| event.name == member.key)
    }) {
        let message = format!(
            "`{}` is outside the `hooks` object, so its hooks never run.",
            member.key
        );
        let fault = ConfigFault::at_span(Kind::InvalidEntry, &file.file, &member.key_span, message);
        reader
            .inventory
            .faults
            .push(fault.with_advice("Move it inside \"hooks\": { ... }."));
    }
    Some(file)
}

/// Gemini CLI 0.72.0 wants a list under every key of `hooks`. It complains of anything else, and goes on.
fn check_non_event_keys(reader: &mut InventoryReader<'_>, file: &OpenedFile, hooks: &Node) {
    let is_reported = |reader: &InventoryReader<'_>, node: &Node| {
        let mut faults = reader.inventory.faults.iter();
        faults.any(|fault| {
            fault.location.file == file.file.document.path && fault.location.span == node.span
        })
    };
    for member in hooks
        .members()
        .iter()
        .filter(|member| !member.node.is_array())
        .take(MAX_REPORTED)
    {
        if is_reported(reader, &member.node) {
            continue;
        }
        let message = format!(
            "`hooks.{}` is {} where a list belongs, so Gemini CLI ignores it and reports an invalid configuration at each start.",
            member.key,
            member.node.describe_type()
        );
        let fault =
            ConfigFault::at_span(Kind::InvalidSetting, &file.file, &member.key_span, message);
        // Only a switch that is on says nothing that its removal would lose.
        let fault = if !reader.schema.is_setting(&member.key) {
            fault.with_advice("Make it a // comment, or remove it.")
        } else if member.node.as_bool() == Some(member.key != "disabled") {
            fault
                .with_advice("Remove it.")
                .with_edits(file.file.document.remove_member(hooks, &member.key))
        } else {
            fault.with_advice("Move it into `hooksConfig`, or remove it.")
        };
        reader.inventory.faults.push(fault);
    }
}

/// The name that Codex reads in its own folder.
fn report_ignored_file(reader: &mut InventoryReader<'_>, folder: &Path, source_kind: SourceKind) {
    let path = folder.join("hooks.json");
    if reader.files.is_file(&path) {
        let message = "Gemini CLI never reads this file, so the hooks in it do not run.";
        let fault = ConfigFault::at_location(
            Kind::NotLoaded,
            &HookSource::settings(source_kind),
            Location::file(&path),
            message,
        );
        let advice = format!("Move them into {}.", folder.join("settings.json").display());
        reader.inventory.faults.push(fault.with_advice(advice));
    }
}
