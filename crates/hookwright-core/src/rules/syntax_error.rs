//! A script that its interpreter cannot read. `wrong-shell` reports those of a Unix shell.

use std::cmp::Reverse;

use hookwright_protocol::{Version, VersionRange};

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use crate::analysis::behaviour::{Fact, FactKind, Handling};
use crate::model::{Finding, LauncherNeeds, Severity, Unattended};

rule! {
    id: "syntax-error",
    severity: Error,
    summary: "The script does not parse, or not for the interpreter that will run it",
    unattended: Unattended::Allowed,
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
        FactKind::SyntaxError(why) => (
            format!(
                "The code in {script} cannot be read, so none of it runs: {}.",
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
    } = &fact.kind
    else {
        return None;
    };
    let range = format!(">=3.{needed}");
    let versions: VersionRange = range.parse().ok()?;
    let has_newer = analysed_hook.context.target.has_python(&versions);
    let asked = analysed_hook.hook.wrapper().and_then(|wrapper| {
        wrapper
            .wrapped
            .options
            .python
            .as_ref()?
            .parse::<VersionRange>()
            .ok()
    });
    let too_old = format!("3.{}", needed - 1);
    if asked.is_some_and(|asked| !asked.contains(&Version::find_in(&too_old)))
        && (has_newer || analysed_hook.is_for_author())
    {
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
    let advice = match what.contains('|') {
        _ if has_newer => {
            "A newer Python is installed, and hookwright's launcher picks it at each start.".into()
        }
        true => {
            "Put `from __future__ import annotations` before the script's other imports.".into()
        }
        false if analysed_hook.is_for_author() => "Do without it.".into(),
        false => format!("Install Python 3.{needed} or later."),
    };
    let is_certain = !analysed_hook.is_for_author() && fact.reach.is_sure();
    let mut finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice(advice)
        .cap_severity_if(Severity::Warning, !is_certain);
    finding.requirement = Some(format!("python3{range}"));
    // The launcher can only choose what a bare name starts.
    let step = analysed_hook.step_of(fact).filter(|_| has_newer);
    let needs = step.and_then(|step| {
        let name = &step.step.program.as_ref()?.name;
        step.launcher_repair().or_else(|| {
            matches!(name.as_str(), "python" | "python3").then(|| LauncherNeeds::find("python3"))
        })
    });
    Some(finding.with_repair(needs.map(|needs| LauncherNeeds {
        python: Some(range),
        ..needs
    })))
}
