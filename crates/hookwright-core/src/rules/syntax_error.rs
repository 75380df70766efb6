//! A script that its interpreter cannot read. `wrong-shell` reports those of a Unix shell.

use std::cmp::Reverse;

use hookwright_protocol::{Runtime, Version, VersionRange};

use super::context::{AnalysedHook, AnalysedStep, RuleContext};
use super::declaration::rule;
use super::shared::inherited_list::keeps_inherited_first;
use crate::analysis::behaviour::{Fact, FactKind, Handling, is_installed_in};
use crate::model::{Finding, LauncherNeeds, Severity, StartFailure, Unattended};
use crate::repair::is_minimum_python;

rule! {
    id: "syntax-error",
    severity: Error,
    summary: "The script does not parse, or not for the interpreter that will run it",
    unattended: Unattended::Allowed,
    start_failure: StartFailure::AnyExitCode,
}

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let failures = || {
            analysed_hook
                .facts()
                .filter(|fact| fact.handling != Handling::Fallback)
        };
        findings.extend(failures().filter_map(|fact| check_fact(analysed_hook, fact)));
        // One newer Python cures them all, so only the first that needs the newest is reported.
        let needed = |fact: &&Fact| {
            if let FactKind::NeedsPython { needed, .. } = fact.kind {
                needed
            } else {
                0
            }
        };
        let newest = failures()
            .filter(|fact| fact.reach.is_usual())
            .min_by_key(|fact| Reverse(needed(fact)));
        findings.extend(newest.and_then(|fact| check_python_version(analysed_hook, fact)));
    }
    findings
}

fn check_fact(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let script = fact.place.file_name();
    let mut depends_on_version = false;
    let (message, advice) = match &fact.kind {
        // `recursive-script` reports a shell script under another language's name.
        FactKind::SyntaxError(_)
            if ["#!/bin/bash", "#!/bin/sh", "#!/usr/bin/env bash"]
                .iter()
                .any(|line| fact.place.whole_text().starts_with(line))
                && [script.as_str(), "$0"]
                    .iter()
                    .any(|own| fact.place.whole_text().contains(own)) =>
        {
            return None;
        }
        FactKind::SyntaxError(why) => (
            format!(
                "The code in {script} has a syntax error, so none of it runs: {}.",
                why.trim_end_matches('.')
            ),
            "Correct it here.".into(),
        ),
        FactKind::NotInModule(name) => {
            let instead = match name.as_str() {
                "__dirname" => "import.meta.dirname",
                "__filename" => "import.meta.filename",
                "require" => "import",
                _ => "export",
            };
            (
                format!("node loads {script} as a module, in which `{name}` does not exist."),
                format!("Use `{instead}`, or give the file the ending .cjs."),
            )
        }
        FactKind::NotInCommonJs(is_declared) => {
            depends_on_version = !is_declared;
            (
                format!(
                    "node loads {script} as CommonJS, in which `{}` is not allowed here.",
                    fact.place.text()
                ),
                "Give the file the ending .mjs, or use `require`.".into(),
            )
        }
        FactKind::NotForWindowsPowerShell(why) => (
            format!("Windows PowerShell 5.1 cannot run {script}. {why}"),
            if why.contains("byte-order") {
                "Save the file as UTF-8 with a byte-order mark, or keep to ASCII."
            } else {
                "Do without it, or start the script with `pwsh`."
            }
            .into(),
        ),
        FactKind::TypeScriptUnderNode => {
            depends_on_version = true;
            (
                format!("{script} is TypeScript, which node reads only from version 22.18 on."),
                "Ship it compiled to JavaScript, or run it with a newer node.".into(),
            )
        }
        _ => return None,
    };
    let is_certain =
        fact.reach.is_usual() && !(depends_on_version && analysed_hook.is_for_author());
    let mut finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice(advice);
    if fact.kind == FactKind::TypeScriptUnderNode {
        finding.requirement = Some("node>=22.18".into());
    }
    Some(finding.cap_severity_if(Severity::Warning, !is_certain))
}

fn check_python_version(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::NeedsPython {
        needed,
        present,
        what,
        program,
    } = &fact.kind
    else {
        return None;
    };
    let asked = analysed_hook
        .hook
        .wrapper()
        .and_then(|wrapper| wrapper.wrapped.options.python.as_deref());
    let minimum = format!(">=3.{needed}");
    let range = match asked {
        Some(asked) if is_all_newer(asked, *needed) => asked.into(),
        // The bounds that somebody wrote by hand still hold.
        Some(asked) if !is_minimum_python(asked) => format!("{asked},{minimum}"),
        _ => minimum.clone(),
    };
    let versions: VersionRange = range.parse().ok()?;
    let has_newer = analysed_hook.context.target.has_python(&versions);
    let needs = analysed_hook
        .step_of(fact)
        .and_then(|analysed| needs_to_choose_python(analysed, program));
    if asked == Some(&range) && needs.is_some() && (has_newer || analysed_hook.is_for_author()) {
        return None;
    }
    let whose = if analysed_hook.is_for_author() {
        "many machines have an older one: macOS has 3.9".into()
    } else {
        format!("the one that runs it here is 3.{present}")
    };
    let message = format!(
        "{} uses {what}, which needs Python 3.{needed} or later, and {whose}.",
        fact.place.file_name()
    );
    let lost_package = package_lost_with(analysed_hook, &versions);
    let advice = match lost_package {
        Some(package) => {
            format!("Install `{package}` for the newer Python that this machine has, too.")
        }
        None if has_newer && needs.is_some() => {
            "A newer Python is installed, and hookwright's launcher picks it at each start.".into()
        }
        None if has_newer => "A newer Python is installed. Have the hook start that one.".into(),
        None if what.contains('|') => {
            "Put `from __future__ import annotations` before the script's other imports.".into()
        }
        None if analysed_hook.is_for_author() => "Do without it.".into(),
        None => format!("Install Python 3.{needed} or later."),
    };
    let is_certain = !analysed_hook.is_for_author() && fact.reach.is_sure();
    let mut finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice(advice)
        .with_requirement(format!("python3{minimum}"))
        .cap_severity_if(Severity::Warning, !is_certain);
    finding.step = fact.step;
    if let Some(package) = lost_package {
        finding.obstacle = Some(format!(
            "the newer Python lacks `{package}`, which the hook imports"
        ));
        return Some(finding);
    }
    let needs = needs.filter(|_| has_newer);
    Some(finding.with_repair(needs.map(|needs| LauncherNeeds {
        python: Some(range),
        ..needs
    })))
}

/// Whether a range of versions shuts out every Python 3 before this minor version.
fn is_all_newer(range: &str, minor: u8) -> bool {
    let Ok(range) = range.parse::<VersionRange>() else {
        return false;
    };
    !(0..minor).any(|older| range.contains(&Version::find_in(&format!("3.{older}.99"))))
}

/// What it takes for the launcher to choose the Python that a step starts as `name`. Unless the launcher starts that
/// Python itself, it can only choose what a bare name leads to.
fn needs_to_choose_python(analysed: AnalysedStep, name: &str) -> Option<LauncherNeeds> {
    if analysed.step.runtime() == Some(Runtime::Python) && analysed.is_launched_directly() {
        return Some(LauncherNeeds::default());
    }
    let is_bare = matches!(name, "python" | "python3");
    (is_bare && keeps_inherited_first(analysed.analysed_hook, "PATH"))
        .then(|| LauncherNeeds::find("python3"))
}

/// A package that the hook imports today, and that the Python within `versions` does not have.
fn package_lost_with<'a>(
    analysed_hook: AnalysedHook<'a>,
    versions: &VersionRange,
) -> Option<&'a str> {
    let context = analysed_hook.context;
    analysed_hook.facts().find_map(|fact| {
        let FactKind::ImportsInstalled(module) = &fact.kind else {
            return None;
        };
        let folders = context.target.python_search_path_within(versions)?;
        (!is_installed_in(context.files, &folders, module)).then_some(module.as_str())
    })
}
