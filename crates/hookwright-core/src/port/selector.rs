//! Maps a matcher of Claude Code's to what chooses the same calls on another host.

use hookwright_protocol::keys::tool::{ANY_MCP_TOOL, MCP_PREFIX, SAMPLE_MCP_NAME};
use hookwright_protocol::{Event, EventKind, MatcherSubject, translate};

use crate::hosts::{Host, Matcher};

/// When a ported hook is started.
#[derive(Default)]
pub(crate) struct Selector {
    /// `None` for every occurrence of the event.
    pub matcher: Option<String>,
    /// The launcher's `--only`, where the matcher has to be wider than the original.
    pub only: Vec<String>,
    /// The built-in tools that it chooses, as the host's matcher finds them.
    pub tools: Vec<&'static str>,
    /// The patterns for MCP tools, in the host's naming.
    pub mcp_patterns: Vec<String>,
    /// What the original chooses and this does not. Each is a sentence.
    pub losses: Vec<String>,
}

/// The matchers of a hook and its twins, as their own host reads them.
struct Originals<'a> {
    source: &'a dyn Host,
    texts: &'a [&'a str],
    matchers: Vec<Matcher>,
}

impl Originals<'_> {
    fn matches(&self, name: &str) -> bool {
        self.matchers.iter().any(|matcher| matcher.matches(name))
    }

    fn matches_tool(&self, tool: &str) -> bool {
        let aliases = self.source.spec().aliases_of(tool);
        self.matches(tool) || aliases.iter().any(|alias| self.matches(alias))
    }

    fn quoted(&self) -> String {
        format!("`{}`", self.texts.join("|"))
    }
}

impl Selector {
    /// The error is the reason why the hook cannot be ported.
    pub fn map(
        source: &dyn Host,
        source_event: &Event,
        texts: &[&str],
        host: &dyn Host,
        event: &Event,
    ) -> Result<Self, String> {
        let subject = source_event.matcher_subject;
        let matchers = texts.iter().map(|text| source.matcher(text, subject));
        let originals = Originals {
            source,
            texts,
            matchers: matchers.collect(),
        };
        let mut matchers = originals.matchers.iter();
        if matchers.clone().any(|it| matches!(it, Matcher::Everything)) {
            return Ok(Self::everything(host));
        }
        if matchers.all(|it| matches!(it, Matcher::Invalid(_) | Matcher::TooComplex)) {
            let text = originals.quoted();
            return Err(format!("its matcher {text} cannot be read"));
        }
        match subject {
            MatcherSubject::Tool => Self::for_tools(&originals, host, event),
            MatcherSubject::OneOf(names) if names.iter().all(|name| originals.matches(name)) => {
                Ok(Self::default())
            }
            MatcherSubject::OneOf(sources) if source_event.kind == EventKind::SessionStart => {
                Self::for_sources(&originals, sources, host)
            }
            _ => Self::for_names(&originals, subject, host, event),
        }
    }

    fn everything(host: &dyn Host) -> Self {
        Self {
            tools: host.tools().to_vec(),
            ..Self::default()
        }
    }

    fn for_tools(originals: &Originals, host: &dyn Host, event: &Event) -> Result<Self, String> {
        let all = originals.source.tools().iter().copied();
        let (chosen, others): (Vec<_>, Vec<_>) = all.partition(|tool| originals.matches_tool(tool));
        let on_host = |tool: &str| translate::tools_on(host.name(), tool);
        let mut selector = Self::default();
        for name in chosen.iter().flat_map(|tool| on_host(tool)) {
            if !selector.tools.contains(&name) {
                selector.tools.push(name);
            }
        }
        let chooses_any_mcp_tool = originals.matches(SAMPLE_MCP_NAME);
        if chooses_any_mcp_tool && others.is_empty() {
            return Ok(Self::everything(host));
        }
        for (text, matcher) in originals.texts.iter().zip(&originals.matchers) {
            selector.add_parts(originals.source, text, matcher, host);
        }
        // A pattern such as `^(?!Read)` chooses MCP tools without naming them.
        let is_open =
            chooses_any_mcp_tool && selector.mcp_patterns.is_empty() && !chosen.is_empty();
        if !is_open && selector.tools.is_empty() && selector.mcp_patterns.is_empty() {
            let (name, text) = (host.display_name(), originals.quoted());
            return Err(format!("{name} has no tool that {text} stands for"));
        }
        let mut unwanted = others.iter().flat_map(|tool| on_host(tool));
        let matcher = selector.tool_matcher(host);
        let is_ignored =
            !is_open && matches!(host.matcher_at(&matcher, event), Matcher::Everything);
        if is_ignored {
            let name = host.display_name();
            if chosen.is_empty() {
                return Err(format!("{name} ignores the matcher of {}", event.name));
            }
            let loss = format!("{name} ignores the matcher here, so it also runs for MCP tools.");
            selector.losses.push(loss);
        }
        if is_open || is_ignored || unwanted.any(|name| selector.tools.contains(&name)) {
            selector.only = chosen.into_iter().map(String::from).collect();
        }
        if !is_open && !is_ignored {
            selector.matcher = Some(matcher);
        }
        Ok(selector)
    }

    /// Adds the parts of one matcher that name MCP tools, and notes those for which the host has nothing.
    fn add_parts(&mut self, source: &dyn Host, text: &str, matcher: &Matcher, host: &dyn Host) {
        let (parts, is_exact) = match matcher {
            Matcher::Names(names) => (names.iter().map(String::as_str).collect(), true),
            Matcher::Pattern(_) => alternatives(text),
            _ => return,
        };
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            let alone = source.matcher(part, MatcherSubject::Tool);
            let is_carried = if part.contains(MCP_PREFIX.trim_end_matches('_')) {
                let mut pattern = mcp_pattern(host, part, is_exact);
                if pattern.is_none() && alone.matches(SAMPLE_MCP_NAME) {
                    pattern = mcp_pattern(host, ANY_MCP_TOOL, false);
                }
                self.mcp_patterns.extend(pattern.clone());
                pattern.is_some()
            } else {
                let aliases = source.spec().tools.aliases.iter().copied();
                let names = source.tools().iter().map(|tool| (*tool, *tool));
                names.chain(aliases).any(|(name, tool)| {
                    let is_chosen = alone.matches(name) || (!is_exact && name.contains(part));
                    is_chosen && !translate::tools_on(host.name(), tool).is_empty()
                })
            };
            let name = host.display_name();
            let loss = format!("{name} has no tool that `{part}` is known to stand for.");
            if !is_carried && !self.losses.contains(&loss) {
                self.losses.push(loss);
            }
        }
    }

    /// Plain names where the host takes those whole, and otherwise a pattern.
    fn tool_matcher(&self, host: &dyn Host) -> String {
        let names = self.tools.join("|");
        let plain = host.matcher(&names, MatcherSubject::Tool);
        let finds_longer_name = self
            .tools
            .iter()
            .any(|it| plain.matches(&format!("x{it}x")));
        if self.mcp_patterns.is_empty() && !finds_longer_name {
            return names;
        }
        let tools = self.tools.iter().copied();
        let parts: Vec<_> = tools
            .chain(self.mcp_patterns.iter().map(String::as_str))
            .collect();
        format!("^({})$", parts.join("|"))
    }

    /// The launcher does the choosing, since some hosts ignore this matcher and others take only one name.
    fn for_sources(
        originals: &Originals,
        sources: &[&'static str],
        host: &dyn Host,
    ) -> Result<Self, String> {
        let name = host.display_name();
        let chosen = sources.iter().filter(|source| originals.matches(source));
        let (carried, lost): (Vec<&str>, Vec<&str>) =
            chosen.partition(|source| !translate::sources_on(host.name(), source).is_empty());
        if carried.is_empty() {
            let text = originals.quoted();
            return Err(format!("{name} reports no start of a session like {text}"));
        }
        let loss = |source| format!("{name} reports no start of a session like `{source}`.");
        Ok(Self {
            only: carried.into_iter().map(String::from).collect(),
            losses: lost.into_iter().map(loss).collect(),
            ..Self::default()
        })
    }

    /// For reasons, triggers and types, which the launcher does not translate.
    fn for_names(
        originals: &Originals,
        subject: MatcherSubject,
        host: &dyn Host,
        event: &Event,
    ) -> Result<Self, String> {
        let (name, quoted) = (host.display_name(), originals.quoted());
        let mut parts: Vec<&str> = Vec::new();
        let mut is_pattern = false;
        for (text, matcher) in originals.texts.iter().zip(&originals.matchers) {
            match (subject, matcher) {
                (MatcherSubject::OneOf(names), _) => {
                    parts.extend(names.iter().filter(|name| matcher.matches(name)));
                }
                (_, Matcher::Names(names)) => parts.extend(names.iter().map(String::as_str)),
                (_, Matcher::Pattern(_)) => {
                    is_pattern = true;
                    parts.push(text);
                }
                _ => {}
            }
        }
        parts.dedup();
        let text = parts.join("|");
        let is_understood = match host.matcher_at(&text, event) {
            Matcher::Pattern(_) => true,
            matcher @ Matcher::Names(_) => {
                !is_pattern && parts.iter().all(|part| matcher.matches(part))
            }
            _ => false,
        };
        if !is_understood {
            return Err(format!("{name} cannot limit {} to {quoted}", event.name));
        }
        let mut losses = Vec::new();
        if subject == MatcherSubject::AnyName {
            losses.push(format!(
                "{name} compares {quoted} with names of its own, which may differ."
            ));
        }
        Ok(Self {
            matcher: Some(text),
            losses,
            ..Self::default()
        })
    }
}

/// One part of a matcher in the host's naming, as a pattern for a whole name.
fn mcp_pattern(host: &dyn Host, part: &str, is_exact: bool) -> Option<String> {
    let end = if is_exact { "$" } else { "" };
    let pattern = translate::mcp_pattern_on(host.name(), &format!("{part}{end}"))?;
    let matcher = host.matcher(&format!("^({pattern})$"), MatcherSubject::Tool);
    matches!(matcher, Matcher::Pattern(_)).then_some(pattern)
}

/// The alternatives of a regular expression such as `a|b` or `^(a|b)$`, and whether each must match a whole name.
fn alternatives(pattern: &str) -> (Vec<&str>, bool) {
    for (start, end) in [("^(?:", ")$"), ("^(", ")$"), ("(?:", ")"), ("(", ")")] {
        if let Some(inner) = pattern.strip_prefix(start)
            && let Some(inner) = inner.strip_suffix(end)
            && !inner.starts_with('?')
            && let Some(parts) = split_at_bars(inner)
        {
            return (parts, end.ends_with('$'));
        }
    }
    (split_at_bars(pattern).unwrap_or(vec![pattern]), false)
}

/// Splits at each `|` outside of brackets. `None` if a bracket closes that was not opened.
fn split_at_bars(pattern: &str) -> Option<Vec<&str>> {
    let mut parts = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    let mut characters = pattern.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '(' | '[' => depth += 1,
            ')' | ']' => depth = depth.checked_sub(1)?,
            '|' if depth == 0 => {
                parts.push(&pattern[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&pattern[start..]);
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::alternatives;

    #[test]
    fn only_the_outermost_bars_separate_alternatives() {
        assert_eq!(alternatives("a|b(c|d)"), (vec!["a", "b(c|d)"], false));
        assert_eq!(alternatives("^(?:a|b)$"), (vec!["a", "b"], true));
        assert_eq!(alternatives("(a)|(b)"), (vec!["(a)", "(b)"], false));
        assert_eq!(alternatives(r"a\|b|[|]"), (vec![r"a\|b", "[|]"], false));
    }
}
