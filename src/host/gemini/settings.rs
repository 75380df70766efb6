//! System, user and project settings, in which comments are allowed.

use std::path::{Path, PathBuf};

use hookwright_run::machine::Os;

use super::events::EVENTS;
use crate::document::{Node, Place};
use crate::hook::{Defect, DefectKind as Kind, Holder, Hook, Origin, Owner};
use crate::host::reader::{Opened, Reader, Reads};
use crate::host::{Places, subfolder, worktree};

/// How many stray keys among one file's events are reported.
const MAX_REPORTED: usize = 20;

/// What the settings files say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct Settings {
    /// The hooks that `/hooks disable` has switched off: by name, or by command when they have none.
    disabled: Vec<String>,
    /// What turns every hook off.
    no_hooks: Option<Defect>,
}

impl Settings {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        let name = hook
            .handler
            .text("name")
            .filter(|name| !name.is_empty())
            .or(hook.handler.text("command"));
        let root = hook
            .plugin()
            .map(|plugin| plugin.root.to_string_lossy())
            .unwrap_or_default();
        self.no_hooks.is_some()
            || name.is_some_and(|name| {
                self.disabled
                    .contains(&name.replace("${extensionPath}", &root))
            })
    }

    fn take_in(&mut self, file: &Opened) {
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
            let defect = Defect::within(Kind::SwitchedOff, &file.source, &node.span, message);
            self.no_hooks = (node.as_bool() == Some(false))
                .then(|| defect.advise("If that is not meant, remove the setting."));
        }
    }
}

pub(super) fn system_file(places: &Places) -> PathBuf {
    places
        .folder("GEMINI_CLI_SYSTEM_SETTINGS_PATH")
        .unwrap_or_else(|| {
            let folder = places.system(match places.environment.os() {
                Os::Linux => "/etc/gemini-cli",
                Os::Macos => "/Library/Application Support/GeminiCli",
                Os::Windows => r"C:\ProgramData\gemini-cli",
            });
            folder.join("settings.json")
        })
}

pub(super) fn read(reader: &mut Reader<'_>, places: &Places) -> Settings {
    let (files, folder, system) = (
        reader.files,
        reader.inventory.folder.clone(),
        system_file(places),
    );
    let defaults = places
        .folder("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
        .unwrap_or_else(|| system.with_file_name("system-defaults.json"));
    let user = folder.join("settings.json");
    let is_home = files.real(&places.project.join(".gemini")) == files.real(&folder);
    let read_project_here = |reader: &mut Reader<'_>| {
        let path = places.project.join(".gemini").join("settings.json");
        worktree::note_if_lacking(reader, &path, Origin::Project);
        let file = read_project(reader, &places.project);
        subfolder::note_not_loaded(reader, &path, "Gemini CLI");
        if places.start == places.project {
            file
        } else {
            None
        }
    };
    let layers = [
        read_file(reader, &defaults, Origin::Managed, Owner::Administrator),
        read_file(
            reader,
            &user,
            Origin::User,
            Owner::Machine.unless_shared(files, &folder, &user),
        ),
        (!is_home).then(|| read_project_here(reader)).flatten(),
        read_file(reader, &system, Origin::Managed, Owner::Administrator),
    ];
    never_read(reader, &folder, Origin::User);
    let mut settings = Settings::default();
    layers
        .iter()
        .flatten()
        .for_each(|file| settings.take_in(file));
    reader.inventory.defects.extend(settings.no_hooks.clone());
    settings
}

pub(super) fn read_project(reader: &mut Reader<'_>, project: &Path) -> Option<Opened> {
    let folder = project.join(".gemini");
    never_read(reader, &folder, Origin::Project);
    read_file(
        reader,
        &folder.join("settings.json"),
        Origin::Project,
        Owner::Shared,
    )
}

pub(super) fn read_file(
    reader: &mut Reader<'_>,
    path: &Path,
    origin: Origin,
    owner: Owner,
) -> Option<Opened> {
    let loss = "Gemini CLI refuses to start";
    let file = reader.open(
        path,
        &Holder::settings(origin),
        owner,
        Reads::PlainUtf8WithComments,
        loss,
    )?;
    let root = file.source.document.root.as_ref()?;
    reader.repeated_keys(&file.source, root);
    if let Some(hooks) = root.get("hooks") {
        reader.events(&file, hooks);
        settings_among_events(reader, &file, hooks);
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
        let defect = Defect::within(Kind::InvalidEntry, &file.source, &member.key_span, message);
        reader
            .inventory
            .defects
            .push(defect.advise("Move it inside \"hooks\": { ... }."));
    }
    Some(file)
}

/// Gemini CLI 0.72.0 wants a list under every key of `hooks`. It complains of anything else, and goes on.
fn settings_among_events(reader: &mut Reader<'_>, file: &Opened, hooks: &Node) {
    let is_reported = |reader: &Reader<'_>, node: &Node| {
        let mut defects = reader.inventory.defects.iter();
        defects.any(|defect| {
            defect.place.file == file.source.document.path && defect.place.span == node.span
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
            member.node.describe()
        );
        let defect = Defect::within(
            Kind::InvalidSetting,
            &file.source,
            &member.key_span,
            message,
        );
        // Only a switch that is on says nothing that its removal would lose.
        let defect = if !reader.schema.is_setting(&member.key) {
            defect.advise("Make it a // comment, or remove it.")
        } else if member.node.as_bool() == Some(member.key != "disabled") {
            defect
                .advise("Remove it.")
                .mend(file.source.document.remove(hooks, &member.key))
        } else {
            defect.advise("Move it into `hooksConfig`, or remove it.")
        };
        reader.inventory.defects.push(defect);
    }
}

/// The name that Codex reads in its own folder.
fn never_read(reader: &mut Reader<'_>, folder: &Path, origin: Origin) {
    let path = folder.join("hooks.json");
    if reader.files.is_file(&path) {
        let message = "Gemini CLI never reads this file, so the hooks in it do not run.";
        let defect = Defect::at(
            Kind::Unread,
            &Holder::settings(origin),
            Place::file(&path),
            message,
        );
        let advice = format!("Move them into {}.", folder.join("settings.json").display());
        reader.inventory.defects.push(defect.advise(advice));
    }
}
