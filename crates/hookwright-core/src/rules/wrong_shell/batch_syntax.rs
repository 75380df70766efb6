//! A command for cmd.exe, where PowerShell runs it.

use hookwright_protocol::{Dialect, Os, program_name};
use hookwright_syntax::document::Span;
use hookwright_syntax::powershell::looks_like_powershell;

use super::rule::RULE;
use crate::model::{Finding, LauncherNeeds};
use crate::rules::context::AnalysedHook;

/// PowerShell fails on a command that starts with one of these.
const BATCH_PREFIXES: [&str; 8] = [
    "if exist ",
    "if not ",
    "if defined ",
    "if errorlevel ",
    "call ",
    "@",
    "cd /d ",
    "set \"",
];

/// Judges by the shell that the host itself would use. A hook whose launcher already picks cmd.exe is let off later.
pub(super) fn check(analysed_hook: AnalysedHook) -> Option<Finding> {
    let command = &analysed_hook.analysis.command;
    if analysed_hook.context.target.os() != Os::Windows
        || command.dialect.is_none()
        || analysed_hook.host_dialect()? != Dialect::Pwsh
    {
        return None;
    }
    let span = find_batch_syntax(&command.text)?;
    let message = "This command is written for cmd.exe, but PowerShell runs it, and does not understand this.";
    let finding = analysed_hook.command_finding(&RULE, &span, message);
    Some(
        finding
            .with_advice("Write it for PowerShell, where %NAME% is $env:NAME.")
            .with_repair(Some(LauncherNeeds::dialect(Dialect::Cmd))),
    )
}

fn find_batch_syntax(text: &str) -> Option<Span> {
    let lower = text.to_ascii_lowercase();
    let start = lower.len() - lower.trim_start().len();
    let hands_over = lower
        .split_whitespace()
        .any(|word| program_name(word.trim_matches(['"', '\''])) == "cmd");
    if let Some(opening) = BATCH_PREFIXES
        .iter()
        .find(|opening| lower[start..].starts_with(**opening))
    {
        return (!looks_like_powershell(text) && !lower[start..].starts_with("@("))
            .then(|| start..start + opening.len());
    }
    if hands_over || looks_like_powershell(text) {
        return None;
    }
    find_batch_variable(text)
}

/// `%NAME%` before a separator. Elsewhere, as in a date's format, it is likely no variable.
fn find_batch_variable(text: &str) -> Option<Span> {
    text.match_indices('%').find_map(|(start, _)| {
        let (name, rest) = text[start + 1..].split_once('%')?;
        let is_name = name.len() > 2 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        (is_name && rest.starts_with(['/', '\\'])).then(|| start..start + name.len() + 2)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_powershell_cannot_run_is_taken_for_batch() {
        for text in [
            r#"IF EXIST "x.cmd" (x.cmd)"#,
            r#"node "%PLUGIN_ROOT%\x.js""#,
            "@echo off",
            "call x.cmd",
        ] {
            assert!(find_batch_syntax(text).is_some(), "{text}");
        }
        for text in [
            r#"cmd.exe /c "%PLUGIN_ROOT%\x.cmd""#,
            "if (Test-Path x) { x }",
            "date +%Y%m/%d",
            "caller",
        ] {
            assert_eq!(find_batch_syntax(text), None, "{text}");
        }
    }
}
