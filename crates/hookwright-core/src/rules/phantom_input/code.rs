//! A script that looks for its input in its environment or its arguments, or on a stdin that is used up.

use hookwright_protocol::EventKind;
use hookwright_protocol::keys::payload::SESSION_ID;
use hookwright_protocol::keys::variable::{
    IMAGINED_PREFIX, IMAGINED_SESSION_ID, payload_field_for,
};

use super::rule::RULE;
use super::variables::advice;
use crate::analysis::behaviour::{Fact, FactKind, SourceLanguage};
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let behaviour = analysed_hook.behaviour();
    let reads_stdin = behaviour.has_fact(|kind| matches!(kind, FactKind::ReadsStdin { .. }))
        || behaviour.mentions("stdin");
    let mut findings: Vec<Finding> = Vec::new();
    for fact in analysed_hook.facts().filter(|fact| fact.reach.is_usual()) {
        let finding = if reads_stdin {
            None
        } else {
            check_other_source(analysed_hook, fact)
        };
        let finding = finding.or_else(|| check_empty_source(analysed_hook, fact));
        findings.extend(finding.filter(|finding| {
            findings
                .iter()
                .all(|earlier| earlier.message != finding.message)
        }));
    }
    findings
}

fn check_other_source(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let host = analysed_hook.context.host.display_name();
    let is_partial = analysed_hook.behaviour().is_partial;
    let is_in_shell = fact.language == SourceLanguage::Shell;
    let (message, field, is_certain) = match &fact.kind {
        FactKind::ReadsVariable(name) => {
            // A shell's variable with no default has been reported already.
            let is_reported = is_in_shell
                && (fact.place.file().is_none()
                    || (name.starts_with(IMAGINED_PREFIX) && !fact.place.text().contains(':')));
            let field = payload_field_for(name).filter(|_| !is_reported)?;
            (
                format!("{host} never sets ${name}, so this hook works on nothing."),
                field,
                name.starts_with(IMAGINED_PREFIX) && !is_partial && fact.reach.is_sure(),
            )
        }
        FactKind::ReadsMissingArgument if fact.reach.is_sure() && !is_partial => {
            let field = match analysed_hook.hook.event_kind() {
                EventKind::BeforeTool | EventKind::AfterTool | EventKind::Permission => {
                    payload_field_for("TOOL_INPUT")?
                }
                EventKind::Prompt => payload_field_for("USER_PROMPT")?,
                _ => return None,
            };
            (
                format!(
                    "{host} gives this script no argument here, and it does not read its input from stdin, so it works on nothing."
                ),
                field,
                false,
            )
        }
        _ => return None,
    };
    let advice = if is_in_shell {
        advice(field)
    } else {
        format!("The input arrives as JSON on stdin. Read `{field}` there.")
    };
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, !is_certain),
    )
}

fn check_empty_source(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let (message, advice): (String, String) = match &fact.kind {
        FactKind::ReadsVariable(name) if name == IMAGINED_SESSION_ID && !analysed_hook.behaviour().uses_name(SESSION_ID) && !reads_real_session(analysed_hook) => (
            format!("{} never sets ${name}, so this hook cannot tell one session from another.", analysed_hook.context.host.display_name()),
            format!("Read `{SESSION_ID}` from the JSON on stdin."),
        ),
        FactKind::ReadsStdinAgain if fact.reach.is_sure() => (
            "Nothing is left on stdin here: an earlier command has read the payload, or stdin holds this code itself.".into(),
            "Read the payload once, as in input=$(cat), and hand it on from that variable.".into(),
        ),
        FactKind::ExpandsUnset(name) if fact.reach.is_sure() && payload_field_for(name).is_none() && !analysed_hook.behaviour().is_partial => (
            format!("Nothing sets ${name}, so under `set -u` the script ends here with an error."),
            format!("Write ${{{name}:-}}."),
        ),
        _ => return None,
    };
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
            .cap_severity(Severity::Warning),
    )
}

fn reads_real_session(analysed_hook: AnalysedHook) -> bool {
    let mut variables = analysed_hook.context.host.spec().variables.iter();
    variables.any(|variable| {
        variable.name.ends_with("SESSION_ID") && analysed_hook.behaviour().uses_name(variable.name)
    })
}
