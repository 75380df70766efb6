//! Works around a `case` inside `$(...)`, where the parser takes the `)` of a pattern for the end of the substitution.

use std::sync::LazyLock;

use regex::Regex;

/// What stands before a pattern, with any comments, and then a pattern that has no opening parenthesis.
static CASE_ARM: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let before = r"(?:\bcase\s[^\n]*?\sin\s|;;&?|;&)(?:\s|#[^\n]*\n)*";
    Regex::new(&format!(
        r#"{before}((?:[^()\n;'"\\]|\\.|'[^'\n]*'|"[^"\n]*")+)\)"#
    ))
    .ok()
});

/// The text with each such pattern written `(pattern)`, which the shell allows too. A blank beside the pattern
/// makes way, so that every other offset stays. `None` where there is no such pattern, or one has no blank.
pub(super) fn balance_case_patterns(text: &str) -> Option<String> {
    let start = text
        .find("$(")
        .filter(|start| text[*start..].contains("case"))?;
    let mut balanced = text.to_owned();
    for arm in CASE_ARM.as_ref()?.captures_iter(&text[start..]) {
        let pattern = arm.get(1)?;
        let from = start + pattern.start();
        let to = start + pattern.end() + 1;
        let word = pattern.as_str().trim_start();
        if word.is_empty() || word.starts_with("esac") {
            continue;
        }
        let opened = format!("({}", &text[from..to]);
        if text[to..].starts_with([' ', '\t', '\n']) {
            balanced.replace_range(from..=to, &opened);
        } else if text[..from].ends_with([' ', '\t']) {
            balanced.replace_range(from - 1..to, &opened);
        } else {
            return None;
        }
    }
    (balanced != text).then_some(balanced)
}
