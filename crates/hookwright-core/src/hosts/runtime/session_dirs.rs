//! The session in which an event happens: its folders and its variables.

use std::path::{Path, PathBuf};

use hookwright_run::runtime::{Environment, RuntimeFinder};
use serde_json::Value;

/// The same on every run, so that a hook's output can be compared.
pub const SESSION_ID: &str = "00000000-0000-4000-8000-000000000001";

#[derive(Debug, Clone)]
pub struct SessionDirs {
    /// Also the working directory.
    pub project: PathBuf,
    pub home: PathBuf,
    /// Holds the transcript and the host's other files of this session.
    pub session: PathBuf,
    /// Stands in for every plugin's own data folder.
    pub plugin_data: Option<PathBuf>,
    /// The plugin or project that is under test.
    pub root: PathBuf,
    /// The plugins that run from elsewhere than their author's folder.
    pub plugin_copies: Vec<PluginCopy>,
    /// The host's own.
    pub environment: Environment,
}

/// A copy of an author's plugin, in a folder that is named as a host would name it.
#[derive(Debug, Clone)]
pub struct PluginCopy {
    pub source: PathBuf,
    pub folder: PathBuf,
    pub keeps_links: bool,
}

impl SessionDirs {
    /// The folder from which the plugin at `root` runs.
    pub fn running_folder<'a>(&'a self, root: &'a Path) -> &'a Path {
        let copy = self.plugin_copies.iter().find(|copy| copy.source == root);
        copy.map_or(root, |copy| &copy.folder)
    }

    pub fn transcript(&self) -> PathBuf {
        self.session.join("transcript.jsonl")
    }

    /// Each placeholder with the path that it stands for. None lies inside one that comes before it.
    pub fn placeholders(&self) -> Vec<(&'static str, String)> {
        let transcript = self.transcript();
        let folders = [
            ("{{transcript}}", Some(&transcript)),
            ("{{data}}", self.plugin_data.as_ref()),
            ("{{project}}", Some(&self.project)),
            ("{{home}}", Some(&self.home)),
            ("{{root}}", Some(&self.root)),
        ];
        folders
            .into_iter()
            .filter_map(|(name, path)| Some((name, path?.to_string_lossy().into())))
            .collect()
    }

    pub fn expand_placeholders(&self, text: &str) -> String {
        if !text.contains("{{") {
            return text.into();
        }
        self.placeholders()
            .iter()
            .fold(text.into(), |text, (name, path)| text.replace(name, path))
    }

    pub fn expand_placeholders_in_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.expand_placeholders(text),
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.expand_placeholders_in_json(item)),
            Value::Object(fields) => fields
                .values_mut()
                .for_each(|field| self.expand_placeholders_in_json(field)),
            _ => {}
        }
    }

    pub(in crate::hosts) fn finder(&self) -> RuntimeFinder {
        RuntimeFinder::uncached(self.environment.clone(), Vec::new())
    }
}
