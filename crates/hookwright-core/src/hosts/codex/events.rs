//! How Codex reads a matcher.

use hookwright_protocol::HostName;

use crate::hosts::{Event, Matcher, MatcherSubject};

pub(super) fn find(name: &str) -> Option<&'static Event> {
    HostName::Codex.spec().event(name)
}

pub(super) fn matcher(text: &str, subject: MatcherSubject) -> Matcher {
    if text.is_empty() || text == "*" || subject == MatcherSubject::None {
        return Matcher::Everything;
    }
    let aliases = HostName::Codex.spec().tools.aliases;
    if text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_|".contains(c))
    {
        let names: Vec<_> = text.split('|').collect();
        let tools = aliases
            .iter()
            .filter(|(alias, _)| names.contains(alias))
            .map(|(_, tool)| tool);
        return Matcher::Names(
            names
                .iter()
                .chain(tools)
                .map(|name| (*name).into())
                .collect(),
        );
    }
    match regex::Regex::new(text) {
        Ok(regex) => Matcher::Pattern(Box::new(move |name| {
            regex.is_match(name)
                || aliases
                    .iter()
                    .any(|(alias, tool)| *tool == name && regex.is_match(alias))
        })),
        Err(error) => {
            let cause = error.to_string();
            Matcher::Invalid(cause.rsplit("error: ").next().unwrap_or_default().into())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_exact_and_anything_else_is_a_regex() {
        let matches = |text, tool| matcher(text, MatcherSubject::Tool).matches(tool);
        assert!(
            ["", "*", "Bash", "Read|Bash", "^B", "(?i)bash"]
                .into_iter()
                .all(|text| matches(text, "Bash"))
        );
        assert!(
            !["Bas", "bash", "Bash, Read", "(?!x)Bash"]
                .into_iter()
                .any(|text| matches(text, "Bash"))
        );
        assert!(matches("Edit|Write", "apply_patch") && matches("^Write$", "apply_patch"));
    }
}
