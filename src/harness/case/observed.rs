//! What the hooks of a case did, in the form in which a case writes its expectations.

use hookwright_core::hosts::runtime::{SessionDirs, Verdict};
use hookwright_protocol::Os;

use crate::harness::execution::HookExecution;
use crate::harness::outcome::EventOutcome;
use crate::harness::tree::{self, TreeContent};
use crate::harness::{windows_paths, workspace};

/// What happened, with placeholders for the folders.
pub struct Observed {
    pub verdict: Verdict,
    /// The first exit code that is not 0, or 0. `None` when no hook exited.
    pub exit: Option<i32>,
    pub hooks: usize,
    /// Stdout, stderr, what the model sees and what the user sees.
    pub texts: [String; 4],
    /// In the order of the expected files.
    pub files: Vec<Option<String>>,
}

impl Observed {
    pub fn from_outcome(outcome: &EventOutcome, files: Vec<Option<String>>) -> Self {
        let stream = |bytes: fn(&HookExecution) -> &[u8]| {
            outcome
                .runs()
                .map(|(_, run)| String::from_utf8_lossy(bytes(run)))
                .collect()
        };
        let texts: [String; 4] = [
            stream(HookExecution::stdout),
            stream(HookExecution::stderr),
            outcome.model_sees().join("\n"),
            outcome.user_sees().join("\n"),
        ];
        let codes = || outcome.runs().filter_map(|(_, run)| run.exit_code());
        Self {
            verdict: outcome.verdict(),
            exit: codes().find(|code| *code != 0).or(codes().next()),
            hooks: outcome.hooks.len(),
            texts: texts.map(|text| with_placeholders(&text, &outcome.dirs)),
            files,
        }
    }
}

/// The text of a file in the session, or `None` if there is no such file. What is not a plain file has no text.
pub(super) fn read_session_file(name: &str, dirs: &SessionDirs) -> Option<String> {
    let entry = tree::read_entry(&workspace::resolve_in_session(name, dirs))?;
    match entry.content {
        TreeContent::Bytes(bytes) => {
            Some(with_placeholders(&String::from_utf8_lossy(&bytes), dirs))
        }
        _ => Some(String::new()),
    }
}

/// `text` as a case spells it: the same in every temporary folder, and on Windows with plain line feeds.
fn with_placeholders(text: &str, dirs: &SessionDirs) -> String {
    let is_windows = dirs.environment.os() == Os::Windows;
    let mut text = if is_windows {
        text.replace("\r\n", "\n")
    } else {
        text.into()
    };
    // Where several plugins lie below the root, a case names each by its place there.
    for copy in &dirs.plugin_copies {
        if copy.source.starts_with(&dirs.root) {
            let [folder, source] =
                [&copy.folder, &copy.source].map(|path| spellings(&path.to_string_lossy()));
            for (folder, source) in folder.iter().zip(&source) {
                text = text.replace(folder, source);
            }
        }
    }
    for (name, path) in dirs.placeholders() {
        for spelling in spellings(&path) {
            text = text.replace(&spelling, name);
        }
    }
    text
}

/// A path with slashes, as on Windows, and as on Windows inside JSON.
fn spellings(path: &str) -> [String; 3] {
    let on_windows = windows_paths::convert(path);
    let in_json = on_windows.replace('\\', r"\\");
    [
        path.replace(std::path::MAIN_SEPARATOR, "/"),
        on_windows,
        in_json,
    ]
}
