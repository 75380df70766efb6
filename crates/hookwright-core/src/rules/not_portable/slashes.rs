//! A test for a path with `/`, where the payload's paths have `\`.
//!
//! The repair has the launcher turn the slashes. It is withheld wherever that could undo a refusal of today.

use hookwright_protocol::keys::payload::{FILE_PATH, TRANSCRIPT_PATH};

use super::consequence::{match_leads_to_refusal, written_paths};
use super::rule::RULE;
use crate::analysis::behaviour::{Behaviour, Fact, FactKind, Place, SourceLanguage, has_holes};
use crate::model::{Finding, LauncherNeeds, RepairAction, Severity};
use crate::repair::was_wrapped_by_repair;
use crate::rules::context::AnalysedHook;
use crate::rules::shared::decisions::{may_grant, may_refuse};

/// A test for one of these is about Unix, and has nothing to match on Windows.
const UNIX_FOLDERS: [&str; 8] = [
    "/tmp", "/private", "/var", "/etc", "/dev", "/usr", "/home", "/Users",
];

/// What gives a script a path in Windows' own spelling.
#[rustfmt::skip]
const NATIVE_PATH_SOURCES: [&str; 27] = [
    "_PROJECT_DIR", "_ROOT", "USERPROFILE", "APPDATA", "getcwd", ".cwd()", ".home()", "homedir", "expanduser",
    "gettempdir", "tmpdir", "__file__", "__dirname", "path.join", "Path(", "abspath", "realpath", "normpath", "resolve(",
    "normalize(", "cygpath", "Join-Path", "Resolve-Path", "Get-Location", "PSScriptRoot", "env:", TRANSCRIPT_PATH,
];

const STDIN_DESCRIPTOR: &str = "0";
const TESTS_BACKSLASHES: &str = "the hook may also test for backslashes";

pub(super) fn check(analysed_hook: AnalysedHook) -> Option<Finding> {
    let wrapper = analysed_hook.hook.wrapper();
    if wrapper.is_some_and(|wrapper| wrapper.wrapped.options.forward_slashes) {
        return check_repaired(analysed_hook);
    }
    let behaviour = analysed_hook.behaviour();
    if path_tests(behaviour).next().is_none() || allows_for_backslashes(behaviour) {
        return None;
    }
    let missed: Vec<_> = path_tests(behaviour)
        .filter(|(fact, pattern)| fact.reach.is_usual() && needs_forward_slash(pattern))
        .map(|(fact, _)| fact)
        .collect();
    let missed_refusal = missed
        .iter()
        .find(|fact| match_leads_to_refusal(&fact.place, fact.language))
        .map(|fact| fact.place.clone())
        .or_else(|| missed_entry_of_list(behaviour));
    let place = missed_refusal
        .as_ref()
        .or(missed.first().map(|fact| &fact.place))?;
    let message = format!(
        "On Windows, `{FILE_PATH}` has backslashes, so a test for a path with `/` never matches there."
    );
    let is_for_author = analysed_hook.is_for_author();
    let finding = analysed_hook
        .finding_at(&RULE, place, message)
        .with_cause(r"the hook expects / in paths, and gets \")
        .with_advice("Turn the path's backslashes into slashes before the test.")
        .cap_severity_if(Severity::Warning, is_for_author);
    Some(match obstacle(analysed_hook) {
        None => finding.with_repair(Some(LauncherNeeds {
            forward_slashes: true,
            ..LauncherNeeds::default()
        })),
        Some(obstacle) => {
            let stands_open = missed_refusal.is_some() && !mentions_backslash(behaviour);
            Finding {
                obstacle: (!is_for_author).then(|| obstacle.into()),
                ..finding.cap_severity_if(Severity::Warning, !stands_open)
            }
        }
    })
}

/// The script may have been edited since its repair. Whatever else the launcher did is repaired anew.
fn check_repaired(analysed_hook: AnalysedHook) -> Option<Finding> {
    let hook = analysed_hook.hook;
    let is_repair = hook.is_intercepted() || was_wrapped_by_repair(analysed_hook.context, hook);
    if !is_repair || !decides(analysed_hook) {
        return None;
    }
    let reason = lost_refusal(analysed_hook.behaviour())?;
    let message =
        format!("An earlier repair hands this hook its paths with `/`, but now {reason}.");
    let location = hook.location(&hook.command.as_ref()?.node.span);
    Some(
        Finding::for_hook(&RULE, hook, location, message)
            .with_cause("the hook has changed since its repair")
            .with_advice("Let it have its paths as the host sends them.")
            .with_repair(Some(RepairAction::Unwrap)),
    )
}

/// Where the path is tested for a pattern that is not known: a piece of a path in that script which leads to a refusal.
fn missed_entry_of_list(behaviour: &Behaviour) -> Option<Place> {
    let (test, _) = path_tests(behaviour)
        .find(|(fact, pattern)| fact.reach.is_usual() && has_holes(pattern))?;
    let source = test.place.whole_text();
    let (span, _) =
        written_paths(source, test.language)?
            .into_iter()
            .find(|(span, is_refused)| {
                *is_refused && needs_forward_slash(source[span.clone()].trim_matches(['"', '\'']))
            })?;
    let mut place = test.place.clone();
    place.span = span;
    Some(place)
}

fn path_tests(behaviour: &Behaviour) -> impl Iterator<Item = (&Fact, &str)> {
    behaviour.facts.iter().filter_map(|fact| match &fact.kind {
        FactKind::TestsPath(pattern) => Some((fact, pattern.as_str())),
        _ => None,
    })
}

fn needs_forward_slash(pattern: &str) -> bool {
    pattern.contains('/')
        && pattern.contains(char::is_alphabetic)
        && !UNIX_FOLDERS
            .iter()
            .any(|folder| pattern.starts_with(folder))
}

/// Whether the author has plainly thought of Windows.
fn allows_for_backslashes(behaviour: &Behaviour) -> bool {
    path_tests(behaviour).any(|(_, pattern)| pattern.contains(r"\\") || pattern.ends_with('\\'))
        || behaviour.mentions("os.sep")
        || behaviour.mentions("path.sep")
}

/// Whether any part of the hook may depend on a backslash. One before a dot or the like is only a pattern's escape.
fn mentions_backslash(behaviour: &Behaviour) -> bool {
    let has_separator = |pattern: &str| {
        let mut after_backslashes = pattern.split('\\').skip(1);
        pattern.contains("[^/")
            || after_backslashes.any(|rest| rest.starts_with(char::is_alphanumeric))
    };
    allows_for_backslashes(behaviour)
        || path_tests(behaviour).any(|(_, pattern)| has_separator(pattern))
        || behaviour
            .texts
            .iter()
            .any(|(.., text)| has_backslash_in_path(text))
}

/// A backslash by itself, after a drive, or before a name. `\n`, `\.` and `\s+` are escapes.
fn has_backslash_in_path(code: &str) -> bool {
    code.match_indices('\\').any(|(index, _)| {
        let (before, after) = (&code[..index], &code[index + 1..]);
        let follows_drive = before
            .strip_suffix(':')
            .and_then(|rest| rest.strip_suffix(char::is_alphabetic))
            .is_some_and(|rest| !rest.ends_with(char::is_alphabetic));
        let precedes_name =
            !after.starts_with(['n', 'r', 't']) && after.chars().take(2).all(char::is_alphabetic);
        let stands_alone =
            after.starts_with('\\') || (before.ends_with('\'') && after.starts_with('\''));
        follows_drive || precedes_name || stands_alone
    })
}

fn decides(analysed_hook: AnalysedHook) -> bool {
    may_refuse(analysed_hook) || may_grant(analysed_hook)
}

fn obstacle(analysed_hook: AnalysedHook) -> Option<&'static str> {
    let behaviour = analysed_hook.behaviour();
    if behaviour.has_fact(|kind| *kind == FactKind::LeavesChild) {
        Some("the launcher would cut off the output of the program that the hook leaves running")
    } else if !decides(analysed_hook) {
        mentions_backslash(behaviour).then_some(TESTS_BACKSLASHES)
    } else if behaviour.is_partial {
        Some("a part of the guard could not be read, and may rely on backslashes")
    } else {
        lost_refusal(behaviour)
    }
}

/// Why a path that is refused with backslashes might pass with slashes.
fn lost_refusal(behaviour: &Behaviour) -> Option<&'static str> {
    let reads_file = |kind: &FactKind| matches!(kind, FactKind::Opens { path, writes: false } if path != STDIN_DESCRIPTOR && !path.starts_with("/dev/"));
    if mentions_backslash(behaviour) {
        Some(TESTS_BACKSLASHES)
    } else if has_native_path(behaviour) {
        Some("the guard may also compare the path with one that has backslashes")
    } else if behaviour.has_fact(reads_file) {
        Some("the guard reads a file, which may list paths with backslashes")
    } else if may_exempt_a_match(behaviour) {
        Some("a path that matches may be let through, where the guard refuses it today")
    } else {
        None
    }
}

fn may_exempt_a_match(behaviour: &Behaviour) -> bool {
    let in_tests = path_tests(behaviour).any(|(fact, pattern)| {
        pattern.contains('/') && !match_leads_to_refusal(&fact.place, fact.language)
    });
    in_tests
        || behaviour.texts.iter().any(|(_, language, text)| {
            written_paths(text, *language)
                .is_none_or(|paths| paths.iter().any(|(_, is_refused)| !is_refused))
        })
}

/// A command that only starts the script names the script's folder, and compares nothing with it.
fn has_native_path(behaviour: &Behaviour) -> bool {
    let command_has_test = path_tests(behaviour).any(|(fact, _)| fact.place.file().is_none());
    behaviour
        .texts
        .iter()
        .filter(|(file, language, _)| {
            file.is_some() || *language != SourceLanguage::Shell || command_has_test
        })
        .any(|(.., text)| {
            NATIVE_PATH_SOURCES
                .iter()
                .any(|source| text.contains(source))
        })
}
