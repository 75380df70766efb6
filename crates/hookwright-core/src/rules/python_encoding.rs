//! Python on Windows, reading the UTF-8 payload in the ANSI code page.

use std::path::Path;

use hookwright_protocol::{Os, Runtime};
use hookwright_syntax::document::TextEdit;
use hookwright_syntax::python::{
    detect_indent_unit, statement_start, without_strings_and_comments,
};

use super::context::{AnalysedStep, RuleContext};
use super::declaration::rule;
use crate::analysis::Script;
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity, Unattended};

rule! {
    id: "python-encoding",
    severity: Error,
    summary: "On Windows, Python misreads accented and non-Latin text in its input",
    unattended: Unattended::Allowed,
    has_safe_fix: true,
}

/// Ways in which a script chooses the encoding itself.
const ENCODING_OVERRIDES: [&str; 4] = [
    "stdin.reconfigure",
    "TextIOWrapper",
    "getreader",
    "sys.stdin = ",
];

pub fn check(context: &RuleContext) -> Vec<Finding> {
    if context.target.os() != Os::Windows {
        return Vec::new();
    }
    context
        .analysed_hooks()
        .filter_map(|analysed_hook| analysed_hook.steps().find_map(check_step))
        .collect()
}

fn check_step(analysed: AnalysedStep) -> Option<Finding> {
    let step = analysed.step;
    let asks_for_utf8 =
        step.has_argument("utf8") || step.has_argument("-Xutf8") || step.has_utf8_python;
    if asks_for_utf8 {
        return None;
    }
    let source = match &step.script {
        Some(script) if script.is_python() => String::from_utf8_lossy(script.bytes.as_deref()?),
        None if step.runtime() == Some(Runtime::Python) => step
            .arguments
            .iter()
            .skip_while(|word| word.text() != Some("-c"))
            .nth(1)?
            .text()?
            .into(),
        _ => return None,
    };
    if !reads_stdin_in_default_encoding(&source) {
        return None;
    }
    let message = "On Windows, Python reads this hook's input in the wrong encoding. \
        Accented and non-Latin letters arrive garbled, so the hook can miss them or crash.";
    let finding = match &step.script {
        Some(script) if analysed.is_for_author() => {
            script_finding(analysed, script, &source, message)
        }
        _ => analysed.finding(&RULE, analysed.first_word_span(), message),
    };
    let finding = finding
        .with_advice(r#"In the script, before it reads: sys.stdin.reconfigure(encoding="utf-8")"#);
    Some(
        finding
            .cap_severity_if(Severity::Warning, analysed.context.target.is_approximate())
            .with_repair(Some(LauncherNeeds::default())),
    )
}

/// An author is shown the line that reads. The repair needs a script that is plainly the hook, with one place
/// that reads.
fn script_finding(analysed: AnalysedStep, script: &Script, source: &str, message: &str) -> Finding {
    const STDIN: &str = "sys.stdin";
    let code = without_strings_and_comments(source);
    let mut ends = code
        .match_indices(STDIN)
        .map(|(start, _)| start + STDIN.len())
        .filter(|end| is_text_read(&code[*end..]));
    let first = ends.next();
    let is_only = ends.next().is_none();
    let span = first.map_or(0..0, |end| end - STDIN.len()..end);
    let finding = analysed.script_finding(&RULE, script, span.clone(), message.into());
    let is_exact = script.bytes.as_deref() == Some(source.as_bytes());
    let reads_all = code[span.end..].starts_with(".read()")
        || code[..span.end].ends_with("json.load(sys.stdin");
    if !(is_only && is_exact && reads_all && is_hook_entry_point(analysed, script)) {
        return finding;
    }
    let edit = reconfigure_before(source, span.start)
        .map(|edit| RepairAction::EditScript(script.path.clone(), vec![edit]));
    finding.with_repair(edit)
}

/// The hook's command names it, or a wrapper in its own folder starts it. What else a hook calls has other callers too.
fn is_hook_entry_point(analysed: AnalysedStep, script: &Script) -> bool {
    let caller = analysed
        .step
        .parent
        .and_then(|parent| analysed.analysis.steps[parent].script.as_ref());
    let is_given = caller.is_some() && analysed.analysis.command.text.contains(&script.name());
    let is_beside = caller.is_some_and(|caller| {
        let folder = |script: &Script| {
            analysed
                .context
                .files
                .real_path(&script.path)
                .parent()
                .map(Path::to_owned)
        };
        folder(caller) == folder(script)
            && (analysed
                .step
                .text
                .slice(&analysed.step.span)
                .starts_with("exec ")
                || caller.path.file_stem() == script.path.file_stem())
    });
    !analysed.step.text.is_in_script_file() || is_given || is_beside
}

/// Two lines before the statement at `offset`. Reading `sys.stdin.buffer` would be shorter, and would break each test
/// that puts a `StringIO` or a mock in the place of `sys.stdin`.
fn reconfigure_before(code: &str, offset: usize) -> Option<TextEdit> {
    let start = statement_start(code, offset);
    let statement = code[start..offset].trim_start_matches([' ', '\t']);
    let indent = &code[start..offset - statement.len()];
    let first_word = statement
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .next()?;
    let takes_no_line_before = [
        "async", "case", "class", "def", "elif", "else", "except", "finally",
    ];
    if takes_no_line_before.contains(&first_word)
        || statement.contains(';')
        || statement.contains("lambda")
    {
        return None;
    }
    let unit = detect_indent_unit(code);
    let end = if code.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = format!(
        "{indent}if hasattr(sys.stdin, \"reconfigure\"):{end}{indent}{unit}sys.stdin.reconfigure(encoding=\"utf-8\"){end}"
    );
    Some(TextEdit::insert(start, lines))
}

fn is_text_read(after_stdin: &str) -> bool {
    after_stdin.starts_with([')', ':']) || after_stdin.starts_with(".read")
}

fn reads_stdin_in_default_encoding(source: &str) -> bool {
    let code: Vec<_> = source
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .collect();
    let reads = |line: &&str| line.split("sys.stdin").skip(1).any(is_text_read);
    let reconfigures = |line: &&str| {
        ENCODING_OVERRIDES
            .iter()
            .any(|marker| line.contains(marker))
    };
    let loops_over_streams = source.contains(".reconfigure(") && source.contains("(sys.stdin, ");
    code.iter().any(reads) && !code.iter().any(reconfigures) && !loops_over_streams
}
