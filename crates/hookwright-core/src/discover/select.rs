//! Narrows the packages that were found to the hosts that the user asked for.

use std::collections::BTreeMap;
use std::path::Path;

use hookwright_protocol::HostName;

use super::layouts::layout_of;
use crate::fs::Files;
use crate::hosts::package_layout::{Package, PackageKind, join_normalized};

/// Keeps what `hosts` can load, or everything if there are none. A host that would be left with nothing gets the
/// plugins and single files all the same, since a user who names it knows better than the manifests.
pub(super) fn select_for_hosts(
    packages: Vec<Package>,
    hosts: &[HostName],
    named_file: Option<&Path>,
    files: &Files,
) -> Vec<Package> {
    if hosts.is_empty() {
        return packages;
    }
    let mut selected = BTreeMap::new();
    for layout in hosts.iter().copied().filter_map(layout_of) {
        let can_load = |package: &Package| {
            let has = |manifest: &&str| files.exists(&join_normalized(&package.root, manifest));
            package.host == layout.host
                || layout.reads_foreign(package)
                || (package.kind == PackageKind::Plugin
                    && layout.compatible_manifests.iter().any(has))
        };
        let can_load_any = packages.iter().any(can_load);
        for package in &packages {
            if can_load_any && !can_load(package) {
                continue;
            }
            let key = |kind: &PackageKind| (package.root.clone(), layout.host, kind.clone());
            if package.host == layout.host {
                selected.insert(key(&package.kind), package.clone());
                continue;
            }
            let kind = match (&package.kind, named_file) {
                (kind, _) if layout.reads_foreign(package) => kind.clone(),
                (PackageKind::Project, Some(file)) => PackageKind::Snippet(file.to_owned()),
                (PackageKind::Project | PackageKind::Marketplace, _) => continue,
                (kind, _) => kind.clone(),
            };
            selected.entry(key(&kind)).or_insert_with(|| Package {
                host: layout.host,
                kind,
                marketplace_entry: None,
                ..package.clone()
            });
        }
    }
    let named = |package| Package {
        is_host_named: true,
        ..package
    };
    selected.into_values().map(named).collect()
}
