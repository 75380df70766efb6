//! What each verb puts on the screen.

use std::collections::BTreeSet;
use std::rc::Rc;

use anstyle::Style;
use foldhash::HashSet;
use hookwright_core::hosts::host;
use hookwright_core::model::{Finding, Severity};
use hookwright_core::rules::Impact;
use hookwright_protocol::HostName;

use super::layout::{Screen, Section};
use super::rows::{Remedy, group, remedy};
use crate::commands::forecast::Forecast;
use crate::commands::install::path_setup::PathSetup;
use crate::commands::install::register::InstallResult;
use crate::commands::local_hooks::{HealingStatus, StatusReport};
use crate::commands::patch::result::PatchResult;
use crate::commands::triage::Fault;
use crate::output::evidence::is_partly_checked;
use crate::output::findings::display_path;
use crate::output::heal::{healing_problems, lacks_healing, last_heal_sentence};
use crate::output::install::{OFF_PATH, guard_line};
use crate::output::list::hook_lines;
use crate::output::patch::{UNDO_HINT, activation_steps, write_error_sentence};
use crate::output::status::{caveats, counts_sentence, patch_offer};
use crate::output::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise};
use crate::output::wrap::wrap;

const PLAIN: Style = Style::new();
const MAX_WRITE_ERRORS: usize = 3;

/// What a yes to the first run's question does.
pub struct Offer {
    pub repairs: bool,
    pub heals: bool,
    pub path: Option<PathSetup>,
}

impl Offer {
    pub fn is_empty(&self) -> bool {
        !self.repairs && !self.heals && self.path.is_none()
    }
}

pub fn status_screen(
    status: &StatusReport,
    faults: &[Fault],
    forecast: &Forecast,
    healing: &HealingStatus,
) -> String {
    let mut screen = machine_screen(status, faults);
    for problem in healing_problems(healing) {
        screen.say(WARNING, &problem);
    }
    if !status.launcher_failures.is_empty() {
        let hooks = pluralise(status.launcher_failures.len(), "hook");
        let answered =
            format!("In the last week the launcher had to answer for {hooks}: add --verbose.");
        screen.say(FAINT, &answered);
    }
    if let Some(last) = last_heal_sentence(healing) {
        screen.say(FAINT, &last);
    }
    if let Some(offer) = patch_offer(forecast) {
        screen.say(STRONG, &offer);
    }
    if let Some(hint) = lacks_healing(healing) {
        screen.say(PLAIN, hint);
    }
    add_details_hint(&mut screen, status);
    screen.render()
}

pub fn first_run_screen(
    status: &StatusReport,
    faults: &[Fault],
    forecast: &Forecast,
    offer: &Offer,
) -> String {
    let mut screen = machine_screen(status, faults);
    screen.skip_line();
    screen.say(STRONG, "hookwright can do this now, and undo it later:");
    if offer.repairs {
        let repairs = match (forecast.running, forecast.silenced) {
            (0, 0) => "make the repairs that it can".into(),
            (0, off) => format!("switch off {} that cannot run", pluralise(off, "hook")),
            (running, 0) => format!("repair {}", pluralise(running, "hook")),
            (running, off) => format!(
                "repair {}, and switch off {off} that cannot run",
                pluralise(running, "hook")
            ),
        };
        screen.say(PLAIN, &format!("- {repairs}"));
    }
    if offer.heals {
        let healing = "- add hooks of its own, which repair after updates and log stalled turns";
        screen.say(PLAIN, healing);
    }
    if let Some(setup) = &offer.path {
        let profile = setup
            .profile
            .as_ref()
            .and_then(|(path, _)| path.file_name());
        let line = profile.map(|name| format!(", with a line in {}", name.display()));
        let line = line.unwrap_or_default();
        screen.say(PLAIN, &format!("- put itself on your PATH{line}"));
    }
    screen.reserved = 1;
    screen.render()
}

pub fn declined_text() -> String {
    let sentence = "Nothing was changed. `hookwright patch --dry-run` shows the repairs, and `hookwright status --verbose` each fault.";
    wrap(sentence).join("\n") + "\n"
}

pub fn patch_screen(
    patched: &PatchResult,
    open: &[Fault],
    cured: &[Fault],
    is_dry_run: bool,
) -> String {
    let mut screen = repairs_screen(patched, open, cured, is_dry_run);
    if patched.repaired.is_empty() {
        add_warnings(&mut screen, &patched.status);
        screen.say(PLAIN, "Nothing was changed.");
    } else if !is_dry_run {
        screen.say(FAINT, UNDO_HINT);
    }
    add_details_hint(&mut screen, &patched.status);
    screen.render()
}

pub fn install_screen(
    patched: &PatchResult,
    open: &[Fault],
    cured: &[Fault],
    installed: &InstallResult,
    is_off_path: bool,
) -> String {
    let mut screen = repairs_screen(patched, open, cured, false);
    let plans = installed.hosts.iter();
    let plans: Vec<_> = plans
        .filter_map(|(host, outcome)| Some((host.display_name(), outcome.as_ref().ok()?)))
        .collect();
    if !plans.is_empty() {
        let hosts: Vec<_> = plans.iter().map(|(host, _)| *host).collect();
        let hosts = hosts.join(", ");
        screen.say(
            GOOD,
            &format!("Self-healing is installed for {hosts}, from the next start on."),
        );
    }
    let guard_lines: BTreeSet<_> = plans.iter().map(|(_, plan)| guard_line(plan)).collect();
    for line in guard_lines {
        screen.say(PLAIN, &line);
    }
    for notice in &installed.notices {
        screen.say(PLAIN, notice);
    }
    if is_off_path {
        screen.say(PLAIN, OFF_PATH);
    }
    screen.say(FAINT, "`hookwright uninstall` undoes all of this.");
    add_details_hint(&mut screen, &patched.status);
    screen.render()
}

fn machine_screen(status: &StatusReport, faults: &[Fault]) -> Screen {
    let mut screen = Screen::default();
    add_open_sections(&mut screen, status, faults, Moment::Now);
    add_warnings(&mut screen, status);
    add_counts(&mut screen, status);
    add_approval_steps(&mut screen, faults, &[]);
    screen
}

fn repairs_screen(
    patched: &PatchResult,
    open: &[Fault],
    cured: &[Fault],
    is_dry_run: bool,
) -> Screen {
    let status = &patched.status;
    let mut screen = Screen::default();
    let moment = match (patched.repaired.is_empty(), is_dry_run) {
        (true, _) => Moment::Now,
        (false, true) => Moment::AfterDryRun,
        (false, false) => Moment::AfterRepairs,
    };
    add_open_sections(&mut screen, status, open, moment);
    add_repaired_sections(&mut screen, patched, cured, is_dry_run);
    if !patched.now_running.is_empty() {
        let will = if is_dry_run { "would" } else { "will" };
        let heading = format!("{STRONG}These hooks {will} now start running:{STRONG:#}");
        screen.if_room.push(heading);
        screen.if_room.extend(hook_lines(&patched.now_running));
    }
    for error in patched.write_errors.iter().take(MAX_WRITE_ERRORS) {
        screen.say_unbroken(BAD, &format!("error: {}", write_error_sentence(error)));
    }
    if let Some(next) = patched.write_errors.get(MAX_WRITE_ERRORS) {
        let more = pluralise(patched.write_errors.len() - MAX_WRITE_ERRORS, "more file");
        let next = display_path(&next.path);
        screen.say(BAD, &format!("error: cannot write {more}, such as {next}."));
    }
    if is_dry_run && !patched.repaired.is_empty() {
        let dry_run = "This was a dry run, so nothing was changed. Afterwards it would be:";
        screen.say(PLAIN, dry_run);
    }
    add_counts(&mut screen, status);
    if !is_dry_run {
        let repaired: Vec<_> = patched.repaired.iter().map(|it| it.host).collect();
        add_approval_steps(&mut screen, open, &repaired);
        for step in activation_steps(patched) {
            screen.say(STRONG, step);
        }
    }
    screen
}

/// Such as "1 guard lets everything through:". The two forms are for one hook and for several.
fn heading(count: usize, noun: &str, [one, several]: [&str; 2]) -> String {
    let predicate = if count == 1 { one } else { several };
    format!("{} {predicate}:", pluralise(count, noun))
}

/// When the faults on a screen hold.
#[derive(Clone, Copy)]
enum Moment {
    Now,
    AfterRepairs,
    AfterDryRun,
}

fn open_heading(impact: Impact, moment: Moment) -> [&'static str; 2] {
    match (impact, moment) {
        (Impact::OpenGuard, Moment::Now) => ["lets everything through", "let everything through"],
        (Impact::OpenGuard, Moment::AfterRepairs) => [
            "still lets everything through",
            "still let everything through",
        ],
        (Impact::OpenGuard, Moment::AfterDryRun) => ["would still let everything through"; 2],
        (Impact::BlocksByAccident, Moment::Now) => ["blocks by accident", "block by accident"],
        (Impact::BlocksByAccident, Moment::AfterRepairs) => {
            ["still blocks by accident", "still block by accident"]
        }
        (Impact::BlocksByAccident, Moment::AfterDryRun) => ["would still block by accident"; 2],
        (Impact::DoubtfulGuard, _) => ["may let through what should be refused"; 2],
        (Impact::Other, Moment::Now) => ["does not work", "do not work"],
        (Impact::Other, Moment::AfterRepairs) => ["still does not work", "still do not work"],
        (Impact::Other, Moment::AfterDryRun) => ["would still not work"; 2],
    }
}

fn count_hooks(faults: &[&Fault]) -> usize {
    let hooks = faults.iter().filter_map(|fault| fault.hook.map(Rc::as_ptr));
    hooks.collect::<HashSet<_>>().len()
}

fn add_open_sections(screen: &mut Screen, status: &StatusReport, faults: &[Fault], moment: Moment) {
    let impacts = [
        Impact::OpenGuard,
        Impact::BlocksByAccident,
        Impact::DoubtfulGuard,
        Impact::Other,
    ];
    for impact in impacts {
        let own: Vec<_> = faults.iter().filter(|it| it.impact == impact).collect();
        let count = count_hooks(&own);
        let is_first = screen.sections.iter().all(|it| it.rows.is_empty());
        let (style, noun) = match impact {
            Impact::OpenGuard => (BAD, "guard"),
            Impact::BlocksByAccident => (BAD, "hook"),
            Impact::Other if !is_first => (WARNING, "other hook"),
            Impact::DoubtfulGuard | Impact::Other => (WARNING, "hook"),
        };
        let heading = match count {
            0 => "Some hooks do not load:".into(),
            _ => heading(count, noun, open_heading(impact, moment)),
        };
        screen.sections.push(Section {
            heading,
            style,
            rows: group(own, status.hosts.len() > 1, remedy),
        });
    }
}

fn add_repaired_sections(
    screen: &mut Screen,
    patched: &PatchResult,
    cured: &[Fault],
    is_dry_run: bool,
) {
    let mut add = |heading, faults: Vec<&Fault>| {
        screen.sections.push(Section {
            heading,
            style: GOOD,
            rows: group(faults, patched.status.hosts.len() > 1, |_| Remedy::None),
        });
    };
    let (guards, others): (Vec<_>, Vec<_>) = cured
        .iter()
        .partition(|fault| fault.impact == Impact::OpenGuard);
    let (active, run) = if is_dry_run {
        (
            ["would be active. To be repaired"; 2],
            ["would run. To be repaired"; 2],
        )
    } else {
        (
            ["is now active. Repaired", "are now active. Repaired"],
            ["now runs. Repaired", "now run. Repaired"],
        )
    };
    let noun = if guards.is_empty() {
        "hook"
    } else {
        "other hook"
    };
    add(heading(count_hooks(&guards), "guard", active), guards);
    add(heading(count_hooks(&others), noun, run), others);

    // What is left are warnings, files, and hooks that have another fault too.
    let running: HashSet<_> = patched.now_running.iter().map(|hook| &hook.id).collect();
    let shown: HashSet<_> = cured.iter().map(|it| &raw const *it.finding).collect();
    let mut first_with_id = foldhash::HashMap::default();
    let mut rest = Vec::new();
    for finding in &patched.repaired {
        let hook = finding.hook.as_ref();
        let is_shown = shown.contains(&&raw const *finding)
            || (finding.is_error()
                && finding.host.is_measured()
                && hook.is_some_and(|hook| running.contains(&hook.id)));
        if !is_shown {
            // Each round of repairs reads the hooks anew.
            let hook = hook.map(|hook| *first_with_id.entry(&hook.id).or_insert(hook));
            rest.push(Fault::new(finding, hook));
        }
    }
    let (silenced, partly): (Vec<_>, Vec<_>) = rest
        .iter()
        .partition(|fault| fault.finding.repairs[0].only_silences);
    let also = match (cured.is_empty(), is_dry_run) {
        (true, false) => "Repaired:",
        (true, true) => "To be repaired:",
        (false, false) => "Also repaired:",
        (false, true) => "Also to be repaired:",
    };
    add(also.into(), partly);
    if !silenced.is_empty() {
        let verb = if is_dry_run {
            "Would switch"
        } else {
            "Switched"
        };
        let hooks = pluralise(count_hooks(&silenced), "hook");
        let off = format!("{verb} off {hooks} that cannot run, until the cause is gone.");
        screen.say(WARNING, &off);
    }
}

fn add_warnings(screen: &mut Screen, status: &StatusReport) {
    let is_warning = |finding: &&Finding| finding.severity == Severity::Warning;
    let warnings = status.findings().filter(is_warning);
    let warnings: Vec<_> = warnings
        .map(|finding| Fault::new(finding, finding.hook.as_ref()))
        .collect();
    screen.sections.push(Section {
        heading: "Warnings, of what may go wrong:".into(),
        style: STRONG,
        rows: group(&warnings, status.hosts.len() > 1, |_| Remedy::None),
    });
}

fn add_counts(screen: &mut Screen, status: &StatusReport) {
    for notice in &status.notices {
        screen.say(WARNING, &format!("notice: {notice}"));
    }
    let (style, counts) = counts_sentence(status);
    screen.say(style, &counts);
    for caveat in caveats(status) {
        screen.say(FAINT, &caveat);
    }
    let unread = status.hooks().filter(is_partly_checked).count();
    if unread > 0 {
        let hooks = pluralise(unread, "hook");
        screen.say(
            FAINT,
            &format!("Not all of {hooks} could be read: `hookwright list` says which."),
        );
    }
}

/// Says how to approve, for each host that waits for it and is not among `already_told`.
fn add_approval_steps(screen: &mut Screen, faults: &[Fault], already_told: &[HostName]) {
    let waiting = faults
        .iter()
        .filter(|it| remedy(it.finding) == Remedy::Approve);
    let hosts: BTreeSet<_> = waiting.map(|it| it.finding.host).collect();
    for name in hosts.into_iter().filter(|it| !already_told.contains(it)) {
        let (title, how) = (host(name).display_name(), host(name).how_to_approve());
        screen.say(PLAIN, &format!("{title} waits for your approval. {how}"));
    }
}

fn add_details_hint(screen: &mut Screen, status: &StatusReport) {
    if status.findings().any(|it| it.severity > Severity::Note) {
        screen.say(
            PLAIN,
            "`hookwright status NAME` explains a plugin, and --verbose all.",
        );
    }
}
