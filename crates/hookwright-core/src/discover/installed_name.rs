//! The name of the folder into which a host installs an author's plugin.

use std::path::PathBuf;

use super::layouts::layout_of;
use crate::fs::Files;
use crate::hosts::package_layout::{Package, join_normalized};

/// For a plugin that lies in no marketplace.
const UNKNOWN_MARKETPLACE: &str = "marketplace";

impl Package {
    /// Where its host would put this plugin, from the user's home.
    pub fn installed_folder(&self, files: &Files) -> Option<PathBuf> {
        let layout = layout_of(self.host)?;
        let mut folder = PathBuf::from(layout.config_dir_name());
        folder.extend(layout.installed_plugins_dir.split('/'));
        let name = folder_name(&self.plugin_name(files));
        let Some(marketplace) = &layout.marketplace else {
            return Some(folder.join(name));
        };
        let marketplace_name = self.root.ancestors().find_map(|root| {
            let catalogue = files.document(&join_normalized(root, marketplace.catalogue));
            catalogue.ok()?.get("name")?.as_str().map(String::from)
        });
        let version = self.manifest_text("version", files);
        folder.extend([
            folder_name(marketplace_name.as_deref().unwrap_or(UNKNOWN_MARKETPLACE)),
            name,
            folder_name(version.as_deref().unwrap_or(marketplace.default_version)),
        ]);
        Some(folder)
    }
}

/// One component of a path, whatever a manifest holds.
fn folder_name(text: &str) -> String {
    const MAX_CHARS: usize = 100;
    let is_kept = |c: char| c.is_ascii_alphanumeric() || "-_.+".contains(c);
    let name: String = text
        .chars()
        .take(MAX_CHARS)
        .map(|c| if is_kept(c) { c } else { '-' })
        .collect();
    match name.trim_end_matches('.') {
        "" => "-".into(),
        name => name.into(),
    }
}
