//! Reads the files in `tables/`, in which each row is a small plugin with its findings marked.
//!
//! ```text
//! == The row's title
//! on: Stop
//! -- a.sh
//! echo "Commit first" >&2
//! exit 2  <~ warning stop-loop
//! ```
//!
//! `-- NAME` starts a file. `<~` marks a finding on its line, and a row with no mark must have no finding.
//! These settings may come before the first file:
//!
//! | Setting | Value | Default |
//! |---|---|---|
//! | `host` | `claude`, `codex` or `gemini` | `claude` |
//! | `on` | events, joined by commas, each with an optional matcher | the event before a tool |
//! | `run` | the command, in which `R/` is the plugin's root. It may have a mark | the first file, under its usual interpreter |
//! | `setup` | the command of another hook, on SessionStart | none |
//! | `for` | a value of `check --os`, or `status` | `linux` |

use std::collections::BTreeSet;

#[derive(Default)]
pub struct Row {
    pub title: &'static str,
    pub host: &'static str,
    pub events: Option<&'static str>,
    pub command: Option<&'static str>,
    pub setup: Option<&'static str>,
    pub target: &'static str,
    /// Each file's path and lines.
    pub files: Vec<(&'static str, Vec<&'static str>)>,
    /// Such as "warning stop-loop a.sh:2".
    pub expected: BTreeSet<String>,
}

pub fn parse(table: &'static str) -> Vec<Row> {
    let mut rows = Vec::new();
    for line in table.lines().filter(|line| !line.is_empty()) {
        match line.strip_prefix("== ") {
            Some(title) => rows.push(Row {
                title,
                host: "claude",
                target: "linux",
                ..Row::default()
            }),
            None => rows.last_mut().expect("a title comes first").add(line),
        }
    }
    rows
}

impl Row {
    fn add(&mut self, line: &'static str) {
        if let Some(path) = line.strip_prefix("-- ") {
            self.files.push((path, Vec::new()));
            return;
        }
        let (text, mark) = match line.split_once("  <~ ") {
            Some((text, mark)) => (text, Some(mark)),
            None => (line, None),
        };
        let place = if let Some((path, lines)) = self.files.last_mut() {
            lines.push(text);
            format!("{}:{}", path.rsplit('/').next().unwrap(), lines.len())
        } else {
            self.set(text);
            "hooks.json:1".to_owned()
        };
        if let Some(mark) = mark {
            self.expected.insert(format!("{mark} {place}"));
        }
    }

    fn set(&mut self, setting: &'static str) {
        match setting.split_once(": ") {
            Some(("host", host)) => self.host = host,
            Some(("on", events)) => self.events = Some(events),
            Some(("run", command)) => self.command = Some(command),
            Some(("setup", command)) => self.setup = Some(command),
            Some(("for", target)) => self.target = target,
            _ => panic!("{}: `{setting}` is no setting", self.title),
        }
    }
}
