//! A file, or a program's output, that Python reads or writes in the code page.
//!
//! The repair is Python's UTF-8 mode. That fails on text which really is in the code page, so it is withheld where the
//! hook may meet some.

use std::path::{Path, PathBuf};

use hookwright_protocol::keys::payload::TRANSCRIPT_PATH;

use super::rule::{CAUSE, RULE};
use crate::analysis::behaviour::{Fact, FactKind, HOLE, SourceLanguage, has_holes, is_hole};
use crate::model::{Finding, LauncherNeeds, Severity};
use crate::rules::context::AnalysedHook;
use crate::rules::shared::decisions::may_refuse;

const UTF8_MODE: &str = "PYTHONUTF8";

pub(super) fn check(analysed_hook: AnalysedHook) -> Option<Finding> {
    let options = analysed_hook
        .hook
        .wrapper()
        .map(|wrapper| &wrapper.wrapped.options);
    if options.is_some_and(|options| options.python_utf8 || options.supervise) {
        return check_in_utf8_mode(analysed_hook);
    }
    let (fact, what) = analysed_hook
        .facts()
        .filter(|fact| fact.reach.is_usual())
        .find_map(|fact| Some((fact, misread_text(analysed_hook, fact)?)))?;
    let message = format!(
        "On Windows, Python {what} in the wrong encoding. Accented letters are garbled, and some symbols make it fail."
    );
    let finding = analysed_hook
        .finding_at(&RULE, &fact.place, message)
        .with_cause(CAUSE)
        .with_advice(r#"Add encoding="utf-8"."#);
    let is_for_author = analysed_hook.is_for_author();
    Some(match obstacle(analysed_hook) {
        Some(obstacle) => Finding {
            obstacle: (!is_for_author).then_some(obstacle),
            ..finding.cap_severity(Severity::Warning)
        },
        None => finding
            .cap_severity_if(
                Severity::Warning,
                is_for_author || analysed_hook.context.target.is_approximate(),
            )
            .with_repair(Some(LauncherNeeds {
                python_utf8: true,
                ..LauncherNeeds::default()
            })),
    })
}

/// A file in the code page may turn up after the repair.
fn check_in_utf8_mode(analysed_hook: AnalysedHook) -> Option<Finding> {
    let (fact, file) = file_in_code_page(analysed_hook)?;
    let message = format!(
        "The hook reads its files as UTF-8, and {} is not.",
        file.display()
    );
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_cause("a file that the hook reads is not UTF-8")
            .with_advice("Save that file as UTF-8.")
            .cap_severity(Severity::Warning),
    )
}

/// What Python does in the code page here, to a text that may hold any letter.
fn misread_text(analysed_hook: AnalysedHook, fact: &Fact) -> Option<&'static str> {
    match fact.kind {
        FactKind::UsesDefaultEncoding {
            is_program: true, ..
        } => Some("reads this program's output"),
        FactKind::UsesDefaultEncoding { writes: true, .. } => Some("writes this file"),
        FactKind::UsesDefaultEncoding { .. } => Some("reads this file"),
        _ if searched_markdown(fact).is_some() && !sets_utf8_mode(analysed_hook) => {
            Some("reads this file")
        }
        _ => None,
    }
}

fn sets_utf8_mode(analysed_hook: AnalysedHook) -> bool {
    let (context, behaviour) = (analysed_hook.context, analysed_hook.behaviour());
    behaviour.uses_name(UTF8_MODE)
        || behaviour.mentions("-X utf8")
        || context.target.variable(UTF8_MODE).is_some()
        || context
            .inventory
            .environment
            .iter()
            .any(|(name, _)| name == UTF8_MODE)
}

/// The path that Python opens here, and whether it writes to it.
fn opened_path(fact: &Fact) -> Option<(&str, bool)> {
    match &fact.kind {
        FactKind::Opens { path, writes } if fact.language == SourceLanguage::Python => {
            Some((path, *writes))
        }
        _ => None,
    }
}

/// The path that is read here, unless the call is seen to name an encoding or to take bytes.
fn path_read_as_text(fact: &Fact) -> Option<&str> {
    let (path, writes) = opened_path(fact)?;
    let call = fact.place.text().replace('\'', "\"").to_lowercase();
    let is_explicit = ["encoding", "\"rb\"", "\"utf", "errors"]
        .iter()
        .any(|word| call.contains(word));
    (!writes && !is_explicit).then_some(path)
}

/// Where a script that searches for Markdown files reads a file of unknown name: the pattern, such as `rules/*.md`.
fn searched_markdown(fact: &Fact) -> Option<String> {
    if !path_read_as_text(fact)?.chars().eq([HOLE]) {
        return None;
    }
    fact.place.whole_text().lines().find_map(|line| {
        let code = line.split('#').next()?;
        let strings: Vec<_> = code.split(['"', '\'']).skip(1).step_by(2).collect();
        let last = strings
            .iter()
            .position(|text| text.contains('*') && text.ends_with(".md") && !text.contains(' '))?;
        Some(strings[..=last].join("/"))
    })
}

fn obstacle(analysed_hook: AnalysedHook) -> Option<String> {
    if let Some((_, file)) = file_in_code_page(analysed_hook) {
        return Some(format!(
            "the hook could then no longer read {}. Save that file as UTF-8 first",
            file.display()
        ));
    }
    if reads_back_own_text(analysed_hook) {
        return Some("the hook might then fail on the files that it has written so far".into());
    }
    if may_refuse(analysed_hook) && analysed_hook.facts().any(reads_users_text) {
        return Some(
            "the guard would then fail on a file of yours that is not UTF-8, and let it through"
                .into(),
        );
    }
    None
}

/// A file on this machine that the hook reads as text, and that is not UTF-8.
fn file_in_code_page<'a>(analysed_hook: AnalysedHook<'a>) -> Option<(&'a Fact, PathBuf)> {
    if analysed_hook.is_for_author() {
        return None;
    }
    let files = analysed_hook.context.files;
    // A large file is read only in part, which may end inside a letter.
    let is_in_code_page = |file: &PathBuf| {
        files.read(file).is_ok_and(|bytes| {
            str::from_utf8(&bytes).is_err_and(|error| error.error_len().is_some())
        })
    };
    analysed_hook.facts().find_map(|fact| {
        let path = path_read_as_text(fact)?;
        let pattern = searched_markdown(fact).unwrap_or_else(|| path.replace(is_hole, "*"));
        let file = matching_files(analysed_hook, &pattern)
            .into_iter()
            .find(is_in_code_page)?;
        Some((fact, file))
    })
}

/// Only the file's own name may hold a `*`, and it must hold more than that.
fn matching_files(analysed_hook: AnalysedHook, pattern: &str) -> Vec<PathBuf> {
    let path = analysed_hook.analysis.invocation.working_dir.join(pattern);
    let name_of = |path: &Path| {
        path.file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    };
    let name = name_of(&path);
    let (Some((start, _)), Some((_, end))) = (name.split_once('*'), name.rsplit_once('*')) else {
        return vec![path];
    };
    let Some(folder) = path.parent().filter(|_| name != "*") else {
        return Vec::new();
    };
    let fits = |file: &&PathBuf| name_of(file).starts_with(start) && name_of(file).ends_with(end);
    analysed_hook
        .context
        .files
        .list(folder)
        .iter()
        .filter(fits)
        .cloned()
        .collect()
}

/// Whether it may read what it wrote in the code page, from a file that cannot be looked at.
fn reads_back_own_text(analysed_hook: AnalysedHook) -> bool {
    let behaviour = analysed_hook.behaviour();
    // `json.dump` escapes all but ASCII.
    let writes_any_text = ["write", "write_text", "writelines", "ensure_ascii"]
        .iter()
        .any(|name| behaviour.uses_name(name))
        || behaviour.mentions("file=f");
    let is_written = |path: &str| {
        analysed_hook
            .facts()
            .any(|fact| opened_path(fact) == Some((path, true)))
    };
    // A relative path leads to another file in each project.
    let is_out_of_sight = |path: &&str| has_holes(path) || Path::new(path).is_relative();
    writes_any_text
        && analysed_hook
            .facts()
            .filter_map(path_read_as_text)
            .filter(is_out_of_sight)
            .any(is_written)
}

/// Whether it reads a file that a tool call names, or what git prints of one. A host's transcript is always UTF-8.
fn reads_users_text(fact: &Fact) -> bool {
    // A name with a fixed part, such as `seen-SESSION`, is the hook's own.
    let is_from_payload = |path: &str| {
        path.chars().any(|c| is_hole(c) && c != HOLE)
            && path
                .rsplit('/')
                .next()
                .is_some_and(|name| name.chars().all(is_hole))
    };
    let is_transcript = fact.place.text().contains(TRANSCRIPT_PATH);
    matches!(
        fact.kind,
        FactKind::UsesDefaultEncoding {
            is_program: true,
            ..
        }
    ) || (path_read_as_text(fact).is_some_and(is_from_payload) && !is_transcript)
}
