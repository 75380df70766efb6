//! GitHub Copilot CLI, as measured on 1.0.102.

mod install;
mod package;
mod runtime;

use std::path::PathBuf;

use hookwright_protocol::wrapped::WrappedCommand;
use hookwright_protocol::{HostName, Os};
use hookwright_syntax::document::TextEdit;
use serde_json::Value;

use super::package_layout::PackageLayout;
use super::runtime::HostRuntime;
use super::{CommandForm, Host, HostWriter, InstallPaths, Matcher, MatcherSubject, SearchRoots};
use crate::fs::Files;
use crate::model::{Hook, Inventory};
use crate::target::Target;

pub struct Copilot;

impl Host for Copilot {
    fn name(&self) -> HostName {
        HostName::Copilot
    }

    fn config_dir(&self, roots: &SearchRoots) -> PathBuf {
        roots
            .path_from_variable("COPILOT_HOME")
            .unwrap_or_else(|| roots.home.join(".copilot"))
    }

    fn discover(&self, roots: &SearchRoots, _: &Files) -> Inventory {
        roots.empty_inventory(self.name(), self.config_dir(roots))
    }

    fn package_layout(&self) -> &'static PackageLayout {
        &package::LAYOUT
    }

    fn runtime(&self) -> &'static dyn HostRuntime {
        runtime::RUNTIME
    }

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        Some(&Self)
    }

    fn matcher(&self, text: &str, _: MatcherSubject) -> Matcher {
        Matcher::from_javascript_regex(text)
    }

    fn reload_advice(&self, _: bool) -> &'static str {
        "Restart Copilot."
    }

    fn watched_paths(&self, _: &SearchRoots, _: &Inventory) -> Vec<PathBuf> {
        Vec::new()
    }
}

impl HostWriter for Copilot {
    fn rewrite_command(
        &self,
        _: &Hook,
        _: &CommandForm,
        _: &Inventory,
        _: &dyn Target,
    ) -> Vec<TextEdit> {
        Vec::new()
    }

    fn install_paths(&self, inventory: &Inventory) -> InstallPaths {
        install::paths(inventory)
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

    fn how_to_disable(&self, _: &Hook) -> String {
        "Take it out of its file.".into()
    }
}
