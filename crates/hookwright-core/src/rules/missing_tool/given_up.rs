//! A hook that tests for a program, finds none that works, and gives up.

use hookwright_protocol::Dialect;

use super::rule::RULE;
use super::supply::with_repair_or_install;
use crate::analysis::behaviour::{Fact, FactKind, Loss};
use crate::analysis::is_runtime;
use crate::model::{Finding, Severity};
use crate::rules::context::{AnalysedHook, RuleContext};
use crate::rules::shared::program_cause::cause;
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
    if loss == Loss::RefusesEverything {
        return Some(hook.advise_install(finding, program));
    }
    Some(with_repair_or_install(hook, finding, program, &status))
}
