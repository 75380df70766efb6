//! The rules: each judges a host's hooks against a machine. None writes a file or starts a process.

mod backslash_path;
mod bad_output;
mod crlf;
mod dead_interpreter;
mod dead_matcher;
mod disabled;
mod duplicate_hook;
mod encoding;
mod fallback_chain;
mod flood;
mod foreign_wrapper;
mod ignored_field;
mod installed_path;
mod invalid_entry;
mod invalid_json;
mod lost_exit_code;
mod missing_script;
mod missing_tool;
mod not_executable;
mod other_host;
mod outdated_repair;
mod own_program;
mod phantom_input;
mod python_encoding;
mod recursive_script;
mod relative_path;
mod running;
mod scene;
mod shipped;
mod stale_launcher;
mod stand_in;
mod timeout_unit;
mod unapproved;
mod unknown_event;
mod unquoted_path;
mod unread_file;
mod unused_waiver;
mod wrong_shell;

use std::rc::Rc;

use foldhash::{HashMap, HashSet, HashSetExt};

pub use disabled::heed as heed_disabled;
pub use flood::drop_largest_texts;
pub use running::{HANGS, STOP_LOOP};
use scene::{At, Run, Scene};

use crate::finding::{Action, Finding, Repair, Rule, Severity};
use crate::hook::{Hook, Loading};
use crate::host::Site;

/// Declares the rule of the file in which it stands. Its page is `docs/rules/ID.md`.
macro_rules! rule {
    ($id:literal, $severity:ident, $summary:literal) => {
        pub static RULE: $crate::finding::Rule = $crate::finding::Rule {
            id: $id,
            severity: $crate::finding::Severity::$severity,
            summary: $summary,
            page: include_str!(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/docs/rules/",
                $id,
                ".md"
            )),
        };
    };
}
use rule;

type Judge = fn(&Scene) -> Vec<Finding>;

/// In the order in which a hook can fail: its file, its event, its start, its verdict.
static ROSTER: &[(&Rule, Judge)] = &[
    (&encoding::RULE, encoding::judge),
    (&invalid_json::RULE, invalid_json::judge),
    (&invalid_entry::RULE, invalid_entry::judge),
    (&unread_file::RULE, unread_file::judge),
    (&unknown_event::RULE, unknown_event::judge),
    (&dead_matcher::RULE, dead_matcher::judge),
    (&ignored_field::RULE, ignored_field::judge),
    (&timeout_unit::RULE, timeout_unit::judge),
    (&duplicate_hook::RULE, duplicate_hook::judge),
    (&unapproved::RULE, unapproved::judge),
    (&unquoted_path::RULE, unquoted_path::judge),
    (&backslash_path::RULE, backslash_path::judge),
    (&relative_path::RULE, relative_path::judge),
    (&missing_script::RULE, missing_script::judge),
    (&not_executable::RULE, not_executable::judge),
    (&crlf::RULE, crlf::judge),
    (&dead_interpreter::RULE, dead_interpreter::judge),
    (&wrong_shell::RULE, wrong_shell::judge),
    (&missing_tool::RULE, missing_tool::judge),
    (&recursive_script::RULE, recursive_script::judge),
    (&python_encoding::RULE, python_encoding::judge),
    (&fallback_chain::RULE, fallback_chain::judge),
    (&lost_exit_code::RULE, lost_exit_code::judge),
    (&phantom_input::RULE, phantom_input::judge),
    (&bad_output::RULE, bad_output::judge),
    (&stale_launcher::RULE, stale_launcher::judge),
    (&outdated_repair::RULE, outdated_repair::judge),
    (&foreign_wrapper::RULE, foreign_wrapper::judge),
];

pub static BAD_OUTPUT: &Rule = &bad_output::RULE;
pub static DISABLED_HOOK: &Rule = &disabled::RULE;
pub static OTHER_HOST: &Rule = &other_host::RULE;
pub static OUTDATED_REPAIR: &Rule = &outdated_repair::RULE;
pub static STALE_LAUNCHER: &Rule = &stale_launcher::RULE;
pub static UNREAD_FILE: &Rule = &unread_file::RULE;
pub static UNUSED_WAIVER: &Rule = &unused_waiver::RULE;

pub fn all() -> impl Iterator<Item = &'static Rule> {
    ROSTER.iter().map(|(rule, _)| *rule).chain([
        HANGS,
        STOP_LOOP,
        DISABLED_HOOK,
        OTHER_HOST,
        UNUSED_WAIVER,
    ])
}

/// The rule with this id, or a sentence that names the nearest.
pub fn named(id: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.id == id).ok_or_else(|| {
        let nearest = all().min_by_key(|rule| strsim::damerau_levenshtein(rule.id, id));
        let nearest = nearest.map(|rule| rule.id).unwrap_or_default();
        format!(
            "no rule is called `{id}`. The nearest is `{nearest}`, and `hookwright explain` lists them all"
        )
    })
}

/// What is wrong with a host's hooks on a machine, by file and position.
pub fn judge(site: Site) -> Vec<Finding> {
    let mut scene = Scene::new(site);
    let (mut findings, mut flood) = (Vec::new(), flood::Flood::default());
    loop {
        judge_batch(&scene, &mut findings, &mut flood);
        if !scene.next_batch() {
            break;
        }
        drop_largest_texts(&mut findings);
    }
    findings.extend(flood.finding());
    for finding in &mut findings {
        spare_if_dormant(finding);
        say_if_it_blocks(site, finding);
        finding.systems = vec![site.machine.name()];
    }
    findings
        .sort_by(|a, b| (&a.holder.name, a.place.order()).cmp(&(&b.holder.name, b.place.order())));
    findings
}

/// Adds to `findings` what is wrong with the hooks of the scene's batch.
fn judge_batch(scene: &Scene, findings: &mut Vec<Finding>, flood: &mut flood::Flood) {
    for judge in ROSTER
        .iter()
        .map(|(_, judge)| *judge)
        .chain([shipped::judge as Judge])
    {
        let mut found = judge(scene);
        found.retain_mut(stands_behind_launcher);
        findings.append(&mut found);
        flood.stem(findings);
    }
    let mut seen = HashSet::with_capacity(findings.len());
    findings.retain(|finding| {
        let key = |Finding {
                       hook,
                       place,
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
        .filter(|finding| keeps_from_starting(finding))
    {
        by_hook
            .entry(finding.hook.as_ref().map(Rc::as_ptr))
            .or_default()
            .push(finding);
    }
    for run in scene.runs() {
        if let Some(own) = by_hook.get_mut(&Some(Rc::as_ptr(run.hook))) {
            stand_in::spare(run, own);
        }
    }
}

/// Rules judge the author's command. Where its launcher already does what would repair it, the fault is gone or off.
fn stands_behind_launcher(finding: &mut Finding) -> bool {
    let Some(wrapper) = finding.hook.as_ref().and_then(|hook| hook.wrapper()) else {
        return true;
    };
    let is_met = |action: &Action| matches!(action, Action::Launch(wanted) if wanted.is_met_by(&wrapper.entry));
    let made = finding
        .repairs
        .iter()
        .find(|repair| repair.actions.iter().all(is_met));
    match made {
        None => {}
        Some(Repair {
            silences: false, ..
        }) => return false,
        Some(_) => (finding.is_off, finding.repairs) = (true, Vec::new()),
    }
    true
}

fn keeps_from_starting(finding: &Finding) -> bool {
    fails_loudly(finding)
        || [&encoding::RULE, &wrong_shell::RULE]
            .iter()
            .any(|rule| rule.id == finding.rule.id)
}

/// Whether the step ends with a complaint and an exit code above 1.
fn fails_loudly(finding: &Finding) -> bool {
    let rules = [
        &missing_script::RULE,
        &missing_tool::RULE,
        &not_executable::RULE,
        &dead_interpreter::RULE,
        &unquoted_path::RULE,
        &relative_path::RULE,
        &backslash_path::RULE,
        &crlf::RULE,
    ];
    rules.iter().any(|rule| rule.id == finding.rule.id)
}

/// One host reads a hook's complaint and its exit code above 1 as a no.
fn say_if_it_blocks(site: Site, finding: &mut Finding) {
    let can_block = |hook: &Rc<Hook>| {
        hook.loading == Loading::Loaded
            && site
                .host
                .event(&hook.event)
                .is_some_and(|event| event.can_block)
    };
    if site.host.takes_failure_for_refusal()
        && finding.is_error()
        && !finding.is_off
        && finding.hook.as_ref().is_some_and(can_block)
        && fails_loudly(finding)
    {
        finding.message += &format!(
            " {} can take that failure for a no, and block the action.",
            site.host.title()
        );
    }
}

/// What somebody has switched off harms nobody, and is not touched.
fn spare_if_dormant(finding: &mut Finding) {
    if finding.holder.is_disabled()
        || finding
            .hook
            .as_ref()
            .is_some_and(|hook| hook.loading == Loading::Dormant)
    {
        finding.severity = Severity::Note;
        finding.repairs.clear();
    }
}
