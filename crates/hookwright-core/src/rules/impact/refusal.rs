//! Whether a hook is a guard: whether it would ever refuse, if it worked.
//!
//! The reader follows a broken hook only as far as it gets, so the text of its scripts counts too.

use std::path::Path;
use std::sync::LazyLock;

use hookwright_protocol::keys::answer::{BEHAVIOR, DECISION, PERMISSION_DECISION};
use hookwright_protocol::{EventKind, intent};
use regex::Regex;

use super::failure::loss_by_giving_up;
use crate::analysis::Analysis;
use crate::analysis::behaviour::{FactKind, Loss};
use crate::hosts::HostContext;
use crate::model::{Finding, Hook};
use crate::rules::shared::answers::{Printed, possible_answers};
use crate::rules::shared::exit_code::can_exit_2;
use crate::rules::{lost_exit_code, lost_refusal};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    InItsCode,
    /// Its code does not tell, as when its script is gone.
    Possible,
    Never,
}

/// A decision in JSON, however the language writes the object. The value may be held in a variable.
static DECIDES: LazyLock<Regex> = LazyLock::new(|| {
    let keys = [PERMISSION_DECISION, DECISION, BEHAVIOR].join("|");
    Regex::new(&format!(r#"(?-u)\b({keys})[\\"'\] ]*[:=]"#)).expect("the pattern is valid")
});
static REFUSES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(["'] ?|decision )(deny|block|ask)(\\?["']|[ )])"#)
        .expect("the pattern is valid")
});

pub fn refusal(
    context: HostContext,
    hook: &Hook,
    analysis: Option<&Analysis>,
    errors: &[&Finding],
) -> Refusal {
    let loses_refusal = |finding: &&Finding| {
        [lost_refusal::RULE.id, lost_exit_code::RULE.id].contains(&finding.rule.id)
    };
    if errors.iter().any(loses_refusal) || has_refusal(hook.summary().as_bytes()) {
        return Refusal::InItsCode;
    }
    let is_before_tool = matches!(
        hook.event_kind(),
        EventKind::BeforeTool | EventKind::Permission
    );
    let if_unread = if is_before_tool {
        Refusal::Possible
    } else {
        Refusal::Never
    };
    let Some(analysis) = analysis else {
        return if_unread;
    };
    let skips_checks = |finding: &&Finding| {
        matches!(
            loss_by_giving_up(finding, analysis),
            Some(Loss::Checks | Loss::SomeChecks)
        )
    };
    if is_seen_to_refuse(hook, analysis) || errors.iter().any(skips_checks) {
        return Refusal::InItsCode;
    }
    let text_of = |path: &Path| context.files.read(path).unwrap_or_default();
    let scripts = analysis.steps.iter().filter(|step| step.parent.is_none());
    let mut scripts = scripts.filter_map(|step| step.script.as_ref());
    let is_whole = is_followed_to_its_end(analysis);
    // Where the reader has met exit code 2, it was only on the way out after an error.
    let exits_2_on_errors = is_whole
        && analysis
            .behaviour
            .has_fact(|kind| *kind == FactKind::ChoosesExit2);
    let in_own_script = scripts.any(|script| {
        let text = text_of(&script.path);
        has_refusing_answer(&text) || (can_exit_2(&text) && !exits_2_on_errors)
    });
    // A library's refusal may be in a function that only other hooks call, and its `return 2` may mean anything.
    let in_library = |path: &Path| {
        let text = String::from_utf8_lossy(&text_of(path)).replace("return 2", "");
        has_refusal(text.as_bytes())
    };
    if in_own_script || (!is_whole && analysis.files_read().any(in_library)) {
        return Refusal::InItsCode;
    }
    if has_unread_code(analysis) {
        if_unread
    } else {
        Refusal::Never
    }
}

fn has_refusal(source: &[u8]) -> bool {
    can_exit_2(source) || has_refusing_answer(source)
}

fn has_refusing_answer(source: &[u8]) -> bool {
    let text = String::from_utf8_lossy(source);
    DECIDES.is_match(&text) && REFUSES.is_match(&text)
}

fn is_seen_to_refuse(hook: &Hook, analysis: &Analysis) -> bool {
    let behaviour = &analysis.behaviour;
    let exits_2 = behaviour.facts.iter().any(|fact| {
        fact.kind == FactKind::ChoosesExit2 && !fact.reach.is_guess && !fact.reach.is_error_handling
    });
    exits_2
        || possible_answers(behaviour).iter().any(|answer| {
            matches!(&answer.printed, Printed::Json(json) if intent::refusing_field(json, hook.event_kind()).is_some())
        })
}

/// Whether no fault and no limit kept the reader from any part of the hook.
fn is_followed_to_its_end(analysis: &Analysis) -> bool {
    let behaviour = &analysis.behaviour;
    let stops = |kind: &FactKind| {
        matches!(
            kind,
            FactKind::SyntaxError(_)
                | FactKind::FailedImport(..)
                | FactKind::GivesUpWithout { .. }
                | FactKind::NeedsPython { .. }
                | FactKind::UnixOnly(_)
        )
    };
    let misses_checked_program = analysis.steps.iter().any(|step| {
        let program = step.program.as_ref();
        program.is_some_and(|program| program.is_checked_for && program.status.is_fault())
    });
    !(behaviour.is_partial || behaviour.has_fact(stops) || misses_checked_program)
        && behaviour.unparsed.is_empty()
}

fn has_unread_code(analysis: &Analysis) -> bool {
    let is_opaque = analysis.steps.iter().any(|step| match &step.script {
        Some(script) => script.bytes.is_none() || script.is_binary(),
        None => {
            let is_own_program = step.parent.is_none()
                && step.inline_code.is_none()
                && step.runtime().is_none()
                && step.program.as_ref().is_some_and(|program| {
                    !crate::target::is_standard_tool(&program.name) && program.name != "jq"
                });
            is_own_program || step.unresolved_argument.is_some() || step.has_argument("-m")
        }
    });
    let lacks_own_file = analysis
        .behaviour
        .has_fact(|kind| matches!(kind, FactKind::StartsAbsentScript(_)));
    is_opaque || lacks_own_file || analysis.is_truncated || !analysis.unread.is_empty()
}
