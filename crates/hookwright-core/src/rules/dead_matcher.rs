//! A matcher or condition that never lets its hook run.

mod second_shell;

use std::rc::Rc;

use foldhash::HashSet;
use hookwright_syntax::document::TextEdit;

use super::{RuleContext, rule};
use crate::hosts::{Matcher, MatcherSubject};
use crate::model::{Finding, Hook, RepairAction, Severity};

rule! {
    id: "dead-matcher",
    severity: Error,
    summary: "The matcher matches nothing, so the hook never runs",
    has_safe_fix: true,
}

pub fn check<'a>(scene: &'a RuleContext) -> Vec<Finding> {
    // Many hooks share one matcher.
    let mut sound = HashSet::default();
    let of_hook = |hook: &'a Rc<Hook>| {
        let (subject, key) = (
            scene.host.event(&hook.event)?.matcher_subject,
            (&hook.event, hook.matcher_text()),
        );
        check_condition(scene, hook, subject).or_else(|| {
            let finding = (!sound.contains(&key)).then(|| check_matcher(scene, hook, subject))?;
            sound.extend(finding.is_none().then_some(key));
            finding
        })
    };
    let mut findings: Vec<_> = scene.declared.iter().filter_map(of_hook).collect();
    findings.extend(second_shell::check(scene));
    findings
}

fn check_condition(
    scene: &RuleContext,
    hook: &Rc<Hook>,
    subject: MatcherSubject,
) -> Option<Finding> {
    let member = hook
        .handler
        .member("if")
        .filter(|_| subject != MatcherSubject::Tool && scene.host.supports_if_condition())?;
    let message = format!(
        "`if` tests a tool call, and {} has none, so this hook never runs.",
        hook.event
    );
    Some(
        Finding::for_hook(&RULE, hook, hook.location(&member.key_span), message)
            .with_advice("Remove `if`."),
    )
}

fn check_matcher(scene: &RuleContext, hook: &Rc<Hook>, subject: MatcherSubject) -> Option<Finding> {
    let node = hook.matcher.as_ref()?;
    let text = node.as_str()?;
    let finding = |why: &str| {
        Finding::for_hook(
            &RULE,
            hook,
            hook.location(&node.span),
            format!("The matcher `{text}` {why}."),
        )
    };
    let matcher = scene.host.matcher(text, subject);
    let names = match (&matcher, subject) {
        (Matcher::Invalid(cause), _) => {
            let finding = finding(&format!(
                "is not a valid regular expression ({cause}), so this hook never runs"
            ));
            let finding = finding.with_advice("Write tool names joined by |, such as Edit|Write.");
            return Some(finding.with_repair(close_parenthesis_repair(scene, hook, text)));
        }
        (Matcher::TooComplex, _) => {
            let finding = finding("is past hookwright's limits, and may hold the host up too");
            return Some(
                finding
                    .with_advice("Write tool names joined by |.")
                    .cap_severity_if(Severity::Warning, true),
            );
        }
        (Matcher::Everything, _) | (_, MatcherSubject::AnyName | MatcherSubject::None) => {
            return None;
        }
        (_, MatcherSubject::Tool) => scene.host.tools(),
        (_, MatcherSubject::OneOf(names)) => names,
    };
    let matched: Vec<_> = names
        .iter()
        .copied()
        .filter(|name| matcher.matches(name))
        .collect();
    let recased = case_corrections(text, names, &matched);
    if let Some(first) = recased.first() {
        let finding = finding(&format!(
            "does not match {}, because capitals count",
            first.text
        ));
        let edit = hook.document().edit_string(node, &recased);
        let finding = finding
            .with_advice(format!("Write `{}`.", first.text))
            .cap_severity_if(Severity::Warning, !matched.is_empty());
        return Some(finding.with_repair(
            edit.map(|edit| RepairAction::EditDocument(hook.document().clone(), edit)),
        ));
    }
    let shell_tool = scene.host.shell_tool(scene.target);
    if matched.contains(&"Bash") && !matcher.matches(shell_tool) {
        let finding = finding(&format!(
            "misses shell commands, which go through the {shell_tool} tool without Git Bash"
        ));
        let advice = format!(
            "Install Git for Windows, or have the author make the hook understand {shell_tool} too."
        );
        return Some(
            finding
                .with_advice(advice)
                .cap_severity_if(Severity::Warning, matched.len() > 1),
        );
    }
    let (why, advice, is_certain) =
        why_unmatched(text, subject, scene.host.tools()).filter(|_| matched.is_empty())?;
    Some(
        finding(&format!("{why}, so this hook never runs"))
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, !is_certain),
    )
}

/// `(Edit|Write` has one reading. The mend wakes the hook, so it is the author's to make.
fn close_parenthesis_repair(scene: &RuleContext, hook: &Hook, text: &str) -> Option<RepairAction> {
    let names = text
        .strip_prefix('(')
        .filter(|_| scene.target.system().is_some())?;
    let edit = hook
        .document()
        .edit_string(hook.matcher.as_ref()?, &[TextEdit::insert(text.len(), ")")])?;
    let is_list = names
        .split('|')
        .all(|name| scene.host.tools().contains(&name));
    is_list.then(|| RepairAction::EditDocument(hook.document().clone(), edit))
}

/// The edits that give unmatched names their right capitals.
fn case_corrections(text: &str, names: &[&str], matched: &[&str]) -> Vec<TextEdit> {
    let mut start = 0;
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .filter_map(|word| {
            let at = start + text[start..].find(word)?;
            start = at + word.len();
            let stands_alone =
                !text[..at].ends_with(['*', '.', '-', '+']) && !text[start..].starts_with('-');
            let is_meant = |name: &&&str| {
                name.eq_ignore_ascii_case(word) && **name != word && !matched.contains(name)
            };
            Some(TextEdit::replace(
                at..start,
                *names.iter().find(is_meant).filter(|_| stands_alone)?,
            ))
        });
    // The words of a tool server's name, or of an argument, are not tools.
    words
        .filter(|_| !text.contains("mcp_") && !text.contains("=="))
        .collect()
}

/// A name that we do not know may be a newer or a server's tool, so only a shape that no name has is certain.
fn why_unmatched(
    text: &str,
    subject: MatcherSubject,
    tools: &[&str],
) -> Option<(String, String, bool)> {
    let is_tool = |word: &str| tools.contains(&word.trim());
    let (why, advice) = match subject {
        MatcherSubject::OneOf(names) => {
            let advice = format!("Use one of {}, or no matcher.", names.join(", "));
            return Some((
                "is nothing that this event reports".into(),
                advice,
                text.split('|').all(is_tool),
            ));
        }
        _ if text.contains("==") || text.contains("&&") => (
            "is an expression, but a matcher is only compared with the tool's name",
            "Name the tool, and test the rest in the hook.",
        ),
        _ if text
            .split('|')
            .all(|part| part.split_once('(').is_some_and(|(tool, _)| is_tool(tool))) =>
        {
            (
                "is a permission rule, but a matcher is only compared with the tool's name",
                "Name the tool alone, and put the rule in the hook's `if`.",
            )
        }
        _ if text.contains([' ', ','])
            && text
                .split([' ', ','])
                .filter(|word| !word.is_empty())
                .all(is_tool) =>
        {
            ("is read as one name", "Join the names with |.")
        }
        _ => return None,
    };
    Some((why.into(), advice.into(), true))
}
