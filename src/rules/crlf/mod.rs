//! Windows line ends in a script.

mod errexit;
mod untraced;

use std::path::{Path, PathBuf};

use hookwright_run::machine::Os;

use self::untraced::Neighbours;
use super::{At, Run, Scene, rule};
use crate::finding::{Action, Finding, Repair, Severity};
use crate::hook::DefectKind;
use crate::trace::{Script, Start};

rule!("crlf", Error, "A script has Windows line ends");

const ADVICE: &str = "Save it with LF line ends. Pin them in .gitattributes: * text=auto eol=lf";

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut neighbours = Neighbours::default();
    let on_this_machine = scene.runs().filter(|run| !run.is_for_author());
    let kept: Vec<_> = on_this_machine
        .flat_map(errexit::would_end_sooner)
        .collect();
    let mut findings: Vec<_> = scene
        .runs()
        .flat_map(|run| of_run(run, &mut neighbours, &kept))
        .collect();
    findings.extend(scene.defects(&RULE, DefectKind::LineEnds, Severity::Note));
    findings
}

/// With only some of its scripts converted, a guard can fail to load its checks and then allow everything. So each
/// error has the same repair, which converts all of them. The `kept` scripts are never converted.
fn of_run(run: Run, neighbours: &mut Neighbours, kept: &[&Path]) -> Vec<Finding> {
    let traced = run
        .steps()
        .filter_map(|at| of_script(at, at.step.script.as_ref()?));
    let (mut errors, mut findings): (Vec<_>, Vec<_>) = traced.partition(Finding::is_error);
    for finding in &mut findings {
        finding
            .repairs
            .push(Action::ConvertLineEnds(finding.place.file.clone()).into());
    }
    if run.site.machine.os() == Os::Windows {
        return findings;
    }
    if errors.is_empty() {
        errors.extend(run.steps().find_map(|at| of_untraced(at, neighbours)));
    }
    if errors.is_empty() {
        return findings;
    }
    let traced = errors
        .iter()
        .filter(|it| it.step.is_some())
        .map(|finding| finding.place.file.clone());
    let repair = conversion(run, traced.collect(), neighbours, kept);
    for finding in errors {
        findings.push(match &repair {
            Ok(repair) => finding.repair(Some(repair.clone())),
            Err(obstacle) => Finding {
                obstacle: Some(obstacle.to_string()),
                ..finding
            },
        });
    }
    findings
}

/// The repair, or what stands in its way.
fn conversion(
    run: Run,
    mut files: Vec<PathBuf>,
    neighbours: &mut Neighbours,
    kept: &[&Path],
) -> Result<Repair, &'static str> {
    if files.iter().any(|file| kept.contains(&file.as_path())) {
        return Err("its `set -e` would then end it early, at a program or script that is missing");
    }
    let untraced = neighbours.of_hook(run);
    files.extend(untraced.ok_or(
        "not all the files that it uses could be found, and they must be converted together",
    )?);
    files.retain(|file| !kept.contains(&file.as_path()));
    files.sort();
    files.dedup();
    Ok(files
        .into_iter()
        .map(Action::ConvertLineEnds)
        .collect::<Vec<_>>()
        .into())
}

fn message(file: &Path) -> String {
    format!(
        "{} has Windows line ends. Each line then ends in an invisible extra character, on which the script fails.",
        file.file_name().unwrap_or_default().display()
    )
}

fn of_script(at: At, script: &Script) -> Option<Finding> {
    let bytes = script.bytes.as_deref()?;
    let first = memchr::memmem::find(bytes, b"\r\n")?;
    let is_first_line = !bytes[..first].contains(&b'\n');
    let is_windows = at.site.machine.os() == Os::Windows;
    let is_read_by_system =
        script.start == Start::Direct && script.shebang.is_some() && !is_windows;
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
            at.in_script(&RULE, script, first..first, message)
                .advise(ADVICE)
                .only(Severity::Note, true),
        );
    }
    let finding = at
        .in_script(&RULE, script, first..first, message(&script.path))
        .advise(ADVICE);
    Some(finding.only(
        Severity::Warning,
        script.language.is_posix() && is_only_in_here_documents(bytes),
    ))
}

/// A step that runs a script which could not be traced, where that script is likely one with Windows line ends.
fn of_untraced(at: At, neighbours: &mut Neighbours) -> Option<Finding> {
    let file = neighbours.run_by(at)?;
    let finding = at
        .finding(&RULE, &at.step.span, message(&file))
        .advise(ADVICE);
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
