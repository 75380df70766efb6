//! A launcher entry from an earlier release, which insists on something that the hook may well do without.

use hookwright_protocol::Runtime;
use hookwright_protocol::wrapped::{LauncherOptions, SuppliedProgram, WrappedCommand};

use super::{AnalysedHook, RuleContext, rule};
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity, Unattended};
use crate::repair::was_wrapped_by_repair;
use crate::target::ProgramStatus;

rule! {
    id: "outdated-repair",
    severity: Error,
    summary: "An earlier repair keeps a hook from starting that might well run",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
    is_upkeep: true,
    skips_handwritten_entries: true,
}

pub fn check(scene: &RuleContext) -> Vec<Finding> {
    scene.analysed_hooks().filter_map(check_hook).collect()
}

fn check_hook(run: AnalysedHook) -> Option<Finding> {
    let entry = &run.hook.wrapper()?.wrapped;
    let mut demands = entry.options.needs.clone();
    // `--supply python3` stands in the way only on a machine with no Python.
    if entry.options.supply.contains(&SuppliedProgram::Python3)
        && !run.context.target.has_runtime(Runtime::Python)
    {
        demands.push("python3".into());
    }
    if demands.is_empty() || !was_wrapped_by_repair(run.context, run.hook) {
        return None;
    }
    let own = run.essential_requirements();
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
    let place = run.hook.location(&run.hook.command.as_ref()?.node.span);
    let finding = Finding::for_hook(&RULE, run.hook, place, message)
        .with_advice("Let the hook decide for itself.");
    Some(
        finding
            .cap_severity_if(Severity::Warning, absent.is_none())
            .with_repair(Some(drop_requirements_repair(run, entry, demands))),
    )
}

fn is_absent(run: AnalysedHook, need: &str) -> bool {
    if need.contains(['/', '\\']) {
        let roots = run.analysis.launch.roots.iter();
        let path = roots.fold(need.to_owned(), |path, (name, root)| {
            path.replace(&format!("${{{name}}}"), root)
        });
        return !run
            .context
            .files
            .exists(&run.analysis.launch.working_dir.join(path));
    }
    match Runtime::from_program(need) {
        Some(runtime) => !run.context.target.has_runtime(runtime),
        None => {
            run.context
                .target
                .program_status(need, run.analysis.command.dialect)
                == ProgramStatus::Absent
        }
    }
}

/// A program that only the launcher finds is still found. With nothing left for it to do, the launcher goes.
fn drop_requirements_repair(
    run: AnalysedHook,
    entry: &WrappedCommand,
    demands: Vec<String>,
) -> Vec<RepairAction> {
    let is_found_by_launcher = |need: &&String| {
        !need.contains(['/', '\\'])
            && !is_absent(run, need)
            && run
                .context
                .target
                .program_status(need, run.analysis.command.dialect)
                .is_fault()
    };
    let find: Vec<_> = demands
        .iter()
        .filter(is_found_by_launcher)
        .cloned()
        .collect();
    let mut rest = LauncherOptions {
        on_failure: Default::default(),
        ..entry.options.clone()
    };
    rest.drop_requirements(&demands);
    let site = run.context;
    let hosts_shell = run.hook.command.as_ref().map(|it| {
        site.host
            .invocation(run.hook, it, site.inventory, site.target)
            .dialect
    });
    if find.is_empty()
        && rest == LauncherOptions::default()
        && (entry.dialect.is_none() || entry.dialect == hosts_shell)
    {
        return vec![RepairAction::Unwrap];
    }
    vec![
        RepairAction::DropRequirements(demands),
        RepairAction::Wrap(LauncherNeeds {
            find,
            ..LauncherNeeds::default()
        }),
    ]
}
