//! Hooks in the frontmatter of skills, commands and agents.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use foldhash::HashSet;
use hookwright_syntax::document::Node;

use super::manifest::{SKILLS_DIR_SUFFIX, has_manifest};
use crate::fs::Files;
use crate::hosts::SearchRoots;
use crate::hosts::folder_walk::find_below;
use crate::hosts::package_layout::join_normalized;
use crate::hosts::reader::{AcceptedEncoding, InventoryReader};
use crate::model::{
    ConfigFault, ConfigFaultKind as Kind, HookSource, LoadState, Owner, Plugin, SourceKind,
};

const SKILL_FILE: &str = "SKILL.md";

/// The kinds of file that have a frontmatter, each in a folder of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ComponentKind {
    Skill,
    Command,
    Agent,
}

const COMPONENT_KINDS: [ComponentKind; 3] = [
    ComponentKind::Skill,
    ComponentKind::Command,
    ComponentKind::Agent,
];

impl ComponentKind {
    fn folder(self) -> &'static str {
        match self {
            Self::Skill => "skills",
            Self::Command => "commands",
            Self::Agent => "agents",
        }
    }

    fn singular_name(self) -> &'static str {
        self.folder().trim_end_matches('s')
    }

    /// A command is a skill in a single file.
    fn hook_source(self, file: &Path, plugin: Option<Rc<Plugin>>) -> HookSource {
        let name = if self == Self::Skill {
            file.parent().and_then(Path::file_name)
        } else {
            file.file_stem()
        };
        let source_kind = if self == Self::Agent {
            SourceKind::Agent
        } else {
            SourceKind::Skill
        };
        HookSource {
            kind: source_kind,
            name: format!(
                "{}/{}",
                self.singular_name(),
                name.unwrap_or_default().to_string_lossy()
            ),
            plugin,
        }
    }

    /// The files of this kind in a folder of them.
    fn files_in(self, files: &Files, folder: &Path) -> Vec<PathBuf> {
        if self == Self::Skill {
            return files
                .list(folder)
                .iter()
                .map(|skill| skill.join(SKILL_FILE))
                .collect();
        }
        let is_markdown = |path: &Path| path.extension().is_some_and(|extension| extension == "md");
        find_below(files, folder, |_| false, is_markdown)
    }
}

/// Those of the user and of the project.
pub(super) fn read_user_and_project(reader: &mut InventoryReader<'_>) {
    let files = reader.files;
    let folder = reader.inventory.config_dir.clone();
    let project = reader.inventory.project.join(".claude");
    for component in COMPONENT_KINDS {
        for path in component.files_in(files, &folder.join(component.folder())) {
            let root = path.parent().filter(|skill| has_manifest(files, skill));
            let plugin = reader
                .inventory
                .plugins
                .iter()
                .find(|known| Some(known.root.as_path()) == root)
                .cloned();
            read_file(reader, &path, component.hook_source(&path, plugin), || {
                Owner::Machine.unless_shared(files, &folder, &path)
            });
        }
    }
    for component in COMPONENT_KINDS {
        read_shared(reader, component, &project);
    }
}

/// Those of the folders above the project. A worktree that lacks one of the three folders gets the main checkout's.
pub(super) fn read_ancestor_folders(reader: &mut InventoryReader<'_>, roots: &SearchRoots) {
    for component in COMPONENT_KINDS {
        for folder in roots.project_and_above().skip(1) {
            read_shared(reader, component, &folder.join(".claude"));
        }
        if let (Some(worktree), Some(main)) = (&roots.repository, &roots.main_checkout)
            && !reader
                .files
                .exists(&worktree.join(".claude").join(component.folder()))
        {
            read_shared(reader, component, &main.join(".claude"));
        }
    }
}

fn read_shared(reader: &mut InventoryReader<'_>, component: ComponentKind, folder: &Path) {
    if reader.files.real_path(folder) == reader.files.real_path(&reader.inventory.config_dir) {
        return;
    }
    for path in component.files_in(reader.files, &folder.join(component.folder())) {
        read_file(reader, &path, component.hook_source(&path, None), || {
            Owner::Shared
        });
    }
}

/// `declarations` are the plugin's manifest and its entry in a marketplace, which can each name more places.
pub(super) fn read_plugin(
    reader: &mut InventoryReader<'_>,
    plugin: &Rc<Plugin>,
    declarations: &[&Node],
) {
    for component in COMPONENT_KINDS {
        for path in files_of_plugin(reader.files, plugin, component, declarations) {
            let first = reader.inventory.hooks.len();
            let mut hook_source = component.hook_source(&path, Some(plugin.clone()));
            if path.parent() == Some(&plugin.root) && component == ComponentKind::Skill {
                // An installed plugin's folder is named after its version, and an id must outlast an update.
                hook_source.name = "skill".into();
            }
            hook_source.name = format!("{}/{}", hook_source.name, plugin.id);
            read_file(reader, &path, hook_source, || plugin.owner);
            if let Some(hook) = reader.inventory.hooks.get(first).cloned()
                && component != ComponentKind::Skill
            {
                let message = format!(
                    "Claude Code does not run hooks in the frontmatter of a plugin's {}.",
                    component.singular_name()
                );
                let fault =
                    ConfigFault::at_span(Kind::SwitchedOff, &hook.file, &hook.entry.span, message);
                reader
                    .inventory
                    .faults
                    .push(fault.with_advice("Its author should move them to hooks/hooks.json."));
                reader.set_load_state(first, LoadState::Disabled, |_| true);
            }
        }
    }
}

fn files_of_plugin(
    files: &Files,
    plugin: &Plugin,
    component: ComponentKind,
    declarations: &[&Node],
) -> Vec<PathBuf> {
    let default = plugin.root.join(component.folder());
    let stays_inside = |name: &&str| {
        Path::new(name)
            .components()
            .all(|step| matches!(step, Component::CurDir | Component::Normal(_)))
    };
    let named = declarations
        .iter()
        .filter_map(|node| node.get(component.folder()))
        .flat_map(Node::one_or_many);
    let mut named_paths: Vec<_> = named
        .filter_map(Node::as_str)
        .filter(stays_inside)
        .map(|name| join_normalized(&plugin.root, name))
        .collect();
    if component == ComponentKind::Skill
        && named_paths.is_empty()
        && !files.exists(&default)
        && files.is_file(&plugin.root.join(SKILL_FILE))
    {
        named_paths.push(plugin.root.clone());
    }
    let mut found = component.files_in(files, &default);
    for named_path in named_paths {
        match component {
            ComponentKind::Skill if files.is_file(&named_path.join(SKILL_FILE)) => {
                found.push(named_path.join(SKILL_FILE))
            }
            ComponentKind::Command | ComponentKind::Agent if files.is_file(&named_path) => {
                found.push(named_path)
            }
            _ => found.extend(component.files_in(files, &named_path)),
        }
    }
    // The top of a plugin that lies among the skills is read as one of those.
    let is_among_skills = plugin.id.ends_with(SKILLS_DIR_SUFFIX)
        || plugin
            .root
            .parent()
            .is_some_and(|up| up.ends_with(".claude/skills"));
    let mut seen = HashSet::default();
    if is_among_skills {
        seen.insert(plugin.root.join(SKILL_FILE));
    }
    found.retain(|path| seen.insert(path.clone()));
    found
}

pub(in crate::hosts) fn read_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    hook_source: HookSource,
    owner: impl FnOnce() -> Owner,
) {
    let declares_hooks = |bytes: &[u8]| {
        memchr::memmem::find(bytes, b"\nhooks:").is_some() || memchr::memchr(0, bytes).is_some()
    };
    if !reader
        .files
        .read(path)
        .is_ok_and(|bytes| declares_hooks(&bytes))
    {
        return;
    }
    let file = reader.open(
        path,
        &hook_source,
        owner(),
        AcceptedEncoding::Utf8WithOptionalBom,
        "its hooks do not run",
    );
    if let Some(file) = &file
        && let Some(hooks) = file.get("hooks")
        && hooks.is_object()
    {
        reader.read_events(file, hooks);
    }
}
