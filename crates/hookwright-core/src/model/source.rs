//! Where hooks come from: plugins, settings and their files.

use std::path::PathBuf;
use std::rc::Rc;

use hookwright_syntax::document::Document;

use super::owner::Owner;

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
    pub fn settings(kind: SourceKind) -> Self {
        Self {
            kind,
            name: kind.as_str().into(),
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
