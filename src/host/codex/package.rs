//! How Codex loads an author's plugin, marketplace or project.

use hookwright_run::entry::HostName;

use super::{config, hooks_file, plugin, schema};
use crate::document::Syntax;
use crate::files::Files;
use crate::hook::{Holder, Inventory, Origin, Owner};
use crate::host::package::{Kind, Layout, Package, below};
use crate::host::reader::{Reader, Reads};

const CATALOGUE: &str = ".agents/plugins/marketplace.json";

pub(in crate::host) const LAYOUT: Layout = Layout {
    host: HostName::Codex,
    folder: ".codex",
    users_folder: super::folder,
    project_files: &["hooks.json", "config.toml"],
    manifest: ".codex-plugin/plugin.json",
    borrowed_manifests: &[".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"],
    catalogue: Some(CATALOGUE),
    plugin_roots: &["${PLUGIN_ROOT}", "$PLUGIN_ROOT"],
    words: &["commandWindows", "command_windows"],
    differs_by_system: true,
    read,
};

fn read(package: &Package, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = Reader {
        files,
        schema: &schema::Handlers { os: package.os },
        inventory,
    };
    let project = Holder::settings(Origin::Project);
    match &package.kind {
        Kind::Marketplace => {
            let holder = Holder {
                origin: Origin::Plugin,
                name: "marketplace".into(),
                plugin: None,
            };
            let loss = "the plugins of this marketplace may not load";
            reader.open(
                &below(&package.root, CATALOGUE),
                &holder,
                Owner::Shared,
                Reads::PlainUtf8,
                loss,
            );
        }
        Kind::Plugin => {
            let plugin = package.plugin(&reader.inventory, files);
            plugin::read(&mut reader, &plugin);
        }
        Kind::Project => {
            config::read_layer(
                &mut reader,
                &package.root.join(LAYOUT.folder),
                Origin::Project,
                |_| Owner::Shared,
            );
        }
        Kind::PluginFile(file) | Kind::Snippet(file) if Syntax::of(file) == Syntax::Toml => {
            config::read_file(&mut reader, file, &project);
        }
        Kind::PluginFile(file) => {
            let plugin = package.plugin(&reader.inventory, files);
            hooks_file::read(&mut reader, file, &Holder::plugin(&plugin), Owner::Shared);
            reader.inventory.plugins.push(plugin);
        }
        Kind::Snippet(file) => hooks_file::read(&mut reader, file, &project, Owner::Shared),
    }
    schema::skip_refused(&mut reader, package.os);
    reader.inventory
}
