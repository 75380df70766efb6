//! What `install` asks, and what it and `uninstall` did.

use std::fmt::Write;
use std::path::Path;

use hookwright_core::model::Hook;
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::findings::display_path;
use super::patch::{patch_json, repairs_text, restore_json, restore_text};
use super::status::notice_line;
use super::terminal::{GOOD, sanitise};
use crate::commands::install::path_setup::PathSetup;
use crate::commands::install::plan::{GuardMode, HostInstall};
use crate::commands::install::register::InstallResult;
use crate::commands::patch::result::PatchResult;
use crate::commands::uninstall::unregister::UninstallResult;

pub fn replace_guard_question(hook: &Hook) -> String {
    format!(
        "{} runs a stop guard: {}\nReplace it with hookwright's? Variables that its command sets must then be set elsewhere.",
        display_path(&hook.document().path),
        sanitise(&hook.summary())
    )
}

pub fn path_question(setup: &PathSetup) -> String {
    let script = setup
        .scripts
        .last()
        .map(|(path, _)| display_path(path))
        .unwrap_or_default();
    let profile = setup
        .profile
        .as_ref()
        .map(|(path, _)| format!(", and a line in {}", display_path(path)));
    format!(
        "Put the command `hookwright` on PATH? That writes {script}{}.",
        profile.unwrap_or_default()
    )
}

pub fn json(patched: &PatchResult, installed: &InstallResult) -> Value {
    let hosts = installed.hosts.iter().map(|(host, outcome)| match outcome {
        Ok(plan) => json!({
            "host": host.name().as_str(),
            "file": plan.paths.hooks_file.to_string_lossy(),
            "guard": plan.guard,
            "replaced": plan.replaced_guards.iter().map(|hook| &hook.id).collect::<Vec<_>>(),
            "other_guard": plan.existing_guard.as_ref().map(|hook| &hook.id),
        }),
        Err(error) => json!({"host": host.name().as_str(), "error": format!("{error:#}")}),
    });
    let mut report = patch_json(patched, false);
    report["installed"] = hosts.collect();
    report["notices"] = patched
        .status
        .notices
        .iter()
        .chain(&installed.notices)
        .cloned()
        .collect();
    report
}

pub(super) const OFF_PATH: &str = "`hookwright install --path` puts the command on your PATH.";

/// Each repair and each host in full.
pub fn text(patched: &PatchResult, installed: &InstallResult, is_off_path: bool) -> String {
    let mut text = repairs_text(patched, false) + "\n";
    for (host, plan) in installed
        .hosts
        .iter()
        .filter_map(|(host, outcome)| Some((host, outcome.as_ref().ok()?)))
    {
        let _ = writeln!(
            text,
            "{GOOD}installed{GOOD:#} for {}, in {}",
            host.display_name(),
            display_path(&plan.paths.hooks_file)
        );
        let _ = writeln!(
            text,
            "  From its next start, hooks are checked with each session and each prompt. {}",
            host.how_to_approve()
        );
        let _ = writeln!(text, "  {}", with_command_name(&guard_line(plan)));
    }
    text.extend(installed.notices.iter().map(|it| notice_line(it)));
    if is_off_path {
        let _ = writeln!(text, "{}", with_command_name(OFF_PATH));
    }
    text.replace(". \n", ".\n")
}

pub(super) fn guard_line(plan: &HostInstall) -> String {
    let replaced = if plan.replaced_guards.is_empty() {
        ""
    } else {
        " It replaces the one that you had."
    };
    match (&plan.existing_guard, plan.guard) {
        (Some(hook), _) => format!(
            "The stop guard was not added, because {} already runs one. Where that is your own file, `hookwright install --yes` replaces it.",
            display_path(&hook.document().path)
        ),
        (_, GuardMode::On) => {
            format!("The stop guard rescues turns that end with nothing done.{replaced}")
        }
        (_, GuardMode::Observe) => format!(
            "The stop guard logs turns that end with nothing done; `hookwright install --guard on` rescues them.{replaced}"
        ),
        (_, GuardMode::Off) => "The stop guard is off.".into(),
    }
}

pub fn uninstall_json(uninstalled: &UninstallResult) -> Value {
    let mut report = restore_json(&uninstalled.restored);
    report["uninstalled"] = uninstalled
        .hosts
        .iter()
        .map(|host| host.name().as_str())
        .collect();
    report
}

pub fn uninstall_text(uninstalled: &UninstallResult, state: &Path) -> String {
    let hosts = uninstalled
        .hosts
        .iter()
        .map(|host| format!("{GOOD}uninstalled{GOOD:#} from {}\n", host.display_name()));
    let state = display_path(state);
    let last = if uninstalled.restored.needs_state_folder {
        format!("Keep {state}: some hooks or records still depend on it.\n")
    } else {
        format!("Sessions that are still open use {state}. Delete it once they have ended.\n")
    };
    hosts.collect::<String>() + &restore_text(&uninstalled.restored) + &last
}
