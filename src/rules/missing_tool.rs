//! A program that the command or its script needs, and that is not installed.

use foldhash::HashSet;
use hookwright_run::entry::Supply;
use hookwright_run::machine::base_name;

use super::{At, Scene, dead_interpreter, rule};
use crate::finding::{Finding, Severity, Wanted};
use crate::machine::{Presence, install_command};
use crate::script::RedirectKind;
use crate::trace::{Failure, Program};

rule!(
    "missing-tool",
    Error,
    "A program that the hook needs is not installed"
);

/// Each belongs to one system. Behind a condition, that condition has almost always asked for the system.
#[rustfmt::skip]
const OF_ONE_SYSTEM: [&str; 24] = [
    "osascript", "afplay", "say", "open", "pbcopy", "pbpaste", "sw_vers", "terminal-notifier", "md5", "gtimeout", "gdate",
    "security", "notify-send", "paplay", "aplay", "xdg-open", "xclip", "md5sum", "cygpath", "wslpath", "cmd", "taskkill",
    "tasklist", "start",
];

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let mut findings = Vec::new();
    for run in scene.runs() {
        let missing = run
            .steps()
            .filter_map(|at| Some((at, at.step.program.as_ref().filter(|p| is_missing(at, p))?)));
        let mut found: Vec<_> = missing
            .map(|(at, program)| {
                (
                    &program.name,
                    of_program(at, program).only(Severity::Warning, scene.machine.may_differ()),
                )
            })
            .collect();
        found.sort_by_key(|(_, finding)| {
            (
                std::cmp::Reverse(finding.severity),
                finding.repairs.is_empty(),
            )
        });
        let mut reported = HashSet::default();
        findings.extend(
            found
                .into_iter()
                .filter(|(name, _)| reported.insert(*name))
                .map(|(_, finding)| finding),
        );
    }
    findings
}

fn is_missing(at: At, program: &Program) -> bool {
    if program.runtime.is_some()
        || program.is_shebang
        || program.is_tested
        || !program.presence.is_fault()
    {
        return false;
    }
    let name = program.name.as_str();
    let is_name = !name.contains(char::is_whitespace)
        && !name.contains(['{', '$'])
        && !at.step.arguments[0].is_guess();
    // PowerShell has thousands of commands of its own.
    let is_program = at.step.text.is_posix()
        || at.step.text.dialect.is_none()
        || install_command(name, at.site.machine.os()).is_some();
    let is_another_systems = !at.step.flow.is_certain && OF_ONE_SYSTEM.contains(&&*base_name(name));
    let is_stand_in = at.step.fallback_of.is_some_and(|before| {
        at.trace.steps[before]
            .program
            .as_ref()
            .is_some_and(|first| !first.presence.is_fault())
    });
    let has_other_way =
        is_stand_in || at.has_working_fallback() || dead_interpreter::moved_program(at).is_some();
    is_name && is_program && !is_another_systems && !has_other_way
}

fn of_program(at: At, program: &Program) -> Finding {
    let (name, flow) = (program.name.as_str(), at.step.flow);
    let finding = |why: String| {
        at.finding(
            &RULE,
            at.first_word(),
            format!("This hook needs `{name}`, which {why}."),
        )
    };
    let absent = if at.is_for_author() {
        "many machines do not have"
    } else {
        "is not installed"
    };
    if name == "jq" {
        // The slim launcher that authors ship has no jq.
        if at.is_for_author() {
            return at.advise_install(finding(absent.into()), name);
        }
        let finding = finding(absent.into())
            .advise("hookwright's launcher has a jq built in, and supplies it.");
        return finding.repair(Some(Wanted::supply(Supply::Jq)));
    }
    let hides_complaints = at
        .step
        .redirects
        .iter()
        .any(|(kind, _)| *kind == RedirectKind::Write(2));
    let is_needed = flow.is_certain
        && (flow.failure == Failure::Fatal
            || (flow.failure == Failure::Ignored && !hides_complaints));
    if let Presence::OffPath(path) = &program.presence {
        let finding = finding(format!(
            "is installed as {}, where {} does not look",
            path.display(),
            at.site.host.title()
        ));
        return finding
            .advise("Put its folder on your PATH.")
            .only(Severity::Warning, !is_needed)
            .repair(Some(dead_interpreter::made_to_work(at, name)));
    }
    let finding = at.advise_install(finding(absent.into()), &base_name(name));
    let is_off = at
        .hook
        .wrapper()
        .is_some_and(|it| it.entry.options.needs.iter().any(|need| need == name));
    if is_off {
        return Finding { is_off, ..finding };
    }
    finding
        .only(Severity::Warning, !is_needed)
        .repair(at.silenced(Wanted::needs(name)))
}
