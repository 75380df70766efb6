//! Everything that was found for one host.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_syntax::document::{Location, Span, TextEdit};

use super::{Hook, HookFile, HookSource, Owner, Plugin, VariableFile};
use crate::fs::Files;

#[derive(Debug)]
pub struct Inventory {
    pub host: HostName,
    /// The host's own folder.
    pub config_dir: PathBuf,
    pub home: PathBuf,
    pub project: PathBuf,
    /// Where a session starts: the project, or a folder inside it.
    pub start_dir: PathBuf,
    /// The root of the project's repository and, last, the main checkout of a linked worktree. Never the home.
    pub checkouts: Vec<PathBuf>,
    /// The files and plugins' folders that the host does not load in `start_dir`, and may load when it starts elsewhere.
    pub not_loaded_here: Vec<PathBuf>,
    /// Another host's files and plugins' folders, which this one reads only under a setting that cannot be seen.
    pub maybe_read: Vec<PathBuf>,
    /// Each plugin's id that earlier releases spelt otherwise, with that spelling.
    pub former_names: Vec<(String, String)>,
    /// Whether there is any sign of the host on this machine.
    pub is_host_present: bool,
    /// Where its files were looked for.
    pub searched_paths: Vec<PathBuf>,
    /// False for a host too old to read `args`.
    pub has_exec_form: bool,
    /// True for a host so old that on Windows it never sees exit code 2.
    pub loses_exit_2: bool,
    /// Variables that its settings give to hooks.
    pub environment: Vec<(String, String)>,
    /// The files from which it takes variables for its hooks, the later overriding the earlier.
    pub variable_files: Vec<VariableFile>,
    pub plugins: Vec<Rc<Plugin>>,
    pub hooks: Vec<Rc<Hook>>,
    pub faults: Vec<ConfigFault>,
}

impl Inventory {
    pub fn new(host: HostName, config_dir: PathBuf, home: &Path, project: &Path) -> Self {
        Self {
            host,
            config_dir,
            home: home.to_owned(),
            project: project.to_owned(),
            start_dir: project.to_owned(),
            checkouts: Vec::new(),
            not_loaded_here: Vec::new(),
            maybe_read: Vec::new(),
            former_names: Vec::new(),
            is_host_present: false,
            searched_paths: Vec::new(),
            has_exec_form: false,
            loses_exit_2: false,
            environment: Vec::new(),
            variable_files: Vec::new(),
            plugins: Vec::new(),
            hooks: Vec::new(),
            faults: Vec::new(),
        }
    }

    /// The host is present if its own folder is, or one of `others`.
    pub fn detect_host_presence(
        &mut self,
        files: &Files,
        others: impl IntoIterator<Item = PathBuf>,
    ) {
        self.searched_paths = [self.config_dir.clone()]
            .into_iter()
            .chain(others)
            .collect();
        self.is_host_present = self.searched_paths.iter().any(|path| files.exists(path));
    }

    /// Whether this hook runs only in a session that starts somewhere else than `start_dir`.
    pub fn loads_only_elsewhere(&self, hook: &Hook) -> bool {
        self.not_loaded_here.iter().any(|path| match hook.plugin() {
            Some(plugin) => plugin.root == *path,
            _ => hook.document().path == *path,
        })
    }

    /// Whether it is not known that the host reads this file, or the plugin that `source` is.
    pub fn only_may_read(&self, source: &HookSource, file: &Path) -> bool {
        let own = source.plugin.as_ref().map_or(file, |plugin| &plugin.root);
        self.maybe_read.iter().any(|path| path == own)
    }

    /// The id that earlier releases gave to the hook that has this one, where the two differ.
    pub fn former_id(&self, id: &str) -> Option<String> {
        self.former_names.iter().find_map(|(name, former)| {
            let (skill, rest) = id.split_once(&format!("{name}:"))?;
            let is_whole_name = skill.is_empty() || skill.ends_with('/');
            is_whole_name.then(|| format!("{skill}{former}:{rest}"))
        })
    }

    /// The owner of a file that `source` is or names. `None` when a plugin reaches outside its own folder.
    pub fn owner_of(&self, files: &Files, source: &HookFile, path: &Path) -> Option<Owner> {
        let is_in = |folder: &Path| files.resolves_into(path, folder);
        let is_source = path == source.document.path;
        if let Some(plugin) = &source.hook_source.plugin {
            let is_marketplace_entry = is_source && !path.starts_with(&plugin.root);
            let owner = if is_source {
                source.owner
            } else {
                plugin.owner
            };
            return (is_marketplace_entry || is_in(&plugin.root)).then_some(owner);
        }
        let is_in_project = |project: &PathBuf| is_in(project) && !self.home.starts_with(project);
        Some(if is_source {
            source.owner
        } else if let Some(plugin) = self.plugins.iter().find(|plugin| is_in(&plugin.root)) {
            plugin.owner
        } else if is_in(&self.config_dir) {
            Owner::Machine.unless_shared(files, &self.config_dir, path)
        } else if self
            .checkouts
            .iter()
            .chain([&self.project])
            .any(is_in_project)
        {
            Owner::Shared
        } else if is_in(&self.home) {
            Owner::Machine.unless_shared(files, &self.home, path)
        } else {
            Owner::Administrator
        })
    }

    /// Where the main checkout has, or would have, a file of this linked worktree.
    pub fn in_main_checkout(&self, path: &Path) -> Option<PathBuf> {
        let [worktree, main] = &self.checkouts[..] else {
            return None;
        };
        Some(main.join(path.strip_prefix(worktree).ok()?))
    }
}

/// What a host's reader can see wrong with a file. Each kind is reported by one rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ConfigFaultKind {
    Encoding,
    /// CRLF in a configuration file, which harms no current host.
    LineEnds,
    InvalidJson,
    InvalidEntry,
    /// An entry that the host loads and then cannot start.
    Unstartable,
    /// A setting of which the host complains at each start, and then runs the hooks all the same.
    InvalidSetting,
    /// The file or folder cannot be read, or the host does not read it.
    NotLoaded,
    /// Hooks that do not run because somebody, perhaps unknowingly, chose so.
    SwitchedOff,
    IgnoredField,
    /// A field that the host ignores, without which the hook cannot work.
    IgnoredArguments,
    /// A manifest names the file that is loaded anyway.
    RepeatedFile,
}

#[derive(Debug, Clone)]
pub struct ConfigFault {
    pub kind: ConfigFaultKind,
    pub hook_source: HookSource,
    /// `None` when the file could not be read at all.
    pub file: Option<Rc<HookFile>>,
    pub location: Location,
    pub event: Option<String>,
    pub message: String,
    pub advice: String,
    /// The edits that repair it, where it has only one reading.
    pub edits: Vec<TextEdit>,
}

impl ConfigFault {
    /// A fault of a file or folder as a whole.
    pub fn at_location(
        kind: ConfigFaultKind,
        hook_source: &HookSource,
        location: Location,
        message: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            hook_source: hook_source.clone(),
            file: None,
            location,
            event: None,
            message: message.into(),
            advice: String::new(),
            edits: Vec::new(),
        }
    }

    pub fn at_span(
        kind: ConfigFaultKind,
        file: &Rc<HookFile>,
        span: &Span,
        message: impl Into<String>,
    ) -> Self {
        let location = file.document.location(span.clone());
        Self {
            file: Some(file.clone()),
            ..Self::at_location(kind, &file.hook_source, location, message)
        }
    }

    pub fn with_advice(self, advice: impl Into<String>) -> Self {
        Self {
            advice: advice.into(),
            ..self
        }
    }

    pub fn with_edits(self, edits: impl IntoIterator<Item = TextEdit>) -> Self {
        Self {
            edits: edits.into_iter().collect(),
            ..self
        }
    }
}
