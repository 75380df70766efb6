//! Shows the result of `fire`: each hook's run, and then what the host does.

use std::fmt::Write;

use hookwright_core::hosts::runtime::{EventKind, Verdict};
use hookwright_core::model::Hook;
use hookwright_run::process::ProcessExit;
use serde_json::{Value, json};

use super::excerpt::{orphans_note, quote_block};
use crate::harness::fire::FireResult;
use crate::harness::{EventOutcome, HookExecution};
use crate::output::{
    BAD, FAINT, GOOD, STRONG, WARNING, display_path, finding_json, pluralise, render_findings,
    sanitise,
};

/// What is about to run, for the user to agree to.
pub fn hooks_to_run_text(outcome: &EventOutcome) -> String {
    let line = |hook: &Hook| {
        format!(
            "  {}: {}\n",
            sanitise(&hook.file.hook_source.display_name()),
            sanitise(&hook.summary())
        )
    };
    let lines: String = outcome.hooks.iter().map(|hook| line(hook)).collect();
    let event = outcome.event().name;
    let host = outcome.host.display_name();
    format!(
        "On {event}, {host} runs {} of this machine:\n{lines}",
        pluralise(outcome.hooks.len(), "hook")
    )
}

pub fn text(result: &FireResult) -> String {
    let FireResult {
        outcome,
        findings,
        config_faults,
        orphans,
    } = result;
    let tool = outcome
        .tool_name()
        .map(|tool| format!(" for {}", sanitise(tool)))
        .unwrap_or_default();
    let event = outcome.event().name;
    let host = outcome.host.display_name();
    let mut text = format!(
        "{STRONG}{event}{tool}, as {host} fires it{STRONG:#}\n\n{}{}{}",
        input_warnings_text(outcome, 0),
        plugin_copies_text(outcome),
        runs_text(outcome, 0)
    );
    for fault in config_faults {
        let file = display_path(&fault.location.file);
        let line = fault.location.line();
        let _ = writeln!(
            text,
            "{BAD}not loaded{BAD:#}: {file}:{line}: {}",
            sanitise(&fault.message)
        );
    }
    if outcome.hooks.is_empty() {
        text += "No hook runs.\n";
    }
    let _ = write!(
        text,
        "\n{}{}",
        render_findings(findings, |_| None),
        orphans_note(*orphans)
    );
    let style = match outcome.verdict() {
        Verdict::Block => BAD,
        Verdict::Ask => WARNING,
        Verdict::Allow | Verdict::Pass => GOOD,
    };
    let _ = writeln!(
        text,
        "Verdict: {style}{}{style:#}. {}",
        outcome.verdict().as_str(),
        describe_verdict(outcome)
    );
    for hook in outcome.deciding_hooks() {
        let _ = writeln!(
            text,
            "Decided by {}: {}",
            sanitise(&hook.id),
            sanitise(&hook.summary())
        );
    }
    if let Some(input) = outcome.updated_input() {
        let _ = write!(
            text,
            "The tool's input becomes:\n{}",
            quote_block(&input.to_string(), 2)
        );
    }
    for (who, sees) in [
        ("model", outcome.model_sees().join("\n")),
        ("user", outcome.user_sees().join("\n")),
    ] {
        let what = if sees.is_empty() {
            " nothing.\n".into()
        } else {
            format!(":\n{}", quote_block(&sees, 2))
        };
        let _ = write!(text, "The {who} sees{what}");
    }
    text
}

pub(super) fn input_warnings_text(outcome: &EventOutcome, indent: usize) -> String {
    let line = |warning: &String| {
        format!(
            "{:indent$}{WARNING}warning{WARNING:#}: {}\n",
            "",
            sanitise(warning)
        )
    };
    outcome.input_warnings().iter().map(line).collect()
}

fn plugin_copies_text(outcome: &EventOutcome) -> String {
    let mut text = String::new();
    for copy in outcome.plugin_copies() {
        let folder = display_path(&copy.folder);
        let _ = writeln!(
            text,
            "{FAINT}The plugin runs as if installed, from a copy in {folder}{FAINT:#}"
        );
    }
    text
}

/// Each hook with its end and its output, and those that were passed over.
pub(super) fn runs_text(outcome: &EventOutcome, indent: usize) -> String {
    let mut text = String::new();
    let margin = " ".repeat(indent);
    for (hook, run) in outcome.runs() {
        let command = hook.summary();
        let source = hook.file.hook_source.display_name();
        let _ = writeln!(
            text,
            "{margin}$ {}  {FAINT}({}){FAINT:#}",
            sanitise(&command),
            sanitise(&source)
        );
        let _ = writeln!(text, "{margin}  {}", sanitise(&describe_exit(run)));
        for (name, bytes) in [("stdout", run.stdout()), ("stderr", run.stderr())] {
            if !bytes.is_empty() {
                let _ = write!(
                    text,
                    "{margin}  {name}:\n{}",
                    quote_block(&String::from_utf8_lossy(bytes), indent + 2)
                );
            }
        }
    }
    for skipped in &outcome.skipped {
        let command = skipped.hook.summary();
        let _ = writeln!(
            text,
            "{margin}{FAINT}skipped {}: {}{FAINT:#}",
            sanitise(&command),
            sanitise(&skipped.reason)
        );
    }
    text
}

fn describe_exit(run: &HookExecution) -> String {
    let how = match run.process.as_ref().map(|process| process.exit) {
        Err(reason) => return format!("did not start: {reason}"),
        Ok(ProcessExit::Exited(code)) => format!("exit {code}"),
        Ok(ProcessExit::Signalled(signal)) => format!("ended by signal {signal}"),
        Ok(ProcessExit::TimedOut) => "cut off".into(),
    };
    let meaning = match (&run.answer.failure, run.answer.verdict) {
        _ if run.limits.is_async => "async, so it decides nothing",
        (Some(_), Verdict::Pass) => "failed",
        (_, verdict) => verdict.as_str(),
    };
    let mut text = format!("{how} after {} ms: {meaning}", run.elapsed().as_millis());
    if let Some(stop) = &run.errexit_stop {
        text += &format!(
            " (`set -e` ended {} at line {})",
            stop.script_name(),
            stop.line
        );
    }
    text
}

fn describe_verdict(outcome: &EventOutcome) -> String {
    let effect = match (outcome.verdict(), outcome.event().kind) {
        (Verdict::Block, EventKind::BeforeTool) => "The tool does not run.",
        (Verdict::Block, EventKind::Permission) => "Permission is refused.",
        (Verdict::Block, EventKind::AfterTool) => {
            "The tool has already run, and the model is told of the objection."
        }
        (Verdict::Block, EventKind::Prompt) => "The prompt is dropped.",
        (Verdict::Block, EventKind::Stop) => "The agent may not stop, and goes on.",
        (Verdict::Block, _) => "What the event announces does not happen.",
        (Verdict::Ask, _) => "The user is asked whether the tool may run.",
        (Verdict::Allow, _) => "A hook approves the call.",
        (Verdict::Pass, EventKind::BeforeTool) => "The call goes on to the usual permission check.",
        (Verdict::Pass, EventKind::Permission) => "The user is asked as usual.",
        (Verdict::Pass, EventKind::Stop) => "The agent stops.",
        (Verdict::Pass, _) => "Nothing is blocked.",
    };
    format!(
        "{effect}{}",
        if outcome.ends_turn() {
            " A hook ends the turn."
        } else {
            ""
        }
    )
}

pub fn json(result: &FireResult) -> Value {
    let FireResult {
        outcome,
        findings,
        config_faults,
        orphans,
    } = result;
    let unloaded = config_faults.iter().map(|fault| {
        json!({"file": fault.location.file.to_string_lossy(), "line": fault.location.line(), "message": fault.message})
    });
    json!({
        "version": 1,
        "verdict": outcome.verdict(),
        "decided_by": outcome.deciding_hooks().iter().map(|hook| hook.id.as_str()).collect::<Value>(),
        "host": outcome.host.name().as_str(),
        "event": outcome.event().name,
        "reasons": outcome.reasons(),
        "ends_turn": outcome.ends_turn(),
        "model_sees": outcome.model_sees(),
        "user_sees": outcome.user_sees(),
        "updated_input": outcome.updated_input(),
        "hooks": runs_json(outcome),
        "skipped": outcome.skipped.iter().map(|skipped| hook_json_with(&skipped.hook, json!({"reason": skipped.reason}))).collect::<Value>(),
        "not_loaded": unloaded.collect::<Value>(),
        "input_warnings": outcome.input_warnings(),
        "findings": findings.iter().map(finding_json).collect::<Value>(),
        "processes_ended": orphans,
        "payload": outcome.payload(),
    })
}

pub(super) fn runs_json(outcome: &EventOutcome) -> Value {
    let run_json = |run: &HookExecution| {
        json!({
            "exit": run.exit_code(),
            "ms": run.elapsed().as_millis() as u64,
            "stdout": String::from_utf8_lossy(run.stdout()),
            "stderr": String::from_utf8_lossy(run.stderr()),
            "verdict": run.answer.verdict,
            "failure": run.answer.failure,
            "errexit": run.errexit_stop.as_ref().map(|stop| json!({"script": stop.script_name(), "line": stop.line})),
            "timed_out": run.timed_out(),
            "async": run.limits.is_async,
        })
    };
    outcome
        .runs()
        .map(|(hook, run)| hook_json_with(hook, run_json(run)))
        .collect()
}

/// The fields that name a hook, and then `more`.
pub(super) fn hook_json_with(hook: &Hook, more: Value) -> Value {
    let location = hook.location(&hook.entry.span);
    let mut value = json!({"id": hook.id, "command": hook.summary(), "file": location.file.to_string_lossy(), "line": location.line()});
    hookwright_core::hosts::runtime::merge(&mut value, &more);
    value
}
