//! The hooks of the administrator, the user and the project, and the settings that bear on them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::keys::entry::HOOKS;
use hookwright_protocol::keys::layout::{
    AGENTS_FOLDER, HOOKS_FILE, HOOKS_FOLDER, LOCAL_SETTINGS, SETTINGS,
};
use hookwright_syntax::document::{Document, Location, Node};

use super::folders::files_below;
use super::hooks_file::{self, DISABLE_ALL};
use crate::hosts::SearchRoots;
use crate::hosts::claude::read_frontmatter;
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader, OpenedFile};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, Hook, HookSource, Owner, SourceKind};

/// The folders of a project that hold settings, the later overriding the earlier.
const SETTINGS_FOLDERS: [&str; 2] = [".claude", ".github/copilot"];

/// What the settings files say together, the later overriding the earlier.
#[derive(Default, Clone)]
pub(super) struct CopilotSettings {
    pub enabled_plugins: BTreeMap<String, bool>,
    /// The folder of each marketplace that lies on this machine.
    pub local_marketplaces: BTreeMap<String, PathBuf>,
    /// What turns off every hook but the administrator's.
    pub all_disabled_by: Option<ConfigFault>,
}

impl CopilotSettings {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        self.all_disabled_by.is_some() && hook.file.hook_source.kind != SourceKind::Managed
    }

    /// `base` is the folder from which the file's relative paths start.
    fn merge_layer(&mut self, file: &OpenedFile, base: &Path) {
        let members = |key| file.get(key).map_or(&[][..], Node::members);
        for member in members("enabledPlugins") {
            let is_on = member.node.as_bool().unwrap_or(true);
            self.enabled_plugins.insert(member.key.clone(), is_on);
        }
        for member in members("extraKnownMarketplaces") {
            if let Some(source) = member.node.get("source")
                && source.get_str("source") == Some("directory")
                && let Some(path) = source.get_str("path")
            {
                self.local_marketplaces
                    .insert(member.key.clone(), join_normalized(base, path));
            }
        }
        if let Some(node) = file.get(DISABLE_ALL).filter(|_| !file.is_rejected) {
            let message = format!("`{DISABLE_ALL}` is on, so Copilot CLI runs none of your hooks.");
            let fault = ConfigFault::at_span(Kind::SwitchedOff, &file.file, &node.span, message);
            self.all_disabled_by = (node.as_bool() == Some(true))
                .then(|| fault.with_advice("If that is not meant, remove the setting."));
        }
    }
}

pub(super) fn read_user(reader: &mut InventoryReader<'_>) -> CopilotSettings {
    let files = reader.files;
    let folder = reader.inventory.config_dir.clone();
    let owner_of = |path: &Path| Owner::Machine.unless_shared(files, &folder, path);
    let hooks_folder = folder.join(HOOKS_FOLDER);
    hooks_file::read_folder(reader, &hooks_folder, SourceKind::User, owner_of);
    let mut settings = CopilotSettings::default();
    let path = folder.join(SETTINGS);
    if let Some(file) = read_file(reader, &path, SourceKind::User, owner_of(&path)) {
        settings.merge_layer(&file, &folder);
    }
    read_agents(reader, &folder, owner_of);
    for name in [HOOKS_FILE, LOCAL_SETTINGS] {
        report_ignored_file(reader, &folder.join(name), &hooks_folder);
    }
    settings
}

/// Reads the project's hooks, and lays its settings over `settings`. `local_owner` tells who owns a local settings file.
pub(super) fn read_project(
    reader: &mut InventoryReader<'_>,
    settings: &mut CopilotSettings,
    local_owner: impl Fn(&Path) -> Owner,
) {
    let project = reader.inventory.project.clone();
    let github = project.join(".github");
    let hooks_folder = github.join(HOOKS_FOLDER);
    hooks_file::read_folder(reader, &hooks_folder, SourceKind::Project, |_| {
        Owner::Shared
    });
    for folder in SETTINGS_FOLDERS.map(|name| join_normalized(&project, name)) {
        let local = folder.join(LOCAL_SETTINGS);
        let layers = [
            (SourceKind::Project, Owner::Shared, folder.join(SETTINGS)),
            (SourceKind::Local, local_owner(&local), local),
        ];
        for (kind, owner, path) in layers {
            if let Some(file) = read_file(reader, &path, kind, owner) {
                settings.merge_layer(&file, &project);
            }
        }
    }
    read_agents(reader, &github, |_| Owner::Shared);
}

pub(super) fn read_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    kind: SourceKind,
    owner: Owner,
) -> Option<OpenedFile> {
    let bytes = reader.files.read(path);
    if bytes.is_ok_and(|bytes| bytes.trim_ascii().is_empty()) {
        return None;
    }
    let accepted = match kind {
        SourceKind::User => AcceptedEncoding::Utf8WithOptionalBomAndComments,
        _ => AcceptedEncoding::PlainUtf8,
    };
    let consequence = "Copilot CLI ignores every hook and setting in it";
    let source = HookSource::settings(kind);
    let file = reader.open(path, &source, owner, accepted, consequence)?;
    reader.check_duplicate_keys(&file.file, file.file.document.root.as_ref()?);
    if let Some(hooks) = file.get(HOOKS) {
        reader.read_events(&file, hooks);
    }
    Some(file)
}

/// An agent's hooks run while that agent is chosen.
fn read_agents(reader: &mut InventoryReader<'_>, folder: &Path, owner_of: impl Fn(&Path) -> Owner) {
    for path in files_below(reader.files, &folder.join(AGENTS_FOLDER), ".md") {
        read_agent(reader, &path, owner_of(&path));
    }
}

pub(super) fn read_agent(reader: &mut InventoryReader<'_>, path: &Path, owner: Owner) {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let source = HookSource {
        kind: SourceKind::Agent,
        name: format!("agent/{}", stem.trim_end_matches(".agent")),
        plugin: None,
    };
    read_frontmatter(reader, path, source, || owner);
}

fn report_ignored_file(reader: &mut InventoryReader<'_>, path: &Path, hooks_folder: &Path) {
    let document = reader.files.document(path);
    if !document.is_ok_and(|document| document.get(HOOKS).is_some()) {
        return;
    }
    let fault = ConfigFault::at_location(
        Kind::NotLoaded,
        &HookSource::settings(SourceKind::User),
        Location::file(path),
        "Copilot CLI never reads hooks from this file, so they do not run.",
    );
    let advice = format!("Move them to a file in {}.", hooks_folder.display());
    reader.inventory.faults.push(fault.with_advice(advice));
}

/// Whether the user has trusted the project, or a folder above it.
pub(super) fn is_project_trusted(
    reader: &InventoryReader<'_>,
    roots: &SearchRoots,
    record: Option<&Rc<Document>>,
) -> bool {
    let trusted = record.and_then(|record| record.get("trustedFolders")?.as_strings());
    let holds_project = |folder: &String| {
        let folder = Path::new(folder);
        folder.is_absolute()
            && reader
                .files
                .resolves_into(&reader.inventory.project, folder)
    };
    roots.environment.var_str("COPILOT_ALLOW_ALL") == Some("true")
        || trusted.iter().flatten().any(holds_project)
}
