//! Which kinds of script a system and its shell can start by their name.

use hookwright_protocol::{Dialect, Os};

use crate::analysis::{Language, Script, ScriptInvocation};
use crate::rules::context::AnalysedStep;

/// Whether this kind of file cannot be started by its name here, whatever its mode and first line.
pub fn cannot_start(analysed: AnalysedStep, script: &Script) -> bool {
    let Some(bytes) = script.bytes.as_deref() else {
        return false;
    };
    if script.invocation != ScriptInvocation::Direct || script.is_binary() {
        return false;
    }
    let shell = analysed.step.text.dialect;
    let is_windows = analysed.context.target.os() == Os::Windows;
    match Language::from_extension(&script.path) {
        Some(Language::Shell(Dialect::Pwsh)) => {
            shell != Some(Dialect::Pwsh) && script.shebang.is_none()
        }
        Some(Language::Shell(Dialect::Cmd)) if is_windows => shell.is_none(),
        // A file that is both a batch file and a shell script starts with a label.
        Some(Language::Shell(Dialect::Cmd)) => script.shebang.is_none() && !bytes.starts_with(b":"),
        _ => is_windows && !analysed.step.text.is_posix(),
    }
}
