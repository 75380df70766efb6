//! A launcher entry from an earlier release, which insists on something that the hook may well do without.

use hookwright_run::entry::{Entry, Options, Supply};
use hookwright_run::machine::Runtime;

use super::{Run, Scene, rule};
use crate::finding::{Action, Finding, Severity, Wanted};
use crate::machine::Presence;
use crate::repair::was_wrapped_by_repair;

rule!(
    "outdated-repair",
    Error,
    "An earlier repair keeps a hook from starting that might well run"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene.runs().filter_map(of_run).collect()
}

fn of_run(run: Run) -> Option<Finding> {
    let entry = &run.hook.wrapper()?.entry;
    let mut demands = entry.options.needs.clone();
    // `--supply python3` stands in the way only on a machine with no Python.
    if entry.options.supply.contains(&Supply::Python3)
        && !run.site.machine.has_runtime(Runtime::Python)
    {
        demands.push("python3".into());
    }
    if demands.is_empty() || !was_wrapped_by_repair(run.site, run.hook) {
        return None;
    }
    let own = run.own_needs();
    demands.retain(|need| !own.contains(need));
    let absent = demands.iter().find(|need| is_absent(run, need));
    let message = match absent {
        Some(need) => format!(
            "An earlier repair keeps this hook from starting without {need}, but it may not need that."
        ),
        None => format!(
            "An earlier repair would keep this hook from starting if {} went missing.",
            demands.first()?
        ),
    };
    let place = run.hook.place(&run.hook.command.as_ref()?.node.span);
    let finding =
        Finding::of_hook(&RULE, run.hook, place, message).advise("Let the hook decide for itself.");
    Some(
        finding
            .only(Severity::Warning, absent.is_none())
            .repair(Some(taken_back(run, entry, demands))),
    )
}

fn is_absent(run: Run, need: &str) -> bool {
    if need.contains(['/', '\\']) {
        let roots = run.trace.launch.roots.iter();
        let path = roots.fold(need.to_owned(), |path, (name, root)| {
            path.replace(&format!("${{{name}}}"), root)
        });
        return !run.site.files.exists(&run.trace.launch.folder.join(path));
    }
    match Runtime::of_program(need) {
        Some(runtime) => !run.site.machine.has_runtime(runtime),
        None => run.site.machine.program(need, run.trace.command.dialect) == Presence::Absent,
    }
}

/// A program that only the launcher finds is still found. With nothing left for it to do, the launcher goes.
fn taken_back(run: Run, entry: &Entry, demands: Vec<String>) -> Vec<Action> {
    let is_found_by_launcher = |need: &&String| {
        !need.contains(['/', '\\'])
            && !is_absent(run, need)
            && run
                .site
                .machine
                .program(need, run.trace.command.dialect)
                .is_fault()
    };
    let find: Vec<_> = demands
        .iter()
        .filter(is_found_by_launcher)
        .cloned()
        .collect();
    let mut rest = Options {
        on_failure: Default::default(),
        ..entry.options.clone()
    };
    rest.relax(&demands);
    let site = run.site;
    let hosts_shell = run.hook.command.as_ref().map(|it| {
        site.host
            .launch(run.hook, it, site.inventory, site.machine)
            .dialect
    });
    if find.is_empty()
        && rest == Options::default()
        && (entry.dialect.is_none() || entry.dialect == hosts_shell)
    {
        return vec![Action::Unwrap];
    }
    vec![
        Action::Relax(demands),
        Action::Launch(Wanted {
            find,
            ..Wanted::default()
        }),
    ]
}
