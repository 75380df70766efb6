//! What a failed hook's message says about its cause, for when its files cannot be examined.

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

pub(super) fn likely_rule(message: &str) -> Option<&'static str> {
    let (line, words, rule) = match_symptom(message)?;
    if rule != "missing-tool" {
        return Some(rule);
    }
    let (before, after) = line.split_once(words)?;
    let program = if words.ends_with(": ") {
        after
    } else {
        before.rsplit(": ").next()?
    };
    Some(match program.trim_matches(['"', '\'', ' ']) {
        program if program.contains(['/', '\\']) => "missing-script",
        program if INTERPRETERS.contains(&program) => "dead-interpreter",
        _ => rule,
    })
}

/// Whether an exit code 2 came from Python or dash, which could not run the hook. A hook that passes on what
/// a linter said has words of its own first.
pub(super) fn is_accidental_block(message: &str) -> bool {
    let first = message.lines().next().unwrap_or_default();
    let is_of_interpreter = [
        ": can't open file '",
        ": 0: cannot open ",
        ": Bad substitution",
        ": Illegal option -",
    ]
    .iter()
    .any(|words| first.contains(words));
    is_of_interpreter || (is_shell_message(first) && first.contains(": Syntax error: "))
}

/// The line that says the most.
pub(super) fn most_telling_line(message: &str) -> Option<&str> {
    let mut lines = message
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty());
    let recognised = match_symptom(message).map(|(line, ..)| line.trim());
    recognised.or_else(|| {
        if message.starts_with("Traceback") {
            lines.next_back()
        } else {
            lines.next()
        }
    })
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

fn is_shell_message(line: &str) -> bool {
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
    fn a_guard_that_quotes_an_error_blocks_on_purpose() {
        assert!(is_accidental_block(
            "python3: can't open file '/x.py': [Errno 2] No such file or directory\n"
        ));
        assert!(is_accidental_block(
            "/bin/sh: 1: Syntax error: \"(\" unexpected"
        ));
        assert!(!is_accidental_block(
            "Fix this first:\nbuild.sh: 3: Bad substitution"
        ));
        assert!(!is_accidental_block(
            "build.sh: 3: Syntax error: \"fi\" unexpected"
        ));
    }
}
