//! Traces a recorded hook to the plugin or settings that hold it, and to the rules that explain its failures.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use hookwright_core::hosts::transcript::FORMATS;
use hookwright_core::model::{Finding, Hook, LoadState, Severity};
use hookwright_core::repair::KnownHook;
use hookwright_protocol::wrapped::{WrappedCommand, is_launcher, unescape};

use super::hooks::{HookRecords, RunStats};
use super::symptom;

/// One of this machine's hooks.
pub struct LocalHook {
    pub hook: Rc<Hook>,
    /// The only project in which it runs, if it belongs to one.
    pub project: Option<PathBuf>,
}

/// The recorded runs of one hook, and the likely causes of its failures.
pub struct HookHistory {
    pub event: String,
    /// The author's command. Empty for background hooks that cannot be told apart.
    pub command: String,
    pub runs: RunStats,
    /// The hooks of this machine that it can be. A transcript names no plugin, and two may share a command.
    pub candidates: Vec<Rc<Hook>>,
    pub causes: Vec<Cause>,
}

/// A rule that explains a hook's failures.
pub struct Cause {
    pub rule: &'static str,
    /// What the rule finds in the hook's files now. `None` where only the transcripts point to the rule.
    pub finding: Option<String>,
    /// Whether `patch` would repair that.
    pub is_repairable: bool,
}

/// Matches the runs in transcripts to this machine's hooks, and adds the `traced` ones. The hooks that failed come first,
/// and then those that took the most time.
pub fn attribute_runs(
    records: HookRecords,
    traced: Vec<(Rc<KnownHook>, RunStats)>,
    hooks: &[LocalHook],
    findings: &[Finding],
) -> Vec<HookHistory> {
    let mut merged: BTreeMap<_, (RunStats, Vec<Rc<Hook>>)> = BTreeMap::new();
    for ((event, name), runs) in records.0 {
        let name = unwrap_launcher_command(&name).unwrap_or(name);
        let named = hooks_with_recorded_name(hooks, &event, &name, &runs);
        let (all_runs, all_named) = merged
            .entry((event, shared_command(&named).unwrap_or(name)))
            .or_default();
        all_runs.merge(runs);
        all_named.extend(named);
    }
    let mut histories: Vec<_> = merged
        .into_iter()
        .filter(|(_, (runs, _))| runs.total > 0)
        .map(|((event, command), (runs, named))| {
            let hooks = narrow_candidates(named, &runs, findings);
            HookHistory {
                causes: likely_causes(&runs, &hooks, findings),
                event,
                command,
                runs,
                candidates: hooks,
            }
        })
        .collect();
    for (known, runs) in traced {
        let is_it = |hook: &Rc<Hook>| hook.id == known.id;
        if let Some(history) = histories
            .iter_mut()
            .find(|it| matches!(&it.candidates[..], [hook] if is_it(hook)))
        {
            history.runs.complete_with(runs);
            continue;
        }
        let candidates: Vec<_> = hooks
            .iter()
            .map(|it| it.hook.clone())
            .filter(is_it)
            .take(1)
            .collect();
        histories.push(HookHistory {
            causes: likely_causes(&runs, &candidates, findings),
            event: known.event.clone(),
            command: known.command.clone(),
            runs,
            candidates,
        });
    }
    histories
        .sort_by_key(|hook| Reverse((hook.runs.failure_count(), hook.runs.total_milliseconds())));
    histories
}

/// The author's command in a launcher entry, which the host records as a line, or as words joined by spaces.
pub fn unwrap_launcher_command(name: &str) -> Option<String> {
    if name.ends_with('"')
        && let Some((_, wrapped)) = WrappedCommand::from_shell_line(name)
    {
        return Some(wrapped.command.to_text());
    }
    let (offset, _) = name
        .match_indices(" run ")
        .find(|(offset, _)| is_launcher(&name[..*offset]))?;
    let rest = &name[offset..];
    let (offset, flag) = [" -e ", " -c ", " -- "]
        .into_iter()
        .filter_map(|flag| Some((rest.find(flag)?, flag)))
        .min()?;
    let command = &rest[offset + flag.len()..];
    if flag == " -e " || rest[..offset].contains(" --escaped") {
        unescape(command)
    } else {
        Some(command.into())
    }
}

fn hooks_with_recorded_name(
    hooks: &[LocalHook],
    event: &str,
    name: &str,
    runs: &RunStats,
) -> Vec<Rc<Hook>> {
    let plugins: Vec<_> = runs.plugins.iter().map(String::as_str).collect();
    let is_named = |hook: &Hook| {
        FORMATS.iter().any(|format| {
            format.host() == hook.host
                && format.is_recorded_event(hook, event)
                && format.matches_recorded_name(hook, name, &plugins)
        })
    };
    let mut named: Vec<_> = hooks
        .iter()
        .filter(|local| is_named(&local.hook))
        .filter(|local| {
            local
                .project
                .as_ref()
                .is_none_or(|project| runs.may_have_run_in(project))
        })
        .map(|local| local.hook.clone())
        .collect();
    retain_if_any(&mut named, |hook| hook.load_state == LoadState::Loaded);
    named
}

fn narrow_candidates(
    mut candidates: Vec<Rc<Hook>>,
    runs: &RunStats,
    findings: &[Finding],
) -> Vec<Rc<Hook>> {
    candidates.sort_by(|a, b| a.id.cmp(&b.id));
    candidates.dedup_by(|a, b| a.id == b.id);
    if let Some(failure) = runs.failure_message() {
        let is_blamed = |hook: &Hook| {
            let root = hook
                .plugin()
                .map(|plugin| plugin.root.to_string_lossy().replace('\\', "/"));
            root.is_some_and(|root| failure.replace('\\', "/").contains(&format!("{root}/")))
        };
        retain_if_any(&mut candidates, |hook| {
            is_blamed(hook) || findings_for_hook(hook, findings).any(Finding::is_error)
        });
    }
    candidates
}

/// Keeps the hooks that pass the test, unless none does.
fn retain_if_any(hooks: &mut Vec<Rc<Hook>>, test: impl Fn(&Hook) -> bool) {
    if hooks.iter().any(|hook| test(hook)) {
        hooks.retain(|hook| test(hook));
    }
}

fn shared_command(hooks: &[Rc<Hook>]) -> Option<String> {
    hooks
        .first()
        .map(|first| first.summary())
        .filter(|first| hooks.iter().all(|hook| hook.summary() == *first))
}

fn findings_for_hook<'a>(
    hook: &Hook,
    findings: &'a [Finding],
) -> impl Iterator<Item = &'a Finding> {
    findings.iter().filter(|finding| {
        finding
            .hook
            .as_ref()
            .is_some_and(|other| other.host == hook.host && other.id == hook.id)
    })
}

fn likely_causes(runs: &RunStats, hooks: &[Rc<Hook>], findings: &[Finding]) -> Vec<Cause> {
    let message = runs.failure_message().unwrap_or_default();
    let symptom = symptom::likely_rule(message);
    // A warning says that something may happen. It explains a failure whose message shows that it did.
    let explains = |finding: &&Finding| {
        let is_borne_out =
            finding.severity == Severity::Warning && symptom::is_borne_out(finding, message);
        finding.is_error() || is_borne_out
    };
    let mut causes = Vec::new();
    if runs.failure_count() > 0 {
        let findings = hooks
            .iter()
            .flat_map(|hook| findings_for_hook(hook, findings));
        for finding in findings.filter(explains) {
            add_cause(&mut causes, finding.rule.id, Some(finding));
        }
    }
    if causes.is_empty()
        && let Some(rule) = symptom
    {
        add_cause(&mut causes, rule, None);
    }
    if runs.bad_output > 0 {
        add_cause(&mut causes, "bad-output", None);
    }
    if runs.looped > 0 {
        add_cause(&mut causes, "stop-loop", None);
    }
    if runs.timed_out > 0 {
        add_cause(&mut causes, "hangs", None);
    }
    causes
}

/// Each rule is named once, with its first finding.
fn add_cause(causes: &mut Vec<Cause>, rule: &'static str, finding: Option<&Finding>) {
    if causes.iter().all(|earlier| earlier.rule != rule) {
        causes.push(Cause {
            rule,
            finding: finding.map(|it| it.message.clone()),
            is_repairable: finding.is_some_and(|it| it.is_error() && it.is_repairable()),
        });
    }
}
