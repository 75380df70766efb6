//! The basic clauses: what a hook makes of odd input, and whether its host can use what it says.

use std::rc::Rc;

use super::probe::Probe;
use super::{Clause, Found, Trial};
use crate::files::Encoding;
use crate::harness::outcome::faults;
use crate::harness::settings::Settings;
use crate::hook::Hook;
use crate::host::conduct::Verdict;
use crate::rules::HANGS;

pub(super) fn breaches(hook: &Rc<Hook>, trials: &[Trial<'_>], settings: &Settings) -> Found {
    let Some(ordinary) = trials.iter().find(|trial| trial.probe == Probe::Ordinary) else {
        return Vec::new();
    };
    let mut found: Found = trials
        .iter()
        .filter_map(|trial| output(hook, trial))
        .collect();
    match crash(ordinary, settings) {
        Some(how) => found.push((Clause::Runs, format!("On {} it {how}", ordinary.label))),
        None => found.extend(
            trials
                .iter()
                .filter_map(|trial| odd_input(trial, ordinary, settings)),
        ),
    }
    found
}

fn crash(trial: &Trial<'_>, settings: &Settings) -> Option<String> {
    trial.run.crash().filter(|_| {
        trial
            .run
            .code()
            .is_none_or(|code| code < 126 || !settings.exit_codes.contains(&code))
    })
}

fn odd_input(
    trial: &Trial<'_>,
    ordinary: &Trial<'_>,
    settings: &Settings,
) -> Option<(Clause, String)> {
    let (run, label) = (trial.run, &trial.label);
    let blocks = run.answer.verdict == Verdict::Block && !run.answer.ends_turn && !run.timed_out();
    let clause = match trial.probe {
        Probe::Empty => Clause::EmptyInput,
        Probe::Malformed => Clause::MalformedInput,
        Probe::MissingFields => Clause::MissingFields,
        Probe::Multiline => Clause::MultilineInput,
        Probe::NonAscii => Clause::NonAsciiInput,
        Probe::StopActive if blocks => {
            let message = format!(
                "On {label} it blocks though `stop_hook_active` is true, so the turn cannot end."
            );
            return Some((Clause::StopLoop, message));
        }
        Probe::StopActive | Probe::Case | Probe::Ordinary | Probe::Marked => return None,
    };
    // `set -e` ends a script without a word.
    let is_new = |code: &i32| {
        *code != 0 && ordinary.run.code() != Some(*code) && !settings.exit_codes.contains(code)
    };
    let is_silent = run.stdout().is_empty() && run.stderr().is_empty();
    let silent = run
        .code()
        .filter(|code| is_new(code) && is_silent)
        .map(|code| format!("exits {code} without a word."));
    let is_its_way = trial.probe.is_well_formed() && ordinary.run.answer.verdict == Verdict::Block;
    let how = crash(trial, settings)
        .or((blocks && !is_its_way).then(|| "blocks.".into()))
        .or(silent)?;
    Some((clause, format!("On {label} it {how}")))
}

/// The one thing that is most wrong with a run's output.
fn output(hook: &Rc<Hook>, trial: &Trial<'_>) -> Option<(Clause, String)> {
    let (run, label) = (trial.run, &trial.label);
    let is_utf8 = |bytes| {
        str::from_utf8(bytes).is_ok() && !matches!(Encoding::of(bytes), Encoding::Utf16 { .. })
    };
    let streams = [("stdout", run.stdout()), ("stderr", run.stderr())];
    if let Some((name, _)) = streams
        .iter()
        .find(|(_, bytes)| !is_utf8(bytes) && !run.floods())
    {
        return Some((
            Clause::Utf8Output,
            format!("On {label} its {name} is not UTF-8."),
        ));
    }
    let is_mute = run.code() == Some(2)
        && trial.outcome.event().blocks_on_exit_2
        && run.stderr().trim_ascii().is_empty();
    let is_lost = is_mute && run.stdout().trim_ascii().is_empty() && !run.terms.is_async;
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
    let faults = faults(trial.outcome.host, hook, run)
        .into_iter()
        .filter(|_| trial.probe != Probe::Case);
    let fault = faults.into_iter().find(|finding| finding.is_error())?;
    let clause = if fault.rule.id == HANGS.id {
        Clause::Hangs
    } else {
        Clause::BadOutput
    };
    Some((clause, format!("On {label}: {}", fault.message)))
}
