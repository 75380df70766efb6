//! An exit code 2 on an event where only a decision in JSON refuses.

use super::{RULE, can_refuse};
use crate::finding::{Finding, Severity};
use crate::rules::{Run, Scene};

pub(super) fn judge(scene: &Scene) -> Vec<Finding> {
    scene.runs().filter_map(|run| of_hook(scene, run)).collect()
}

/// There is no repair: a refusal that has never counted would start to turn the user's calls down unasked.
fn of_hook(scene: &Scene, run: Run) -> Option<Finding> {
    let event = scene.host.event(&run.hook.event)?;
    let is_translated = run
        .hook
        .wrapper()
        .is_some_and(|wrapper| wrapper.entry.options.block_as_json);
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
        .chain([run.trace.command.text.as_bytes()])
        .collect();
    let decides_in_json = sources
        .iter()
        .any(|source| String::from_utf8_lossy(source).contains("behavior"));
    if decides_in_json || !sources.iter().any(|source| can_refuse(source)) {
        return None;
    }
    // A script that serves several events may keep its exit code 2 for the others.
    let others = scene.runs().filter(|other| other.hook.event != event.name);
    let mut their_scripts = others
        .flat_map(Run::steps)
        .filter_map(|at| at.step.script.as_ref());
    let is_shared = their_scripts.any(|theirs| scripts().any(|own| own.path == theirs.path));
    let message = format!(
        "This hook says no with exit code 2, which {} ignores on {}, so its refusal is lost.",
        scene.host.title(),
        event.name
    );
    let advice = format!(
        r#"Have it print {{"hookSpecificOutput": {{"hookEventName": "{}", "decision": {{"behavior": "deny"}}}}}}, or move it to PreToolUse."#,
        event.name
    );
    let finding = run.of_command(&RULE, &(0..run.trace.command.text.len()), message);
    Some(finding.advise(advice).only(Severity::Warning, is_shared))
}
