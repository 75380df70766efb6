//! A hook that tests for a program, finds none that works, and gives up.

use hookwright_protocol::wrapped::SuppliedProgram;
use hookwright_protocol::{Dialect, Runtime};

use super::rule::{RULE, cause};
use crate::analysis::behaviour::{Fact, FactKind, Loss};
use crate::analysis::is_runtime;
use crate::model::{Finding, LauncherNeeds, Severity};
use crate::rules::context::{AnalysedHook, RuleContext};
use crate::target::ProgramStatus;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for hook in context.analysed_hooks() {
        findings.extend(hook.facts().filter_map(|fact| check_fact(hook, fact)));
    }
    findings
}

fn check_fact(hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::GivesUpWithout {
        program,
        loss,
        complains,
    } = &fact.kind
    else {
        return None;
    };
    let loss = match loss {
        _ if hook.can_block() => *loss,
        Loss::SomeChecks => return None,
        _ => Loss::Job,
    };
    // A formatter, a linter or a notifier is often meant to be optional. Its lack counts only where the hook then
    // never does anything.
    let is_tool = !is_runtime(program) && program != "jq";
    let is_always = fact.reach.is_sure() && !fact.reach.depends_on_input;
    let matters = match loss {
        Loss::RefusesEverything => true,
        Loss::Checks => is_always,
        Loss::SomeChecks => false,
        Loss::Job => is_always && *complains,
    };
    if is_tool && !matters {
        return None;
    }
    let is_optional = is_tool && loss == Loss::Job;
    let target = hook.context.target;
    let status = target.program_status(program, Some(Dialect::Bash));
    let outcome = match &status {
        ProgramStatus::Broken(path, why) => format!("finds {}, which {why}", path.display()),
        _ => "does not find it".into(),
    };
    let effect = match loss {
        Loss::Checks => "lets everything through",
        Loss::SomeChecks => "skips one of its checks",
        Loss::RefusesEverything => "refuses in place of checking",
        Loss::Job => "ends without doing its job",
    };
    let message = format!("This hook looks for `{program}`, {outcome}, and {effect}.");
    let finding = hook
        .finding_at(&RULE, &fact.place, message)
        .with_cause(cause(program, &status))
        .cap_severity_if(Severity::Warning, is_optional || target.is_approximate());
    // That refusal is the author's choice, and no repair turns a refusal into a pass.
    let repair = supply(hook, program, &status).filter(|_| loss != Loss::RefusesEverything);
    Some(match repair {
        Some((advice, needs)) => finding.with_advice(advice).with_repair(Some(needs)),
        None => hook.advise_install(finding, program),
    })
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
