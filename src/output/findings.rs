//! Findings, as annotated source and as JSON.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashSet;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{clean, snippet};
use crate::finding::Finding;

/// Each finding with its source. A fault that several hooks share, such as one in a common script, is shown once.
pub fn annotated<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    footer: impl Fn(&Finding) -> Option<String>,
) -> String {
    let (mut text, mut seen) = (String::new(), HashSet::default());
    for finding in findings {
        if seen.insert((
            finding.place.file.as_os_str(),
            &finding.place.span,
            &finding.message,
        )) {
            snippet::write(&mut text, finding, footer(finding).as_deref());
        }
    }
    text
}

/// Such as "plugin demo@market, PreToolUse".
pub fn subject(finding: &Finding) -> String {
    let event = finding
        .event
        .as_ref()
        .map(|event| format!(", {event}"))
        .unwrap_or_default();
    clean(&format!("{}{event}", finding.holder.title())).into_owned()
}

/// A path for people: from the working directory where it lies below that.
pub fn shown(path: &Path) -> String {
    static WORKING: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        std::env::current_dir()
            .ok()
            .filter(|folder| folder.parent().is_some())
    });
    let relative = WORKING
        .as_ref()
        .and_then(|folder| path.strip_prefix(folder).ok())
        .filter(|rest| rest.iter().count() > 0);
    clean(&relative.unwrap_or(path).to_string_lossy()).into_owned()
}

/// Findings as a JSON list. Each becomes a value only while it is written, since thousands of those fill the memory.
pub(super) struct Listed<'a, F: Fn(&Finding) -> Value>(pub &'a [Finding], pub F);

impl<F: Fn(&Finding) -> Value> Serialize for Listed<'_, F> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(&self.1))
    }
}

pub fn finding_json(finding: &Finding) -> Value {
    let (line, column) = finding.place.position(finding.place.span.start);
    json!({
        "rule": finding.rule.id,
        "severity": finding.severity.as_str(),
        "host": finding.host.as_str(),
        "os": finding.systems,
        "file": finding.place.file.to_string_lossy(),
        "line": line,
        "column": column,
        "owner": finding.holder.name,
        "event": finding.event,
        "hook": finding.hook.as_ref().map(|hook| &hook.id),
        "message": finding.message,
        "advice": finding.advice,
        "repairable": finding.is_repairable(),
        "off": finding.is_off,
        "obstacle": finding.obstacle,
        "install": finding.install,
    })
}
