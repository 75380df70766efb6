//! Packages that no host loads from where they lie: copies, templates, test data and snippets.

use std::ffi::OsStr;
use std::path::Path;

use hookwright_core::discover::{Package, PackageKind};
use hookwright_core::fs::Files;

/// Each marks a folder as a backup when it is a word of its name.
#[rustfmt::skip]
const BACKUP_FOLDER_WORDS: [&str; 16] = [
    "archive", "archived", "attic", "backup", "backups", "bak", "copy", "deprecated", "disabled", "legacy", "old",
    "orig", "previous", "snapshots", "trash", "unused",
];
#[rustfmt::skip]
const TEMPLATE_FOLDER_WORDS: [&str; 12] = [
    "boilerplate", "overlay", "overlays", "preset", "presets", "scaffold", "scaffolds", "skeleton", "starter",
    "starters", "template", "templates",
];
/// Each counts only as a folder's whole name.
const VENDOR_AND_TEST_FOLDERS: [&str; 8] = [
    "fixtures",
    "test",
    "testdata",
    "tests",
    "third-party",
    "third_party",
    "vendor",
    "vendored",
];

fn has_word(name: &OsStr, words: &[&str]) -> bool {
    name.to_string_lossy()
        .to_lowercase()
        .split(|c: char| !c.is_alphabetic())
        .any(|word| words.contains(&word))
}

/// `requested_path` is the real path on the command line. Whoever names a package says that it is in use.
pub(super) fn is_unused(package: &Package, requested_path: &Path, files: &Files) -> bool {
    if let PackageKind::Snippet(file) | PackageKind::PluginFile(file) = &package.kind {
        return files.real_path(file) != requested_path;
    }
    if requested_path.starts_with(&package.root) {
        return false;
    }
    let is_set_aside = |name: &OsStr| {
        has_word(name, &BACKUP_FOLDER_WORDS)
            || has_word(name, &TEMPLATE_FOLDER_WORDS)
            || VENDOR_AND_TEST_FOLDERS
                .iter()
                .any(|whole| name.to_string_lossy().trim_matches('_') == *whole)
    };
    // A plugin that a marketplace offers is in use if the marketplace is, whatever its own name.
    let folder = package.marketplace.as_ref().unwrap_or(&package.root);
    let is_undeclared = package.kind == PackageKind::Plugin
        && package.marketplace.is_none()
        && !package.has_manifest(files);
    is_undeclared
        || folder
            .strip_prefix(requested_path)
            .is_ok_and(|relative_root| relative_root.iter().any(is_set_aside))
}

/// Whether a project is only one layer of those that are made from it, so that another may bring `script`.
pub(super) fn is_template_layer(
    root: &Path,
    script: &Path,
    requested_path: &Path,
    files: &Files,
) -> bool {
    let top = files
        .git_index(root)
        .map_or(requested_path.to_owned(), |index| index.root().to_owned());
    let relative_root = root.strip_prefix(top).unwrap_or(Path::new(""));
    let Some(parent) = root.parent() else {
        return false;
    };
    let Ok(relative) = script.strip_prefix(root) else {
        return false;
    };
    relative_root
        .iter()
        .any(|name| has_word(name, &TEMPLATE_FOLDER_WORDS))
        || (relative_root != ""
            && ["base", "common", "shared"]
                .iter()
                .any(|name| files.is_file(&parent.join(name).join(relative))))
}
