//! The installed release of the plugin that a repaired file belongs to.

use std::path::{Path, PathBuf};

use hookwright_protocol::all_specs;
use hookwright_protocol::keys::layout;
use serde::{Deserialize, Serialize};

use crate::fs::{MAX_FILE_BYTES, parse_document, read_at_most};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct PluginRelease {
    pub manifest: PathBuf,
    pub version: Option<String>,
}

impl PluginRelease {
    /// The release that is installed around `file`, if that is a plugin's.
    pub fn containing(file: &Path, config_folder: &Path) -> Option<Self> {
        let folders = file
            .ancestors()
            .skip(1)
            .take_while(|folder| !config_folder.starts_with(folder));
        let mut manifests = folders
            .flat_map(|folder| all_specs().map(|spec| folder.join(spec.folders.plugin_manifest)));
        let manifest: PathBuf = manifests
            .find(|manifest| manifest.is_file())?
            .components()
            .collect();
        // A plugin that its author works on has its project's settings beside it, which no update replaces.
        if file.ends_with(layout::LOCAL_SETTINGS) {
            return None;
        }
        Some(Self {
            version: manifest_version(&manifest),
            manifest,
        })
    }
}

pub(super) fn manifest_version(manifest: &Path) -> Option<String> {
    if !manifest.is_file() {
        return None;
    }
    let bytes = read_at_most(manifest, MAX_FILE_BYTES).ok()?;
    Some(
        parse_document(manifest, &bytes)
            .get("version")?
            .to_json()
            .to_string(),
    )
}
