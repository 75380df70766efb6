//! A batch file that hands its hook to bash, on a Windows that has none. Many then exit 0 and say nothing.

use hookwright_protocol::{Dialect, Os, Runtime};

use super::rule::RULE;
use crate::analysis::Language;
use crate::model::Finding;
use crate::rules::context::{AnalysedStep, RuleContext};

/// A batch file that names one of these may have a way to do without bash.
const OTHER_RUNTIMES: [&str; 8] = [
    "node",
    "bun",
    "py",
    "python",
    "python3",
    "pwsh",
    "powershell",
    "wsl",
];

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    if context.target.os() != Os::Windows || context.is_for_author() {
        return Vec::new();
    }
    context.steps().filter_map(check_step).collect()
}

fn check_step(analysed: AnalysedStep) -> Option<Finding> {
    let script = analysed.step.script.as_ref()?;
    let is_batch = Language::from_extension(&script.path) == Some(Language::Shell(Dialect::Cmd));
    if !is_batch
        || !analysed.step.flow.always_runs
        || !needs_bash(&String::from_utf8_lossy(script.bytes.as_ref()?))
        || analysed.context.target.has_runtime(Runtime::Bash)
    {
        return None;
    }
    let message = format!(
        "{} hands this hook to bash, which is not installed, so the hook never does its job.",
        script.name()
    );
    let finding = analysed.finding(&RULE, analysed.first_word_span(), message);
    Some(analysed.advise_install(finding, "bash"))
}

/// Whether bash is the only runtime that the lines for cmd.exe name.
fn needs_bash(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_code = |line: &&str| {
        let line = line.trim_start().trim_start_matches('@');
        !["rem ", "echo ", ":", "#"]
            .iter()
            .any(|start| line.starts_with(start))
    };
    let words: Vec<_> = batch_part(&text)
        .lines()
        .filter(is_code)
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric()))
        .collect();
    words.contains(&"bash") && !words.iter().any(|word| OTHER_RUNTIMES.contains(word))
}

/// A file that is a shell script too hides its batch lines in a here-document, which starts as in `: << 'CMDBLOCK'`.
fn batch_part(text: &str) -> &str {
    let here_document = || {
        let (first_line, rest) = text.split_once('\n')?;
        let delimiter = first_line
            .split_once("<<")?
            .1
            .trim()
            .trim_matches(['\'', '"']);
        Some(rest.split_once(&format!("\n{delimiter}"))?.0)
    };
    here_document().unwrap_or(text)
}
