//! A program that a Python script starts, with nothing to catch the error when it is not there.

use foldhash::HashSet;
use hookwright_protocol::Runtime;

use super::rule::RULE;
use super::supply::with_repair_or_install;
use crate::analysis::behaviour::{Fact, FactKind, Handling, SourceLanguage};
use crate::analysis::is_os_specific_tool;
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;
use crate::rules::shared::program_cause::cause;
use crate::target::ProgramStatus;

pub(super) fn check(hook: AnalysedHook) -> Vec<Finding> {
    let target = hook.context.target;
    let mut findings = Vec::new();
    let mut seen = HashSet::default();
    for fact in hook.facts() {
        let Some(name) = uncaught_program(fact).filter(|name| seen.insert(*name)) else {
            continue;
        };
        // The reader gives `sys.executable` the name by which Python was started.
        let is_python = Runtime::from_program(name) == Some(Runtime::Python);
        if is_python && hook.behaviour().uses_name("executable") {
            continue;
        }
        let status = target.program_status(name, None);
        let is_missing = matches!(status, ProgramStatus::Absent | ProgramStatus::OffPath(_));
        if !is_missing || hook.is_for_author() || may_look_elsewhere(hook, fact) {
            continue;
        }
        let script = fact.place.file_name();
        let message = format!("This hook needs `{name}`, and {script} stops without it.");
        let is_certain = fact.reach.is_sure() && !target.is_approximate();
        let finding = hook
            .finding_at(&RULE, &fact.place, message)
            .with_cause(cause(name, &status))
            .cap_severity_if(Severity::Warning, !is_certain);
        findings.push(with_repair_or_install(hook, finding, name, &status));
    }
    findings
}

fn uncaught_program(fact: &Fact) -> Option<&str> {
    let FactKind::Starts {
        words,
        has_shell: false,
    } = &fact.kind
    else {
        return None;
    };
    let name = words.first()?;
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    let is_uncaught = fact.language == SourceLanguage::Python
        && fact.handling == Handling::Unhandled
        && fact.reach.is_usual();
    (is_name && is_uncaught && !is_os_specific_tool(name)).then_some(name)
}

/// Whether the hook may test for the program first, or have a `PATH` of its own.
fn may_look_elsewhere(hook: AnalysedHook, fact: &Fact) -> bool {
    let program = hook.step_of(fact).and_then(|it| it.step.program.as_ref());
    program.is_none_or(|program| program.is_path_unknown)
        || hook.behaviour().uses_name("PATH")
        || hook.behaviour().mentions("which(")
}
