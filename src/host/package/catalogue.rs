//! The plugins that a marketplace keeps in its own folder.

use std::path::Path;

use super::{Kind, Layout, Package, below};
use crate::document::{Document, Node};
use crate::files::Files;

/// The marketplace whose catalogue this is, and its plugins.
pub(super) fn packages(
    layout: &Layout,
    root: &Path,
    catalogue: &Path,
    files: &Files,
) -> Vec<Package> {
    let mut packages = vec![Package::new(layout.host, Kind::Marketplace, root)];
    let Ok(document) = Document::read(files, catalogue) else {
        return packages;
    };
    let base = document
        .get("metadata")
        .and_then(|metadata| metadata.text("pluginRoot"))
        .unwrap_or(".");
    for entry in document.get("plugins").map_or(&[][..], Node::items) {
        let source = entry
            .get("source")
            .and_then(|source| match source.text("source") {
                Some("local") => source.text("path"),
                _ => source.as_str(),
            });
        let Some(source) = source else { continue };
        let folders =
            [below(root, source), below(&below(root, base), source)].map(|path| files.real(&path));
        let Some(folder) = folders
            .iter()
            .find(|path| files.is_folder(path) && path.starts_with(root))
        else {
            continue;
        };
        let name = entry.text("name").filter(|_| entry.get("hooks").is_some());
        let listing = name.map(|name| (catalogue.to_owned(), name.to_owned()));
        let marketplace = Some(root.to_owned());
        packages.push(Package {
            listing,
            marketplace,
            ..Package::new(layout.host, Kind::Plugin, folder)
        });
    }
    packages
}
