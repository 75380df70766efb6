//! The plugins that a marketplace keeps in its own folder.

use std::path::Path;

use hookwright_syntax::document::Node;

use super::{Package, PackageKind, PackageLayout, join_normalized};
use crate::fs::Files;

/// The marketplace whose catalogue this is, and its plugins.
pub(super) fn packages(
    layout: &PackageLayout,
    root: &Path,
    catalogue: &Path,
    files: &Files,
) -> Vec<Package> {
    let mut packages = vec![Package::new(layout.host, PackageKind::Marketplace, root)];
    let Ok(document) = files.document(catalogue) else {
        return packages;
    };
    let base = document
        .get("metadata")
        .and_then(|metadata| metadata.get_str("pluginRoot"))
        .unwrap_or(".");
    for entry in document.get("plugins").map_or(&[][..], Node::items) {
        let source = entry
            .get("source")
            .and_then(|source| match source.get_str("source") {
                Some("local") => source.get_str("path"),
                _ => source.as_str(),
            });
        let Some(source) = source else { continue };
        let folders = [
            join_normalized(root, source),
            join_normalized(&join_normalized(root, base), source),
        ]
        .map(|path| files.real_path(&path));
        let Some(folder) = folders
            .iter()
            .find(|path| files.is_folder(path) && path.starts_with(root))
        else {
            continue;
        };
        let name = entry
            .get_str("name")
            .filter(|_| entry.get("hooks").is_some());
        let listing = name.map(|name| (catalogue.to_owned(), name.to_owned()));
        let marketplace = Some(root.to_owned());
        packages.push(Package {
            marketplace_entry: listing,
            marketplace,
            ..Package::new(layout.host, PackageKind::Plugin, folder)
        });
    }
    packages
}
