//! Runs commands in a sandbox and writes down what they did, with placeholders for all that varies between runs.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use similar::TextDiff;

use crate::support::{Output, PRODUCT, Sandbox, Snapshot, Value};

/// Patterns for what differs between two runs, each with its placeholder. Times before 2025 are the tests' own.
/// Spaces at the end of a line are marked, so that an editor cannot drop them unseen.
const VARYING: &[(&str, &str)] = &[
    (r"20(2[5-9]|[3-9][0-9])-[0-9-]{5}T[0-9:.]+Z", "[TIME]"),
    (
        r"[/\\]+tmp[/\\]+hookwright-[[:alnum:]]{6}",
        "/tmp/[SCRATCH]",
    ),
    (r"(?m)[ \t]+$", "$0[EOL]"),
];

static PATTERNS: LazyLock<Vec<(Regex, &str)>> = LazyLock::new(|| {
    VARYING
        .iter()
        .map(|(pattern, placeholder)| (Regex::new(pattern).unwrap(), *placeholder))
        .collect()
});

pub struct Recording<'a> {
    sandbox: &'a Sandbox,
    text: String,
    patterns: Vec<(Regex, &'static str)>,
}

impl<'a> Recording<'a> {
    pub fn new(sandbox: &'a Sandbox) -> Self {
        Self {
            sandbox,
            text: String::new(),
            // The ids of hookwright's own hooks follow from commands that hold the sandbox's path.
            patterns: vec![(
                Regex::new(r"(hookwright(?:@[\w-]+)?:\w+):[0-9a-f]{8}").unwrap(),
                "$1:[ID]",
            )],
        }
    }

    /// Replaces one more pattern, in this recording only.
    pub fn hide(&mut self, pattern: &str, placeholder: &'static str) {
        self.patterns
            .push((Regex::new(pattern).unwrap(), placeholder));
    }

    /// Hides how long hooks took, for the verbs that run them.
    pub fn hide_durations(&mut self) {
        self.hide(r"(?-u)\b\d+(\.\d+)? ?(ms|s)\b", "[DURATION]");
        self.hide(r#"("ms": )[0-9.]+"#, "$1[DURATION]");
    }

    /// Runs hookwright with these words, which are split at spaces.
    pub fn run(&mut self, words: &str) -> Output {
        self.feed(&words.split_whitespace().collect::<Vec<_>>(), "")
    }

    pub fn feed(&mut self, args: &[&str], stdin: &str) -> Output {
        let output = self.sandbox.run_with_stdin(args, stdin);
        self.add_output(args, stdin, &output);
        output
    }

    /// Runs a command that changes nothing, for text and then for JSON.
    pub fn text_and_json(&mut self, words: &str) -> Output {
        self.run(words);
        self.run(&format!("{words} --format json"))
    }

    /// Runs a command for SARIF. The list of rules is the same in every log, so it is left out.
    pub fn sarif(&mut self, words: &str) {
        let args: Vec<_> = words
            .split_whitespace()
            .chain(["--format", "sarif"])
            .collect();
        let mut output = self.sandbox.run(&args);
        let mut log: Value = output.json();
        log["runs"][0]["tool"]["driver"]["rules"] = "[RULES]".into();
        output.stdout = format!("{log}\n");
        self.add_output(&args, "", &output);
    }

    /// Runs a command, and adds the files that it changed outside hookwright's own state.
    pub fn run_and_show_files(&mut self, words: &str) {
        let before = self.sandbox.root.snapshot();
        self.run(words);
        self.add_changed_files(&before);
    }

    fn add_changed_files(&mut self, before: &Snapshot) {
        for name in before.changed() {
            let path = self.sandbox.root.join(&name);
            if name.contains("/.hookwright") || path.is_dir() {
                continue;
            }
            if path.is_symlink() {
                self.add_section(
                    &format!("link {name}"),
                    &path.read_link().unwrap().to_string_lossy(),
                );
            } else if path.exists() {
                let kind = if is_executable(&path) {
                    "executable"
                } else {
                    "file"
                };
                let text = String::from_utf8(self.sandbox.root.read_bytes(&name));
                self.add_section(
                    &format!("{kind} {name}"),
                    text.as_deref().unwrap_or("[BINARY]\n"),
                );
            } else {
                self.add_section(&format!("removed {name}"), "");
            }
        }
    }

    fn add_output(&mut self, args: &[&str], stdin: &str, output: &Output) {
        let quote = |arg: &&str| {
            if arg.contains(' ') {
                format!("'{arg}'")
            } else {
                (*arg).to_owned()
            }
        };
        let words: String = args.iter().map(|arg| format!(" {}", quote(arg))).collect();
        self.text += &format!("\n$ hookwright{words}\n--- exit code {}\n", output.code);
        for (name, text) in [
            ("stdin", stdin),
            ("stdout", &output.stdout),
            ("stderr", &output.stderr),
        ] {
            if !text.is_empty() {
                self.add_section(name, text);
            }
        }
    }

    /// A long text that was recorded before is not repeated.
    pub fn add_section(&mut self, heading: &str, text: &str) {
        if text.len() > 2000 && self.text.contains(text) {
            self.text += &format!("--- {heading}\n[AS ABOVE]\n");
            return;
        }
        self.text += &format!("--- {heading}\n{text}");
        if !text.is_empty() && !text.ends_with('\n') {
            self.text += "[NO NEWLINE]\n";
        }
    }

    /// Compares all that was recorded with `recorded/NAME.snap`.
    #[track_caller]
    pub fn assert_matches(self, name: &str) {
        let text = self.with_placeholders();
        if cfg!(windows) {
            return assert_matches_unix_recording(name, &text);
        }
        insta::with_settings!(
            {snapshot_path => "recorded", prepend_module_to_snapshot => false, omit_expression => true},
            { insta::assert_snapshot!(name, text.trim_start()) }
        );
    }

    fn with_placeholders(&self) -> String {
        let mut text = self.text.replace('\r', "[CR]").replace('\u{feff}', "[BOM]");
        for (path, placeholder) in [
            (PRODUCT, "[HOOKWRIGHT]"),
            (self.sandbox.root.as_str(), "[ROOT]"),
        ] {
            text = replace_path(&text, path, placeholder);
        }
        text = text.replace(env!("CARGO_PKG_VERSION"), "[VERSION]");
        for (pattern, placeholder) in self.patterns.iter().chain(PATTERNS.iter()) {
            text = pattern.replace_all(&text, *placeholder).into_owned();
        }
        text
    }
}

/// The snapshots are recorded on Unix. Windows must give the same, but for its path separator and exec bits.
#[track_caller]
fn assert_matches_unix_recording(name: &str, text: &str) {
    let path = format!(
        "{}/tests/cli/snapshots/recorded/{name}.snap",
        env!("CARGO_MANIFEST_DIR")
    );
    let file = std::fs::read_to_string(path).unwrap();
    let (_header, recorded) = file.split_once("\n---\n").unwrap();
    let [recorded, text] = [recorded, text].map(|text| {
        text.trim()
            .replace(r"\\", "/")
            .replace('\\', "/")
            .replace("--- executable ", "--- file ")
    });
    let diff = TextDiff::from_lines(&recorded, &text);
    assert!(
        recorded == text,
        "{name}.snap differs:\n{}",
        diff.unified_diff()
    );
}

/// Replaces a path as it is written in text, in JSON and in a `file:` URI.
fn replace_path(text: &str, path: &str, placeholder: &str) -> String {
    let slashed = path.replace('\\', "/");
    let uri = format!(
        "file:///{}",
        slashed.trim_start_matches('/').replace(' ', "%20")
    );
    let mut text = text.replace(&uri, &format!("file://{placeholder}"));
    for form in [&path.replace('\\', r"\\"), path, &slashed] {
        text = text.replace(form, placeholder);
    }
    // A command for Codex opens its quotes after the first slash.
    text.replace(
        &format!("\"{}", path.trim_start_matches('/')),
        &format!("\"{placeholder}"),
    )
}

#[cfg(unix)]
fn is_executable(path: &Path) -> bool {
    std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Path) -> bool {
    false
}
