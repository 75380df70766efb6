//! node or Python for Windows, writing a file in `/tmp`.

use super::rule::RULE;
use crate::analysis::behaviour::{Behaviour, Fact, FactKind, Handling, SourceLanguage};
use crate::model::{Finding, LauncherNeeds, Severity};
use crate::rules::context::AnalysedHook;

pub(super) fn check(analysed_hook: AnalysedHook) -> Option<Finding> {
    let writes: Vec<_> = analysed_hook
        .facts()
        .filter(|fact| writes_in_tmp(fact))
        .collect();
    // A script that goes on after the error may well do its job without the file.
    let fatal = writes
        .iter()
        .find(|fact| fact.handling != Handling::Fallback);
    let fact = fatal.or(writes.first())?;
    let (context, is_for_author) = (analysed_hook.context, analysed_hook.is_for_author());
    let drive = analysed_hook
        .analysis
        .invocation
        .working_dir
        .ancestors()
        .last()?;
    let folder = drive.join("tmp");
    if makes_folder_in_tmp(analysed_hook.behaviour())
        || (!is_for_author && context.files.is_folder(&folder))
    {
        return None;
    }
    let (runtime, portable_form) = match fact.language {
        SourceLanguage::Python => ("Python", "tempfile.gettempdir()"),
        _ => ("node", "os.tmpdir()"),
    };
    let advice = if is_for_author {
        format!("Use {portable_form}.")
    } else {
        format!("Make the folder {}.", folder.display())
    };
    let message =
        format!("{runtime} for Windows has no /tmp, so this file cannot be written there.");
    Some(
        analysed_hook
            .finding_at(&RULE, &fact.place, message)
            .with_cause("Windows has no /tmp")
            .with_advice(advice)
            .cap_severity_if(Severity::Warning, is_for_author || fatal.is_none())
            .with_repair(Some(LauncherNeeds {
                make_tmp: true,
                ..LauncherNeeds::default()
            })),
    )
}

/// Git Bash has a `/tmp` of its own.
fn writes_in_tmp(fact: &Fact) -> bool {
    matches!(
        fact.language,
        SourceLanguage::Python | SourceLanguage::JavaScript
    ) && fact.reach.is_usual()
        && matches!(&fact.kind, FactKind::Opens { path, writes: true } if path.starts_with("/tmp/"))
}

/// Making a folder with its parents gives Windows a `\tmp`.
fn makes_folder_in_tmp(behaviour: &Behaviour) -> bool {
    behaviour.has_fact(
        |kind| matches!(kind, FactKind::MakesFolder(folder) if folder.starts_with("/tmp")),
    )
}
