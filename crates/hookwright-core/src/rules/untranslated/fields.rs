//! A field that Claude Code sends, and that the running host leaves out or names otherwise.

use hookwright_protocol::keys::payload::{
    FILE_PATH, LAST_MESSAGE, PATH, TOOL_INPUT, TOOL_NAME, TOOL_RESPONSE,
};
use hookwright_protocol::{EventKind, translate};

use super::rule::{CRASHES, FINDS_NOTHING, RULE};
use crate::analysis::behaviour::{Fact, FactKind, Handling, SourceLanguage};
use crate::model::{BuiltInKind, Finding, Hook, LoadState, Owner, Repair, RepairAction, Severity};
use crate::rules::context::AnalysedHook;

/// Without one of these a hook cannot do its job. The other fields at the top of a payload are mostly logged.
const ESSENTIAL: [&str; 4] = [TOOL_NAME, TOOL_INPUT, TOOL_RESPONSE, LAST_MESSAGE];

/// The finding about a file's path comes first, since it can be repaired even in a shared file.
pub(super) fn check(analysed: AnalysedHook, written: &Hook) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut of_path = None;
    for fact in analysed.facts().filter(|fact| fact.reach.is_usual()) {
        let FactKind::ReadsField {
            path,
            is_absent: false,
            ..
        } = &fact.kind
        else {
            continue;
        };
        match path.split_once('.') {
            None => findings.extend(check_top_field(analysed, fact, path)),
            Some((TOOL_INPUT, FILE_PATH)) if of_path.is_none() => {
                of_path = check_path(analysed, written, fact)
            }
            Some((TOOL_INPUT, FILE_PATH)) => {}
            Some((TOOL_INPUT, name)) => {
                findings.extend(check_input_field(analysed, written, fact, name))
            }
            Some(_) => {}
        }
    }
    findings.splice(0..0, of_path);
    findings
}

fn check_top_field(analysed: AnalysedHook, fact: &Fact, name: &str) -> Option<Finding> {
    let samples = analysed.context.host.runtime().samples();
    if samples
        .event_fields(analysed.hook.known_event()?)
        .contains(&name)
    {
        return None;
    }
    let finding =
        absent_field(analysed, fact, name).with_advice("Have the hook do without it there.");
    let is_needed = ESSENTIAL.contains(&name) || crashes(fact);
    Some(finding.cap_severity_if(Severity::Warning, !is_needed))
}

fn check_input_field(
    analysed: AnalysedHook,
    written: &Hook,
    fact: &Fact,
    name: &str,
) -> Option<Finding> {
    let author_host = analysed.context.for_author_host().host;
    let matcher = author_host.matcher_at(written.matcher_text(), written.known_event()?);
    let mut tools = author_host
        .tools()
        .iter()
        .filter(|tool| matcher.matches(tool));
    let own = tools.find_map(|tool| translate::field_on(analysed.hook.host, tool, name))?;
    let own = format!("{TOOL_INPUT}.{own}");
    let reads_own =
        |kind: &FactKind| matches!(kind, FactKind::ReadsField { path, .. } if *path == own);
    // Some of the host's tools have that field too.
    if name == PATH || analysed.behaviour().has_fact(reads_own) {
        return None;
    }
    let finding = absent_field(analysed, fact, &format!("{TOOL_INPUT}.{name}"));
    Some(finding.with_advice(format!("Have the hook read `{own}` too.")))
}

/// Where the hook cannot be wrapped, a hook of hookwright's can run before it and add this one field.
fn check_path(analysed: AnalysedHook, written: &Hook, fact: &Fact) -> Option<Finding> {
    let is_before_tool = written.event_kind() == EventKind::BeforeTool;
    match check_input_field(analysed, written, fact, FILE_PATH) {
        Some(finding) if !is_before_tool => Some(finding),
        Some(finding) if !has_bridge(analysed) => {
            Some(finding.with_repair(bridge_repair(analysed)))
        }
        _ => check_patches(analysed, fact),
    }
}

fn check_patches(analysed: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let (host, hook) = (analysed.context.host, analysed.hook);
    let matcher = host.matcher_at(hook.matcher_text(), hook.known_event()?);
    if !matcher.matches(translate::patch_tool(hook.host)?) {
        return None;
    }
    let message = format!(
        "With a GPT model, {} edits by patch. A patch has no `{FILE_PATH}`, so this hook misses those edits or crashes.",
        host.display_name()
    );
    let finding = analysed
        .finding_at(&RULE, &fact.place, message)
        .with_cause("it cannot read a patch");
    Some(
        finding
            .with_advice("Use another model, or have the hook read the patch.")
            .cap_severity(Severity::Warning),
    )
}

fn has_bridge(analysed: AnalysedHook) -> bool {
    analysed.context.inventory.hooks.iter().any(|hook| {
        hook.built_in()
            .is_some_and(|own| own.kind == BuiltInKind::AddPath)
            && hook.load_state == LoadState::Loaded
            && !hook.is_switched_off()
    })
}

fn bridge_repair(analysed: AnalysedHook) -> Option<Repair> {
    let context = analysed.context;
    let launcher = context.target.launcher_path()?;
    let (file, text) = context
        .host
        .writer()?
        .path_bridge(context.inventory, launcher.to_str()?)?;
    let is_free = !context.files.exists(&file)
        && context
            .inventory
            .owner_of(context.files, &analysed.hook.file, &file)
            != Some(Owner::Shared);
    is_free.then(|| {
        vec![
            RepairAction::InstallLauncher,
            RepairAction::AddLine(file, text),
        ]
        .into()
    })
}

fn absent_field(analysed: AnalysedHook, fact: &Fact, path: &str) -> Finding {
    let name = analysed.context.host.display_name();
    let (effect, cause) = if !crashes(fact) {
        ("the hook never finds it", FINDS_NOTHING)
    } else if analysed.hook.host_fails_closed() {
        ("the hook crashes, and the call is denied", CRASHES)
    } else {
        ("the hook crashes", FINDS_NOTHING)
    };
    let message = format!("Unlike Claude Code, {name} sends no `{path}` here, so {effect}.");
    analysed
        .finding_at(&RULE, &fact.place, message)
        .with_cause(cause)
}

/// Python's `payload["name"]` raises an error where the field is absent.
fn crashes(fact: &Fact) -> bool {
    let after = fact.place.whole_text().get(fact.place.span.end..);
    fact.language == SourceLanguage::Python
        && fact.handling == Handling::Unhandled
        && after.is_some_and(|text| text.starts_with(']'))
}
