//! jq's built-ins. Each is compared with the real one in `tests/corpus/jq/`, and any other is not defined.

mod collections;
mod control;
mod date_formats;
mod dates;
mod formats;
mod math;
mod native;
mod regex;
mod text;

use std::collections::HashSet;

use jaq_core::load::parse::Def;

use self::native::Native;
use super::syntax;

pub(super) use control::environment;

pub(super) fn natives() -> impl Iterator<Item = Native> {
    let all = [
        control::natives(),
        collections::natives(),
        text::natives(),
        formats::natives(),
        regex::natives(),
        math::natives(),
        dates::natives(),
    ];
    all.into_iter().flatten()
}

/// The definitions in `library.jq` that `code` could reach. Compiling all would take longer than most filters run.
pub(super) fn definitions_for(code: &str) -> Vec<Def<&'static str>> {
    fn words(code: &str) -> impl Iterator<Item = &str> {
        code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
    }
    const LIBRARY: &str = include_str!("library.jq");
    let mut reachable: HashSet<&str> = words(code).collect();
    let mut definitions = Vec::new();
    let mut end = LIBRARY.len();
    for (start, _) in LIBRARY.rmatch_indices("\ndef ") {
        let text = &LIBRARY[start + 1..end];
        if words(text)
            .nth(1)
            .is_some_and(|name| reachable.contains(name))
        {
            reachable.extend(words(text));
            definitions.extend(syntax::parse_definitions(text).into_iter().flatten());
        }
        end = start;
    }
    definitions.reverse();
    definitions
}
