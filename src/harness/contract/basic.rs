//! The basic clauses: what a hook makes of odd input, and whether its host can use what it says.

use std::rc::Rc;

use hookwright_core::hosts::runtime::Verdict;
use hookwright_core::model::Hook;
use hookwright_core::rules::HANGS;
use hookwright_syntax::encoding::Encoding;

use super::inputs::InputKind;
use super::{Clause, ClauseViolations, ContractRun};
use crate::harness::outcome::findings_for_run;
use crate::harness::settings::TestSettings;

pub(super) fn check_basic_clauses(
    hook: &Rc<Hook>,
    trials: &[ContractRun<'_>],
    settings: &TestSettings,
) -> ClauseViolations {
    let Some(ordinary) = trials
        .iter()
        .find(|trial| trial.input_kind == InputKind::Ordinary)
    else {
        return Vec::new();
    };
    let mut found: ClauseViolations = trials
        .iter()
        .filter_map(|trial| check_output(hook, trial))
        .collect();
    match undeclared_crash(ordinary, settings) {
        Some(how) => found.push((Clause::Runs, format!("On {} it {how}", ordinary.label))),
        None => found.extend(
            trials
                .iter()
                .filter_map(|trial| check_odd_input(trial, ordinary, settings)),
        ),
    }
    found
}

fn undeclared_crash(trial: &ContractRun<'_>, settings: &TestSettings) -> Option<String> {
    trial.run.crash_description().filter(|_| {
        trial
            .run
            .exit_code()
            .is_none_or(|code| code < 126 || !settings.exit_codes.contains(&code))
    })
}

fn check_odd_input(
    trial: &ContractRun<'_>,
    ordinary: &ContractRun<'_>,
    settings: &TestSettings,
) -> Option<(Clause, String)> {
    let (run, label) = (trial.run, &trial.label);
    let blocks = run.answer.verdict == Verdict::Block && !run.answer.ends_turn && !run.timed_out();
    let clause = match trial.input_kind {
        InputKind::Empty => Clause::EmptyInput,
        InputKind::Malformed => Clause::MalformedInput,
        InputKind::MissingFields => Clause::MissingFields,
        InputKind::Multiline => Clause::MultilineInput,
        InputKind::NonAscii => Clause::NonAsciiInput,
        InputKind::StopHookActive if blocks => {
            let message = format!(
                "On {label} it blocks though `stop_hook_active` is true, so the turn cannot end."
            );
            return Some((Clause::StopLoop, message));
        }
        InputKind::StopHookActive
        | InputKind::Case
        | InputKind::Ordinary
        | InputKind::WithMarkers => return None,
    };
    // `set -e` ends a script without a word.
    let is_new = |code: &i32| {
        *code != 0 && ordinary.run.exit_code() != Some(*code) && !settings.exit_codes.contains(code)
    };
    let is_silent = run.stdout().is_empty() && run.stderr().is_empty();
    let silent = run
        .exit_code()
        .filter(|code| is_new(code) && is_silent)
        .map(|code| format!("exits {code} without a word."));
    let is_its_way =
        trial.input_kind.is_well_formed() && ordinary.run.answer.verdict == Verdict::Block;
    let how = undeclared_crash(trial, settings)
        .or((blocks && !is_its_way).then(|| "blocks.".into()))
        .or(silent)?;
    Some((clause, format!("On {label} it {how}")))
}

/// The one thing that is most wrong with a run's output.
fn check_output(hook: &Rc<Hook>, trial: &ContractRun<'_>) -> Option<(Clause, String)> {
    let (run, label) = (trial.run, &trial.label);
    let is_utf8 = |bytes| {
        str::from_utf8(bytes).is_ok() && !matches!(Encoding::detect(bytes), Encoding::Utf16 { .. })
    };
    let streams = [("stdout", run.stdout()), ("stderr", run.stderr())];
    if let Some((name, _)) = streams
        .iter()
        .find(|(_, bytes)| !is_utf8(bytes) && !run.exceeded_output_cap())
    {
        return Some((
            Clause::Utf8Output,
            format!("On {label} its {name} is not UTF-8."),
        ));
    }
    let is_mute = run.exit_code() == Some(2)
        && trial.outcome.event().blocks_on_exit_2
        && run.stderr().trim_ascii().is_empty();
    let is_lost = is_mute && run.stdout().trim_ascii().is_empty() && !run.limits.is_async;
    if run.answer.reason.is_none() && (run.answer.verdict == Verdict::Block || is_lost) {
        let remedy = if is_mute {
            " After exit code 2, the reason is read from stderr."
        } else {
            ""
        };
        return Some((
            Clause::BlockReason,
            format!("On {label} it blocks and gives no reason.{remedy}"),
        ));
    }
    // A case reports these itself.
    let faults = findings_for_run(trial.outcome.host, hook, run)
        .into_iter()
        .filter(|_| trial.input_kind != InputKind::Case);
    let fault = faults.into_iter().find(|finding| finding.is_error())?;
    let clause = if fault.rule.id == HANGS.id {
        Clause::Hangs
    } else {
        Clause::BadOutput
    };
    Some((clause, format!("On {label}: {}", fault.message)))
}
