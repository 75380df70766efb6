//! What `install` asks, and what it and `uninstall` did.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{DOUBTFUL, GOOD, clean, patch_json, repairs_text, restore_json, restore_text, shown};
use crate::care::{Guard, Installed, Lodged, Offer, Patched, Uninstalled};
use crate::hook::Hook;

pub fn rival_question(hook: &Hook) -> String {
    format!(
        "{} runs a stop guard: {}\nReplace it with hookwright's? Variables that its command sets must then be set elsewhere.",
        shown(&hook.document().path),
        clean(&hook.summary())
    )
}

pub fn path_question(offer: &Offer) -> String {
    let script = offer
        .scripts
        .last()
        .map(|(path, _)| shown(path))
        .unwrap_or_default();
    let profile = offer
        .profile
        .as_ref()
        .map(|(path, _)| format!(", and a line in {}", shown(path)));
    format!(
        "Put the command `hookwright` on PATH? That writes {script}{}.",
        profile.unwrap_or_default()
    )
}

pub fn json(patched: &Patched, installed: &Installed) -> Value {
    let hosts = installed.hosts.iter().map(|(host, outcome)| match outcome {
        Ok(lodged) => json!({
            "host": host.name().as_str(),
            "file": lodged.lodging.hooks_file.to_string_lossy(),
            "guard": lodged.guard,
            "replaced": lodged.replaced.iter().map(|hook| &hook.id).collect::<Vec<_>>(),
            "other_guard": lodged.rival.as_ref().map(|hook| &hook.id),
        }),
        Err(error) => json!({"host": host.name().as_str(), "error": format!("{error:#}")}),
    });
    let mut report = patch_json(patched, false);
    report["installed"] = hosts.collect();
    report["notices"] = patched
        .survey
        .notices
        .iter()
        .chain(&installed.notices)
        .cloned()
        .collect();
    report
}

/// `off_path` is the launcher, if the user's shell does not find the command.
pub fn text(patched: &Patched, installed: &Installed, off_path: Option<PathBuf>) -> String {
    let mut text = repairs_text(patched, false) + "\n";
    for (host, lodged) in installed
        .hosts
        .iter()
        .filter_map(|(host, outcome)| Some((host, outcome.as_ref().ok()?)))
    {
        let _ = writeln!(
            text,
            "{GOOD}installed{GOOD:#} for {}, in {}",
            host.title(),
            shown(&lodged.lodging.hooks_file)
        );
        let _ = writeln!(
            text,
            "  From its next start, hooks are checked with each session and each prompt. {}",
            host.how_to_approve()
        );
        let _ = writeln!(text, "  {}", guard_line(lodged));
    }
    text.extend(
        installed
            .notices
            .iter()
            .map(|notice| format!("{DOUBTFUL}notice{DOUBTFUL:#}: {}\n", clean(notice))),
    );
    text.extend(off_path.map(|launcher| {
        format!(
            "The command is {}. `install --path` puts it on PATH.\n",
            shown(&launcher)
        )
    }));
    text.replace(". \n", ".\n")
}

fn guard_line(lodged: &Lodged) -> String {
    let replaced = if lodged.replaced.is_empty() {
        ""
    } else {
        " It replaces the one that you had."
    };
    match (&lodged.rival, lodged.guard) {
        (Some(hook), _) => format!(
            "The stop guard was not added, because {} already runs one. Where that is your own file, `install --yes` replaces it.",
            shown(&hook.document().path)
        ),
        (_, Guard::On) => {
            format!("The stop guard rescues turns that end with nothing done.{replaced}")
        }
        (_, Guard::Observe) => format!(
            "The stop guard logs turns that end with nothing done; `install --guard on` rescues them.{replaced}"
        ),
        (_, Guard::Off) => "The stop guard is off.".into(),
    }
}

pub fn undone_json(uninstalled: &Uninstalled) -> Value {
    let mut report = restore_json(&uninstalled.restored);
    report["uninstalled"] = uninstalled
        .hosts
        .iter()
        .map(|host| host.name().as_str())
        .collect();
    report
}

pub fn undone_text(uninstalled: &Uninstalled, state: &Path) -> String {
    let hosts = uninstalled
        .hosts
        .iter()
        .map(|host| format!("{GOOD}uninstalled{GOOD:#} from {}\n", host.title()));
    let state = shown(state);
    let last = match uninstalled.restored.needs_state {
        true => format!("Keep {state}: some hooks or records still depend on it.\n"),
        false => {
            format!("Sessions that are still open use {state}. Delete it once they have ended.\n")
        }
    };
    hosts.collect::<String>() + &restore_text(&uninstalled.restored) + &last
}
