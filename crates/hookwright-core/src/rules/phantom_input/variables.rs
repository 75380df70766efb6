//! Input that the hook expects in a variable or template, where no host puts it.

use foldhash::HashSet;
use hookwright_protocol::keys::variable::{self, payload_field_for};

use super::rule::RULE;
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedHook;

pub(super) fn check(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let mut findings = check_variables(analysed_hook);
    findings.extend(check_template(analysed_hook));
    findings
}

/// The field that `{{name}}` was meant to stand for. A name in capitals is an installer's placeholder.
fn payload_field_for_template(name: &str) -> Option<&'static str> {
    match name {
        "file" | "path" => payload_field_for("FILE_PATH"),
        _ if name.contains(char::is_lowercase) => {
            payload_field_for(&name.trim().replace('.', "_").to_uppercase())
        }
        _ => None,
    }
}

pub(super) fn advice(field: &str) -> String {
    format!("The input arrives as JSON on stdin. Read it there, for example with: jq -r .{field}")
}

/// A script may well read stdin and ignore its argument, or get a variable from something that it sources.
fn may_work_anyway(analysed_hook: AnalysedHook) -> bool {
    analysed_hook
        .analysis
        .steps
        .iter()
        .any(|step| step.script.is_some())
}

fn check_variables(analysed_hook: AnalysedHook) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut reported = HashSet::default();
    for read in &analysed_hook.analysis.unset_reads {
        let may_be_own_variable = read.text.is_in_script_file()
            && (read.has_default || !read.name.starts_with(variable::IMAGINED_PREFIX));
        let Some(field) = payload_field_for(&read.name) else {
            continue;
        };
        if may_be_own_variable || !reported.insert(&read.name) {
            continue;
        }
        let message = format!(
            "{} never sets ${}, so this hook works on nothing.",
            analysed_hook.context.host.display_name(),
            read.name
        );
        let location = read.text.location(analysed_hook.hook, &read.span);
        findings.push(
            Finding::for_hook(&RULE, analysed_hook.hook, location, message)
                .with_advice(advice(field))
                .cap_severity_if(
                    Severity::Warning,
                    read.has_default || may_work_anyway(analysed_hook),
                ),
        );
    }
    findings
}

fn check_template(analysed_hook: AnalysedHook) -> Option<Finding> {
    let text = &analysed_hook.analysis.command.text;
    text.match_indices("{{").find_map(|(start, _)| {
        let name = text[start + 2..].split_once("}}")?.0;
        let field = payload_field_for_template(name)?;
        let message =
            format!("Nothing fills in {{{{{name}}}}}, so this hook gets those very characters.");
        let finding =
            analysed_hook.command_finding(&RULE, &(start..start + name.len() + 4), message);
        Some(
            finding
                .with_advice(advice(field))
                .cap_severity_if(Severity::Warning, may_work_anyway(analysed_hook)),
        )
    })
}
