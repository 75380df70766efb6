//! The rules: each judges a host's hooks against a machine. None writes a file or starts a process.

mod backslash_path;
mod bad_output;
mod context;
mod crlf;
mod dead_interpreter;
mod dead_matcher;
mod declaration;
mod disabled;
mod duplicate_hook;
mod encoding;
mod essential_steps;
mod fallback_chain;
mod foreign_wrapper;
mod hangs;
mod ignored_field;
mod installed_path;
mod invalid_entry;
mod invalid_json;
mod limit;
mod lost_exit_code;
mod missing_script;
mod missing_tool;
mod not_executable;
mod other_host;
mod outdated_repair;
mod phantom_input;
mod portability;
mod python_encoding;
mod recursive_script;
mod relative_path;
mod stale_launcher;
mod stop_loop;
mod timeout_unit;
mod unapproved;
mod unknown_event;
mod unquoted_path;
mod unread_file;
mod unused_waiver;
mod working_fallback;
mod wrong_shell;

use std::rc::Rc;

use foldhash::{HashMap, HashSet, HashSetExt};

use self::context::{AnalysedHook, AnalysedStep, RuleContext};
use self::declaration::rule;
use crate::hosts::HostContext;
use crate::model::{Finding, Hook, LoadState, Repair, RepairAction, Rule, Severity, StartFailure};

pub use disabled::check_disabled_hooks;
pub use limit::drop_largest_texts;

type CheckFn = fn(&RuleContext) -> Vec<Finding>;

/// In the order in which a hook can fail: its file, its event, its start, its verdict.
static REGISTRY: &[(&Rule, CheckFn)] = &[
    (&encoding::RULE, encoding::check),
    (&invalid_json::RULE, invalid_json::check),
    (&invalid_entry::RULE, invalid_entry::check),
    (&unread_file::RULE, unread_file::check),
    (&unknown_event::RULE, unknown_event::check),
    (&dead_matcher::RULE, dead_matcher::check),
    (&ignored_field::RULE, ignored_field::check),
    (&timeout_unit::RULE, timeout_unit::check),
    (&duplicate_hook::RULE, duplicate_hook::check),
    (&unapproved::RULE, unapproved::check),
    (&unquoted_path::RULE, unquoted_path::check),
    (&backslash_path::RULE, backslash_path::check),
    (&relative_path::RULE, relative_path::check),
    (&missing_script::RULE, missing_script::check),
    (&not_executable::RULE, not_executable::check),
    (&crlf::RULE, crlf::check),
    (&dead_interpreter::RULE, dead_interpreter::check),
    (&wrong_shell::RULE, wrong_shell::check),
    (&missing_tool::RULE, missing_tool::check),
    (&recursive_script::RULE, recursive_script::check),
    (&python_encoding::RULE, python_encoding::check),
    (&fallback_chain::RULE, fallback_chain::check),
    (&lost_exit_code::RULE, lost_exit_code::check),
    (&phantom_input::RULE, phantom_input::check),
    (&bad_output::RULE, bad_output::check),
    (&stale_launcher::RULE, stale_launcher::check),
    (&outdated_repair::RULE, outdated_repair::check),
    (&foreign_wrapper::RULE, foreign_wrapper::check),
];

pub static BAD_OUTPUT: &Rule = &bad_output::RULE;
pub static DISABLED_HOOK: &Rule = &disabled::RULE;
pub static HANGS: &Rule = &hangs::RULE;
pub static STOP_LOOP: &Rule = &stop_loop::RULE;
pub static OTHER_HOST: &Rule = &other_host::RULE;

pub static STALE_LAUNCHER: &Rule = &stale_launcher::RULE;
pub static UNREAD_FILE: &Rule = &unread_file::RULE;
pub static UNUSED_WAIVER: &Rule = &unused_waiver::RULE;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    REGISTRY.iter().map(|(rule, _)| *rule).chain([
        HANGS,
        STOP_LOOP,
        DISABLED_HOOK,
        OTHER_HOST,
        UNUSED_WAIVER,
    ])
}

/// The rule with this id, or a sentence that names the nearest.
pub fn find_by_id(id: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.id == id).ok_or_else(|| {
        let nearest = all().min_by_key(|rule| strsim::damerau_levenshtein(rule.id, id));
        let nearest = nearest.map(|rule| rule.id).unwrap_or_default();
        format!(
            "no rule is called `{id}`. The nearest is `{nearest}`, and `hookwright explain` lists them all"
        )
    })
}

/// What is wrong with a host's hooks on a machine, by file and position.
pub fn check(site: HostContext) -> Vec<Finding> {
    let mut scene = RuleContext::new(site);
    let (mut findings, mut flood) = (Vec::new(), limit::FindingLimit::default());
    loop {
        judge_batch(&scene, &mut findings, &mut flood);
        if !scene.next_batch() {
            break;
        }
        drop_largest_texts(&mut findings);
    }
    findings.extend(flood.into_overflow_finding());
    for finding in &mut findings {
        downgrade_if_dormant(finding);
        add_blocking_note(site, finding);
        finding.systems = vec![site.target.name()];
    }
    findings.sort_by(|a, b| {
        (&a.hook_source.name, a.location.sort_key())
            .cmp(&(&b.hook_source.name, b.location.sort_key()))
    });
    findings
}

/// Adds to `findings` what is wrong with the hooks of the scene's batch.
fn judge_batch(scene: &RuleContext, findings: &mut Vec<Finding>, flood: &mut limit::FindingLimit) {
    for judge in REGISTRY
        .iter()
        .map(|(_, judge)| *judge)
        .chain([portability::check as CheckFn])
    {
        let mut found = judge(scene);
        found.retain_mut(still_applies_with_launcher);
        findings.append(&mut found);
        flood.apply(findings);
    }
    let mut seen = HashSet::with_capacity(findings.len());
    findings.retain(|finding| {
        let key = |Finding {
                       hook,
                       location: place,
                       message,
                       ..
                   }: &Finding| {
            (
                hook.as_ref().map(Rc::as_ptr),
                place.file.clone().into_os_string(),
                place.span.clone(),
                message.clone(),
            )
        };
        seen.insert(key(finding))
    });
    let mut by_hook = HashMap::<_, Vec<_>>::default();
    for finding in findings
        .iter_mut()
        .filter(|finding| finding.rule.start_failure != StartFailure::None)
    {
        by_hook
            .entry(finding.hook.as_ref().map(Rc::as_ptr))
            .or_default()
            .push(finding);
    }
    for run in scene.analysed_hooks() {
        if let Some(own) = by_hook.get_mut(&Some(Rc::as_ptr(run.hook))) {
            working_fallback::withhold_unsafe_repairs(run, own);
        }
    }
}

/// Rules judge the author's command. Where its launcher already does what would repair it, the fault is gone or off.
fn still_applies_with_launcher(finding: &mut Finding) -> bool {
    let Some(wrapper) = finding.hook.as_ref().and_then(|hook| hook.wrapper()) else {
        return true;
    };
    let is_met = |action: &RepairAction| matches!(action, RepairAction::Wrap(wanted) if wanted.is_met_by(&wrapper.wrapped));
    let made = finding
        .repairs
        .iter()
        .find(|repair| repair.actions.iter().all(is_met));
    match made {
        None => {}
        Some(Repair {
            only_silences: false,
            ..
        }) => return false,
        Some(_) => (finding.is_silenced, finding.repairs) = (true, Vec::new()),
    }
    true
}

/// One host reads a hook's complaint and its exit code above 1 as a no.
fn add_blocking_note(site: HostContext, finding: &mut Finding) {
    let can_block = |hook: &Rc<Hook>| {
        hook.load_state == LoadState::Loaded
            && site
                .host
                .event(&hook.event)
                .is_some_and(|event| event.can_block)
    };
    if site.host.blocks_on_start_failure()
        && finding.is_error()
        && !finding.is_silenced
        && finding.hook.as_ref().is_some_and(can_block)
        && finding.rule.start_failure == StartFailure::Loud
    {
        finding.message += &format!(
            " {} can take that failure for a no, and block the action.",
            site.host.display_name()
        );
    }
}

/// What somebody has switched off harms nobody, and is not touched.
fn downgrade_if_dormant(finding: &mut Finding) {
    if finding.hook_source.is_disabled()
        || finding
            .hook
            .as_ref()
            .is_some_and(|hook| hook.load_state == LoadState::Disabled)
    {
        finding.severity = Severity::Note;
        finding.repairs.clear();
    }
}
