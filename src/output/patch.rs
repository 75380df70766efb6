//! What `patch`, `restore`, `disable` and `enable` did.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use hookwright_core::hosts::host;
use hookwright_core::model::{Finding, Hook};
use hookwright_core::repair::{UndoOutcome, WriteError};
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::diff::change_text;
use super::evidence::unread_section;
use super::findings::{display_path, finding_json, finding_subject};
use super::list::hook_lines;
use super::status::{notice_line, remaining_findings_text, status_json, summary};
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise, sanitise};

use crate::commands::patch::result::PatchResult;
use crate::commands::restore::undo::RestoreResult;
use crate::commands::switch::toggle::SelectedHooks;

pub(super) const UNDO_HINT: &str =
    "`hookwright restore` undoes the repairs to this machine's own files.";

fn is_switched_off_by_repair(finding: &Finding) -> bool {
    finding.repairs[0].only_silences
}

/// What the user must do before the repairs count.
pub fn activation_steps(patched: &PatchResult) -> BTreeSet<&'static str> {
    let step =
        |finding: &Finding| host(finding.host).reload_advice(finding.hook_source.plugin.is_some());
    patched.repaired.iter().map(step).collect()
}

/// Asks whether repairs may cost the approval of these hooks.
pub fn approval_question(hooks: &[&Rc<Hook>]) -> String {
    let title = hooks
        .first()
        .map_or("The host", |hook| host(hook.host).display_name());
    let ids: String = hooks
        .iter()
        .map(|hook| format!("  {}\n", sanitise(&hook.id)))
        .collect();
    format!(
        "After the repairs, {title} skips these hooks until you approve them again:\n{ids}Repair all the same?"
    )
}

pub fn patch_json(patched: &PatchResult, is_dry_run: bool) -> Value {
    let findings_json = |silenced| {
        patched
            .repaired
            .iter()
            .filter(|finding| is_switched_off_by_repair(finding) == silenced)
            .map(finding_json)
            .collect::<Vec<_>>()
    };
    let changes = patched.changes.iter().map(
        |(path, change)| json!({"file": path.to_string_lossy(), "diff": change_text(path, change)}),
    );
    let mut report = status_json(&patched.status);
    report["dry_run"] = is_dry_run.into();
    report["repaired"] = findings_json(false).into();
    report["switched_off"] = findings_json(true).into();
    report["now_running"] = patched
        .now_running
        .iter()
        .map(|hook| hook.id.as_str())
        .collect();
    report["changes"] = changes.collect();
    report["not_written"] = write_errors_json(&patched.write_errors);
    report["takes_effect"] = activation_steps(patched).into_iter().collect();
    report
}

fn write_errors_json(write_errors: &[WriteError]) -> Value {
    write_errors
        .iter()
        .map(|write_error| json!({"file": write_error.path.to_string_lossy(), "cause": write_error.cause}))
        .collect()
}

pub(super) fn write_error_sentence(error: &WriteError) -> String {
    format!(
        "cannot write {}: {}. It is as it was.",
        display_path(&error.path),
        sanitise(&error.cause)
    )
}

fn write_errors_text(write_errors: &[WriteError]) -> String {
    let line = |error| format!("{BAD}error{BAD:#}: {}\n", write_error_sentence(error));
    write_errors.iter().map(line).collect()
}

/// Each repair, and each fault that is left, in full.
pub fn patch_text(patched: &PatchResult, is_dry_run: bool) -> String {
    let first = if patched.repaired.is_empty() {
        "Nothing was changed.\n\n"
    } else {
        ""
    };
    first.to_owned() + &repairs_text(patched, is_dry_run)
}

pub(super) fn repairs_text(patched: &PatchResult, is_dry_run: bool) -> String {
    let mut text = String::new();
    let (repaired, switched_off) = if is_dry_run {
        ("would repair", "would switch off")
    } else {
        ("repaired", "switched off")
    };
    let mut lines: Vec<_> = patched
        .repaired
        .iter()
        .map(|finding| {
            (
                finding_subject(finding),
                is_switched_off_by_repair(finding),
                finding.rule.id,
                &finding.message,
            )
        })
        .collect();
    lines.sort();
    lines.dedup();
    for (subject, silenced, rule, message) in &lines {
        let (style, verb) = if *silenced {
            (WARNING, switched_off)
        } else {
            (GOOD, repaired)
        };
        let _ = writeln!(
            text,
            "{style}{verb}[{rule}]{style:#}: {subject}: {}",
            sanitise(message)
        );
    }
    if !lines.is_empty() {
        text.push('\n');
    }
    if !patched.now_running.is_empty() {
        let _ = writeln!(
            text,
            "{STRONG}These hooks {} now start running:{STRONG:#}",
            if is_dry_run { "would" } else { "will" }
        );
        for line in hook_lines(&patched.now_running) {
            let _ = writeln!(text, "{line}");
        }
        text.push('\n');
    }
    text += &(remaining_findings_text(&patched.status) + &write_errors_text(&patched.write_errors));
    text += &unread_section(&patched.status);
    if is_dry_run && !lines.is_empty() {
        text += "This was a dry run, so nothing was changed. Afterwards it would be:\n";
    } else if !lines.is_empty() {
        text.extend(
            activation_steps(patched)
                .into_iter()
                .map(|step| format!("{step}\n")),
        );
        let _ = writeln!(text, "{FAINT}{}{FAINT:#}", with_command_name(UNDO_HINT));
    }
    text + &summary(&patched.status)
}

pub fn restore_json(restored: &RestoreResult) -> Value {
    let files = restored
        .files
        .iter()
        .map(|(path, outcome)| json!({"file": path.to_string_lossy(), "exact": *outcome == UndoOutcome::Exact}));
    let left = restored
        .not_restored
        .iter()
        .map(|(path, reason)| json!({"file": path.to_string_lossy(), "cause": reason}));
    json!({
        "version": 1,
        "restored": files.collect::<Vec<_>>(),
        "not_restored": left.collect::<Vec<_>>(),
        "not_written": write_errors_json(&restored.write_errors),
        "notices": restored.notices,
    })
}

pub fn restore_text(restored: &RestoreResult) -> String {
    let mut text: String = restored.notices.iter().map(|it| notice_line(it)).collect();
    for (path, outcome) in &restored.files {
        let how = if *outcome == UndoOutcome::Exact {
            ""
        } else {
            " (hook by hook, keeping every other edit)"
        };
        let _ = writeln!(text, "{GOOD}restored{GOOD:#} {}{how}", display_path(path));
    }
    for (path, reason) in &restored.not_restored {
        let _ = writeln!(
            text,
            "{BAD}error{BAD:#}: cannot undo the repair of {}: {}.",
            display_path(path),
            sanitise(reason)
        );
    }
    text += &write_errors_text(&restored.write_errors);
    if restored.files.is_empty() {
        let is_all_done = restored.write_errors.is_empty() && restored.not_restored.is_empty();
        return if is_all_done {
            text + "There is no repair to undo.\n"
        } else {
            text
        };
    }
    let _ = writeln!(
        text,
        "Restored {}.",
        pluralise(restored.files.len(), "file")
    );
    if restored.will_heal {
        text += &with_command_name(
            "Self-healing is installed, and will repair them again. `hookwright uninstall` stops that.\n",
        );
    }
    text.extend(
        restored
            .hosts
            .iter()
            .map(|host| format!("{}\n", host.reload_advice(true))),
    );
    text
}

pub fn switch_json(selected: &SelectedHooks, is_enabled: bool, patched: &PatchResult) -> Value {
    let hooks = selected.hooks.iter().map(|hook| {
        json!({"id": hook.id, "host": hook.host.as_str(), "file": hook.document().path.to_string_lossy()})
    });
    json!({
        "version": 1,
        "id": selected.id,
        "enabled": is_enabled,
        "hooks": hooks.collect::<Vec<_>>(),
        "takes_effect": activation_steps(patched),
    })
}

pub fn switch_text(selected: &SelectedHooks, is_enabled: bool, patched: &PatchResult) -> String {
    let id = sanitise(&selected.id);
    let notices = patched.status.notices.iter();
    let mut text: String = notices.map(|it| notice_line(it)).collect();
    let (style, verb) = if is_enabled {
        (GOOD, "enabled")
    } else {
        (WARNING, "disabled")
    };
    let _ = writeln!(text, "{style}{verb}{style:#} {id}");
    for hook in &selected.hooks {
        let title = host(hook.host).display_name();
        let condition = hook
            .condition()
            .map(|condition| format!(", if {}", sanitise(condition)))
            .unwrap_or_default();
        let line = hook_lines(std::slice::from_ref(hook)).concat();
        let _ = writeln!(text, "  {title}{condition}: {}", line.trim_start());
    }
    if !is_enabled {
        text += &with_command_name(&format!(
            "It stays off until `hookwright enable {id}`, and you are told if an update changes its command.\n"
        ));
    }
    for step in activation_steps(patched) {
        let _ = writeln!(text, "{step}");
    }
    text
}
