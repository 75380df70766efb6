//! Recognises the features that bash gained after 3.2, the version that macOS has.

use std::borrow::Cow;

use super::tree::{Bashism, SimpleCommand};

/// Each construct as the parser names it, and what works in 3.2 as well.
const BASH_4_FEATURES: [(&str, &str); 15] = [
    ("${name^^} or ${name,,}", "Use tr '[:upper:]' '[:lower:]'."),
    ("${name@operator}", "Use printf %q."),
    ("${array[-1]}", "Write ${array[${#array[@]}-1]}."),
    ("mapfile", "Use a `while IFS= read -r line` loop."),
    ("readarray", "Use a `while IFS= read -r line` loop."),
    ("&>>", "Write >>FILE 2>&1."),
    ("|&", "Write 2>&1 |."),
    (
        ";& in a case",
        "Repeat the commands, or put them in a function.",
    ),
    ("[[ -v name ]]", "Write [ -n \"${name+set}\" ]."),
    ("declare -A", "Use a `case` statement."),
    ("declare -n, -g, -l or -u", "Use a plain variable."),
    ("shopt -s globstar", "Use find."),
    ("shopt -s lastpipe or inherit_errexit", "Leave it out."),
    ("wait -n", "Wait for each process by its id."),
    ("a fraction in read -t", "Use whole seconds."),
];

/// What to write instead, if bash 3.2 does not understand this.
pub fn bash_3_alternative(bashism: &Bashism) -> Option<&'static str> {
    BASH_4_FEATURES
        .iter()
        .find(|(what, _)| *what == bashism.what)
        .map(|(_, alternative)| *alternative)
}

/// Finds an option that bash 3.2 lacks in a call of a builtin that it has.
pub(super) fn find_bash_4_option(call: &SimpleCommand) -> Option<Bashism> {
    let name = call.name().filter(|name| {
        ["declare", "typeset", "local", "shopt", "wait", "read"].contains(&&**name)
    })?;
    let words: Vec<_> = call.words[1..]
        .iter()
        .map(|word| word.literal().unwrap_or_default())
        .collect();
    let has = |wanted: &str| words.iter().any(|word| word == wanted);
    let has_flag = |letters: &[char]| {
        words
            .iter()
            .any(|word| word.starts_with('-') && word.contains(letters))
    };
    let is_fraction = |pair: &[Cow<str>]| {
        pair[0].starts_with('-') && pair[0].ends_with('t') && pair[1].contains('.')
    };
    let what = match &*name {
        "shopt" if has("globstar") => "shopt -s globstar",
        "shopt" if has("lastpipe") || has("inherit_errexit") => {
            "shopt -s lastpipe or inherit_errexit"
        }
        "wait" if has("-n") => "wait -n",
        "read" if words.windows(2).any(is_fraction) => "a fraction in read -t",
        "declare" | "typeset" | "local" if has_flag(&['A']) => "declare -A",
        "declare" | "typeset" | "local" if has_flag(&['n', 'g', 'l', 'u']) => {
            "declare -n, -g, -l or -u"
        }
        _ => return None,
    };
    Some(Bashism {
        span: call.span.clone(),
        what,
    })
}
