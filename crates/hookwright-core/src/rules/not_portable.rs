//! Code that works on one system only.

use hookwright_protocol::keys::payload::FILE_PATH;
use hookwright_protocol::{EventKind, Os};

use super::context::{AnalysedHook, RuleContext};
use super::declaration::rule;
use crate::analysis::behaviour::{Behaviour, Fact, FactKind, Handling, SourceLanguage};
use crate::model::{Finding, Severity};

rule! {
    id: "not-portable",
    severity: Error,
    summary: "The script works on one operating system only",
}

/// On Windows these are batch files, which only a shell can start.
const BATCH_PROGRAMS: [&str; 10] = [
    "npx", "npm", "pnpm", "yarn", "tsc", "tsx", "eslint", "prettier", "biome", "code",
];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        let mut found: Vec<Finding> = Vec::new();
        for fact in analysed_hook
            .facts()
            .filter(|fact| !fact.reach.is_error_handling && !fact.reach.needs_setting)
        {
            let finding = check_terminal(analysed_hook, fact)
                .or_else(|| check_payload_size(analysed_hook, fact))
                .or_else(|| check_on_windows(analysed_hook, fact));
            found.extend(finding.filter(|finding| {
                found
                    .iter()
                    .all(|earlier| earlier.message != finding.message)
            }));
        }
        findings.extend(found);
    }
    findings
}

fn check_terminal(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let is_terminal = matches!(&fact.kind, FactKind::Opens { path, .. } if path == "/dev/tty");
    let is_tested = || {
        ["-w /dev/tty", "-e /dev/tty", "-c /dev/tty", "-r /dev/tty"]
            .iter()
            .any(|test| fact.place.whole_text().contains(test))
    };
    if !is_terminal
        || is_tested()
        || fact.handling != Handling::Unhandled
        || !(analysed_hook.is_for_author() || analysed_hook.context.target.os() == Os::Windows)
    {
        return None;
    }
    let message =
        "A hook has no /dev/tty on Windows, nor in a run without a terminal, so this fails there.";
    let finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_advice("Let it fail quietly, as in: { COMMAND >/dev/tty; } 2>/dev/null || true");
    Some(finding.cap_severity(Severity::Warning))
}

/// A tool's result, or the text of a file that is written, is often larger than Linux lets one string be.
fn check_payload_size(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::PassesPayload { is_exported } = fact.kind else {
        return None;
    };
    let checks_length = fact.place.whole_text().contains("\"${#");
    if checks_length
        || analysed_hook.context.target.os() != Os::Linux
        || analysed_hook.hook.event_kind() != EventKind::AfterTool
    {
        return None;
    }
    let message = if is_exported {
        "This exports the whole payload. After a tool's result of over 128 KB, Linux starts no further program for the script."
    } else {
        "This hands the whole payload over as an argument. After a tool's result of over 128 KB, Linux does not start the program."
    };
    let finding = analysed_hook.finding_at(&RULE, &fact.place, message);
    Some(
        finding
            .with_advice("Pass it on stdin.")
            .cap_severity(Severity::Warning),
    )
}

fn check_on_windows(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    if analysed_hook.context.target.os() != Os::Windows {
        return None;
    }
    let behaviour = analysed_hook.behaviour();
    let (runtime, is_python) = match fact.language {
        SourceLanguage::Python => ("Python", true),
        SourceLanguage::JavaScript => ("node", false),
        _ => ("", false),
    };
    let by_language = |python: &str, javascript: &str| {
        if is_python {
            python.to_owned()
        } else {
            javascript.to_owned()
        }
    };
    let (message, advice, always_fails) = match &fact.kind {
        FactKind::TestsPath(pattern) if needs_forward_slash(pattern, behaviour) => (
            format!(
                "On Windows, `{FILE_PATH}` has backslashes, so a test for a path with `/` never matches there."
            ),
            "Turn the path's backslashes into slashes before the test.".into(),
            false,
        ),
        _ if runtime.is_empty() => return None,
        FactKind::Opens { path, .. }
            if path == "/dev/stdin"
                && (fact.handling != Handling::Fallback || !reads_stdin_otherwise(behaviour)) =>
        {
            (
                format!(
                    "{runtime} for Windows has no /dev/stdin, so this hook never gets its input there."
                ),
                by_language("Read sys.stdin.", "Write readFileSync(0)."),
                true,
            )
        }
        FactKind::Opens { path, writes: true } if path.starts_with("/tmp/") && !makes_folder_in_tmp(behaviour) => (
            format!("{runtime} for Windows has no /tmp, so this file cannot be written there."),
            by_language("Use tempfile.gettempdir().", "Use os.tmpdir()."),
            false,
        ),
        FactKind::Starts {
            words,
            has_shell: false,
        } if words.first().is_some_and(|name| {
            BATCH_PROGRAMS.contains(&name.as_str()) || (name.ends_with(".cmd") && !is_python)
        }) =>
        {
            (
                format!(
                    "On Windows `{}` is a batch file, which {runtime} starts only through a shell.",
                    words[0].rsplit('/').next().unwrap_or_default()
                ),
                by_language(
                    "Start the path that shutil.which gives for it.",
                    "Add the option shell: process.platform === \"win32\".",
                ),
                true,
            )
        }
        FactKind::TakesUrlForPath { is_compared: true } => (
            "On Windows, and wherever a path has a space, these two are never equal, so the script does nothing there.".into(),
            "Compare import.meta.url with pathToFileURL(process.argv[1]).href.".into(),
            false,
        ),
        FactKind::TakesUrlForPath { is_compared: false } => (
            "On Windows a URL's `pathname` is no path: it starts with /C:.".into(),
            "Write fileURLToPath(URL).".into(),
            false,
        ),
        FactKind::ImportsPath => (
            "On Windows, `import()` refuses an absolute path.".into(),
            "Write import(pathToFileURL(PATH).href).".into(),
            true,
        ),
        FactKind::ReadsVariable(name)
            if name == "HOME"
                && !["USERPROFILE", "homedir", "Path.home", "expanduser"]
                    .iter()
                    .any(|other| fact.place.whole_text().contains(other)) =>
        {
            (
                "Windows has no HOME variable, so this path is wrong there.".into(),
                by_language("Use pathlib.Path.home().", "Use os.homedir()."),
                false,
            )
        }
        _ => return None,
    };
    let is_certain = always_fails
        && fact.reach.is_sure()
        && fact.handling == Handling::Unhandled
        && !matches!(fact.kind, FactKind::Starts { .. });
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, !is_certain),
    )
}

/// Making a folder with its parents gives Windows a `\tmp`.
fn makes_folder_in_tmp(behaviour: &Behaviour) -> bool {
    behaviour.has_fact(
        |kind| matches!(kind, FactKind::MakesFolder(folder) if folder.starts_with("/tmp")),
    )
}

fn reads_stdin_otherwise(behaviour: &Behaviour) -> bool {
    behaviour.mentions("process.stdin")
        || behaviour.mentions("readFileSync(0")
        || behaviour.mentions("sys.stdin")
}

/// Whether a pattern can only match a path with slashes, and no test of the hook allows for backslashes.
fn needs_forward_slash(pattern: &str, behaviour: &Behaviour) -> bool {
    let allows_backslash = |kind: &FactKind| matches!(kind, FactKind::TestsPath(other) if other.contains(r"\\") || other.ends_with('\\'));
    let has_name = pattern.contains(char::is_alphabetic);
    pattern.contains('/')
        && has_name
        && ![
            "/tmp", "/private", "/var", "/etc", "/dev", "/usr", "/home", "/Users",
        ]
        .iter()
        .any(|folder| pattern.starts_with(folder))
        && !behaviour.has_fact(allows_backslash)
        && !behaviour.mentions("os.sep")
        && !behaviour.mentions("path.sep")
}
