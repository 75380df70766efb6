//! Lists the plugins that a marketplace keeps in its own folder.

use std::path::Path;

use hookwright_protocol::HostName;

use crate::fs::Files;
use crate::hosts::package_layout::{MarketplaceLayout, Package, PackageKind};

/// The marketplace at `root`, and then the plugins of its catalogue that lie inside that folder.
pub(super) fn packages(
    host: HostName,
    layout: &MarketplaceLayout,
    root: &Path,
    catalogue: &Path,
    files: &Files,
) -> Vec<Package> {
    let mut packages = vec![Package::new(host, PackageKind::Marketplace, root)];
    let Ok(document) = files.document(catalogue) else {
        return packages;
    };
    for plugin in (layout.local_plugins)(&document, root) {
        let mut folders = plugin.folders.iter().map(|folder| files.real_path(folder));
        if let Some(folder) =
            folders.find(|folder| files.is_folder(folder) && folder.starts_with(root))
        {
            packages.push(Package {
                marketplace_entry: plugin
                    .entry_with_hooks
                    .map(|name| (catalogue.to_owned(), name)),
                marketplace: Some(root.to_owned()),
                ..Package::new(host, PackageKind::Plugin, &folder)
            });
        }
    }
    packages
}
