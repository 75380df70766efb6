//! A hook of Claude Code's that another host runs by that host's own contract.

mod answers;
mod fields;
mod limits;
mod matcher;
pub(super) mod rule;

use hookwright_protocol::EventKind;
use hookwright_protocol::keys::entry::{ASYNC, CONDITION};

pub(super) use self::rule::RULE;
use super::context::{AnalysedHook, RuleContext};
use super::engine::hook_code::unread_code;
use super::shared::decisions::may_grant;
use crate::model::{Finding, Hook, LauncherNeeds, Owner, Repair, Severity};

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed in context.analysed_hooks() {
        let hook = analysed.hook;
        let Some(written) = analysed.as_written() else {
            continue;
        };
        let is_foreign = context.host.is_foreign(hook, context.files);
        if !is_foreign || hook.built_in().is_some() || hook.is_switched_off() {
            continue;
        }
        let loss = check_hook(analysed, &written);
        let mut of_matcher = matcher::check(context, analysed, &written);
        // A plugin's matcher is widened in the round after its hooks are translated.
        if let (Some(finding), Some(loss), Some(_)) = (&mut of_matcher, &loss, hook.plugin())
            && can_be_wrapped(analysed)
        {
            finding.repairs.clone_from(&loss.repairs);
        }
        findings.extend(loss.into_iter().chain(of_matcher));
        if hook.is_translated() {
            findings.extend(limits::check(analysed, &written));
        }
    }
    findings
}

/// The worst of what the hook loses, or else that it may lose something.
fn check_hook(analysed: AnalysedHook, written: &Hook) -> Option<Finding> {
    if analysed.hook.is_translated() {
        return None;
    }
    let mut losses = fields::check(analysed, written);
    losses.extend(answers::check(analysed, written));
    losses.sort_by_key(|finding| !finding.is_error());
    let mut finding = losses
        .into_iter()
        .next()
        .or_else(|| possible_loss(analysed))?;
    if let Some(obstacle) = obstacle(written) {
        finding.obstacle = Some(obstacle);
    } else if can_be_wrapped(analysed) {
        // A hook that answers requests for permission may start to grant them, which only its user can want.
        let may_start_granting =
            written.event_kind() == EventKind::Permission && may_grant(analysed);
        let needs = LauncherNeeds {
            translate: true,
            only: matcher::sources(analysed, written),
            ..LauncherNeeds::default()
        };
        finding.repairs = vec![Repair {
            is_precaution: !may_start_granting,
            ..needs.into()
        }];
    } else if finding.repairs.is_empty() && !analysed.is_for_author() {
        finding.obstacle = Some(
            "its file is shared with other machines, so it cannot name this machine's launcher"
                .into(),
        );
    }
    Some(finding)
}

/// A plugin's hook starts in another folder than it expects, whatever its code reads.
fn possible_loss(analysed: AnalysedHook) -> Option<Finding> {
    let (hook, analysis) = (analysed.hook, analysed.analysis);
    let is_unread =
        analysis.behaviour.is_partial || !unread_code(analysis, analysis.is_truncated).is_empty();
    if !can_be_wrapped(analysed) || !(is_unread || hook.plugin().is_some()) {
        return None;
    }
    let message = format!(
        "This hook is written for Claude Code. {} gives it other input, and reads its answer otherwise.",
        analysed.context.host.display_name()
    );
    let finding = Finding::for_hook(
        &RULE,
        hook,
        hook.location(&hook.command.as_ref()?.node.span),
        message,
    );
    Some(
        finding
            .with_advice("Have the launcher translate for it.")
            .cap_severity(Severity::Warning),
    )
}

fn can_be_wrapped(analysed: AnalysedHook) -> bool {
    !analysed.is_for_author() && matches!(analysed.hook.file.owner, Owner::Machine | Owner::Local)
}

/// The host ignores these fields, so a translation would give force to answers that were never meant to count.
fn obstacle(written: &Hook) -> Option<String> {
    let key = if written.condition().is_some() {
        CONDITION
    } else if written.is_async() {
        ASYNC
    } else {
        return None;
    };
    Some(format!(
        "this host ignores `{key}`, so a translation would make the hook's answer count where it should not"
    ))
}
