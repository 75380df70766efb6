//! Findings, as annotated source and as JSON.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashSet;
use hookwright_core::model::Finding;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::{sanitise, snippet};

/// Each finding with its source. A fault that several hooks share, such as one in a common script, is shown once.
pub fn render_findings<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    footer: impl Fn(&Finding) -> Option<String>,
) -> String {
    let (mut text, mut seen) = (String::new(), HashSet::default());
    for finding in findings {
        if seen.insert((
            finding.location.file.as_os_str(),
            &finding.location.span,
            &finding.message,
        )) {
            snippet::write(&mut text, finding, footer(finding).as_deref());
        }
    }
    text
}

/// Such as "plugin demo@market, PreToolUse".
pub fn finding_subject(finding: &Finding) -> String {
    let event = finding
        .event
        .as_ref()
        .map(|event| format!(", {event}"))
        .unwrap_or_default();
    sanitise(&format!("{}{event}", finding.hook_source.display_name())).into_owned()
}

/// A path for people: from the working directory where it lies below that.
pub fn display_path(path: &Path) -> String {
    static WORKING: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        std::env::current_dir()
            .ok()
            .filter(|folder| folder.parent().is_some())
    });
    let relative = WORKING
        .as_ref()
        .and_then(|folder| path.strip_prefix(folder).ok())
        .filter(|rest| rest.iter().count() > 0);
    sanitise(&relative.unwrap_or(path).to_string_lossy()).into_owned()
}

/// Findings as a JSON list. Each becomes a value only while it is written, since thousands of those fill the memory.
pub(super) struct LazyFindingList<'a, F: Fn(&Finding) -> Value>(pub &'a [Finding], pub F);

impl<F: Fn(&Finding) -> Value> Serialize for LazyFindingList<'_, F> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(&self.1))
    }
}

pub fn finding_json(finding: &Finding) -> Value {
    let (line, column) = finding
        .location
        .line_and_column(finding.location.span.start);
    json!({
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
    })
}
