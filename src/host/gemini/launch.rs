//! How the launcher is written into an entry of Gemini CLI's.

use hookwright_run::entry::{ENDING_IN_BASH, Entry, Target};
use hookwright_run::launch::UNNAMED_EXTENSION;
use hookwright_run::machine::Os;

use crate::document::Splice;
use crate::hook::Hook;
use crate::host::Spelling;

pub(super) fn rewrite(hook: &Hook, spelling: &Spelling, os: Os) -> Vec<Splice> {
    let mut line = spelling.line(os);
    if let (Spelling::Wrapped(wrapper), Some(_)) = (spelling, hook.plugin()) {
        line = line.replace(
            &wrapper.entry.to_words(os),
            &words_in_extension(&wrapper.entry, os),
        );
    }
    if hook.handler.text("command") == Some(&line) {
        return Vec::new();
    }
    vec![hook.document().set(&hook.handler, "command", line, "")]
}

/// One line serves every system: after a dot, bash reads the dispatcher and PowerShell starts the `.exe`.
pub(super) fn vendored_line(entry: &Entry, path: &str, os: Os) -> String {
    format!(
        ". \"${{extensionPath}}/{path}.exe{ENDING_IN_BASH}\" {}",
        words_in_extension(entry, os)
    )
}

/// Gemini expands variables in its settings and not in an extension, so the launcher must be told which this is.
fn words_in_extension(entry: &Entry, os: Os) -> String {
    let words = entry.to_words(os);
    let has_variables = matches!(&entry.target, Target::Text(text) if text.contains('$'));
    if !has_variables || words.contains(" --extension-path ") {
        return words;
    }
    words.replacen(
        "--host gemini",
        &format!("--host gemini --extension-path {UNNAMED_EXTENSION}"),
        1,
    )
}
