//! Cursor, from its documentation and source.

mod package;

use std::path::PathBuf;

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use super::package_layout::PackageLayout;
use super::runtime::HostRuntime;
use super::{CommandForm, Host, InstallPaths, Matcher, MatcherSubject, SearchRoots};
use crate::fs::Files;
use crate::model::{Hook, Inventory};
use crate::target::Target;

pub struct Cursor;

impl Host for Cursor {
    fn name(&self) -> HostName {
        HostName::Cursor
    }

    fn config_dir(&self, roots: &SearchRoots) -> PathBuf {
        roots.home.join(".cursor")
    }

    fn discover(&self, roots: &SearchRoots, _: &Files) -> Inventory {
        roots.empty_inventory(self.name(), self.config_dir(roots))
    }

    fn package_layout(&self) -> &'static PackageLayout {
        &package::LAYOUT
    }

    fn runtime(&self) -> &'static dyn HostRuntime {
        &super::claude::Claude
    }

    fn matcher(&self, text: &str, _: MatcherSubject) -> Matcher {
        Matcher::from_javascript_regex(text)
    }

    fn how_to_disable(&self, _: &Hook) -> String {
        "Take it out of its file.".into()
    }

    fn rewrite_command(
        &self,
        _: &Hook,
        _: &CommandForm,
        _: &Inventory,
        _: &dyn Target,
    ) -> Vec<TextEdit> {
        Vec::new()
    }

    fn reload_advice(&self, _: bool) -> &'static str {
        "Restart Cursor."
    }

    fn watched_paths(&self, _: &SearchRoots, _: &Inventory) -> Vec<PathBuf> {
        Vec::new()
    }

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths {
        InstallPaths {
            hooks_file: inventory.config_dir.join("hooks.json"),
            manifest: None,
            skill: inventory
                .config_dir
                .join("skills")
                .join("hookwright")
                .join("SKILL.md"),
            prompt_event: "beforeSubmitPrompt",
            stop_events: &[],
        }
    }

    fn vendored_handler_fields(
        &self,
        _: &WrappedCommand,
        _: &str,
        _: Os,
        _: bool,
    ) -> Vec<(&'static str, Value)> {
        Vec::new()
    }
}
