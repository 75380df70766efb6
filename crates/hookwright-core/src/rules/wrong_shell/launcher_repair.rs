//! The repair in which the launcher starts the right shell or interpreter.

use hookwright_protocol::{Dialect, Os, Runtime};

use crate::analysis::{Language, Script};
use crate::model::{Finding, LauncherNeeds, Repair};
use crate::rules::context::{AnalysedHook, AnalysedStep};
use crate::rules::shared::interpreter::usual_name;
use crate::rules::shared::script_start::cannot_start;

pub(super) fn script_runtime(script: &Script) -> Option<Runtime> {
    match script.language {
        Language::Shell(Dialect::Sh | Dialect::Bash) => Some(Runtime::Bash),
        Language::Shell(Dialect::Pwsh) => Some(Runtime::Pwsh),
        Language::Python => Some(Runtime::Python),
        Language::Node => Some(Runtime::Node),
        _ => None,
    }
}

/// The launcher repairs it where the machine has `runtime`, and otherwise silences a hook that starts nothing.
pub(super) fn with_launcher_repair(
    analysed_hook: AnalysedHook,
    finding: Finding,
    needs: Option<LauncherNeeds>,
    runtime: Option<Runtime>,
) -> Finding {
    let Some(absent) =
        runtime.filter(|runtime| !analysed_hook.context.target.has_runtime(*runtime))
    else {
        return finding.with_repair(needs);
    };
    let finding = analysed_hook.advise_install(finding, usual_name(absent));
    if may_run_partly(analysed_hook) {
        finding
    } else {
        finding.with_repair(needs.map(Repair::silence))
    }
}

/// Whether the host's shell, wrong as it is, may run some part of the command.
fn may_run_partly(analysed_hook: AnalysedHook) -> bool {
    let target = analysed_hook.context.target;
    let Some(shell) = analysed_hook.host_dialect() else {
        return false;
    };
    if target.os() == Os::Windows && shell.is_posix() && !target.has_git_bash() {
        return false;
    }
    let acts = |analysed: AnalysedStep| match (&analysed.step.script, &analysed.step.program) {
        (Some(script), _) if script.bytes.is_none() || cannot_start(analysed, script) => false,
        (_, Some(program)) => !program.status.is_fault(),
        (Some(_), None) => true,
        (None, None) => {
            analysed.step.unresolved_argument.is_some()
                || matches!(analysed.step.name(), "echo" | "printf" | "exit")
        }
    };
    analysed_hook
        .steps()
        .filter(AnalysedStep::is_in_command)
        .any(acts)
}
