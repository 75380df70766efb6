//! A script to which git on Windows will give Windows line ends. Git Bash drops them, so it fails only where
//! Linux runs it from that checkout: under WSL, or in a container.

use std::path::Path;

use hookwright_protocol::Os;

use super::rule::RULE;
use crate::analysis::Script;
use crate::fs::checkout::GITATTRIBUTES;
use crate::model::{Finding, RepairAction, Severity};
use crate::rules::context::{AnalysedStep, RuleContext};

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    if context.target.os() != Os::Linux {
        return Vec::new();
    }
    let scripts = context
        .scripts()
        .filter(|(_, script, _)| script.language.is_posix());
    scripts
        .filter_map(|(analysed, script, _)| check_script(analysed, script))
        .collect()
}

fn check_script(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    let files = analysed.context.files;
    let top = files.repository_root(&script.path)?;
    let path = files.real_path(&script.path);
    if files.has_pinned_line_ends(&path) || files.ignored_by(&path).is_some() {
        return None;
    }
    // A plugin's own file goes wherever the plugin is copied.
    let folder = analysed
        .hook
        .plugin()
        .map_or(&analysed.context.inventory.project, |plugin| &plugin.root);
    if !folder.starts_with(&top) || !path.starts_with(folder) {
        return None;
    }
    // The nearest file has the last word.
    let mut nearer = path.ancestors().skip(1).take_while(|up| up != folder);
    let folder = nearer
        .find(|up| files.exists(&up.join(GITATTRIBUTES)))
        .unwrap_or(folder);
    let line = format!(
        "{} text eol=lf",
        gitattributes_pattern(path.strip_prefix(folder).ok()?)?
    );
    let message = format!(
        "No rule in {GITATTRIBUTES} keeps the line ends of {}, so git on Windows changes them. \
        The script then fails if WSL or a container runs it from that checkout.",
        script.name()
    );
    let finding = analysed
        .script_finding(&RULE, script, 0..0, message)
        .with_advice(format!("Add this line to {GITATTRIBUTES}: {line}"));
    // Whoever names the systems may have no Windows in mind.
    let severity = if analysed.context.target.is_approximate() {
        Severity::Warning
    } else {
        Severity::Note
    };
    let finding = finding.cap_severity(severity);
    // A guard that starts and then fails to load its library may allow everything, where it had failed loudly.
    if analysed
        .analysis
        .steps
        .iter()
        .any(|step| matches!(step.name(), "." | "source") && step.script.is_none())
    {
        let advice = format!(
            "Add this line to {GITATTRIBUTES}, and one for each file that the hook sources: {line}"
        );
        return Some(finding.with_advice(advice));
    }
    Some(finding.with_repair(Some(RepairAction::AddLine(
        folder.join(GITATTRIBUTES),
        line,
    ))))
}

/// Matches this one file. A wider pattern would make git show every other file with CRLF in it as changed.
fn gitattributes_pattern(relative: &Path) -> Option<String> {
    let mut pattern = String::from("/");
    for c in relative.to_str()?.chars() {
        match c {
            std::path::MAIN_SEPARATOR => pattern.push('/'),
            '*' | '?' | '[' => pattern.extend(['[', c, ']']),
            _ if matches!(c, '"' | '\\') || c.is_control() => pattern.push('?'),
            _ => pattern.push(c),
        }
    }
    Some(if pattern.contains(' ') {
        format!("\"{pattern}\"")
    } else {
        pattern
    })
}
