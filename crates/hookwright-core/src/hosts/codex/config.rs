//! One layer of configuration, with its `config.toml` and `hooks.json`, and what several layers say together.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use hookwright_protocol::Os;
use hookwright_syntax::document::Node;

use super::hooks_file;
use crate::fs::Files;
use crate::hosts::reader::{AcceptedEncoding, FILE_IS_IGNORED, InventoryReader, OpenedFile};
use crate::model::{ConfigFault, ConfigFaultKind as Kind, Hook, HookSource, Owner, SourceKind};

pub(super) const CONSEQUENCE: &str = "Codex refuses to start";

/// What the layers say together, the later overriding the earlier.
#[derive(Default)]
pub(super) struct CodexConfig {
    /// The user's `config.toml`, which alone holds approvals.
    pub user: Option<OpenedFile>,
    /// Whether each plugin is enabled.
    pub plugins: BTreeMap<String, bool>,
    /// The `.codex` folders of a project that the user has not told Codex to trust.
    pub untrusted: Vec<PathBuf>,
    /// What turns every hook off.
    pub all_disabled_by: Option<ConfigFault>,
    /// What leaves only managed hooks.
    pub managed_only_by: Option<ConfigFault>,
}

impl CodexConfig {
    pub fn switches_off(&self, hook: &Hook) -> bool {
        self.all_disabled_by.is_some()
            || (self.managed_only_by.is_some() && hook.file.hook_source.kind != SourceKind::Managed)
    }

    /// The table of approvals, by each hook's key.
    pub fn approvals(&self) -> Option<&Node> {
        self.user.as_ref()?.get("hooks")?.get("state")
    }

    /// False while the file that holds the approvals cannot be understood.
    pub fn is_parsed(&self) -> bool {
        self.user
            .as_ref()
            .is_none_or(|file| file.file.document.root.is_some())
    }

    pub fn merge_layer(&mut self, file: &OpenedFile) {
        let plugins = file.get("plugins").map_or(&[][..], Node::members).iter();
        let is_enabled =
            |plugin: &Node| plugin.get("enabled").and_then(Node::as_bool) != Some(false);
        self.plugins
            .extend(plugins.map(|member| (member.key.clone(), is_enabled(&member.node))));
        let switch = |node: &Node, message: &str| {
            ConfigFault::at_span(Kind::SwitchedOff, &file.file, &node.span, message)
                .with_advice("If that is not meant, remove the setting.")
        };
        if let Some(node) = file
            .get("features")
            .and_then(|all| all.get("hooks").or(all.get("codex_hooks")))
        {
            let message = "The `hooks` feature is off, so Codex runs no hook at all.";
            self.all_disabled_by = (node.as_bool() == Some(false)).then(|| switch(node, message));
        }
        let is_requirement = file.file.document.path.ends_with("requirements.toml");
        if is_requirement && let Some(node) = file.get("allow_managed_hooks_only") {
            let message = "`allow_managed_hooks_only` is on, so your own hooks and those of your plugins do not run.";
            self.managed_only_by = (node.as_bool() == Some(true)).then(|| switch(node, message));
        }
    }

    /// The nearest entry decides: that of the folder itself, of its work tree, or of the main checkout.
    pub fn trusts(&self, files: &Files, folders: &[&Path], os: Os) -> bool {
        let projects = self
            .user
            .as_ref()
            .and_then(|file| file.get("projects"))
            .map_or(&[][..], Node::members);
        let plain = |path: &str| match os {
            Os::Windows => path
                .trim_start_matches(r"\\?\")
                .replace('/', "\\")
                .to_lowercase(),
            _ => path.to_owned(),
        };
        let level = |folder: PathBuf| {
            let entry = projects
                .iter()
                .find(|entry| plain(&entry.key) == plain(&folder.to_string_lossy()))?;
            entry.node.get_str("trust_level")
        };
        let mut names = folders
            .iter()
            .flat_map(|folder| [folder.to_path_buf(), files.real_path(folder)]);
        names.find_map(level) == Some("trusted")
    }
}

/// Reads one folder's two files, and gives back its `config.toml`.
pub(super) fn read_layer(
    reader: &mut InventoryReader<'_>,
    folder: &Path,
    origin: SourceKind,
    owner: impl Fn(&Path) -> Owner,
) -> Option<OpenedFile> {
    let holder = HookSource::settings(origin);
    let path = folder.join("hooks.json");
    hooks_file::read(reader, &path, &holder, owner(&path));
    read_file(reader, &folder.join("config.toml"), &holder)
}

pub(super) fn read_file(
    reader: &mut InventoryReader<'_>,
    path: &Path,
    holder: &HookSource,
) -> Option<OpenedFile> {
    let file = reader.open(
        path,
        holder,
        Owner::Administrator,
        AcceptedEncoding::Utf8WithOptionalBom,
        CONSEQUENCE,
    )?;
    let first = reader.inventory.faults.len();
    if file
        .get("hooks")
        .is_some_and(|hooks| reader.read_events(&file, hooks))
    {
        for fault in reader.inventory.faults[first..]
            .iter_mut()
            .filter(|d| d.kind == Kind::InvalidEntry)
        {
            fault.message = fault.message.replace(FILE_IS_IGNORED, CONSEQUENCE);
        }
    }
    Some(file)
}
