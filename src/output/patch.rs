//! What `patch` and `restore` did.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::rc::Rc;

use serde_json::{Value, json};

use super::survey::{open_findings, summary};
use super::{
    BAD, DOUBTFUL, FAINT, GOOD, STRONG, change_text, clean, count, diff, finding_json, hook_line,
    shown, subject, survey_json,
};
use crate::care::{Chosen, Patched, Restored};
use crate::finding::Finding;
use crate::hook::Hook;
use crate::host::host;
use crate::repair::{Refusal, Undone};

fn silences(finding: &Finding) -> bool {
    finding.repairs[0].silences
}

/// What the user must do before the repairs count.
pub fn takes_effect(patched: &Patched) -> BTreeSet<&'static str> {
    let step =
        |finding: &Finding| Some(host(finding.host)?.takes_effect(finding.holder.plugin.is_some()));
    patched.repaired.iter().filter_map(step).collect()
}

/// Asks whether repairs may cost the approval of these hooks.
pub fn approval_question(hooks: &[&Rc<Hook>]) -> String {
    let title = hooks
        .first()
        .and_then(|hook| host(hook.host))
        .map_or("The host", |host| host.title());
    let ids: String = hooks
        .iter()
        .map(|hook| format!("  {}\n", clean(&hook.id)))
        .collect();
    format!(
        "After the repairs, {title} skips these hooks until you approve them again:\n{ids}Repair all the same?"
    )
}

pub fn patch_json(patched: &Patched, is_dry_run: bool) -> Value {
    let of = |silenced| {
        patched
            .repaired
            .iter()
            .filter(|it| silences(it) == silenced)
            .map(finding_json)
            .collect::<Vec<_>>()
    };
    let changes = patched
        .changes
        .iter()
        .map(|(path, change)| json!({"file": path.to_string_lossy(), "diff": change_text(change)}));
    let mut report = survey_json(&patched.survey);
    report["dry_run"] = is_dry_run.into();
    report["repaired"] = of(false).into();
    report["switched_off"] = of(true).into();
    report["now_running"] = patched.woken.iter().map(|hook| hook.id.as_str()).collect();
    report["changes"] = changes.collect();
    report["not_written"] = refusals_json(&patched.refusals);
    report["takes_effect"] = takes_effect(patched).into_iter().collect();
    report
}

fn refusals_json(refusals: &[Refusal]) -> Value {
    refusals
        .iter()
        .map(|refusal| json!({"file": refusal.path.to_string_lossy(), "cause": refusal.cause}))
        .collect()
}

fn refusals_text(refusals: &[Refusal]) -> String {
    let line = |it: &Refusal| {
        format!(
            "{BAD}error{BAD:#}: cannot write {}: {}. It is as it was.\n",
            shown(&it.path),
            clean(&it.cause)
        )
    };
    refusals.iter().map(line).collect()
}

pub fn patch_text(patched: &Patched, is_dry_run: bool) -> String {
    let first = if patched.repaired.is_empty() {
        "Nothing was changed.\n\n"
    } else {
        ""
    };
    first.to_owned() + &repairs_text(patched, is_dry_run)
}

pub(super) fn repairs_text(patched: &Patched, is_dry_run: bool) -> String {
    let mut text = if is_dry_run {
        diff(&patched.changes)
    } else {
        String::new()
    };
    let verbs = if is_dry_run {
        ["would repair", "would switch off"]
    } else {
        ["repaired", "switched off"]
    };
    let mut lines: Vec<_> = patched
        .repaired
        .iter()
        .map(|it| (subject(it), silences(it), it.rule.id, &it.message))
        .collect();
    lines.sort();
    lines.dedup();
    for (subject, silenced, rule, message) in &lines {
        let (style, verb) = if *silenced {
            (DOUBTFUL, verbs[1])
        } else {
            (GOOD, verbs[0])
        };
        let _ = writeln!(
            text,
            "{style}{verb}[{rule}]{style:#}: {subject}: {}",
            clean(message)
        );
    }
    text += if lines.is_empty() { "" } else { "\n" };
    if !patched.woken.is_empty() {
        let _ = writeln!(
            text,
            "{STRONG}These hooks {} now start running:{STRONG:#}",
            if is_dry_run { "would" } else { "will" }
        );
        text.extend(
            patched
                .woken
                .iter()
                .map(|hook| format!("  {}\n", hook_line(hook))),
        );
        text.push('\n');
    }
    text += &(open_findings(&patched.survey) + &refusals_text(&patched.refusals));
    if is_dry_run && !lines.is_empty() {
        text += "This was a dry run, so nothing was changed. Afterwards it would be:\n";
    } else if !lines.is_empty() {
        text.extend(
            takes_effect(patched)
                .into_iter()
                .map(|step| format!("{step}\n")),
        );
        let _ = writeln!(
            text,
            "{FAINT}`hookwright restore` undoes the repairs to this machine's own files.{FAINT:#}"
        );
    }
    text + &summary(&patched.survey)
}

pub fn restore_json(restored: &Restored) -> Value {
    let files = restored
        .files
        .iter()
        .map(|(path, undone)| json!({"file": path.to_string_lossy(), "exact": *undone == Undone::Exactly}));
    let left = restored
        .not_restored
        .iter()
        .map(|(path, why)| json!({"file": path.to_string_lossy(), "cause": why}));
    json!({
        "version": 1,
        "restored": files.collect::<Vec<_>>(),
        "not_restored": left.collect::<Vec<_>>(),
        "not_written": refusals_json(&restored.refusals),
        "notices": restored.notices,
    })
}

pub fn restore_text(restored: &Restored) -> String {
    let mut text: String = restored
        .notices
        .iter()
        .map(|notice| format!("{DOUBTFUL}notice{DOUBTFUL:#}: {}\n", clean(notice)))
        .collect();
    for (path, undone) in &restored.files {
        let how = if *undone == Undone::Exactly {
            ""
        } else {
            " (hook by hook, keeping every other edit)"
        };
        let _ = writeln!(text, "{GOOD}restored{GOOD:#} {}{how}", shown(path));
    }
    for (path, why) in &restored.not_restored {
        let _ = writeln!(
            text,
            "{BAD}error{BAD:#}: cannot undo the repair of {}: {}.",
            shown(path),
            clean(why)
        );
    }
    text += &refusals_text(&restored.refusals);
    if restored.files.is_empty() {
        let is_all_done = restored.refusals.is_empty() && restored.not_restored.is_empty();
        return if is_all_done {
            text + "There is no repair to undo.\n"
        } else {
            text
        };
    }
    let _ = writeln!(text, "Restored {}.", count(restored.files.len(), "file"));
    if restored.will_heal {
        text += "Self-healing is installed, and will repair them again. `hookwright uninstall` stops that.\n";
    }
    text.extend(
        restored
            .hosts
            .iter()
            .map(|host| format!("{}\n", host.takes_effect(true))),
    );
    text
}

pub fn switch_json(chosen: &Chosen, is_enabled: bool, patched: &Patched) -> Value {
    let hooks = chosen.hooks.iter().map(|hook| {
        json!({"id": hook.id, "host": hook.host.as_str(), "file": hook.document().path.to_string_lossy()})
    });
    json!({
        "version": 1,
        "id": chosen.id,
        "enabled": is_enabled,
        "hooks": hooks.collect::<Vec<_>>(),
        "takes_effect": takes_effect(patched),
    })
}

pub fn switch_text(chosen: &Chosen, is_enabled: bool, patched: &Patched) -> String {
    let (id, mut text) = (clean(&chosen.id), String::new());
    let (style, verb) = if is_enabled {
        (GOOD, "enabled")
    } else {
        (DOUBTFUL, "disabled")
    };
    let _ = writeln!(text, "{style}{verb}{style:#} {id}");
    for hook in &chosen.hooks {
        let title = host(hook.host).map_or("", |host| host.title());
        let condition = hook
            .handler
            .text("if")
            .map(|it| format!(", if {}", clean(it)))
            .unwrap_or_default();
        let _ = writeln!(text, "  {title}{condition}: {}", hook_line(hook));
    }
    if !is_enabled {
        let _ = writeln!(
            text,
            "`patch` and `heal` keep it off until `hookwright enable {id}`, and tell you if an update changes its command."
        );
    }
    takes_effect(patched)
        .into_iter()
        .fold(text, |text, step| text + step + "\n")
}
