//! The model: the hooks that a host has, where each is declared, and what it runs.

mod command;
mod finding;
mod inventory;
mod owner;
mod repair;
mod rule;

use std::path::PathBuf;
use std::rc::Rc;

use hookwright_protocol::HostName;
use hookwright_protocol::wrapped::{OriginalCommand, parse_hookwright_command_line};
use hookwright_syntax::document::{Document, Location, Node, Span};
use sha2::{Digest, Sha256};

pub use command::{
    BuiltInHook, BuiltInKind, HookCommand, HookInvocation, Substitution, WorkingDirPolicy, Wrapper,
};
pub use finding::Finding;
pub use inventory::{ConfigFault, ConfigFaultKind, Inventory};
pub use owner::Owner;
pub use repair::{LauncherNeeds, Repair, RepairAction};
pub use rule::{InSharedFile, Rule, Severity, StartFailure, Superseded, Unattended};

/// The kind of place that declares a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SourceKind {
    User,
    Project,
    Local,
    Managed,
    Plugin,
    Skill,
    Agent,
}

impl SourceKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Project => "project",
            Self::Local => "local",
            Self::Managed => "managed",
            Self::Plugin => "plugin",
            Self::Skill => "skill",
            Self::Agent => "agent",
        }
    }

    pub fn is_settings(self) -> bool {
        matches!(
            self,
            Self::User | Self::Project | Self::Local | Self::Managed
        )
    }
}

#[derive(Debug)]
pub struct Plugin {
    /// As the host's own commands take it, such as `name@marketplace`.
    pub id: String,
    /// The folder that really runs.
    pub root: PathBuf,
    pub data_dir: PathBuf,
    pub owner: Owner,
    /// `None` when no settings that apply here mention it; another project's may.
    pub enabled: Option<bool>,
}

/// Whose hooks these are, in the user's terms.
#[derive(Debug, Clone)]
pub struct HookSource {
    pub kind: SourceKind,
    /// The first part of its hooks' ids: a plugin's id, `user`, `skill/NAME`.
    pub name: String,
    pub plugin: Option<Rc<Plugin>>,
}

impl HookSource {
    pub fn settings(origin: SourceKind) -> Self {
        Self {
            kind: origin,
            name: origin.as_str().into(),
            plugin: None,
        }
    }

    pub fn plugin(plugin: &Rc<Plugin>) -> Self {
        Self {
            kind: SourceKind::Plugin,
            name: plugin.id.clone(),
            plugin: Some(plugin.clone()),
        }
    }

    /// Such as "plugin demo@market" or "user settings".
    pub fn display_name(&self) -> String {
        match self.kind {
            SourceKind::Plugin => format!("plugin {}", self.name),
            SourceKind::Skill | SourceKind::Agent => self.name.replacen('/', " ", 1),
            _ => format!("{} settings", self.name),
        }
    }

    pub fn is_disabled(&self) -> bool {
        self.plugin
            .as_ref()
            .is_some_and(|plugin| plugin.enabled == Some(false))
    }
}

/// A file that declares hooks.
#[derive(Debug)]
pub struct HookFile {
    pub hook_source: HookSource,
    pub document: Rc<Document>,
    pub owner: Owner,
}

/// Whether the host takes a hook in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoadState {
    Loaded,
    /// A defect in its file or its entry loses it.
    Rejected,
    /// Somebody chose that it should not run: a disabled plugin, hooks switched off, a replaced event.
    Disabled,
}

/// Whether the user has let a hook run, on a host that asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Approval {
    NotNeeded,
    Given,
    Missing,
    /// It was given to the hook that then stood in this position, which was different.
    HookChanged,
    /// It was given before some file of the hook's plugin changed.
    PluginChanged,
    /// The plugin holds a link or an unreadable file, so the host cannot tell whether it has changed.
    Unapprovable,
    /// The host does not look at this project's hooks.
    UntrustedProject,
    /// The record of approvals cannot be read.
    Unknown,
}

impl Approval {
    /// `None` where no approval is asked for.
    pub fn as_str(self) -> Option<&'static str> {
        Some(match self {
            Self::NotNeeded => return None,
            Self::Given => "given",
            Self::Missing => "missing",
            Self::HookChanged | Self::PluginChanged => "changed",
            Self::Unapprovable => "impossible",
            Self::UntrustedProject => "untrusted-project",
            Self::Unknown => "unknown",
        })
    }
}

#[derive(Debug, Clone)]
pub struct Hook {
    /// `OWNER:EVENT:HASH`, which survives a repair, a reordering and a plugin update. No two hosts share one.
    pub id: String,
    pub host: HostName,
    pub file: Rc<HookFile>,
    pub event: String,
    /// The object that maps events to their groups.
    pub event_map: Rc<Node>,
    pub matcher: Option<Node>,
    pub handler: Node,
    /// `None` for the handler types that start no process.
    pub command: Option<HookCommand>,
    pub load_state: LoadState,
    pub approval: Approval,
}

impl Hook {
    pub fn document(&self) -> &Rc<Document> {
        &self.file.document
    }

    pub fn plugin(&self) -> Option<&Rc<Plugin>> {
        self.file.hook_source.plugin.as_ref()
    }

    pub fn location(&self, span: &Span) -> Location {
        self.document().location(span.clone())
    }

    pub fn matcher_text(&self) -> &str {
        self.matcher
            .as_ref()
            .and_then(Node::as_str)
            .unwrap_or_default()
    }

    /// The handler's `type`.
    pub fn handler_type(&self) -> &str {
        self.handler.get_str("type").unwrap_or("command")
    }

    pub fn wrapper(&self) -> Option<&Wrapper> {
        self.command.as_ref()?.wrapper.as_ref()
    }

    pub fn built_in(&self) -> Option<BuiltInHook> {
        self.command.as_ref()?.built_in()
    }

    /// Whether `hookwright install` registered it.
    pub fn is_installed_by_us(&self) -> bool {
        self.command.as_ref().is_some_and(is_written_by_install)
    }

    pub fn is_switched_off(&self) -> bool {
        self.wrapper()
            .is_some_and(|wrapper| wrapper.wrapped.options.off)
    }

    /// What the hook does, in one text: the author's command, or a URL, tool or prompt.
    pub fn summary(&self) -> String {
        match self.command.as_ref().map(|command| &command.original) {
            Some(OriginalCommand::ShellForm(text)) => text.clone(),
            Some(OriginalCommand::ExecForm(words)) => words.join(" "),
            None => {
                let fields =
                    ["url", "server", "tool", "prompt"].map(|key| self.handler.get_str(key));
                fields.into_iter().flatten().collect::<Vec<_>>().join(" ")
            }
        }
    }

    /// The id of the hook as its file has it now. After a text repair the journal knows the first one.
    pub fn derive_id(&self) -> String {
        self.qualify_id(self.base_id())
    }

    /// The id that its matcher and command alone give. Release 0.1 had no other.
    pub fn base_id(&self) -> String {
        let hash = short_hash(&[self.matcher_text(), &self.summary()]);
        [self.file.hook_source.name.as_str(), &self.event, &hash].join(":")
    }

    /// Whether this is its id, or the one that release 0.1 derived for it.
    pub fn has_id(&self, id: &str) -> bool {
        self.id == id || self.base_id() == id
    }

    /// Tells it from the hooks of other hosts, and those with other conditions, that have the same plain id.
    pub fn qualify_id(&self, plain: String) -> String {
        let condition = self.handler.get_str("if").unwrap_or_default();
        match plain.rsplit_once(':') {
            Some((start, hash)) if self.host != HostName::Claude || !condition.is_empty() => {
                format!(
                    "{start}:{}",
                    short_hash(&[hash, self.host.as_str(), condition])
                )
            }
            _ => plain,
        }
    }
}

fn short_hash(parts: &[&str]) -> String {
    let hash = Sha256::digest(parts.join("\0"));
    format!(
        "{:08x}",
        u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]])
    )
}

/// Whether it is, word for word, one of the calls that `hookwright install` registers.
pub fn is_written_by_install(command: &HookCommand) -> bool {
    if command.wrapper.is_some() || !command.built_in().is_some_and(|own| own.is_installed()) {
        return false;
    }
    let args = match &command.original {
        OriginalCommand::ShellForm(line) => parse_hookwright_command_line(line)
            .map(|(_, args)| args)
            .unwrap_or_default(),
        OriginalCommand::ExecForm(words) => words[1..].to_vec(),
    };
    matches!(
        args.iter().map(String::as_str).collect::<Vec<_>>()[..],
        ["heal", "--announce" | "--changed-only", "--from", _]
            | ["guard", "stop", "--host", _]
            | ["guard", "stop", "--host", _, "--observe"]
    )
}
