//! What to do about a program that a hook's code lacks.

use hookwright_protocol::Runtime;
use hookwright_protocol::wrapped::SuppliedProgram;

use crate::model::{Finding, LauncherNeeds};
use crate::rules::context::AnalysedHook;
use crate::target::ProgramStatus;

/// Adds the repair by which the launcher supplies the program, or else the advice to install it.
pub(super) fn with_repair_or_install(
    hook: AnalysedHook,
    finding: Finding,
    program: &str,
    status: &ProgramStatus,
) -> Finding {
    match supply(hook, program, status) {
        Some((advice, needs)) => finding.with_advice(advice).with_repair(Some(needs)),
        None => hook.advise_install(finding, program),
    }
}

/// How the launcher can give the hook its program, in words and as a repair.
fn supply(
    hook: AnalysedHook,
    program: &str,
    status: &ProgramStatus,
) -> Option<(String, LauncherNeeds)> {
    if program == "jq" {
        let advice = "hookwright's launcher has a jq built in, and supplies it.";
        return Some((advice.into(), LauncherNeeds::supply(SuppliedProgram::Jq)));
    }
    let has_other_name = Runtime::from_program(program)
        .is_some_and(|runtime| hook.context.target.has_runtime(runtime));
    let place = match status {
        ProgramStatus::OffPath(path) => format!("as {}", path.display()),
        _ if has_other_name => "under another name".into(),
        _ => return None,
    };
    let advice = format!("It is installed {place}. hookwright's launcher finds it at each start.");
    Some((advice, LauncherNeeds::find(program)))
}
