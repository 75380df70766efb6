//! Code that works on one system only.

mod consequence;
mod rule;
mod slashes;
mod tmp;
mod tokens;

use hookwright_protocol::{EventKind, Os};

use super::context::{AnalysedHook, RuleContext};
use crate::analysis::behaviour::{Behaviour, Fact, FactKind, Handling, SourceLanguage};
use crate::model::{Finding, Severity};

pub(super) use self::rule::RULE;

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
        if context.target.os() == Os::Windows {
            findings.extend(slashes::check(analysed_hook));
            findings.extend(tmp::check(analysed_hook));
        }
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
        _ => return None,
    };
    let by_language = |python: &str, javascript: &str| {
        if is_python {
            python.to_owned()
        } else {
            javascript.to_owned()
        }
    };
    let (message, advice, always_fails) = match &fact.kind {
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

fn reads_stdin_otherwise(behaviour: &Behaviour) -> bool {
    behaviour.mentions("process.stdin")
        || behaviour.mentions("readFileSync(0")
        || behaviour.mentions("sys.stdin")
}
