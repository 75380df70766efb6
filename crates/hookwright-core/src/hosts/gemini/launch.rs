//! How the launcher is written into an entry of Gemini CLI's.

use hookwright_protocol::Os;
use hookwright_protocol::wrapped::{
    OriginalCommand, SH_SUFFIX_IN_BASH, UNNAMED_EXTENSION, WrappedCommand,
};
use hookwright_syntax::document::TextEdit;

use crate::hosts::CommandForm;
use crate::model::Hook;

pub(super) fn rewrite(hook: &Hook, form: &CommandForm, os: Os) -> Vec<TextEdit> {
    let mut line = form.to_shell_line(os);
    if let (CommandForm::Wrapped(wrapper), Some(_)) = (form, hook.plugin()) {
        line = line.replace(
            &wrapper.wrapped.to_shell_args(os),
            &shell_args_in_extension(&wrapper.wrapped, os),
        );
    }
    if hook.entry.get_str("command") == Some(&line) {
        return Vec::new();
    }
    vec![hook.document().set_member(&hook.entry, "command", line, "")]
}

/// One line serves every system: after a dot, bash reads the dispatcher and PowerShell starts the `.exe`.
pub(super) fn vendored_line(entry: &WrappedCommand, path: &str, os: Os) -> String {
    format!(
        ". \"${{extensionPath}}/{path}.exe{SH_SUFFIX_IN_BASH}\" {}",
        shell_args_in_extension(entry, os)
    )
}

/// Gemini expands variables in its settings and not in an extension, so the launcher must be told which this is.
fn shell_args_in_extension(entry: &WrappedCommand, os: Os) -> String {
    let words = entry.to_shell_args(os);
    let has_variables =
        matches!(&entry.command, OriginalCommand::ShellForm(text) if text.contains('$'));
    if !has_variables || words.contains(" --extension-path ") {
        return words;
    }
    words.replacen(
        "--host gemini",
        &format!("--host gemini --extension-path {UNNAMED_EXTENSION}"),
        1,
    )
}
