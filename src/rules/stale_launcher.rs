//! A repaired hook whose launcher is gone, damaged, old, or another machine's.

use std::path::Path;

use super::{Run, Scene, rule};
use crate::finding::{Action, Finding, Severity, Wanted};
use crate::hook::Origin;
use crate::machine::LauncherHealth;

rule!("stale-launcher", Error, "hookwright's own launcher is missing, damaged or out of date");

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene.runs().filter_map(of_run).collect()
}

fn of_run(run: Run) -> Option<Finding> {
    let (named, machine) = (&run.hook.wrapper()?.launcher, run.site.machine);
    let place = run.hook.place(&run.hook.command.as_ref()?.node.span);
    let finding = |why: &str| {
        let message = format!("This hook starts through hookwright's launcher, {named}, which {why}.");
        Finding::of_hook(&RULE, run.hook, place.clone(), message).advise("Put a fresh copy there.")
    };
    let is_full_path = named.starts_with('/') || named.get(1..2) == Some(":");
    let Some(own) = machine.launcher() else {
        let is_shipped = run.is_for_author() && run.hook.source.holder.origin != Origin::Local;
        let advice = "Put the original command back, or ship the launcher: `hookwright vendor`.";
        return (is_full_path && is_shipped).then(|| finding("only one machine has").advise(advice));
    };
    if Path::new(named) != own {
        let is_gone = is_full_path && !run.site.files.is_file(named.as_ref());
        let retarget = vec![Action::InstallLauncher, Action::Launch(Wanted::default())];
        let finding = finding("is not on this machine").advise(format!("Name {} instead.", own.display()));
        return is_gone.then(|| finding.repair(Some(retarget)));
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
