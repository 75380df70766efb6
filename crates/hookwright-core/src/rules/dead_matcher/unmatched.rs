//! A matcher or condition that is invalid, misspelt, or about something that its event never reports.

use std::rc::Rc;

use foldhash::HashSet;
use hookwright_protocol::keys::{entry, tool};
use hookwright_syntax::document::TextEdit;

use super::rule::RULE;
use crate::hosts::{HOSTS, Matcher, MatcherSubject};
use crate::model::{Finding, Hook, RepairAction, Severity};
use crate::rules::context::RuleContext;
use crate::rules::shared::other_host::{pointer_to_port, same_tools};
use crate::target::install_command;

pub(super) fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    // Many hooks share one matcher.
    let mut sound = HashSet::default();
    for hook in context.declared {
        let Some(event) = context.host.event(&hook.event) else {
            continue;
        };
        if let Some(finding) = check_condition(context, hook, event.matcher_subject) {
            findings.push(finding);
            continue;
        }
        let key = (&hook.event, hook.matcher_text());
        if sound.contains(&key) {
            continue;
        }
        match check_matcher(context, hook, event.matcher_subject) {
            Some(finding) => findings.push(finding),
            None => {
                sound.insert(key);
            }
        }
    }
    findings
}

fn check_condition(
    context: &RuleContext,
    hook: &Rc<Hook>,
    subject: MatcherSubject,
) -> Option<Finding> {
    if !context.host.spec().entry.has_condition {
        return None;
    }
    let member = hook.entry.member(entry::CONDITION)?;
    if subject == MatcherSubject::Tool {
        let message = "`if` takes one rule. Several are read as one pattern that no call matches, so this hook never runs.";
        let finding = Finding::for_hook(&RULE, hook, hook.location(&member.node.span), message);
        return joins_rules(hook.condition()?)
            .then(|| finding.with_advice("Repeat the hook once for each rule."));
    }
    let message = format!(
        "`if` tests a tool call, and {} has none, so this hook never runs.",
        hook.event
    );
    Some(
        Finding::for_hook(&RULE, hook, hook.location(&member.key_span), message)
            .with_advice("Remove `if`."),
    )
}

/// Whether a condition is such as `Bash(a)|Bash(b)`.
fn joins_rules(condition: &str) -> bool {
    condition.split(')').skip(1).any(|rest| {
        let next = rest.trim_start_matches(['|', ',', ' ']);
        let tool = next.split_once('(').map_or("", |(tool, _)| tool);
        next.len() < rest.len()
            && tool.starts_with(char::is_uppercase)
            && tool.chars().all(char::is_alphanumeric)
    })
}

fn check_matcher(
    context: &RuleContext,
    hook: &Rc<Hook>,
    subject: MatcherSubject,
) -> Option<Finding> {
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
    let matcher = context.host.matcher_at(text, hook.known_event()?);
    let names = match (&matcher, subject) {
        (Matcher::Invalid(cause), _) => {
            let finding = finding(&format!(
                "is not a valid regular expression ({cause}), so this hook never runs"
            ));
            let finding = finding.with_advice("Write tool names joined by |, such as Edit|Write.");
            return Some(finding.with_repair(close_parenthesis_repair(context, hook, text)));
        }
        (Matcher::TooComplex, _) => {
            let finding = finding("is past hookwright's limits, and may hold the host up too");
            return Some(
                finding
                    .with_advice("Write tool names joined by |.")
                    .cap_severity(Severity::Warning),
            );
        }
        (Matcher::Everything, _) | (_, MatcherSubject::AnyName | MatcherSubject::None) => {
            return None;
        }
        (_, MatcherSubject::Tool) => context.host.tools(),
        (_, MatcherSubject::OneOf(names)) => names,
    };
    let matched: Vec<_> = names
        .iter()
        .copied()
        .filter(|name| matcher.matches(name))
        .collect();
    let is_for_tools = subject == MatcherSubject::Tool;
    // `untranslated` tells which of Claude Code's tools such a matcher misses.
    let is_foreign = context.host.is_foreign(hook, context.files);
    if is_for_tools && is_foreign && is_sound_as_written(context, text) {
        return None;
    }
    if is_for_tools
        && matched.is_empty()
        && let Some((other, advice)) = other_hosts_tools(context, hook, text)
    {
        let finding = finding(&format!("names {other}'s tools, so this hook never runs"));
        return Some(finding.with_advice(advice));
    }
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
    let shell_tool = context.host.shell_tool(context.target);
    if matched.contains(&context.host.spec().tools.shell) && !matcher.matches(shell_tool) {
        let finding = finding(&format!(
            "misses shell commands, which go through the {shell_tool} tool without Git Bash"
        ));
        let advice = format!(
            "Install Git for Windows, or have the author make the hook understand {shell_tool} too."
        );
        return Some(
            Finding {
                install_command: install_command("bash", context.target.os())
                    .filter(|_| !context.is_for_author()),
                ..finding
            }
            .with_cause("Git for Windows is not installed")
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, matched.len() > 1),
        );
    }
    if !matched.is_empty() {
        return None;
    }
    let (why, advice, is_certain) = why_unmatched(text, subject, context.host.tools())?;
    Some(
        finding(&format!("{why}, so this hook never runs"))
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, !is_certain),
    )
}

fn is_sound_as_written(context: &RuleContext, text: &str) -> bool {
    let author_host = context.for_author_host().host;
    let matcher = author_host.matcher(text, MatcherSubject::Tool);
    author_host.tools().iter().any(|tool| matcher.matches(tool))
}

/// The host that has all the tools that a matcher lists, and advice with the names that they have here.
fn other_hosts_tools(
    context: &RuleContext,
    hook: &Hook,
    text: &str,
) -> Option<(&'static str, String)> {
    let host = context.host;
    let listed: Vec<_> = text.split('|').collect();
    let event = hook.known_event()?;
    let matches_by_alias = |tool: &&str| {
        let matcher = host.matcher_at(text, event);
        host.spec()
            .aliases_of(tool)
            .iter()
            .any(|alias| matcher.matches(alias))
    };
    let differs_only_in_case = |name: &&str| {
        host.tools()
            .iter()
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    let works_by_alias =
        host.tools().iter().any(matches_by_alias) && hook.event.starts_with(char::is_uppercase);
    if works_by_alias || listed.iter().all(differs_only_in_case) {
        return None;
    }
    let other = HOSTS
        .into_iter()
        .find(|other| listed.iter().all(|name| other.tools().contains(name)))?;
    let mut names = Vec::new();
    for name in listed.iter().flat_map(|name| same_tools(host, other, name)) {
        // The name that a table gives may be an alias, which not every event knows.
        let aliases = host
            .spec()
            .tools
            .aliases
            .iter()
            .filter(|(alias, _)| *alias == name);
        let mut own: Vec<_> = aliases.map(|(_, tool)| *tool).collect();
        if own.is_empty() {
            own.push(name);
        }
        own.retain(|tool| !names.contains(tool));
        names.extend(own);
    }
    names.first()?;
    let mut advice = format!(
        "{} has `{}` for that.",
        host.display_name(),
        names.join("|")
    );
    advice.extend(pointer_to_port(host, other));
    Some((other.display_name(), advice))
}

/// `(Edit|Write` has one reading. The repair starts a hook that has never run, so only the author may make it.
fn close_parenthesis_repair(
    context: &RuleContext,
    hook: &Hook,
    text: &str,
) -> Option<RepairAction> {
    if !context.is_for_author() {
        return None;
    }
    let names = text.strip_prefix('(')?;
    let edit = hook
        .document()
        .edit_string(hook.matcher.as_ref()?, &[TextEdit::insert(text.len(), ")")])?;
    let is_list = names
        .split('|')
        .all(|name| context.host.tools().contains(&name));
    is_list.then(|| RepairAction::EditDocument(hook.document().clone(), edit))
}

/// The edits that give unmatched names their right capitals.
fn case_corrections(text: &str, names: &[&str], matched: &[&str]) -> Vec<TextEdit> {
    // The words of a tool server's name, or of an argument, are not tools.
    if text.contains(tool::MCP_PREFIX) || text.contains("==") {
        return Vec::new();
    }
    let mut edits = Vec::new();
    let mut end = 0;
    for word in text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_') {
        let Some(gap) = text[end..].find(word) else {
            continue;
        };
        let start = end + gap;
        end = start + word.len();
        let stands_alone =
            !text[..start].ends_with(['*', '.', '-', '+']) && !text[end..].starts_with('-');
        let meant = names.iter().find(|name| {
            name.eq_ignore_ascii_case(word) && **name != word && !matched.contains(name)
        });
        if stands_alone && let Some(name) = meant {
            edits.push(TextEdit::replace(start..end, *name));
        }
    }
    edits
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
