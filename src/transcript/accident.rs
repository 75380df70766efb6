//! Tells the failures that a host takes for something else: a crash with exit code 2 for a refusal, and a crash or a
//! wrapper that gave up with exit code 0 for a success.

use hookwright_core::hosts::transcript::RecordedRun;
use hookwright_protocol::{EventKind, event_kind};

use super::symptom::{self, TRACEBACK, is_shell_message};

/// What an interpreter says when it cannot run its script at all.
const CANNOT_RUN: [&str; 5] = [
    ": can't open file '",
    ": 0: cannot open ",
    ": Bad substitution",
    ": Illegal option -",
    "error: Failed to spawn: ",
];
const SHELL_SYNTAX_ERRORS: [&str; 4] = [
    ": Syntax error: ",
    ": syntax error near ",
    ": syntax error: ",
    ": unexpected EOF while looking for ",
];
/// What a shell says of a mistake that ends a script, or its last command, with exit code 2.
const SHELL_MISTAKES: [&str; 9] = [
    ": parameter not set",
    ": Illegal number: ",
    ": unexpected operator",
    " operator expected",
    ": integer expression expected",
    ": too many arguments",
    ": numeric argument required",
    ": cannot create ",
    ": cannot open ",
];
/// Tools whose own errors have exit code 2.
const TOOL_ERRORS: [&str; 7] = [
    "grep: ",
    "jq: error",
    "jq: Unknown ",
    "ls: cannot ",
    "sed: can't read ",
    "awk: ",
    "sort: ",
];
const MISSING_IMPORTS: [&str; 3] = [
    "No module named ",
    "Cannot find module ",
    "Cannot find package ",
];
/// A message of more lines than this is a report on something else, such as the user's own code.
const MAX_NOTICE_LINES: usize = 3;

/// Whether an exit code 2 came from an interpreter or a tool that broke down. A hook that means to refuse has words
/// of its own.
pub(super) fn is_accidental_block(run: &RecordedRun) -> bool {
    let mut lines = symptom::lines(&run.message);
    let first = lines.next().unwrap_or_default();
    let last = lines.next_back().unwrap_or(first);
    if has_any(first, &CANNOT_RUN) {
        return true;
    }
    if has_any(first, &SHELL_SYNTAX_ERRORS) {
        let script = first.split(": ").next().unwrap_or_default();
        let is_own_script = is_in_command(script, run) || (is_absolute(script) && !may_relay(run));
        return is_shell_message(first) || is_own_script;
    }
    if first.starts_with(TRACEBACK) {
        return symptom::is_exception(last) && is_own_traceback(run);
    }
    // The launcher, for a hook that is set to block when it fails.
    if first.starts_with("hookwright: the hook ") {
        return true;
    }
    // A guard that cannot do without something refuses everything, and says what it lacks.
    if !may_relay(run) && is_notice_of_failure(&run.message) {
        return true;
    }
    // `node guard.js || exit 2`
    if symptom::has_javascript_stack(&run.message) && !may_relay(run) {
        return last.starts_with("at ")
            || last.starts_with("Node.js v")
            || last.starts_with("Bun v");
    }
    if first.starts_with("usage: ") {
        // Python's argparse, which exits with 2.
        return last
            .split_once(": error: ")
            .is_some_and(|(program, _)| is_in_command(program, run) || !may_relay(run));
    }
    let is_error = |line: &str| {
        TOOL_ERRORS.iter().any(|lead| line.starts_with(lead))
            || (symptom::has_shell_location(line)
                && (has_any(line, &SHELL_MISTAKES) || symptom::missing_program(line).is_some()))
    };
    is_error(first) && is_error(last)
}

/// For a run with exit code 0, the text which shows that it failed all the same.
pub(super) fn hidden_failure(run: &RecordedRun) -> Option<&str> {
    let stderr = run.message.as_str();
    let starts_with_traceback = |text: &str| {
        // Python's logging puts a line of its own first.
        symptom::lines(text)
            .take(2)
            .any(|line| line.starts_with(TRACEBACK))
    };
    let has_crashed = starts_with_traceback(stderr) || symptom::has_javascript_stack(stderr);
    // A hook that went on to answer may not have needed what it missed.
    let has_stopped_short = run.output.is_empty()
        && symptom::lines(stderr)
            .next_back()
            .is_some_and(|line| could_not_start_program(line, run));
    if has_crashed || has_stopped_short || is_notice_of_failure(stderr) {
        return Some(stderr);
    }
    let output = run.output.as_str();
    let has_printed_crash = starts_with_traceback(output) && !may_relay(run);
    (has_printed_crash || is_notice_of_failure(output)).then_some(output)
}

/// Whether a run that the host took for a success complained of something, and so is no proof that the hook works.
pub(super) fn has_complained(run: &RecordedRun) -> bool {
    if run.exit_code.is_some_and(|code| code != 0) {
        return true;
    }
    let words = [
        "error",
        "fail",
        "exception",
        "not found",
        "cannot ",
        "no such file",
    ];
    has_any(&run.message.to_lowercase(), &words)
}

/// A short message that the hook lacks a module or a runtime, and has no way round that.
fn is_notice_of_failure(text: &str) -> bool {
    if symptom::lines(text).nth(MAX_NOTICE_LINES).is_some() {
        return false;
    }
    let ways_round = [
        "falling back",
        "fall back",
        "fallback",
        "instead",
        " use ",
        "installing",
        "optional",
    ];
    if has_any(&text.to_lowercase(), &ways_round) {
        return false;
    }
    symptom::lines(text).any(|line| {
        (has_any(line, &MISSING_IMPORTS) && !has_source_location(line))
            || (!symptom::has_shell_location(line) && symptom::missing_runtime(line).is_some())
    })
}

/// A shell's own message that it could not start something, which `|| true` or a later command has hidden.
fn could_not_start_program(line: &str, run: &RecordedRun) -> bool {
    if has_any(line, &CANNOT_RUN) {
        return true;
    }
    if !symptom::has_shell_location(line) {
        return false;
    }
    if has_any(line, &SHELL_SYNTAX_ERRORS) {
        return true;
    }
    // `python3 x.py || python x.py` says this of the first and then runs the second, silently.
    let has_fallback = run.name.split("||").skip(1).any(|rest| {
        let next = rest.split_whitespace().next().unwrap_or_default();
        !["true", ":", "exit", "echo"].contains(&next.trim_end_matches(';'))
    });
    let missing = symptom::missing_program(line);
    missing.is_some_and(|program| !has_fallback && !program.starts_with("py"))
}

/// At these events hooks run linters and tests on the user's code, and pass on their errors.
fn may_relay(run: &RecordedRun) -> bool {
    matches!(
        event_kind(&run.event),
        EventKind::AfterTool | EventKind::Stop
    )
}

fn is_own_traceback(run: &RecordedRun) -> bool {
    let outermost = run.message.split('"').nth(1).unwrap_or_default();
    !may_relay(run) || is_in_command(outermost, run)
}

/// Whether the hook's command names a file of this name.
fn is_in_command(path: &str, run: &RecordedRun) -> bool {
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    run.name
        .split(['/', '\\', ' ', '"', '\''])
        .any(|word| !file.is_empty() && word == file)
}

/// On any system, since a transcript may come from another.
fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || path.get(1..2) == Some(":")
}

/// Whether the line starts as those of compilers and linters do: `a.py:3:` or `a.ts(3,1):`.
fn has_source_location(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    first
        .split([':', '('])
        .skip(1)
        .any(|part| part.starts_with(|c: char| c.is_ascii_digit()))
}

fn has_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| text.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CRASH: &str =
        "Traceback (most recent call last):\n  File \"/p/hook.py\", line 1\nKeyError: 'x'\n";

    fn run(event: &str, command: &str, stderr: &str, output: &str) -> RecordedRun {
        RecordedRun {
            event: event.into(),
            name: command.into(),
            message: stderr.into(),
            output: output.into(),
            ..RecordedRun::default()
        }
    }

    #[test]
    fn a_guard_that_quotes_an_error_blocks_on_purpose() {
        let conflict = "/p/note.sh: line 3: syntax error near unexpected token `<<<'";
        let refused_after_crash = format!("{CRASH}Refused, to be safe.");
        #[rustfmt::skip]
        let cases = [
            ("Stop", "x", "python3: can't open file '/x.py': [Errno 2] No such file or directory\n", true),
            ("Stop", "x", "/bin/sh: 1: Syntax error: \"(\" unexpected", true),
            ("Stop", "sh \"$D\"/note.sh", conflict, true),
            ("UserPromptSubmit", "run.sh", conflict, true),
            ("PreToolUse", "x", "usage: a.py [-h]\na.py: error: unrecognized arguments: --x", true),
            ("PreToolUse", "x", "grep: /p/rules.txt: No such file or directory", true),
            ("PreToolUse", "x", "/p/g.sh: 4: MODE: parameter not set", true),
            ("PreToolUse", "x", CRASH, true),
            ("PreToolUse", "x", "Error: jq is required but not installed", true),
            ("PreToolUse", "g || exit 2", "/bin/sh: 1: g: not found", true),
            ("PreToolUse", "x", "Error: no key\n    at /p/a.js:3:9\n\nNode.js v22.1.0", true),
            ("PreToolUse", "x", "hookwright: the hook `g` could not start.", true),
            ("PreToolUse", "x", "bun is required in this project. Do not use npm.", false),
            ("PreToolUse", "x", "python is not available here, use uv", false),
            ("PostToolUse", "python3 hook.py", CRASH, true),
            ("PostToolUse", "lint.sh", CRASH, false),
            ("PostToolUse", "lint.sh", conflict, false),
            ("PreToolUse", "x", &refused_after_crash, false),
            ("PreToolUse", "x", "grep: warning: stray \\ before -\nBLOCKED: rm -rf", false),
            ("PreToolUse", "x", "Fix this first:\nbuild.sh: 3: Bad substitution", false),
            ("PreToolUse", "x", "build.sh: 3: Syntax error: \"fi\" unexpected", false),
            ("PreToolUse", "x", "No stderr output", false),
        ];
        for (event, command, stderr, expected) in cases {
            let is_accident = is_accidental_block(&run(event, command, stderr, ""));
            assert_eq!(is_accident, expected, "{event}: {stderr}");
        }
    }

    #[test]
    fn exit_code_0_hides_a_crash_but_not_every_complaint_is_one() {
        #[rustfmt::skip]
        let cases = [
            ("x", CRASH, "", true),
            ("x", "TypeError: a is not a function\n    at main (/p/a.js:3:9)", "", true),
            ("x", "", "rulekit could not load: No module named 'rulekit'", true),
            ("x", "[memo] Bun not found. Install it from bun.sh", "", true),
            ("x", "", "run-hook: no bash found, skipping", true),
            ("x", "jq is required but not installed", "", true),
            ("notify || true", "/bin/sh: 1: notify: not found", "", true),
            ("x", "/p/a.sh: line 4: bun: command not found", "", true),
            ("bun a.js || node a.js", "/bin/sh: 1: bun: not found", "", false),
            ("x", "/p/a.sh: line 4: tput: command not found", "Welcome", false),
            ("x", "bun not found, falling back to node", "", false),
            ("x", "", "a.ts(1,8): error TS2307: Cannot find module 'b'", false),
            ("x", "", "Commits:\n1 fix: bun not found\n2 b\n3 c", false),
            ("x", "No Python files found", "", false),
            ("x", "", "No bash commands were found in the plan", false),
            ("x", "(node:1) DeprecationWarning: x\n    at f (/p/a.js:1:1)", "", false),
            ("x", "", CRASH, false),
        ];
        for (command, stderr, output, expected) in cases {
            let run = run("PostToolUse", command, stderr, output);
            assert_eq!(hidden_failure(&run).is_some(), expected, "{stderr}{output}");
        }
    }
}
