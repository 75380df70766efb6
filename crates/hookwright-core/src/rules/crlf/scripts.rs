//! The scripts of a hook that have Windows line ends, and the repair that converts them together.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use hookwright_protocol::Os;

use super::errexit::scripts_unsafe_to_convert;
use super::here_document::is_only_in_here_documents;
use super::rule::RULE;
use super::unresolved::CrlfFileCache;
use crate::analysis::{Script, ScriptInvocation};
use crate::model::{Finding, Repair, RepairAction, Severity};
use crate::rules::context::{AnalysedHook, AnalysedStep, RuleContext};

const ADVICE: &str = "Save it with LF line ends. Pin them in .gitattributes: * text=auto eol=lf";

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let mut crlf_files = CrlfFileCache::default();
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        findings.extend(check_hook(context, analysed_hook, &mut crlf_files));
    }
    findings
}

/// With only some of its scripts converted, a guard can fail to load its checks and then allow everything. So each
/// error has the same repair, which converts all of them.
fn check_hook(
    context: &RuleContext,
    analysed_hook: AnalysedHook,
    crlf_files: &mut CrlfFileCache,
) -> Vec<Finding> {
    let found = analysed_hook
        .steps()
        .filter_map(|analysed| check_script(analysed, analysed.step.script.as_ref()?));
    let (mut errors, mut findings): (Vec<_>, Vec<_>) = found.partition(Finding::is_error);
    for finding in &mut findings {
        finding
            .repairs
            .push(RepairAction::ConvertLineEnds(finding.location.file.clone()).into());
    }
    if analysed_hook.context.target.os() == Os::Windows {
        return findings;
    }
    if errors.is_empty() {
        errors.extend(
            analysed_hook
                .steps()
                .find_map(|analysed| check_unresolved_script(analysed, crlf_files)),
        );
    }
    if errors.is_empty() {
        return findings;
    }
    let resolved = errors
        .iter()
        .filter(|finding| finding.step.is_some())
        .map(|finding| finding.location.file.clone());
    let repair = conversion_repair(
        analysed_hook,
        resolved.collect(),
        crlf_files,
        scripts_unsafe_to_convert(context),
    );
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

/// Why a hook's scripts are left as they are.
#[derive(Debug, thiserror::Error)]
enum ConversionObstacle {
    #[error("its `set -e` would then end it early, at a program or script that is missing")]
    EndsEarly,
    #[error("not all the files that it uses could be found, and they must be converted together")]
    UnknownFiles,
}

/// Converts `files` and the others that the hook may use, but none of the `kept` ones.
fn conversion_repair(
    analysed_hook: AnalysedHook,
    mut files: Vec<PathBuf>,
    crlf_files: &mut CrlfFileCache,
    kept: &HashSet<PathBuf>,
) -> Result<Repair, ConversionObstacle> {
    if files.iter().any(|file| kept.contains(file)) {
        return Err(ConversionObstacle::EndsEarly);
    }
    files.extend(
        crlf_files
            .extra_files_to_convert(analysed_hook)
            .ok_or(ConversionObstacle::UnknownFiles)?,
    );
    files.retain(|file| !kept.contains(file));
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

fn check_script(analysed: AnalysedStep, script: &Script) -> Option<Finding> {
    let bytes = script.bytes.as_deref()?;
    let first = memchr::memmem::find(bytes, b"\r\n")?;
    let is_first_line = !bytes[..first].contains(&b'\n');
    let is_windows = analysed.context.target.os() == Os::Windows;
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
            analysed
                .script_finding(&RULE, script, first..first, message)
                .with_advice(ADVICE)
                .cap_severity(Severity::Note),
        );
    }
    let finding = analysed
        .script_finding(&RULE, script, first..first, message(&script.path))
        .with_advice(ADVICE);
    Some(finding.cap_severity_if(
        Severity::Warning,
        script.language.is_posix() && is_only_in_here_documents(bytes),
    ))
}

/// A step that runs a script which could not be resolved, where that script is likely one with Windows line ends.
fn check_unresolved_script(
    analysed: AnalysedStep,
    crlf_files: &mut CrlfFileCache,
) -> Option<Finding> {
    let file = crlf_files.likely_script_run_by(analysed)?;
    let finding = analysed
        .finding(&RULE, &analysed.step.span, message(&file))
        .with_advice(ADVICE);
    Some(Finding {
        step: None,
        ..finding
    })
}
