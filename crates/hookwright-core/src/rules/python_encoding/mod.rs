//! Python on Windows, reading or writing UTF-8 in the ANSI code page.

mod files;
mod rule;

use std::path::Path;

use hookwright_protocol::Os;
use hookwright_protocol::keys::payload::ASCII_FIELDS;
use hookwright_syntax::python::insert_if_before;

use super::context::{AnalysedHook, AnalysedStep, RuleContext};
use crate::analysis::Script;
use crate::analysis::behaviour::{Behaviour, Fact, FactKind, Handling};
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity};

use self::rule::CAUSE;
pub(super) use self::rule::RULE;

pub fn check(context: &RuleContext) -> Vec<Finding> {
    if context.target.os() != Os::Windows {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for analysed_hook in context.analysed_hooks() {
        findings.extend(check_input(analysed_hook));
        findings.extend(
            analysed_hook
                .facts()
                .find_map(|fact| check_output(analysed_hook, fact)),
        );
        findings.extend(files::check(analysed_hook));
    }
    findings
}

/// Whether the script may choose a stream's encoding itself, in code that was passed over.
fn may_set_encoding(fact: &Fact, stream: &str) -> bool {
    let code = fact
        .place
        .whole_text()
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'));
    let mut setting =
        code.filter(|line| line.contains(".reconfigure(") || line.contains("TextIOWrapper("));
    setting.any(|line| line.contains(stream) || !line.contains("sys.std"))
}

/// Whether the hook does its work with no part of the payload that may hold more than ASCII.
fn uses_no_text(behaviour: &Behaviour) -> bool {
    let fields: Vec<_> = behaviour
        .facts
        .iter()
        .filter_map(|fact| match &fact.kind {
            FactKind::ReadsField { path, .. } => Some(path.as_str()),
            _ => None,
        })
        .collect();
    let mut reaches = behaviour
        .prints
        .iter()
        .map(|print| print.reach)
        .chain(behaviour.endings.iter().map(|ending| ending.reach));
    let ignores_input =
        !behaviour.prints.is_empty() && !reaches.any(|reach| reach.depends_on_input);
    !behaviour.is_partial
        && fields.iter().all(|field| ASCII_FIELDS.contains(field))
        && (ignores_input || !fields.is_empty())
}

fn check_input(analysed_hook: AnalysedHook) -> Option<Finding> {
    let is_text_read = |fact: &&Fact| {
        fact.kind
            == FactKind::ReadsStdin {
                in_default_encoding: true,
            }
    };
    let fact = analysed_hook
        .facts()
        .find(is_text_read)
        .filter(|fact| !may_set_encoding(fact, "stdin"))?;
    if analysed_hook.is_for_author() && uses_no_text(analysed_hook.behaviour()) {
        return None;
    }
    let message = "On Windows, Python reads this hook's input in the wrong encoding. \
        Accented and non-Latin letters arrive garbled, so the hook can miss them or crash.";
    let finding = match analysed_hook.step_of(fact) {
        Some(analysed) if analysed_hook.is_for_author() && analysed.step.script.is_some() => {
            let finding = analysed_hook.finding_at(&RULE, &fact.place, message);
            finding.with_repair(reconfigure_before(analysed, fact))
        }
        Some(analysed) if !analysed_hook.is_for_author() || fact.place.file().is_none() => {
            analysed.finding(&RULE, analysed.first_word_span(), message)
        }
        _ => analysed_hook.finding_at(&RULE, &fact.place, message),
    };
    let finding = finding
        .with_cause(CAUSE)
        .with_advice(r#"In the script, before it reads: sys.stdin.reconfigure(encoding="utf-8")"#);
    Some(
        finding
            .cap_severity_if(
                Severity::Warning,
                analysed_hook.context.target.is_approximate(),
            )
            .with_repair(Some(LauncherNeeds::default())),
    )
}

fn check_output(analysed_hook: AnalysedHook, fact: &Fact) -> Option<Finding> {
    let FactKind::PrintsInDefaultEncoding(letter) = fact.kind else {
        return None;
    };
    if !fact.reach.is_usual() || may_set_encoding(fact, "stdout") {
        return None;
    }
    let message = match letter {
        Some(letter) => format!("On Windows, Python cannot print {letter} to a host, and fails where it tries."),
        None => "On Windows, Python prints this JSON in the wrong encoding, and fails on a letter that it lacks.".into(),
    };
    let is_certain = letter.is_some()
        && fact.handling == Handling::Unhandled
        && !analysed_hook.context.target.is_approximate();
    let finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_cause(CAUSE)
        .with_advice(
            r#"In the script, before it prints: sys.stdout.reconfigure(encoding="utf-8")"#,
        );
    Some(
        finding
            .cap_severity_if(Severity::Warning, !is_certain)
            .with_repair(Some(LauncherNeeds::default())),
    )
}

/// Two lines before the statement that reads. It takes a script that is plainly the hook, with one place that reads
/// all of its input. Reading `sys.stdin.buffer` would be shorter, and would break each test that puts a `StringIO` or a
/// mock in the place of `sys.stdin`.
fn reconfigure_before(analysed: AnalysedStep, fact: &Fact) -> Option<RepairAction> {
    let script = analysed
        .step
        .script
        .as_ref()
        .filter(|script| fact.place.file() == Some(&script.path))?;
    let (text, span) = (fact.place.whole_text(), &fact.place.span);
    let reads_elsewhere = |other: &Fact| {
        matches!(other.kind, FactKind::ReadsStdin { .. })
            && other.step == fact.step
            && !other.place.is_same(&fact.place)
    };
    let reads_all = text[span.end..].starts_with(".read()")
        || text[..span.end].ends_with("json.load(sys.stdin");
    let is_exact = script.bytes.as_deref() == Some(text.as_bytes());
    if analysed.facts().any(reads_elsewhere)
        || !(is_exact && reads_all && is_hook_entry_point(analysed, script))
    {
        return None;
    }
    let edit = insert_if_before(
        text,
        span.start,
        r#"hasattr(sys.stdin, "reconfigure")"#,
        r#"sys.stdin.reconfigure(encoding="utf-8")"#,
    )?;
    Some(RepairAction::EditScript(script.path.clone(), vec![edit]))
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
