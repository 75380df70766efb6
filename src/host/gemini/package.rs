//! How Gemini CLI loads an author's extension or project.

use hookwright_run::entry::HostName;

use super::{extension, schema, settings};
use crate::files::Files;
use crate::hook::{Inventory, Origin, Owner};
use crate::host::package::{Kind, Layout, Package};
use crate::host::reader::Reader;

pub(in crate::host) const LAYOUT: Layout = Layout {
    host: HostName::Gemini,
    folder: ".gemini",
    users_folder: super::folder,
    project_files: &["settings.json", "hooks.json"],
    manifest: extension::MANIFEST,
    borrowed_manifests: &[],
    catalogue: None,
    plugin_roots: &["${extensionPath}"],
    words: &["GEMINI_PROJECT_DIR", "run_shell_command"],
    differs_by_system: false,
    read,
};

fn read(package: &Package, inventory: Inventory, files: &Files) -> Inventory {
    let plugin = package.plugin(&inventory, files);
    let mut reader = Reader {
        files,
        schema: &schema::Handlers,
        inventory,
    };
    match &package.kind {
        Kind::Marketplace => {}
        Kind::Plugin => extension::read(&mut reader, &plugin),
        Kind::Project => drop(settings::read_project(&mut reader, &package.root)),
        Kind::PluginFile(file) => {
            extension::hooks_file(&mut reader, &plugin, file);
            reader.inventory.plugins.push(plugin);
        }
        Kind::Snippet(file) => drop(settings::read_file(
            &mut reader,
            file,
            Origin::Project,
            Owner::Shared,
        )),
    }
    reader.inventory
}
