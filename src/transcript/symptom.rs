//! What a failed hook's message says about its cause.

use hookwright_core::model::Finding;

/// Words that shells and interpreters print, and the rule that they point to. The first match counts.
const SYMPTOMS: [(&str, &str); 24] = [
    ("$'\\r'", "crlf"),
    ("\\r': No such file", "crlf"),
    ("^M: bad interpreter", "crlf"),
    ("\r: not found", "crlf"),
    ("Python was not found", "dead-interpreter"),
    (": bad interpreter", "dead-interpreter"),
    ("'charmap' codec can't", "python-encoding"),
    (": [[: not found", "wrong-shell"),
    (": source: not found", "wrong-shell"),
    (": Bad substitution", "wrong-shell"),
    (": Illegal option -", "wrong-shell"),
    (": Syntax error: ", "wrong-shell"),
    (": can't open file '", "missing-script"),
    (": 0: cannot open ", "missing-script"),
    ("Cannot find module '/", "missing-script"),
    ("no such file or directory, posix_spawn", "missing-script"),
    ("permission denied, posix_spawn", "not-executable"),
    ("ENOEXEC", "not-executable"),
    (": Permission denied", "not-executable"),
    (": No such file or directory", "missing-script"),
    (": not found", "missing-tool"),
    (": command not found", "missing-tool"),
    ("Executable not found in $PATH: ", "missing-tool"),
    ("' is not recognized as ", "missing-tool"),
];

/// Any program may say these of any file. They mean the hook itself only when a shell says them.
const SHELL_ONLY_SYMPTOMS: [&str; 2] = [": Permission denied", ": No such file or directory"];
const INTERPRETERS: [&str; 6] = ["python", "python3", "py", "node", "bash", "pwsh"];

/// The runtimes that wrappers look for, as they spell them.
const RUNTIMES: [&str; 13] = [
    "bash", "git bash", "bun", "node", "node.js", "nodejs", "python", "python3", "python 3", "uv",
    "deno", "jq", "pwsh",
];
/// The ways to say that something is missing: the words before its name and after it, without punctuation.
#[rustfmt::skip]
const MISSING_PHRASES: [(&str, &str); 19] = [
    ("", " not found "), ("", " is not found "), ("", " was not found "), ("", " could not be found "),
    ("", " not installed "), ("", " is not installed "), ("", " not available "), ("", " is not available "),
    ("", " is required but "), ("", " is missing "), ("", " not on path "), ("", " is not on path "),
    (" no ", " found "), (" no ", " on "), (" no ", " available "), (" no ", " was found "),
    (" could not find ", " "), (" cannot find ", " "), (" unable to find ", " "),
];
/// Words that may stand in such a phrase and add nothing.
const FILLERS: [&str; 8] = [
    "a",
    "working",
    "usable",
    "runtime",
    "binary",
    "executable",
    "interpreter",
    "command",
];
pub(super) const TRACEBACK: &str = "Traceback (most recent call last)";

pub fn likely_rule(message: &str) -> Option<&'static str> {
    let (_, _, rule) = match_symptom(message)?;
    if rule != "missing-tool" {
        return Some(rule);
    }
    Some(match missing_program(message)? {
        program if program.contains(['/', '\\']) => "missing-script",
        program if INTERPRETERS.contains(&program) => "dead-interpreter",
        _ => rule,
    })
}

/// Whether a finding describes what a failure's message shows.
pub fn is_borne_out(finding: &Finding, message: &str) -> bool {
    likely_rule(message) == Some(finding.rule.fails_like.unwrap_or(finding.rule.id))
}

/// The program that a shell or a host could not find.
pub fn missing_program(message: &str) -> Option<&str> {
    let (line, words, _) = match_symptom(message).filter(|(.., rule)| *rule == "missing-tool")?;
    let (before, after) = line.split_once(words)?;
    let program = if words.ends_with(": ") {
        after
    } else {
        before.rsplit(": ").next()?
    };
    Some(program.trim_matches(['"', '\'', ' ']))
}

/// The same for an interpreter too, and for the one that a script's first line asks `env` for.
pub fn program_not_found(line: &str) -> Option<&str> {
    let line = line.trim_end();
    let by_env = line
        .strip_suffix(": No such file or directory")
        .filter(|rest| rest.contains("env: "));
    let by_shell = [": command not found", ": not found"]
        .iter()
        .find_map(|words| line.strip_suffix(words));
    let by_host = line
        .split_once("Executable not found in $PATH: ")
        .map(|(_, name)| name);
    let name = by_env.or(by_shell).or(by_host)?.rsplit(": ").next()?;
    Some(name.trim_matches(['"', '\'', '\u{2018}', '\u{2019}', ' ']))
}

/// The runtime that a wrapper says, in its own words, that it has not found.
pub fn missing_runtime(line: &str) -> Option<&'static str> {
    let line = line.to_lowercase().replace(".exe", "");
    if !RUNTIMES.iter().any(|runtime| line.contains(runtime)) {
        return None;
    }
    let words: Vec<_> = line
        .split(|c: char| !c.is_alphanumeric() && !"._-/".contains(c))
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| !word.is_empty() && !FILLERS.contains(word))
        .collect();
    let plain = format!(" {} ", words.join(" "));
    let is_said_missing = |runtime: &&str| {
        plain.match_indices(runtime).any(|(start, _)| {
            let (before, after) = (&plain[..start], &plain[start + runtime.len()..]);
            let fits =
                |(lead, end): &(&str, &str)| before.ends_with(lead) && after.starts_with(end);
            before.ends_with(' ') && MISSING_PHRASES.iter().any(fits)
        })
    };
    RUNTIMES.into_iter().find(is_said_missing)
}

/// The module that Python, node or bun could not import.
pub fn missing_module(line: &str) -> Option<&str> {
    let leads = [
        "No module named ",
        "Cannot find module ",
        "Cannot find package ",
    ];
    let (_, rest) = leads.iter().find_map(|lead| line.split_once(lead))?;
    rest.split(['\'', '"']).nth(1)
}

/// The line that names the cause. Interpreters put it among stack frames and excerpts of source.
pub fn most_telling_line(message: &str) -> Option<&str> {
    let exception = if message.contains(TRACEBACK) {
        lines(message).rfind(|line| is_exception(line))
    } else {
        lines(message).find(|line| is_exception(line))
    };
    let names_error = |line: &&str| {
        let line = line.to_lowercase();
        line.starts_with("error") || line.starts_with("fatal") || line.contains(" error")
    };
    let has_words = |line: &&str| line.contains(char::is_alphabetic) && !line.starts_with("at ");
    exception
        .or_else(|| match_symptom(message).map(|(line, ..)| line.trim()))
        .or_else(|| lines(message).find(|line| missing_runtime(line).is_some()))
        .or_else(|| lines(message).find(names_error))
        .or_else(|| lines(message).rfind(|_| message.contains(TRACEBACK)))
        .or_else(|| lines(message).find(has_words))
        .or_else(|| lines(message).next())
}

/// The lines that are not blank, trimmed.
pub(super) fn lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty())
}

/// Such as `KeyError: 'x'`, `json.decoder.JSONDecodeError: ...` or `Error [ERR_X]: ...`.
pub(super) fn is_exception(line: &str) -> bool {
    let name = line.split([':', ' ']).next().unwrap_or_default();
    let rest = &line[name.len()..];
    (name.ends_with("Error") || name.ends_with("Exception"))
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || "._".contains(c))
        && (rest.is_empty() || rest.starts_with(':') || rest.starts_with(" ["))
}

pub(super) fn has_javascript_stack(text: &str) -> bool {
    let is_frame = |line: &str| {
        let place = line.trim_end_matches([')', '{', ' ']);
        line.starts_with("at ") && place.ends_with(|c: char| c.is_ascii_digit())
    };
    let mut from_error = lines(text).skip_while(|line| {
        !line.contains("Error:") && !line.contains("Error [") && !line.starts_with("error: ")
    });
    from_error.any(is_frame)
}

/// Whether the line starts as a shell's own messages do: `sh: `, `x.sh: line 3: ` or `x.sh: 3: `.
pub(super) fn has_shell_location(line: &str) -> bool {
    let place = line.split(": ").nth(1).unwrap_or_default();
    is_shell_message(line) || place.trim_start_matches("line ").parse::<u32>().is_ok()
}

fn match_symptom(message: &str) -> Option<(&str, &'static str, &'static str)> {
    SYMPTOMS.iter().find_map(|(words, rule)| {
        let shows = |line: &&str| {
            line.contains(words) && (!SHELL_ONLY_SYMPTOMS.contains(words) || is_shell_message(line))
        };
        message
            .lines()
            .find(shows)
            .map(|line| (line, *words, *rule))
    })
}

pub(super) fn is_shell_message(line: &str) -> bool {
    let program = line
        .split(": ")
        .next()
        .and_then(|program| program.rsplit('/').next());
    matches!(program, Some("sh" | "bash" | "dash" | "zsh"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn messages_point_to_their_rules() {
        let cases = [
            ("/bin/sh: 1: jq: not found", Some("missing-tool")),
            ("/bin/sh: 1: python3: not found", Some("dead-interpreter")),
            (
                "Executable not found in $PATH: \"node\"",
                Some("dead-interpreter"),
            ),
            ("/bin/sh: 1: /p/x.sh: not found", Some("missing-script")),
            (
                "bash: /p/x.sh: No such file or directory",
                Some("missing-script"),
            ),
            (
                "/bin/sh: 1: /p/x.sh: Permission denied",
                Some("not-executable"),
            ),
            ("/p/x.sh: line 2: $'\\r': command not found", Some("crlf")),
            ("/bin/sh: 1: [[: not found", Some("wrong-shell")),
            ("cat: notes.txt: No such file or directory", None),
            ("touch: cannot touch 'x': Permission denied", None),
            ("3 tests failed", None),
        ];
        for (message, expected) in cases {
            assert_eq!(likely_rule(message), expected, "{message}");
        }
    }

    #[test]
    fn the_cause_is_picked_from_among_frames_and_excerpts() {
        // Each message marks its telling line with `>`.
        let cases = [
            "node:internal/modules/cjs/loader:1210\n  throw err;\n  ^\n\n>Error: Cannot find module 'x'\nRequire stack:\n- /p/a.js\n    at f (node:internal:1:2)",
            "node:internal/modules/esm/resolve:873\n  throw new ERR_MODULE_NOT_FOUND(name);\n>Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'x'",
            "/p/a.js:3\n  throw new Error('no key');\n  ^\n>Error: no key\n    at /p/a.js:3:9\nNode.js v22.1.0",
            "1 | const a = b();\n              ^\n>error: Cannot find package \"x\" from \"/p/a.ts\"\nBun v1.2",
            "Traceback (most recent call last):\n  File \"a.py\"\nKeyError: 1\nDuring handling:\nTraceback (most recent call last):\n>OSError: full\ngiving up",
            "  File \"/p/a.py\", line 1\n    def (\n        ^\n>SyntaxError: invalid syntax",
            "usage: a.py [-h]\n>a.py: error: unrecognized arguments: --x",
            "Starting\n>/p/a.sh: line 3: jq: command not found",
            "=====\n>3 tests failed\nsee above",
        ];
        for marked in cases {
            let expected = marked.lines().find_map(|line| line.strip_prefix('>'));
            assert_eq!(most_telling_line(&marked.replace('>', "")), expected);
        }
    }
}
