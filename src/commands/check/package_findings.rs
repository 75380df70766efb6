//! Turns the findings of the rules into those that the author of a package is shown.

use std::path::{MAIN_SEPARATOR, Path};

use foldhash::HashSet;
use hookwright_core::discover::{Package, PackageKind};
use hookwright_core::fs::Files;
use hookwright_core::model::{Finding, Severity};
use hookwright_syntax::document::Location;

use super::unused_packages::is_template_layer;

/// `requested_path` is the real path on the command line that leads to the package.
pub(super) fn adapt_for_author(
    mut findings: Vec<Finding>,
    package: &Package,
    requested_path: &Path,
    files: &Files,
) -> Vec<Finding> {
    let root = package.root.to_string_lossy();
    let prefixes = [
        format!("{root}{MAIN_SEPARATOR}"),
        format!("{root}/"),
        format!("{}/", root.replace(MAIN_SEPARATOR, "/")),
    ];
    for finding in &mut findings {
        if finding.rule.reports_missing_files
            && may_exist_when_installed(finding, package, requested_path, files)
        {
            finding.severity = finding.severity.min(Severity::Warning);
        }
        make_paths_relative(finding, &prefixes, files);
    }
    without_superseded(findings)
}

/// Whether a script that is missing here may be there once the package is in use.
fn may_exist_when_installed(
    finding: &Finding,
    package: &Package,
    requested_path: &Path,
    files: &Files,
) -> bool {
    match (&package.kind, &finding.missing_script) {
        // With no manifest to name the file, the plugin's folder is a guess.
        (PackageKind::PluginFile(_), _) => true,
        (PackageKind::Project, Some(script)) => is_template_layer(
            &package.root,
            &package.root.join(script),
            requested_path,
            files,
        ),
        _ => false,
    }
}

/// Names files as their author knows them, and the same on every laptop. `prefixes` are the ways to write the
/// package's root.
fn make_paths_relative(finding: &mut Finding, prefixes: &[String], files: &Files) {
    let file = &mut finding.location.file;
    // A hook's own file has been named that way from the start.
    if finding
        .file
        .as_ref()
        .is_none_or(|source| source.document.path.as_os_str() != file.as_os_str())
    {
        let goes_up = file.iter().any(|name| name == "..");
        *file = if goes_up {
            files.real_path(file)
        } else {
            file.components().collect()
        };
    }
    for prefix in prefixes {
        if finding.message.contains(prefix) {
            finding.message = finding.message.replace(prefix, "");
        }
    }
}

/// Leaves out each finding that another, about the same text, supersedes.
fn without_superseded(mut findings: Vec<Finding>) -> Vec<Finding> {
    let key = |rule: &'static str, location: &Location| {
        (
            rule,
            location.file.clone().into_os_string(),
            location.span.clone(),
        )
    };
    let mut superseded = HashSet::default();
    for Finding { rule, location, .. } in &findings {
        for other in rule.supersedes {
            if other
                .only_at
                .is_none_or(|text| text == location.spanned_text())
            {
                superseded.insert(key(other.rule, location));
            }
        }
    }
    findings.retain(|finding| !superseded.contains(&key(finding.rule.id, &finding.location)));
    findings
}
