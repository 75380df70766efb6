//! What `changes` prints, and the sentence with which `heal` tells of new hooks.

use std::collections::BTreeSet;
use std::fmt::Write;

use anstyle::Style;
use hookwright_protocol::HostName;
use hookwright_protocol::keys::entry;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::command_name::with_command_name;
use super::diff::{line_diff, styled_diff_line};
use super::terminal::{BAD, FAINT, GOOD, STRONG, WARNING, pluralise, sanitise, sanitise_multiline};
use super::wrap::wrap;
use crate::commands::changes::announce::NewHook;
use crate::commands::changes::compare::{ChangedHook, OwnerChanges};
use crate::commands::changes::look::{HostLook, Look};
use crate::commands::changes::record::{Entry, SeenHook, SeenOwner};

const DETAIL_INDENT: &str = "      ";
/// How many owners, and how many events of each, the announcement has room to name.
const MAX_NAMED: usize = 3;
const MAX_NAME_CHARS: usize = 80;

pub fn text(look: &Look) -> String {
    let mut text = String::new();
    for host in &look.hosts {
        for owner in &host.owners {
            text += &owner_text(host, owner);
        }
    }
    let summaries = look.hosts.iter().map(summary);
    for sentence in look.notices.iter().cloned().chain(summaries) {
        text += &(wrap(&sentence).join("\n") + "\n");
    }
    text
}

fn summary(look: &HostLook) -> String {
    let host = look.host.display_name();
    let Some(last_look) = look.last_look else {
        return format!(
            "{host}: this is the first look, so there is nothing to compare with. Recorded {} as the baseline.",
            pluralise(look.hooks, "hook")
        );
    };
    let since = last_look.strftime("%Y-%m-%d %H:%M UTC");
    if look.owners.is_empty() {
        return format!("{host}: no hook was added, changed or removed since {since}.");
    }
    let total = |count: fn(&OwnerChanges) -> usize| look.owners.iter().map(count).sum();
    format!(
        "{host}: {} added, {} changed and {} removed since {since}.",
        pluralise(total(|owner| owner.added.len()), "hook"),
        total(|owner| owner.changed.len()),
        total(|owner| owner.removed.len()),
    )
}

fn version(owner: &Option<SeenOwner>) -> Option<&str> {
    owner.as_ref()?.version.as_deref()
}

fn owner_text(look: &HostLook, changes: &OwnerChanges) -> String {
    let versions = match (version(&changes.before), version(&changes.now)) {
        (Some(before), Some(now)) if before != now => format!(" {before} -> {now}"),
        (_, Some(only)) | (Some(only), _) => format!(" {only}"),
        (None, None) => String::new(),
    };
    let name = changes.latest().map_or("", |owner| &owner.display_name);
    let heading = format!("{}, {name}{versions}", look.host.display_name());
    let mut text = format!("{STRONG}{}{STRONG:#}\n", sanitise(&heading));
    for hook in &changes.added {
        text += &hook_heading(GOOD, "added", hook);
        text += &whole_entry('+', &hook.entry);
    }
    for changed in &changes.changed {
        text += &hook_heading(WARNING, "changed", &changed.now);
        text += &changed_details(changed);
    }
    for removed in &changes.removed {
        text += &hook_heading(BAD, "removed", &removed.hook);
        text += &whole_entry('-', &removed.hook.entry);
        if removed.is_switched_off {
            let _ = writeln!(text, "{DETAIL_INDENT}it is still there, but switched off");
        }
    }
    text + "\n"
}

fn hook_heading(style: Style, verb: &str, hook: &SeenHook) -> String {
    let mut text = format!("  {style}{verb:7}{style:#}  {}", sanitise(&hook.id));
    if !hook.entry.matcher.is_empty() {
        let _ = write!(text, "  on {}", sanitise(&hook.entry.matcher));
    }
    text + "\n"
}

fn whole_entry(sign: char, entry: &Entry) -> String {
    let mut text = String::new();
    for line in entry.command.lines() {
        let line = styled_diff_line(&format!("{sign} {line}"));
        let _ = writeln!(text, "{DETAIL_INDENT}{line}");
    }
    for (name, value) in &entry.fields {
        let field = format!("{name}: {value}");
        let _ = writeln!(text, "{DETAIL_INDENT}{FAINT}{}{FAINT:#}", sanitise(&field));
    }
    text
}

fn changed_details(changed: &ChangedHook) -> String {
    let (before, now) = (&changed.before.entry, &changed.now.entry);
    let mut lines = Vec::new();
    if before.command == now.command {
        let command = now.command.lines().map(sanitise_multiline);
        lines.extend(command.map(|line| format!("  {FAINT}{line}{FAINT:#}")));
    }
    let diff = command_diff(&before.command, &now.command);
    for line in diff.lines().skip(1) {
        lines.push(match line.split_at_checked(1) {
            Some((sign @ ("+" | "-" | " "), rest)) => styled_diff_line(&format!("{sign} {rest}")),
            _ => "  ...".into(),
        });
    }
    for (name, before, now) in changed_fields(before, now) {
        let [before, now] = [before, now].map(|it| it.unwrap_or_else(|| "(none)".into()));
        lines.push(sanitise(&format!("{name}: {before} -> {now}")).into_owned());
    }
    for script in &changed.scripts {
        lines.push(format!(
            "script {}: {}",
            script.change,
            sanitise(&script.path)
        ));
    }
    let indented = lines.iter().map(|line| format!("{DETAIL_INDENT}{line}\n"));
    indented.collect()
}

/// A unified diff, which is empty for commands that are the same.
fn command_diff(before: &str, now: &str) -> String {
    let [before, now] = [before, now].map(|command| match command {
        "" => String::new(),
        _ => format!("{command}\n"),
    });
    line_diff(&before, &now)
}

/// The name of each field that differs, the matcher among them, with its old and its new value.
fn changed_fields(before: &Entry, now: &Entry) -> Vec<(String, Option<String>, Option<String>)> {
    let [before, now] = [before, now].map(|entry| {
        let mut fields = entry.fields.clone();
        if !entry.matcher.is_empty() {
            fields.insert(entry::MATCHER.into(), json!(entry.matcher).to_string());
        }
        fields
    });
    let names: BTreeSet<_> = before.keys().chain(now.keys()).collect();
    let different = names
        .into_iter()
        .filter(|it| before.get(*it) != now.get(*it));
    different
        .map(|it| (it.clone(), before.get(it).cloned(), now.get(it).cloned()))
        .collect()
}

pub fn json(look: &Look) -> Value {
    let (mut added, mut changed, mut removed) = (Vec::new(), Vec::new(), Vec::new());
    for host in &look.hosts {
        for owner in &host.owners {
            for hook in &owner.added {
                let diff = command_diff("", &hook.entry.command);
                added.push(hook_json(host, owner, hook, diff));
            }
            for hook in &owner.changed {
                changed.push(changed_json(host, owner, hook));
            }
            for gone in &owner.removed {
                let diff = command_diff(&gone.hook.entry.command, "");
                let mut value = hook_json(host, owner, &gone.hook, diff);
                value["switched_off"] = gone.is_switched_off.into();
                removed.push(value);
            }
        }
    }
    let hosts = look.hosts.iter().map(|it| {
        let since = it.last_look.map(|time: Timestamp| format!("{time:.0}"));
        json!({"host": it.host.name().as_str(), "since": since, "hooks": it.hooks})
    });
    json!({
        "version": 1,
        "first_look": look.hosts.iter().all(|host| host.last_look.is_none()),
        "hosts": hosts.collect::<Vec<_>>(),
        "added": added,
        "changed": changed,
        "removed": removed,
        "notices": look.notices,
    })
}

fn hook_json(look: &HostLook, owner: &OwnerChanges, hook: &SeenHook, diff: String) -> Value {
    let entry = &hook.entry;
    let kind = entry.fields.get(entry::TYPE);
    json!({
        "id": hook.id,
        "host": look.host.name().as_str(),
        "owner": owner.name,
        "origin": owner.latest().map(|owner| &owner.origin),
        "old_version": version(&owner.before),
        "new_version": version(&owner.now),
        "file": hook.file.to_string_lossy(),
        "event": entry.event,
        "matcher": (!entry.matcher.is_empty()).then_some(&entry.matcher),
        "type": kind.map_or(entry::COMMAND.into(), |kind| field_json(kind)),
        "command": entry.command,
        "diff": diff,
    })
}

fn changed_json(look: &HostLook, owner: &OwnerChanges, changed: &ChangedHook) -> Value {
    let (before, now) = (&changed.before.entry, &changed.now.entry);
    let diff = command_diff(&before.command, &now.command);
    let mut value = hook_json(look, owner, &changed.now, diff);
    value["old_id"] = json!(changed.before.id);
    value["old_command"] = json!(before.command);
    let fields = changed_fields(before, now).into_iter();
    value["fields"] = Value::from_iter(fields.map(|(name, old, new)| {
        let [old, new] = [old, new].map(|text| text.as_deref().map(field_json));
        json!({"name": name, "old": old, "new": new})
    }));
    let scripts = changed.scripts.iter();
    value["scripts"] =
        Value::from_iter(scripts.map(|it| json!({"path": it.path, "change": it.change})));
    value
}

/// A field that is hidden or cut short is no JSON, and becomes a string.
fn field_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}

/// Says how many hooks are new, and whose they are. The host is named unless it is the one that shows this.
pub(super) fn new_hooks_sentence(hooks: &[NewHook], from: Option<HostName>) -> Option<String> {
    let is_same_owner = |one: &NewHook, other: &NewHook| {
        one.owner == other.owner && one.host.name() == other.host.name()
    };
    let describe = |of_owner: &[NewHook]| {
        let first = &of_owner[0];
        let mut text = shortened(&first.owner);
        if let Some(version) = &first.version {
            let _ = write!(text, " {}", shortened(version));
        }
        if from != Some(first.host.name()) {
            let _ = write!(text, " of {}", first.host.display_name());
        }
        let events: BTreeSet<_> = of_owner.iter().map(|it| shortened(&it.event)).collect();
        format!("{text} ({})", first_few(events.into_iter().collect()))
    };
    let owners: Vec<_> = hooks.chunk_by(is_same_owner).map(describe).collect();
    if owners.is_empty() {
        return None;
    }
    Some(format!(
        "{} in {}. {}",
        pluralise(hooks.len(), "new hook"),
        first_few(owners),
        with_command_name("`hookwright changes` shows what is new.")
    ))
}

fn first_few(names: Vec<String>) -> String {
    match names.split_at_checked(MAX_NAMED) {
        Some((named, others)) if !others.is_empty() => {
            format!("{} and {} more", named.join(", "), others.len())
        }
        _ => names.join(", "),
    }
}

fn shortened(name: &str) -> String {
    console::truncate_str(&sanitise(name), MAX_NAME_CHARS, "...").into_owned()
}
