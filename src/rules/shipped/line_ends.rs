//! `crlf`: a script to which git on Windows will give Windows line ends.

use std::path::Path;

use hookwright_run::machine::Os;

use crate::files::checkout::ATTRIBUTES;
use crate::finding::{Action, Finding, Severity};
use crate::rules::crlf::RULE;
use crate::rules::{At, Scene};
use crate::trace::Script;

pub(super) fn judge(scene: &Scene) -> Vec<Finding> {
    let scripts = scene
        .scripts()
        .filter(|(_, script, _)| scene.machine.os() == Os::Windows && script.language.is_posix());
    scripts.filter_map(|(at, script, _)| of_script(at, script)).collect()
}

fn of_script(at: At, script: &Script) -> Option<Finding> {
    let files = at.site.files;
    let (top, path) = (files.repository(&script.path)?, files.real(&script.path));
    if files.keeps_line_feeds(&path) || files.ignored_by(&path).is_some() {
        return None;
    }
    // A plugin's own file goes wherever the plugin is copied.
    let folder = at.hook.plugin().map_or(&at.site.inventory.project, |plugin| &plugin.root);
    let line = format!(
        "{} text eol=lf",
        pattern(path.strip_prefix(folder).ok().filter(|_| folder.starts_with(&top))?)?
    );
    let message = format!(
        "No rule in {ATTRIBUTES} keeps the line ends of {}, so git on Windows changes them, and the script then fails.",
        script.name()
    );
    let finding =
        at.in_script(&RULE, script, 0..0, message).advise(format!("Add this line to {ATTRIBUTES}: {line}"));
    Some(finding.only(Severity::Warning, true).repair(Some(Action::AddLine(folder.join(ATTRIBUTES), line))))
}

fn pattern(relative: &Path) -> Option<String> {
    let is_plain = |c: char| c.is_alphanumeric() || "/._-+@".contains(c);
    Some(match relative.extension().and_then(|ending| ending.to_str()) {
        Some(ending @ ("sh" | "bash")) => format!("*.{ending}"),
        _ => format!("/{}", relative.to_str()?.replace('\\', "/").replace(|c| !is_plain(c), "?")),
    })
}
