//! Reads the layers of configuration in their order: managed, user and project.

use std::path::{Path, PathBuf};

use hookwright_protocol::Os;

use super::config::{CodexConfig, read_file, read_layer};
use super::project;
use crate::hosts::SearchRoots;
use crate::hosts::reader::InventoryReader;
use crate::model::{HookSource, LoadState, Owner, SourceKind};

pub(super) fn managed_folder(roots: &SearchRoots) -> PathBuf {
    let is_windows = roots.environment.os() == Os::Windows;
    roots.system_path(if is_windows {
        r"C:\ProgramData\OpenAI\Codex"
    } else {
        "/etc/codex"
    })
}

pub(super) fn read(reader: &mut InventoryReader<'_>, roots: &SearchRoots) -> CodexConfig {
    let files = reader.files;
    let folder = reader.inventory.config_dir.clone();
    let managed = managed_folder(roots);
    let mut config = CodexConfig::default();
    let system = read_layer(reader, &managed, SourceKind::Managed, |_| {
        Owner::Administrator
    });
    let user = read_layer(reader, &folder, SourceKind::User, |path| {
        Owner::Machine.unless_shared(files, &folder, path)
    });
    for file in system.iter().chain(&user) {
        config.merge_layer(file);
    }
    config.user = user;
    read_profiles(reader, &folder);

    project::read(reader, roots, &mut config);
    for name in ["managed_config.toml", "requirements.toml"] {
        let file = read_file(
            reader,
            &managed.join(name),
            &HookSource::settings(SourceKind::Managed),
        );
        if let Some(file) = &file {
            config.merge_layer(file);
        }
    }
    reader.inventory.faults.extend(
        config
            .all_disabled_by
            .iter()
            .chain(&config.managed_only_by)
            .cloned(),
    );
    config
}

/// A profile's hooks run only under `codex -p NAME`.
fn read_profiles(reader: &mut InventoryReader<'_>, folder: &Path) {
    let hooks = reader.inventory.hooks.len();
    let faults = reader.inventory.faults.len();
    for path in reader.files.list(folder).iter() {
        if let Some(name) = path
            .file_name()
            .and_then(|name| name.to_str()?.strip_suffix(".config.toml"))
        {
            read_file(
                reader,
                path,
                &HookSource {
                    name: format!("profile/{name}"),
                    ..HookSource::settings(SourceKind::User)
                },
            );
        }
    }
    reader.set_load_state(hooks, LoadState::Disabled, |_| true);
    reader.inventory.faults.truncate(faults);
}
