//! A launcher entry from an earlier release, which insists on something that the hook may well do without.

use hookwright_protocol::Runtime;
use hookwright_protocol::wrapped::{LauncherOptions, SuppliedProgram, WrappedCommand};

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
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

pub fn check(context: &RuleContext) -> Vec<Finding> {
    context.analysed_hooks().filter_map(check_hook).collect()
}

fn check_hook(analysed_hook: AnalysedHook) -> Option<Finding> {
    let wrapped = &analysed_hook.hook.wrapper()?.wrapped;
    let mut requirements = wrapped.options.needs.clone();
    // `--supply python3` stands in the way only on a machine with no Python.
    if wrapped.options.supply.contains(&SuppliedProgram::Python3)
        && !analysed_hook.context.target.has_runtime(Runtime::Python)
    {
        requirements.push("python3".into());
    }
    if requirements.is_empty() || !was_wrapped_by_repair(analysed_hook.context, analysed_hook.hook)
    {
        return None;
    }
    let own = analysed_hook.essential_requirements();
    requirements.retain(|need| !own.contains(need));
    let absent = requirements
        .iter()
        .find(|need| is_absent(analysed_hook, need));
    let message = match absent {
        Some(need) => format!(
            "An earlier repair keeps this hook from starting without {need}, but it may not need that."
        ),
        None => format!(
            "An earlier repair would keep this hook from starting if {} went missing.",
            requirements.first()?
        ),
    };
    let location = analysed_hook
        .hook
        .location(&analysed_hook.hook.command.as_ref()?.node.span);
    let finding = Finding::for_hook(&RULE, analysed_hook.hook, location, message)
        .with_advice("Let the hook decide for itself.");
    Some(
        finding
            .cap_severity_if(Severity::Warning, absent.is_none())
            .with_repair(Some(drop_requirements_repair(
                analysed_hook,
                wrapped,
                requirements,
            ))),
    )
}

fn is_absent(analysed_hook: AnalysedHook, need: &str) -> bool {
    if need.contains(['/', '\\']) {
        let roots = analysed_hook.analysis.invocation.roots.iter();
        let path = roots.fold(need.to_owned(), |path, (name, root)| {
            path.replace(&format!("${{{name}}}"), root)
        });
        return !analysed_hook
            .context
            .files
            .exists(&analysed_hook.analysis.invocation.working_dir.join(path));
    }
    match Runtime::from_program(need) {
        Some(runtime) => !analysed_hook.context.target.has_runtime(runtime),
        None => {
            analysed_hook
                .context
                .target
                .program_status(need, analysed_hook.analysis.command.dialect)
                == ProgramStatus::Absent
        }
    }
}

/// A program that only the launcher finds is still found. With nothing left for it to do, the launcher goes.
fn drop_requirements_repair(
    analysed_hook: AnalysedHook,
    wrapped: &WrappedCommand,
    requirements: Vec<String>,
) -> Vec<RepairAction> {
    let is_found_by_launcher = |need: &&String| {
        !need.contains(['/', '\\'])
            && !is_absent(analysed_hook, need)
            && analysed_hook
                .context
                .target
                .program_status(need, analysed_hook.analysis.command.dialect)
                .is_fault()
    };
    let find: Vec<_> = requirements
        .iter()
        .filter(is_found_by_launcher)
        .cloned()
        .collect();
    let mut rest = LauncherOptions {
        on_failure: Default::default(),
        ..wrapped.options.clone()
    };
    rest.drop_requirements(&requirements);
    let hosts_shell = analysed_hook.host_dialect();
    if find.is_empty()
        && rest == LauncherOptions::default()
        && (wrapped.dialect.is_none() || wrapped.dialect == hosts_shell)
    {
        return vec![RepairAction::Unwrap];
    }
    vec![
        RepairAction::DropRequirements(requirements),
        RepairAction::Wrap(LauncherNeeds {
            find,
            ..LauncherNeeds::default()
        }),
    ]
}
