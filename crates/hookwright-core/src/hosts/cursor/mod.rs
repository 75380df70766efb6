//! Cursor, from its documentation and source.

mod package;

use std::path::PathBuf;

use hookwright_protocol::HostName;

use super::package_layout::PackageLayout;
use super::runtime::HostRuntime;
use super::{Host, HostWriter, Matcher, MatcherSubject, SearchRoots};
use crate::fs::Files;
use crate::model::Inventory;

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

    fn writer(&self) -> Option<&'static dyn HostWriter> {
        None
    }

    fn matcher(&self, text: &str, _: MatcherSubject) -> Matcher {
        Matcher::from_javascript_regex(text)
    }

    fn reload_advice(&self, _: bool) -> &'static str {
        "Restart Cursor."
    }

    fn watched_paths(&self, _: &SearchRoots, _: &Inventory) -> Vec<PathBuf> {
        Vec::new()
    }
}
