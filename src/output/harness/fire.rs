//! One fired event: each hook's run, and then what the host does.

use std::fmt::Write;

use hookwright_run::machine::process::Ending;
use serde_json::{Value, json};

use super::excerpt::{orphans, quoted};
use crate::harness::fire::Fired;
use crate::harness::{Outcome, Run};
use crate::hook::Hook;
use crate::host::conduct::{Stage, Verdict};
use crate::output::{
    BAD, DOUBTFUL, FAINT, GOOD, STRONG, annotated, clean, count, finding_json, shown,
};

/// What is about to run, for the user to agree to.
pub fn listing(outcome: &Outcome) -> String {
    let line = |hook: &Hook| {
        format!(
            "  {}: {}\n",
            clean(&hook.source.holder.title()),
            clean(&hook.summary())
        )
    };
    let lines: String = outcome.hooks.iter().map(|hook| line(hook)).collect();
    let (event, host) = (outcome.event().name, outcome.host.title());
    format!(
        "On {event}, {host} runs {} of this machine:\n{lines}",
        count(outcome.hooks.len(), "hook")
    )
}

pub fn text(
    Fired {
        outcome,
        defects,
        orphans: left,
    }: &Fired,
) -> String {
    let tool = outcome.payload()["tool_name"]
        .as_str()
        .map(|tool| format!(" for {}", clean(tool)))
        .unwrap_or_default();
    let (event, host) = (outcome.event().name, outcome.host.title());
    let mut text = format!(
        "{STRONG}{event}{tool}, as {host} fires it{STRONG:#}\n\n{}",
        hooks(outcome, 0)
    );
    for defect in defects {
        let (file, line) = (shown(&defect.place.file), defect.place.line());
        let _ = writeln!(
            text,
            "{BAD}not loaded{BAD:#}: {file}:{line}: {}",
            clean(&defect.message)
        );
    }
    if outcome.hooks.is_empty() {
        text += "No hook runs.\n";
    }
    let _ = write!(
        text,
        "\n{}{}",
        annotated(&outcome.findings(), |_| None),
        orphans(*left)
    );
    let style = match outcome.verdict() {
        Verdict::Block => BAD,
        Verdict::Ask => DOUBTFUL,
        Verdict::Allow | Verdict::Pass => GOOD,
    };
    let _ = writeln!(
        text,
        "Verdict: {style}{}{style:#}. {}",
        outcome.verdict().as_str(),
        effect(outcome)
    );
    if let Some(input) = outcome.updated_input() {
        let _ = write!(
            text,
            "The tool's input becomes:\n{}",
            quoted(&input.to_string(), 2)
        );
    }
    for (who, sees) in [
        ("model", outcome.model_sees().join("\n")),
        ("user", outcome.user_sees().join("\n")),
    ] {
        let what = if sees.is_empty() {
            " nothing.\n".into()
        } else {
            format!(":\n{}", quoted(&sees, 2))
        };
        let _ = write!(text, "The {who} sees{what}");
    }
    text
}

/// Each hook with its end and its output, and those that were passed over.
pub(super) fn hooks(outcome: &Outcome, indent: usize) -> String {
    let (mut text, margin) = (String::new(), " ".repeat(indent));
    for (hook, run) in outcome.runs() {
        let (command, holder) = (hook.summary(), hook.source.holder.title());
        let _ = writeln!(
            text,
            "{margin}$ {}  {FAINT}({}){FAINT:#}",
            clean(&command),
            clean(&holder)
        );
        let _ = writeln!(text, "{margin}  {}", clean(&ending(run)));
        for (name, bytes) in [("stdout", run.stdout()), ("stderr", run.stderr())] {
            if !bytes.is_empty() {
                let _ = write!(
                    text,
                    "{margin}  {name}:\n{}",
                    quoted(&String::from_utf8_lossy(bytes), indent + 2)
                );
            }
        }
    }
    for skipped in &outcome.skipped {
        let command = skipped.hook.summary();
        let _ = writeln!(
            text,
            "{margin}{FAINT}skipped {}: {}{FAINT:#}",
            clean(&command),
            clean(&skipped.why)
        );
    }
    text
}

fn ending(run: &Run) -> String {
    let how = match run.process.as_ref().map(|process| process.finished.ending) {
        Err(why) => return format!("did not start: {why}"),
        Ok(Ending::Exited(code)) => format!("exit {code}"),
        Ok(Ending::Signalled(signal)) => format!("ended by signal {signal}"),
        Ok(Ending::TimedOut) => "cut off".into(),
    };
    let meaning = match (&run.answer.failure, run.answer.verdict) {
        _ if run.terms.is_async => "async, so it decides nothing",
        (Some(_), Verdict::Pass) => "failed",
        (_, verdict) => verdict.as_str(),
    };
    format!("{how} after {} ms: {meaning}", run.elapsed().as_millis())
}

fn effect(outcome: &Outcome) -> String {
    let effect = match (outcome.verdict(), outcome.event().stage()) {
        (Verdict::Block, Stage::BeforeTool) => "The tool does not run.",
        (Verdict::Block, Stage::Permission) => "Permission is refused.",
        (Verdict::Block, Stage::AfterTool) => {
            "The tool has already run, and the model is told of the objection."
        }
        (Verdict::Block, Stage::Prompt) => "The prompt is dropped.",
        (Verdict::Block, Stage::Stop) => "The agent may not stop, and goes on.",
        (Verdict::Block, _) => "What the event announces does not happen.",
        (Verdict::Ask, _) => "The user is asked whether the tool may run.",
        (Verdict::Allow, _) => "A hook approves the call.",
        (Verdict::Pass, Stage::BeforeTool) => "The call goes on to the usual permission check.",
        (Verdict::Pass, Stage::Permission) => "The user is asked as usual.",
        (Verdict::Pass, Stage::Stop) => "The agent stops.",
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

pub fn json(
    Fired {
        outcome,
        defects,
        orphans,
    }: &Fired,
) -> Value {
    let unloaded = defects.iter().map(|defect| {
        json!({"file": defect.place.file.to_string_lossy(), "line": defect.place.line(), "message": defect.message})
    });
    json!({
        "version": 1,
        "verdict": outcome.verdict(),
        "host": outcome.host.name().as_str(),
        "event": outcome.event().name,
        "reasons": outcome.reasons(),
        "ends_turn": outcome.ends_turn(),
        "model_sees": outcome.model_sees(),
        "user_sees": outcome.user_sees(),
        "updated_input": outcome.updated_input(),
        "hooks": runs_json(outcome),
        "skipped": outcome.skipped.iter().map(|one| with_hook(&one.hook, json!({"reason": one.why}))).collect::<Value>(),
        "not_loaded": unloaded.collect::<Value>(),
        "findings": outcome.findings().iter().map(finding_json).collect::<Value>(),
        "processes_ended": orphans,
        "payload": outcome.payload(),
    })
}

pub(super) fn runs_json(outcome: &Outcome) -> Value {
    let run_json = |run: &Run| {
        json!({
            "exit": run.code(),
            "ms": run.elapsed().as_millis() as u64,
            "stdout": String::from_utf8_lossy(run.stdout()),
            "stderr": String::from_utf8_lossy(run.stderr()),
            "verdict": run.answer.verdict,
            "failure": run.answer.failure,
            "timed_out": run.timed_out(),
            "async": run.terms.is_async,
        })
    };
    outcome
        .runs()
        .map(|(hook, run)| with_hook(hook, run_json(run)))
        .collect()
}

/// The fields that name a hook, and then `more`.
pub(super) fn with_hook(hook: &Hook, more: Value) -> Value {
    let place = hook.place(&hook.handler.span);
    let mut value = json!({"id": hook.id, "command": hook.summary(), "file": place.file.to_string_lossy(), "line": place.line()});
    crate::host::conduct::merge(&mut value, &more);
    value
}
