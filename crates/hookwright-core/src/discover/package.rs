//! Reads a package into an inventory, as its host would load it.

use std::path::Path;
use std::rc::Rc;

use super::layouts::{layout_of, layouts};
use super::user_settings::into_user_settings;
use crate::fs::Files;
use crate::hosts::package_layout::{
    PLUGIN_DATA_DIR, Package, PackageKind, PackageLayout, join_normalized,
};
use crate::model::{Inventory, Owner, Plugin};

impl Package {
    /// Whether the package's folder has a manifest for any host.
    pub fn has_manifest(&self, files: &Files) -> bool {
        layouts().any(|layout| layout.has_manifest(&self.root, files))
    }

    /// Whether the hooks that its host takes from it depend on the operating system.
    pub fn differs_by_system(&self) -> bool {
        layout_of(self.host).is_some_and(|layout| layout.differs_by_system)
    }

    /// Reads the hooks for a user with this home who works in `project`. A project's are read in its own folder.
    pub fn read(&self, home: &Path, project: &Path, files: &Files) -> Inventory {
        let working_dir = if self.kind == PackageKind::Project {
            &self.root
        } else {
            project
        };
        let layout = layout_of(self.host);
        let config_dir = home.join(layout.map_or("", |layout| layout.config_dir_name()));
        let mut inventory = Inventory::new(self.host, config_dir, home, working_dir);
        inventory.is_host_present = true;
        inventory.has_exec_form = true;
        inventory.searched_paths = vec![self.root.clone()];
        if let Some(layout) = layout {
            let plugin = self.as_plugin(&inventory.config_dir, files);
            inventory = (layout.read)(self, plugin, inventory, files);
        }
        if self.is_host_named {
            inventory.maybe_read.clear();
        }
        if let Some(scope) = &self.scope {
            inventory
                .hooks
                .retain(|hook| hook.document().path.starts_with(scope));
            inventory
                .faults
                .retain(|fault| fault.location.file.starts_with(scope));
        }
        if self.is_user_settings {
            into_user_settings(inventory, project)
        } else {
            inventory
        }
    }

    /// A text in the package's manifest. That of its own host comes first.
    pub(super) fn manifest_text(&self, key: &str, files: &Files) -> Option<String> {
        let in_manifest = |layout: &PackageLayout| {
            let manifest = files
                .document(&join_normalized(&self.root, layout.manifest()))
                .ok()?;
            manifest.get(key)?.as_str().map(String::from)
        };
        let mut own_layout_first = layout_of(self.host).into_iter().chain(layouts());
        own_layout_first.find_map(in_manifest)
    }

    /// The name in its manifest, or else that of its folder.
    pub(super) fn plugin_name(&self, files: &Files) -> String {
        let folder_name = self.root.file_name().unwrap_or_default();
        self.manifest_text("name", files)
            .unwrap_or_else(|| folder_name.to_string_lossy().into())
    }

    fn as_plugin(&self, config_dir: &Path, files: &Files) -> Rc<Plugin> {
        let id = self.plugin_name(files);
        let data_name = id.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let mut data_dir = config_dir.to_owned();
        data_dir.extend(PLUGIN_DATA_DIR.split('/'));
        data_dir.push(data_name);
        Rc::new(Plugin {
            id,
            root: self.root.clone(),
            data_dir,
            owner: Owner::Shared,
            enabled: Some(true),
        })
    }
}
