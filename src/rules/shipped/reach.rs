//! `missing-script`: a script that its author has, and that users will not.

use std::path::{Component, Path, PathBuf};

use hookwright_run::machine::Os;

use crate::document::Splice;
use crate::finding::{Finding, Severity};
use crate::hook::Origin;
use crate::machine::Described;
use crate::rules::missing_script::{RULE, is_build_product, is_placeholder};
use crate::rules::{At, Scene, installed_path, relative_path};
use crate::trace::{Argument, Script};

/// Below these lie the folders of one person or one container.
const PERSONAL: [&str; 5] = ["/Users/", "/home/", "/root/", "/workspaces/", "/workspace/"];

pub(super) fn judge(scene: &Scene) -> Vec<Finding> {
    let of_step = |at: At| {
        let script = at.step.script.as_ref();
        own_path(at).or_else(|| placeholder(at)).or_else(|| {
            let script = script.filter(|script| !script.is_tested)?;
            wrong_case(at, script)
                .or_else(|| outside(at, script))
                .or_else(|| ignored(at, script))
                .or_else(|| unshipped(at, script))
        })
    };
    scene.steps().filter_map(of_step).collect()
}

/// Whether a script is absent only because it lies on the user's side, or for a cause that is reported here.
pub(in crate::rules) fn explains_absence(at: At, script: &Script) -> bool {
    at.site.machine.system().is_some()
        && (script.path.starts_with(Described::home())
            || recased(at, script).is_some()
            || own_path(at).is_some()
            || placeholder(at).is_some())
}

/// The word that names the code: the script's, or else the first that looks like one.
pub(in crate::rules) fn code_word<'a>(at: At<'a>) -> Option<&'a Argument> {
    let is_path = |argument: &&Argument| {
        argument
            .meant
            .as_deref()
            .is_some_and(|word| word.contains('/'))
    };
    let is_interpreter =
        at.step.runtime().is_some() || matches!(at.step.name(), "sh" | "." | "source" | "bun");
    let is_flag = |argument: &&Argument| argument.text().is_some_and(|word| word.starts_with('-'));
    let has_code = at.step.has_argument("-c") || at.step.has_argument("-e");
    match &at.step.script {
        Some(script) => Some(at.word_of(script)),
        None if is_interpreter => at
            .step
            .arguments
            .iter()
            .skip(1)
            .find(|word| !is_flag(word) && !has_code)
            .filter(is_path),
        None => at.step.arguments.first().filter(is_path),
    }
}

/// The plugin's folder, or else the project's.
fn root<'a>(at: At<'a>) -> &'a Path {
    at.hook
        .plugin()
        .map_or(&at.site.inventory.project, |plugin| &plugin.root)
}

/// Local settings, and the user's own settings, skills and agents, which belong to no project that is here.
fn is_for_one_machine(at: At) -> bool {
    let origin = at.hook.source.holder.origin;
    let is_outside_project =
        at.hook.plugin().is_none() && at.site.inventory.project == Described::project();
    matches!(origin, Origin::Local | Origin::User) || (is_outside_project && !origin.is_settings())
}

fn placeholder(at: At) -> Option<Finding> {
    let word = code_word(at).filter(|_| {
        at.step
            .script
            .as_ref()
            .is_none_or(|script| script.bytes.is_none())
    })?;
    let path = word.meant.as_deref().filter(|path| is_placeholder(path))?;
    let message = format!(
        "{path} holds a placeholder. The hook works only once an installer has filled it in."
    );
    Some(
        at.finding(&RULE, &word.word.span, message)
            .only(Severity::Note, true),
    )
}

/// A path that is written out in full, and leads to its author's own folders.
fn own_path(at: At) -> Option<Finding> {
    if is_for_one_machine(at) {
        return None;
    }
    let word = code_word(at)?;
    let path = word
        .word
        .literal()
        .and(word.meant.as_deref())
        .filter(|path| !is_placeholder(path))?;
    let is_inside = Path::new(path).is_absolute() && Path::new(path).starts_with(root(at));
    let without_drive = path
        .get(1..)
        .and_then(|rest| rest.strip_prefix(':'))
        .unwrap_or(path);
    let is_personal = PERSONAL.iter().any(|top| without_drive.starts_with(top))
        || (path.starts_with("/opt/homebrew/") && at.site.machine.os() != Os::Macos);
    let is_looked_for = at.step.text.text.matches(path).count() > 1 && !at.step.flow.is_certain;
    if !(is_inside || is_personal)
        || installed_path::intended(at).is_some()
        || is_looked_for
        || !word.literal_roots.is_empty()
        || at.step.text.slice(&word.word.span).contains('$')
    {
        return None;
    }
    let spelt = if is_inside {
        at.anchored(path).and_then(|path| at.quoted(path))
    } else {
        None
    };
    let advice = spelt.as_ref().map_or(
        "Ship the script, and name it from the plugin's or the project's folder.".into(),
        |spelt| format!("Write {spelt}."),
    );
    let edit = spelt.and_then(|spelt| at.edit([Splice::replace(word.word.span.clone(), spelt)]));
    let finding = at.finding(
        &RULE,
        &word.word.span,
        "This path is that of one machine, so others do not find the file.",
    );
    // A team may well share one container, in which the project has that path.
    let may_be_shared = path.starts_with("/workspace") && at.hook.plugin().is_none();
    Some(
        finding
            .advise(advice)
            .only(Severity::Warning, may_be_shared || !at.step.flow.is_certain)
            .repair(edit),
    )
}

/// Each name in the script's path whose capitals are not the file's, with the right one.
fn recased(at: At, script: &Script) -> Option<Vec<(String, String)>> {
    let (mut folder, mut wrong) = (root(at).to_owned(), Vec::new());
    for part in script.path.strip_prefix(root(at)).ok()?.components() {
        let Component::Normal(name) = part else {
            folder.push(part);
            continue;
        };
        let entries = at.site.files.list(&folder);
        let exact = folder.join(name);
        let right = match entries
            .iter()
            .any(|entry| entry.as_os_str() == exact.as_os_str())
        {
            true => name,
            false => entries
                .iter()
                .filter_map(|entry| entry.file_name())
                .find(|own| own.eq_ignore_ascii_case(name))?,
        };
        if right != name {
            wrong.push((name.to_str()?.to_owned(), right.to_str()?.to_owned()));
        }
        folder.push(right);
    }
    (!wrong.is_empty()).then_some(wrong)
}

fn wrong_case(at: At, script: &Script) -> Option<Finding> {
    let wrong = (at.site.machine.os() == Os::Linux).then(|| recased(at, script))??;
    let span = &at.word_of(script).word.span;
    let written = at.step.text.slice(span);
    let splice = |(name, right): &(String, String)| {
        let start = span.start
            + written
                .find(name.as_str())
                .filter(|_| written.matches(name.as_str()).count() == 1)?;
        Some(Splice::replace(start..start + name.len(), right))
    };
    let edit = wrong
        .iter()
        .map(splice)
        .collect::<Option<Vec<_>>>()
        .and_then(|splices| at.edit(splices));
    let (name, right) = &wrong[0];
    let message = format!(
        "The name is `{right}`, not `{name}`. Capitals count on Linux, so the script is not found."
    );
    Some(
        at.finding(&RULE, span, message)
            .advise(format!("Write `{right}`."))
            .repair(edit),
    )
}

/// Installing copies the plugin's folder and nothing else.
fn outside(at: At, script: &Script) -> Option<Finding> {
    let plugin = at
        .hook
        .plugin()
        .filter(|plugin| script.bytes.is_some() && script.path.starts_with(&plugin.root))?;
    if at.site.files.real(&script.path).starts_with(&plugin.root) {
        return None;
    }
    let mut plain = PathBuf::new();
    for part in script.path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    let is_link = plain.starts_with(&plugin.root);
    let how = if is_link {
        "is a link to a file"
    } else {
        "lies"
    };
    let message = format!(
        "{} {how} outside the plugin's folder, which is all that an install copies.",
        script.name()
    );
    let finding = at
        .finding(&RULE, &at.word_of(script).word.span, message)
        .advise("Put the file itself into the plugin.");
    // An install may follow a link.
    Some(finding.only(Severity::Warning, is_link || !at.step.flow.is_certain))
}

fn ignored(at: At, script: &Script) -> Option<Finding> {
    let (files, origin) = (at.site.files, at.hook.source.holder.origin);
    let is_received =
        || origin != Origin::Local && files.ignored_by(&at.hook.document().path).is_none();
    let list = script
        .bytes
        .as_ref()
        .and_then(|_| files.ignored_by(&script.path))
        .filter(|_| is_received())?;
    let message = format!(
        "{} is ignored by {}, so nobody who clones this repository has it.",
        script.name(),
        list.display()
    );
    let finding = at.finding(&RULE, &at.word_of(script).word.span, message);
    let below_root = script
        .path
        .strip_prefix(root(at))
        .unwrap_or(&script.path)
        .to_string_lossy()
        .replace('\\', "/");
    let finding = finding
        .advise("Commit it (git add --force), unless a build step or a package delivers it.");
    Some(finding.only(
        Severity::Warning,
        is_build_product(&below_root) || !at.step.flow.is_certain,
    ))
}

/// A plugin that names a script from the working directory, and has none of that name itself.
fn unshipped(at: At, script: &Script) -> Option<Finding> {
    let relative = script
        .relative
        .as_deref()
        .filter(|_| at.hook.plugin().is_some() && at.step.flow.is_certain)?;
    let message = format!(
        "{relative} is not in the plugin, so the hook works only in a project that has such a file."
    );
    let finding = at
        .finding(&RULE, &at.word_of(script).word.span, message)
        .advise("Ship the script, or test for it first.");
    relative_path::intended(at)
        .is_none()
        .then(|| finding.only(Severity::Warning, true))
}
