//! An exit code 2 on an event where only a decision in JSON refuses.

use super::{RULE, can_exit_2};
use crate::model::{Finding, Severity};
use crate::rules::{AnalysedHook, RuleContext};

pub(super) fn check(scene: &RuleContext) -> Vec<Finding> {
    scene
        .analysed_hooks()
        .filter_map(|run| check_hook(scene, run))
        .collect()
}

/// There is no repair: a refusal that has never counted would start to turn the user's calls down unasked.
fn check_hook(scene: &RuleContext, run: AnalysedHook) -> Option<Finding> {
    let event = scene.host.event(&run.hook.event)?;
    let is_translated = run
        .hook
        .wrapper()
        .is_some_and(|wrapper| wrapper.wrapped.options.block_as_json);
    if !run.can_block() || event.blocks_on_exit_2 || is_translated {
        return None;
    }
    let scripts = || {
        run.steps()
            .filter_map(|at| at.step.script.as_ref())
            .filter(|script| !script.is_binary())
    };
    let sources: Vec<&[u8]> = scripts()
        .filter_map(|script| script.bytes.as_deref())
        .chain([run.analysis.command.text.as_bytes()])
        .collect();
    let decides_in_json = sources
        .iter()
        .any(|source| String::from_utf8_lossy(source).contains("behavior"));
    if decides_in_json || !sources.iter().any(|source| can_exit_2(source)) {
        return None;
    }
    // A script that serves several events may keep its exit code 2 for the others.
    let others = scene
        .analysed_hooks()
        .filter(|other| other.hook.event != event.name);
    let mut their_scripts = others
        .flat_map(AnalysedHook::steps)
        .filter_map(|at| at.step.script.as_ref());
    let is_shared = their_scripts.any(|theirs| scripts().any(|own| own.path == theirs.path));
    let message = format!(
        "This hook says no with exit code 2, which {} ignores on {}, so its refusal is lost.",
        scene.host.display_name(),
        event.name
    );
    let advice = format!(
        r#"Have it print {{"hookSpecificOutput": {{"hookEventName": "{}", "decision": {{"behavior": "deny"}}}}}}, or move it to PreToolUse."#,
        event.name
    );
    let finding = run.command_finding(&RULE, &(0..run.analysis.command.text.len()), message);
    Some(
        finding
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, is_shared),
    )
}
