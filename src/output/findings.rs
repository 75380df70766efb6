//! The parts of a finding that several formats show, and its JSON.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hookwright_core::hosts::host;
use hookwright_core::model::Finding;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::terminal::sanitise;
use super::unmeasured::finding_caveat;

/// Such as "plugin demo@market, PreToolUse".
pub fn finding_subject(finding: &Finding) -> String {
    let event = finding
        .event
        .as_ref()
        .map(|event| format!(", {event}"))
        .unwrap_or_default();
    sanitise(&format!("{}{event}", finding.hook_source.display_name())).into_owned()
}

/// Such as "Claude Code on windows, macos". A finding that is not about a hook has none.
fn affected_platforms(finding: &Finding) -> Option<String> {
    if finding.systems.is_empty() {
        return None;
    }
    let host = host(finding.host).display_name();
    Some(format!("{host} on {}", finding.systems.join(", ")))
}

/// The message, the platforms that it affects and what to do, for formats that have room for one text.
pub(super) fn full_message(finding: &Finding) -> String {
    let mut parts = vec![finding.message.clone()];
    if let Some(platforms) = affected_platforms(finding) {
        parts.push(format!("Affects {platforms}."));
    }
    parts.push(finding.advice.clone());
    parts.extend(fix_hint(finding));
    parts.extend(finding_caveat(finding));
    parts.retain(|part| !part.is_empty());
    sanitise(&parts.join(" ")).into_owned()
}

/// What `--fix` does about the finding, if there is anything to say.
pub(super) fn fix_hint(finding: &Finding) -> Option<String> {
    if finding.is_repairable() {
        return Some("--fix mends this.".into());
    }
    let obstacle = finding.obstacle.as_ref()?;
    Some(format!("--fix leaves it, because {obstacle}."))
}

/// A path for people: from the working directory where it lies below that.
pub fn display_path(path: &Path) -> String {
    static WORKING_DIR: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        std::env::current_dir()
            .ok()
            .filter(|folder| folder.parent().is_some())
    });
    let relative = WORKING_DIR
        .as_ref()
        .and_then(|folder| path.strip_prefix(folder).ok())
        .filter(|rest| rest.iter().count() > 0);
    sanitise(&relative.unwrap_or(path).to_string_lossy()).into_owned()
}

/// Findings as a JSON list. Each becomes a value only while it is written, since thousands of those fill the memory.
pub(super) struct LazyFindingList<'a, F: Fn(&Finding) -> Value>(pub &'a [Finding], pub F);

impl<F: Fn(&Finding) -> Value> Serialize for LazyFindingList<'_, F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(&self.1))
    }
}

pub fn finding_json(finding: &Finding) -> Value {
    let (line, column) = finding
        .location
        .line_and_column(finding.location.span.start);
    let mut json = json!({
        "rule": finding.rule.id,
        "severity": finding.severity.as_str(),
        "host": finding.host.as_str(),
        "os": finding.systems,
        "file": finding.location.file.to_string_lossy(),
        "line": line,
        "column": column,
        "owner": finding.hook_source.name,
        "event": finding.event,
        "hook": finding.hook.as_ref().map(|hook| &hook.id),
        "message": finding.message,
        "advice": finding.advice,
        "repairable": finding.is_repairable(),
        "off": finding.is_silenced,
        "obstacle": finding.obstacle,
        "install": finding.install_command,
    });
    if let Some(caveat) = finding_caveat(finding) {
        json["measured"] = false.into();
        json["caveat"] = caveat.into();
    }
    json
}
