//! A plugin that names its own script by the folder into which its author expects it to be installed.

use std::path::{Path, PathBuf};

use hookwright_protocol::keys::path::{PLUGIN_FOLDERS, USUAL_EXTENSION_FOLDER};
use hookwright_syntax::document::TextEdit;

use super::paths::code_argument;
use super::rule::RULE;
use crate::analysis::Argument;
use crate::model::{Finding, Severity};
use crate::rules::context::AnalysedStep;

/// For a path that guesses where its plugin is installed: the word, and the plugin's own file that it was meant
/// to name.
pub(super) fn intended_installed_script<'a>(
    analysed: AnalysedStep<'a>,
) -> Option<(&'a Argument, PathBuf)> {
    let plugin = analysed.hook.plugin()?;
    let argument = match &analysed.step.script {
        Some(script)
            if script.bytes.is_none()
                && !script.is_checked_for
                && script.relative_path.is_none() =>
        {
            analysed.script_argument(script)
        }
        // On a machine that is only described, no path outside the plugin can be looked at.
        None if analysed.is_for_author() && analysed.step.flow.always_runs => {
            code_argument(analysed)?
        }
        _ => return None,
    };
    let path = argument.intended_value.as_deref()?;
    let names: Vec<_> = path.split('/').collect();
    let installed = names
        .iter()
        .position(|name| PLUGIN_FOLDERS.contains(name))?;
    if [&plugin.root, &plugin.data_dir]
        .iter()
        .any(|folder| Path::new(path).starts_with(folder))
    {
        return None;
    }
    let own_name = plugin.id.split('@').next()?;
    // The marketplace may have the plugin's name too, and a version may or may not follow.
    let after_name = (installed..names.len())
        .filter(|index| names[*index] == own_name)
        .map(|index| index + 1);
    let starts = after_name.flat_map(|index| {
        let is_version = names.get(index).is_some_and(|name| is_version(name));
        [index, index + usize::from(is_version)]
    });
    let mut files =
        starts.map(|start| plugin.root.join(names[start..].iter().collect::<PathBuf>()));
    Some((
        argument,
        files.find(|file| analysed.context.files.is_file(file))?,
    ))
}

/// A version's number, a commit's name, or what a host takes for a plugin with neither.
fn is_version(name: &str) -> bool {
    name.trim_start_matches('v')
        .starts_with(|c: char| c.is_ascii_digit())
        || (name.len() >= 7 && name.chars().all(|c| c.is_ascii_hexdigit()))
        || ["unknown", "local", "latest"].contains(&name)
}

pub(super) fn check_step(analysed: AnalysedStep) -> Option<Finding> {
    let (argument, file) = intended_installed_script(analysed)?;

    let may_be_right = analysed.is_for_author()
        && argument
            .intended_value
            .as_deref()?
            .contains(USUAL_EXTENSION_FOLDER);
    let outcome = if may_be_right {
        "which is not the same for everyone"
    } else {
        "and the script is not there"
    };
    let message = format!("This path guesses where the plugin is installed, {outcome}.");
    let finding = analysed
        .finding(&RULE, &argument.word.span, message)
        .cap_severity_if(Severity::Warning, may_be_right);
    let Some(replacement) = analysed.root_anchored_word(&file) else {
        return Some(finding.with_advice("Start the path at the plugin's root."));
    };
    // A variable that holds the path may be used elsewhere too, and a script may be started without the root's
    // variable.
    let is_written_out = analysed.step.text.slice(&argument.word.span).contains('/')
        && !analysed.step.text.is_in_script_file();
    let finding = finding.with_advice(format!("Write {replacement}."));
    if !is_written_out {
        return Some(finding);
    }
    Some(finding.with_repair(
        analysed.edit_action([TextEdit::replace(argument.word.span.clone(), replacement)]),
    ))
}
