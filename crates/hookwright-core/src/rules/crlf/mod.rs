//! Windows line ends in a script.

mod errexit;
mod unresolved;

use std::path::{Path, PathBuf};

use hookwright_protocol::Os;

use self::unresolved::CrlfFileCache;
use super::{AnalysedHook, AnalysedStep, RuleContext, rule};
use crate::analysis::{Script, ScriptInvocation};
use crate::model::{
    ConfigFaultKind, Finding, Repair, RepairAction, Severity, StartFailure, Unattended,
};

rule! {
    id: "crlf",
    severity: Error,
    summary: "A script has Windows line ends",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    start_failure: StartFailure::Loud,
}

const ADVICE: &str = "Save it with LF line ends. Pin them in .gitattributes: * text=auto eol=lf";

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    let mut neighbours = CrlfFileCache::default();
    let on_this_machine = scene.analysed_hooks().filter(|run| !run.is_for_author());
    let kept: Vec<_> = on_this_machine
        .flat_map(errexit::scripts_unsafe_to_convert)
        .collect();
    let mut findings: Vec<_> = scene
        .analysed_hooks()
        .flat_map(|run| check_hook(run, &mut neighbours, &kept))
        .collect();
    findings.extend(scene.config_fault_findings(&RULE, ConfigFaultKind::LineEnds, Severity::Note));
    findings
}

/// With only some of its scripts converted, a guard can fail to load its checks and then allow everything. So each
/// error has the same repair, which converts all of them. The `kept` scripts are never converted.
fn check_hook(run: AnalysedHook, neighbours: &mut CrlfFileCache, kept: &[&Path]) -> Vec<Finding> {
    let traced = run
        .steps()
        .filter_map(|at| check_script(at, at.step.script.as_ref()?));
    let (mut errors, mut findings): (Vec<_>, Vec<_>) = traced.partition(Finding::is_error);
    for finding in &mut findings {
        finding
            .repairs
            .push(RepairAction::ConvertLineEnds(finding.location.file.clone()).into());
    }
    if run.context.target.os() == Os::Windows {
        return findings;
    }
    if errors.is_empty() {
        errors.extend(
            run.steps()
                .find_map(|at| check_unresolved_script(at, neighbours)),
        );
    }
    if errors.is_empty() {
        return findings;
    }
    let traced = errors
        .iter()
        .filter(|it| it.step.is_some())
        .map(|finding| finding.location.file.clone());
    let repair = conversion_repair(run, traced.collect(), neighbours, kept);
    for finding in errors {
        findings.push(match &repair {
            Ok(repair) => finding.with_repair(Some(repair.clone())),
            Err(obstacle) => Finding {
                obstacle: Some(obstacle.to_string()),
                ..finding
            },
        });
    }
    findings
}

/// The repair, or what stands in its way.
fn conversion_repair(
    run: AnalysedHook,
    mut files: Vec<PathBuf>,
    neighbours: &mut CrlfFileCache,
    kept: &[&Path],
) -> Result<Repair, &'static str> {
    if files.iter().any(|file| kept.contains(&file.as_path())) {
        return Err("its `set -e` would then end it early, at a program or script that is missing");
    }
    let untraced = neighbours.extra_files_to_convert(run);
    files.extend(untraced.ok_or(
        "not all the files that it uses could be found, and they must be converted together",
    )?);
    files.retain(|file| !kept.contains(&file.as_path()));
    files.sort();
    files.dedup();
    Ok(files
        .into_iter()
        .map(RepairAction::ConvertLineEnds)
        .collect::<Vec<_>>()
        .into())
}

fn message(file: &Path) -> String {
    format!(
        "{} has Windows line ends. Each line then ends in an invisible extra character, on which the script fails.",
        file.file_name().unwrap_or_default().display()
    )
}

fn check_script(at: AnalysedStep, script: &Script) -> Option<Finding> {
    let bytes = script.bytes.as_deref()?;
    let first = memchr::memmem::find(bytes, b"\r\n")?;
    let is_first_line = !bytes[..first].contains(&b'\n');
    let is_windows = at.context.target.os() == Os::Windows;
    let is_read_by_system =
        script.invocation == ScriptInvocation::Direct && script.shebang.is_some() && !is_windows;
    // A script that carries an archive after its last line would be ruined by a conversion.
    if !(script.language.is_posix() || (is_read_by_system && is_first_line)) || bytes.contains(&0) {
        return None;
    }
    if is_windows {
        let message = format!(
            "{} has Windows line ends. Git Bash ignores them, but under WSL, Linux and macOS the script fails.",
            script.name()
        );
        return Some(
            at.script_finding(&RULE, script, first..first, message)
                .with_advice(ADVICE)
                .cap_severity_if(Severity::Note, true),
        );
    }
    let finding = at
        .script_finding(&RULE, script, first..first, message(&script.path))
        .with_advice(ADVICE);
    Some(finding.cap_severity_if(
        Severity::Warning,
        script.language.is_posix() && is_only_in_here_documents(bytes),
    ))
}

/// A step that runs a script which could not be traced, where that script is likely one with Windows line ends.
fn check_unresolved_script(at: AnalysedStep, neighbours: &mut CrlfFileCache) -> Option<Finding> {
    let file = neighbours.likely_script_run_by(at)?;
    let finding = at
        .finding(&RULE, &at.step.span, message(&file))
        .with_advice(ADVICE);
    Some(Finding {
        step: None,
        ..finding
    })
}

/// A here-document may need its carriage returns, as an HTTP request does.
fn is_only_in_here_documents(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let mut closing = None;
    text.split('\n').all(|line| {
        if let Some(word) = closing {
            closing = closing.filter(|_| line.trim_start_matches('\t') != word);
            return line.trim() != word || closing.is_none();
        }
        let opened = line
            .split_once("<<")
            .map(|(_, rest)| rest.trim_start_matches(['-', ' ', '\'', '"']));
        closing = opened.and_then(|rest| {
            rest.split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
        });
        closing = closing.filter(|word| word.starts_with(char::is_alphabetic));
        !line.ends_with('\r')
    })
}
