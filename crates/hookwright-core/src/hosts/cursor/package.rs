//! How Cursor loads an author's plugin or project.

use hookwright_protocol::HostName;

use crate::hosts::package_layout::PackageLayout;

pub(super) const LAYOUT: PackageLayout = PackageLayout {
    host: HostName::Cursor,
    user_files: &[],
    installed_plugins_dir: "installed-plugins",
    installs_links: true,
    project_files: &[],
    may_hold_hooks: |_| false,
    requires_manifest: true,
    manifest_implies_hooks: false,
    compatible_manifests: &[],
    marketplace: None,
    plugin_root_placeholders: &[],
    marker_words: &[],
    decisive_words: &[],
    differs_by_system: false,
    read: |_, _, inventory, _| inventory,
};
