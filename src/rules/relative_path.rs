//! A script named from the working directory, which follows the agent's `cd`.

use std::path::{Path, PathBuf};

use super::{At, Scene, rule};
use crate::document::Splice;
use crate::finding::{Finding, Severity};
use crate::hook::{Origin, Working};
use crate::trace::{Failure, Step};

rule!(
    "relative-path",
    Error,
    "A script is named from whatever folder the agent happens to be in"
);

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene.steps().filter_map(of_step).collect()
}

/// Whether a hook that runs in every project names a file that only some of them have, and allows for that.
pub(super) fn is_projects_copy(at: At) -> bool {
    let Some(script) = at
        .step
        .script
        .as_ref()
        .filter(|script| script.relative.is_some())
    else {
        return false;
    };
    let is_other_copy = |step: &Step| {
        step.script
            .as_ref()
            .is_some_and(|other| other.relative.is_none() && other.name() == script.name())
    };
    let is_optional = matches!(at.step.flow.failure, Failure::Handled | Failure::Masked);
    match at.hook.source.holder.origin {
        Origin::Project | Origin::Local => false,
        Origin::User if is_optional && at.is_in_command() => true,
        _ => at.trace.steps.iter().any(is_other_copy),
    }
}

/// The file that a relative path was meant to name.
pub(super) fn intended(at: At) -> Option<PathBuf> {
    if is_projects_copy(at) {
        return None;
    }
    let relative = at
        .step
        .script
        .as_ref()
        .filter(|script| !script.is_tested)?
        .relative
        .as_deref()?;
    let (inventory, holder) = (at.site.inventory, &at.hook.source.holder);
    let beside = |file: &Path| file.parent().map(Path::to_owned);
    let caller = at
        .step
        .parent
        .and_then(|parent| beside(&at.trace.steps[parent].script.as_ref()?.path));
    let folders = match (&holder.plugin, holder.origin) {
        (Some(plugin), _) => [
            Some(plugin.root.clone()),
            caller,
            beside(&at.hook.document().path),
        ],
        (_, Origin::User) => [
            Some(inventory.home.clone()),
            Some(inventory.folder.clone()),
            caller,
        ],
        _ => [
            Some(inventory.project.clone()),
            caller,
            beside(&at.hook.document().path),
        ],
    };
    let candidates = folders
        .into_iter()
        .flatten()
        .map(|folder| folder.join(relative).components().collect());
    candidates
        .into_iter()
        .find(|path: &PathBuf| at.site.files.is_file(path))
}

fn of_step(at: At) -> Option<Finding> {
    let (path, script) = (intended(at)?, at.step.script.as_ref()?);
    let (relative, word) = (script.relative.as_deref()?, &at.word_of(script).word);
    let works_here = script.bytes.is_some();
    let is_in_plugin = at.hook.plugin().is_some();
    let working = at.trace.launch.working;
    if works_here
        && working == Working::InProject
        && at.hook.source.holder.origin == Origin::Project
    {
        return None;
    }
    let message = if works_here && !is_in_plugin && working != Working::WithAgent {
        format!(
            "{relative} is looked for in the folder where {} was started, so the hook fails in any other.",
            at.site.host.title()
        )
    } else if works_here && !is_in_plugin {
        format!(
            "{relative} is looked for in the agent's current folder, so the hook fails once the agent has left this one."
        )
    } else {
        format!(
            "{relative} is looked for in the agent's current folder, but it lies in {}.",
            path.parent()?.display()
        )
    };
    let spelt = spell(at, relative, &path).filter(|_| word.literal().is_some());
    let advice = spelt
        .as_ref()
        .map_or("Write its full path.".into(), |spelt| {
            format!("Write {spelt}.")
        });
    let edit = spelt.and_then(|spelt| at.edit([Splice::replace(word.span.clone(), spelt)]));
    // A plugin's hook may mean the project's file of the same name, unless the plugin is itself the project.
    let is_doubtful = works_here
        && (!is_in_plugin || at.site.files.real(&script.path) != at.site.files.real(&path));
    Some(
        at.finding(&RULE, &word.span, message)
            .advise(advice)
            .only(Severity::Warning, is_doubtful)
            .repair(edit),
    )
}

/// The path as a word that holds on every machine.
fn spell(at: At, relative: &str, path: &Path) -> Option<String> {
    let slashed = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let text = slashed(path);
    let below_home = text.strip_prefix(&slashed(&at.site.inventory.home));
    match at.hook.source.holder.origin {
        // The user's hook runs in every project, and one that has such a file must go on running its own.
        Origin::User => {
            let relative = relative.trim_start_matches("./");
            let folder = below_home?.strip_suffix(relative)?.strip_suffix('/')?;
            let is_plain = |text: &str| {
                text.chars()
                    .all(|c| c.is_alphanumeric() || "/._-@".contains(c))
            };
            (at.step.text.is_posix() && is_plain(relative) && is_plain(folder)).then(|| {
                format!("\"$([ -e ./{relative} ] && echo . || echo \"$HOME{folder}\")/{relative}\"")
            })
        }
        // With no variable for the project, only git knows where it is on another machine.
        Origin::Project if at.trace.launch.roots.is_empty() && !at.step.text.is_posix() => None,
        Origin::Project if at.trace.launch.roots.is_empty() => {
            let root = at
                .site
                .inventory
                .project
                .ancestors()
                .find(|up| at.site.files.exists(&up.join(".git")))?;
            let rest = text
                .strip_prefix(&slashed(root))
                .filter(|rest| !rest.contains(['"', '$', '`']))?;
            Some(format!("\"$(git rev-parse --show-toplevel){rest}\""))
        }
        _ if at.anchored(&text).is_some() => at.spell_from_root(path),
        _ if at.step.text.dialect.is_some() && at.hook.plugin().is_none() => {
            at.quoted(format!("${{HOME}}{}", below_home?))
        }
        _ => None,
    }
}
