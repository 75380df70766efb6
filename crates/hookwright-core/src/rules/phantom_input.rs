//! Input that the hook expects in a variable or template, where no host puts it.

use foldhash::HashSet;

use super::{AnalysedHook, RuleContext, rule};
use crate::model::{Finding, Severity};

rule! {
    id: "phantom-input",
    severity: Error,
    summary: "The hook reads its input from a variable that no host sets",
}

/// The start of a name that authors expect, without `CLAUDE_`, and the field of stdin that holds it.
const PAYLOAD_FIELD_BY_VARIABLE: [(&str, &str); 12] = [
    ("TOOL_INPUT", "tool_input"),
    ("TOOL_FILE_PATH", "tool_input.file_path"),
    ("TOOL_COMMAND", "tool_input.command"),
    ("TOOL_ARGS", "tool_input"),
    ("TOOL_PARAMS", "tool_input"),
    ("TOOL_NAME", "tool_name"),
    ("TOOL_OUTPUT", "tool_response"),
    ("TOOL_RESULT", "tool_response"),
    ("TOOL_RESPONSE", "tool_response"),
    ("FILE_PATH", "tool_input.file_path"),
    ("USER_PROMPT", "prompt"),
    ("STDIN_JSON", ""),
];

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene
        .analysed_hooks()
        .flat_map(|run| check_variables(run).into_iter().chain(check_template(run)))
        .collect()
}

fn payload_field_for(name: &str) -> Option<&'static str> {
    let name = name.strip_prefix("CLAUDE_").unwrap_or(name);
    PAYLOAD_FIELD_BY_VARIABLE
        .into_iter()
        .find(|(start, _)| name.starts_with(start))
        .map(|(_, field)| field)
}

fn advice(field: &str) -> String {
    format!("The input arrives as JSON on stdin. Read it there, for example with: jq -r .{field}")
}

/// A script may well read stdin and ignore its argument, or get a variable from something that it sources.
fn may_work_anyway(run: AnalysedHook) -> bool {
    run.analysis.steps.iter().any(|step| step.script.is_some())
}

fn check_variables(run: AnalysedHook) -> Vec<Finding> {
    let mut reported = HashSet::default();
    let reads = run
        .analysis
        .unset_reads
        .iter()
        .filter(|read| !(read.has_default && read.text.is_in_script_file()));
    let phantoms = reads.filter_map(|read| Some((read, payload_field_for(&read.name)?)));
    let phantoms = phantoms
        .filter(|(read, _)| !read.text.is_in_script_file() || read.name.starts_with("CLAUDE_"));
    let findings = phantoms
        .filter(|(read, _)| reported.insert(&read.name))
        .map(|(read, field)| {
            let message = format!(
                "{} never sets ${}, so this hook works on nothing.",
                run.context.host.display_name(),
                read.name
            );
            let finding = Finding::for_hook(
                &RULE,
                run.hook,
                read.text.location(run.hook, &read.span),
                message,
            );
            finding
                .with_advice(advice(field))
                .cap_severity_if(Severity::Warning, read.has_default || may_work_anyway(run))
        });
    findings.collect()
}

fn check_template(run: AnalysedHook) -> Option<Finding> {
    let text = Some(&run.analysis.command.text).filter(|text| text.contains("{{"))?;
    text.match_indices("{{").find_map(|(start, _)| {
        let name = text[start + 2..].split_once("}}")?.0;
        let field = payload_field_for(&name.trim().replace('.', "_").to_uppercase())
            .filter(|_| name.contains(char::is_lowercase));
        let field = field.or(["file", "path"]
            .contains(&name)
            .then_some("tool_input.file_path"))?;
        let message =
            format!("Nothing fills in {{{{{name}}}}}, so this hook gets those very characters.");
        let finding = run.command_finding(&RULE, &(start..start + name.len() + 4), message);
        Some(
            finding
                .with_advice(advice(field))
                .cap_severity_if(Severity::Warning, may_work_anyway(run)),
        )
    })
}
