//! A script named from the working directory, which follows the agent's `cd`.

use std::path::{Path, PathBuf};

use super::{At, Scene, rule};
use crate::document::Splice;
use crate::finding::{Finding, Severity};
use crate::hook::{Origin, Working};

rule!("relative-path", Error, "A script is named from whatever folder the agent happens to be in");

pub fn judge(scene: &Scene) -> Vec<Finding> {
    scene.steps().filter_map(of_step).collect()
}

/// The file that a relative path was meant to name.
pub(super) fn intended(at: At) -> Option<PathBuf> {
    let relative = at.step.script.as_ref().filter(|script| !script.is_tested)?.relative.as_deref()?;
    let (inventory, holder) = (at.site.inventory, &at.hook.source.holder);
    let beside = |file: &Path| file.parent().map(Path::to_owned);
    let caller = at.step.parent.and_then(|parent| beside(&at.trace.steps[parent].script.as_ref()?.path));
    let folders = match (&holder.plugin, holder.origin) {
        (Some(plugin), _) => [Some(plugin.root.clone()), caller, beside(&at.hook.document().path)],
        (_, Origin::User) => [Some(inventory.home.clone()), Some(inventory.folder.clone()), caller],
        _ => [Some(inventory.project.clone()), caller, beside(&at.hook.document().path)],
    };
    let candidates = folders.into_iter().flatten().map(|folder| folder.join(relative).components().collect());
    candidates.into_iter().find(|path: &PathBuf| at.site.files.is_file(path))
}

fn of_step(at: At) -> Option<Finding> {
    let (path, script) = (intended(at)?, at.step.script.as_ref()?);
    let (relative, word) = (script.relative.as_deref()?, &at.word_of(script).word);
    let works_here = script.bytes.is_some();
    let is_in_plugin = at.hook.plugin().is_some();
    let working = at.trace.launch.working;
    if works_here && working == Working::InProject && at.hook.source.holder.origin == Origin::Project {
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
    let spelt = spell(at, &path).filter(|_| word.literal().is_some());
    let advice = spelt.as_ref().map_or("Write its full path.".into(), |spelt| format!("Write {spelt}."));
    let edit = spelt.and_then(|spelt| at.edit([Splice::replace(word.span.clone(), spelt)]));
    // A plugin's hook may mean the project's file of the same name, unless the plugin is itself the project.
    let is_doubtful =
        works_here && (!is_in_plugin || at.site.files.real(&script.path) != at.site.files.real(&path));
    Some(
        at.finding(&RULE, &word.span, message)
            .advise(advice)
            .only(Severity::Warning, is_doubtful)
            .repair(edit),
    )
}

/// The path as a word that holds on every machine.
fn spell(at: At, path: &Path) -> Option<String> {
    let slashed = |path: &Path| path.to_string_lossy().replace('\\', "/");
    let (path, has_shell) = (slashed(path), at.step.text.dialect.is_some());
    let from_home = || Some(format!("${{HOME}}{}", path.strip_prefix(&slashed(&at.site.inventory.home))?));
    let spelt = match at.hook.source.holder.origin {
        Origin::User => from_home().filter(|_| has_shell)?,
        // With no variable for the project, only git knows where it is on another machine.
        Origin::Project if at.trace.launch.roots.is_empty() => {
            let root =
                at.site.inventory.project.ancestors().find(|up| at.site.files.exists(&up.join(".git")))?;
            let rest = path.strip_prefix(&slashed(root)).filter(|rest| !rest.contains(['"', '$', '`']))?;
            return Some(format!("\"$(git rev-parse --show-toplevel){rest}\""));
        }
        _ => {
            at.anchored(&path).or_else(|| from_home().filter(|_| has_shell && at.hook.plugin().is_none()))?
        }
    };
    let is_plain = !spelt[1..].contains(['"', '$', '`']);
    is_plain.then(|| if has_shell { format!("\"{spelt}\"") } else { spelt })
}
