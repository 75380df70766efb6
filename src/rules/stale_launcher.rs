//! A repaired hook whose launcher is gone, damaged, old, or another machine's.

use std::path::Path;

use hookwright_run::entry::HostName;

use super::{Run, Scene, rule};
use crate::finding::{Action, Finding, Severity, Wanted};
use crate::hook::Origin;
use crate::host::Spelling;
use crate::machine::LauncherHealth;
use crate::repair::was_wrapped_by_repair;

rule!(
    "stale-launcher",
    Error,
    "hookwright's own launcher is missing, damaged or out of date"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene
        .runs()
        .flat_map(|run| [of_run(run), of_older_form(run)])
        .flatten()
        .collect()
}

/// An entry that a repair or `vendor` would write otherwise today. On Codex, a new form would cost its approval.
fn of_older_form(run: Run) -> Option<Finding> {
    let (hook, site) = (run.hook, run.site);
    let (wrapper, command) = (hook.wrapper()?, hook.command.as_ref()?);
    let message = match hook.host {
        HostName::Claude if command.args.is_some() => {
            "Another agent that reads this file, such as Copilot CLI or Cursor, starts this entry without its arguments, so the hook does not run there."
        }
        HostName::Gemini => {
            "This entry has an older form, in which the launcher can take its variables amiss."
        }
        _ => return None,
    };
    let finding = Finding::of_hook(&RULE, hook, hook.place(&command.node.span), message);
    let finding = finding.only(Severity::Warning, true);
    if wrapper.launcher.starts_with('$') {
        let lacks_line = command.args.is_some() && hook.handler.get("bash").is_none();
        return (lacks_line && run.is_for_author())
            .then(|| finding.advise("Run `hookwright vendor` again."));
    }
    if site.machine.launcher()? != Path::new(&wrapper.launcher)
        || !was_wrapped_by_repair(site, hook)
    {
        return None;
    }
    let edits = site.host.rewrite(
        hook,
        &Spelling::Wrapped(wrapper.clone()),
        site.inventory,
        site.machine,
    );
    (!edits.is_empty()).then(|| finding.advise("Write it afresh.").repair(Some(afresh())))
}

/// Writes the entry again, for this machine's launcher.
fn afresh() -> Vec<Action> {
    vec![Action::InstallLauncher, Action::Launch(Wanted::default())]
}

fn of_run(run: Run) -> Option<Finding> {
    let (named, machine) = (&run.hook.wrapper()?.launcher, run.site.machine);
    let place = run.hook.place(&run.hook.command.as_ref()?.node.span);
    let finding = |why: &str| {
        let message =
            format!("This hook starts through hookwright's launcher, {named}, which {why}.");
        Finding::of_hook(&RULE, run.hook, place.clone(), message).advise("Put a fresh copy there.")
    };
    let is_full_path = named.starts_with('/') || named.get(1..2) == Some(":");
    let Some(own) = machine.launcher() else {
        let is_shipped = run.is_for_author() && run.hook.source.holder.origin != Origin::Local;
        let advice = "Put the original command back, or ship the launcher: `hookwright vendor`.";
        return (is_full_path && is_shipped)
            .then(|| finding("only one machine has").advise(advice));
    };
    if Path::new(named) != own {
        let is_gone = is_full_path && !run.site.files.is_file(named.as_ref());
        let finding =
            finding("is not on this machine").advise(format!("Name {} instead.", own.display()));
        return is_gone.then(|| finding.repair(Some(afresh())));
    }
    let finding = match machine.launcher_health() {
        LauncherHealth::Sound => return None,
        LauncherHealth::Missing => finding("is missing"),
        LauncherHealth::Damaged => finding("is damaged"),
        LauncherHealth::Older(version) => {
            finding(&format!("is the older version {version}")).only(Severity::Warning, true)
        }
    };
    Some(finding.repair(Some(Action::InstallLauncher)))
}
