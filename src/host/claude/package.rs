//! How Claude Code loads an author's plugin, marketplace or project.

use std::path::Path;

use hookwright_run::entry::HostName;

use super::plugin::{self, Entry};
use super::{frontmatter, schema, settings};
use crate::document::{Place, Syntax};
use crate::files::Files;
use crate::hook::{Defect, DefectKind, Holder, Inventory, Loading, Origin, Owner};
use crate::host::package::{Kind, Layout, Package, below};
use crate::host::reader::{Opened, Reader, Reads};

const CATALOGUE: &str = ".claude-plugin/marketplace.json";

pub(in crate::host) const LAYOUT: Layout = Layout {
    host: HostName::Claude,
    folder: ".claude",
    users_folder: super::folder,
    project_files: &[
        "settings.json",
        "settings.local.json",
        "hooks/hooks.json",
        "skills/*/SKILL.md",
        "agents/*",
        "commands/*",
    ],
    manifest: plugin::MANIFEST,
    borrowed_manifests: &[],
    catalogue: Some(CATALOGUE),
    plugin_roots: &["CLAUDE_PLUGIN_ROOT"],
    words: &[],
    differs_by_system: false,
    read,
};

fn read(package: &Package, inventory: Inventory, files: &Files) -> Inventory {
    let mut reader = Reader {
        files,
        schema: &schema::Handlers {
            has_exec_form: true,
        },
        inventory,
    };
    match &package.kind {
        Kind::Marketplace => drop(open_catalogue(
            &mut reader,
            &below(&package.root, CATALOGUE),
        )),
        Kind::Plugin => read_plugin(&mut reader, package),
        Kind::Project => {
            let settings = settings::read_project(&mut reader);
            frontmatter::read_own(&mut reader);
            reader.set_loading(0, Loading::Dormant, |hook| settings.switches_off(hook));
        }
        Kind::PluginFile(file) | Kind::Snippet(file) => read_file(&mut reader, package, file),
    }
    reader.inventory
}

fn open_catalogue(reader: &mut Reader<'_>, path: &Path) -> Option<Opened> {
    let holder = Holder {
        origin: Origin::Plugin,
        name: "marketplace".into(),
        plugin: None,
    };
    reader.open(
        path,
        &holder,
        Owner::Shared,
        Reads::Utf8,
        "the plugins of this marketplace may not load",
    )
}

fn read_plugin(reader: &mut Reader<'_>, package: &Package) {
    let plugin = package.plugin(&reader.inventory, reader.files);
    let listing = package
        .listing
        .as_ref()
        .and_then(|(path, name)| Some((open_catalogue(reader, path)?, name)));
    // What is wrong with the catalogue itself is the marketplace's to report.
    reader.inventory.defects.clear();
    plugin::read(
        reader,
        &plugin,
        listing
            .as_ref()
            .and_then(|(catalogue, name)| Entry::find(catalogue, name)),
    );
}

fn read_file(reader: &mut Reader<'_>, package: &Package, file: &Path) {
    let plugin = matches!(package.kind, Kind::PluginFile(_))
        .then(|| package.plugin(&reader.inventory, reader.files));
    reader.inventory.plugins.extend(plugin.clone());
    match (Syntax::of(file), &plugin) {
        (Syntax::Frontmatter, _) => {
            let name = file
                .parent()
                .and_then(Path::file_name)
                .unwrap_or_default()
                .to_string_lossy();
            let holder = Holder {
                origin: Origin::Skill,
                name: format!("skill/{name}"),
                plugin,
            };
            frontmatter::read_file(reader, file, holder, || Owner::Shared);
        }
        (_, Some(plugin)) => plugin::hooks_file(reader, plugin, file),
        (_, None) => drop(settings::read_file(
            reader,
            file,
            Origin::Project,
            Owner::Shared,
        )),
    }
    let beside_manifest = file
        .ancestors()
        .take(3)
        .find(|folder| folder.ends_with(".claude-plugin"));
    let hook = reader.inventory.hooks.first().filter(|_| {
        beside_manifest.is_some_and(|folder| reader.files.exists(&folder.join("plugin.json")))
    });
    if let Some(hook) = hook {
        let message =
            "Claude Code does not look for hooks inside .claude-plugin, so these do not run.";
        let place = Place {
            span: 0..0,
            ..hook.place(&hook.handler.span)
        };
        let defect = Defect::at(DefectKind::Unread, &hook.source.holder, place, message);
        reader
            .inventory
            .defects
            .push(defect.advise("Move this file to hooks/hooks.json, beside .claude-plugin."));
    }
}
