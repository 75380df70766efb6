//! A script that is not there.

mod other_folder;

use std::path::Path;
use std::rc::Rc;

use super::{At, Scene, dead_interpreter, installed_path, relative_path, rule, shipped};
use crate::document::{Place, Splice};
use crate::finding::{Action, Finding, Severity, Wanted};
use crate::hook::DefectKind;
use crate::script::{Expansion, Part, PartKind};
use crate::trace::{Failure, ROOTS, Script, Start};

rule!(
    "missing-script",
    Error,
    "The script that the hook runs does not exist"
);

const BUILD_FOLDERS: [&str; 7] = [
    "dist",
    "build",
    "out",
    "target",
    "node_modules",
    ".venv",
    "venv",
];
/// What code page 1252 has at 0x80 to 0x9F.
const CP1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

pub fn judge(scene: &Scene) -> Vec<Finding> {
    let missing = scene
        .steps()
        .filter_map(|at| Some((at, at.step.script.as_ref().filter(|s| s.bytes.is_none())?)));
    let is_ours = |(at, script): &(At, &Script)| {
        relative_path::intended(*at).is_none()
            && dead_interpreter::moved_program(*at).is_none()
            && installed_path::intended(*at).is_none()
            && !is_made_first(*at, script)
            && !is_misshapen(*at)
            && !shipped::explains_absence(*at, script)
    };
    missing
        .filter(is_ours)
        .map(|(at, script)| of_script(at, script))
        .chain(scene.steps().filter_map(foreign_root))
        .chain(scene.steps().filter_map(other_folder::from_subfolder))
        .chain(scene.steps().filter_map(link_as_text))
        .chain(scene.steps().filter_map(installed_path::finding))
        .collect()
}

/// A whole command line that stands where a program belongs is `invalid-entry`'s to report.
fn is_misshapen(at: At) -> bool {
    let is_own = |place: &Place| {
        place.file == at.hook.document().path && at.hook.handler.span.contains(&place.span.start)
    };
    let defects = &at.site.inventory.defects;
    at.step.text.dialect.is_none()
        && defects
            .iter()
            .any(|it| it.kind == DefectKind::Unstartable && is_own(&it.place))
}

/// An earlier step that names the same path, such as a download, may create it.
fn is_made_first(at: At, script: &Script) -> bool {
    let earlier = at
        .trace
        .steps
        .iter()
        .take_while(|step| !std::ptr::eq(*step, at.step));
    let earlier = earlier.filter(|step| {
        step.script.is_none() && !matches!(step.name(), "[" | "[[" | "test" | "echo")
    });
    let mut words = earlier.flat_map(|step| {
        step.arguments
            .iter()
            .chain(step.redirects.iter().map(|(_, to)| to))
    });
    words.any(|word| word.meant == at.word_of(script).meant)
}

fn of_script(at: At, script: &Script) -> Finding {
    let (argument, flow) = (at.word_of(script), at.step.flow);
    let path = argument.meant.as_deref().unwrap_or_default();
    let is_optional = script.start == Start::Sourced
        && matches!(flow.failure, Failure::Masked | Failure::Handled);
    if script.is_tested
        || is_optional
        || is_spare_copy(at, script)
        || relative_path::is_projects_copy(at)
    {
        let message =
            format!("{path} does not exist. The hook allows for that, and does without it.");
        return at
            .finding(&RULE, &argument.word.span, message)
            .only(Severity::Note, true);
    }
    let finding = at.finding(
        &RULE,
        &argument.word.span,
        format!("{path} does not exist, so this hook cannot do its job."),
    );
    if let Some(edit) = ungarbled(at, script) {
        return finding
            .advise("An installer has garbled the accented letters in this path. Type them again.")
            .repair(Some(edit));
    }
    // A plugin fills its data folder itself, at the first start.
    let is_made_later = at
        .hook
        .plugin()
        .is_some_and(|plugin| script.path.starts_with(&plugin.data));
    let is_built_later =
        at.is_for_author() && at.anchored(path).as_deref().is_some_and(is_build_product);
    let is_doubtful = argument.is_guess()
        || is_made_later
        || is_built_later
        || (at.step.text.is_script() && !flow.is_certain);
    let is_checked_at_launch =
        at.is_launched_directly() && (script.start == Start::Direct || at.step.runtime().is_some());
    let finding = finding
        .advise(other_folder::in_main_checkout(at, script).unwrap_or_else(|| advice(at, path)));
    if is_doubtful {
        return finding.only(Severity::Warning, true);
    }
    let wanted = if is_checked_at_launch {
        Some(Wanted::default())
    } else {
        at.path_at_launch(script).map(Wanted::needs)
    };
    finding.repair(wanted.and_then(|wanted| at.silenced(wanted)))
}

/// Whether the step stands after the `||` of one that does start, as in "the project's copy, else mine".
fn is_spare_copy(at: At, script: &Script) -> bool {
    let first = at
        .step
        .fallback_of
        .and_then(|index| at.trace.steps[index].script.as_ref());
    first.is_some_and(|first| first.bytes.is_some() && first.name() == script.name())
}

fn link_as_text(at: At) -> Option<Finding> {
    let script = at
        .step
        .script
        .as_ref()
        .filter(|script| script.is_link_as_text)?;
    let message = format!(
        "{} is a link, but git has checked it out as a text file, so it does not run.",
        script.name()
    );
    let finding = at.finding(&RULE, &at.word_of(script).word.span, message);
    Some(finding.advise(
        "Name the link's target in the hook. Or allow links (on Windows: Developer Mode), run \
         `git config core.symlinks true`, and check the file out again.",
    ))
}

/// A path below a folder that another host names to its hooks, and this one does not.
fn foreign_root(at: At) -> Option<Finding> {
    let launch = &at.trace.launch;
    let is_judged = at.is_in_command() && (launch.pastes_roots || at.hook.plugin().is_some());
    let is_unset = |part: &Part| {
        at.trace
            .unset_reads
            .iter()
            .any(|read| Rc::ptr_eq(&read.text, &at.step.text) && read.span == part.span)
    };
    let started = if at.step.runtime().is_some() { 2 } else { 1 };
    let (name, part, rest) = at
        .step
        .arguments
        .iter()
        .take(started)
        .filter(|_| is_judged)
        .find_map(|argument| {
            let [part, next, ..] = &argument.word.parts[..] else {
                return None;
            };
            let PartKind::Variable(name, Expansion::Plain) = &part.kind else {
                return None;
            };
            let rest = next.literal().filter(|rest| rest.starts_with('/'))?;
            (ROOTS.contains(&name.as_str()) && is_unset(part)).then_some((name, part, rest))
        })?;
    let message = format!(
        "{} does not set ${name} for this hook, so its script is not found.",
        at.site.host.title()
    );
    let finding = at
        .finding(&RULE, &part.span, message)
        .only(Severity::Warning, !at.step.flow.is_certain);
    // A plugin's first root is its own folder.
    let own = launch
        .roots
        .first()
        .filter(|_| at.hook.plugin().is_some() && !name.ends_with("_DIR"));
    Some(match own.map(|(own, _)| format!("${{{own}}}")) {
        Some(own) => finding
            .advise(format!("Write {own}."))
            .repair(at.edit([Splice::replace(part.span.clone(), own)])),
        None => finding
            .advise("Write the script's full path.")
            .repair(at.silenced(Wanted::needs(format!("${{{name}}}{rest}")))),
    })
}

/// `__SCRIPTS_DIR__`, `{{ROOT}}`, `/path/to/` and their like.
pub(super) fn is_placeholder(path: &str) -> bool {
    let is_token = |part: &str| {
        part.len() > 4
            && part.starts_with("__")
            && part.ends_with("__")
            && !part.contains(char::is_lowercase)
    };
    let is_variable_name = |first: &str| {
        first.contains('_') && first.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    };
    path.split('/').any(is_token)
        || path
            .split_once('/')
            .is_some_and(|(first, _)| is_variable_name(first))
        || path.contains("{{")
        || path.contains("/path/to/")
        || path.contains('<')
}

pub(super) fn is_build_product(path: &str) -> bool {
    path.split('/').any(|part| BUILD_FOLDERS.contains(&part))
}

fn advice(at: At, path: &str) -> String {
    let below_root = at.anchored(path).unwrap_or_else(|| path.into());
    match at.hook.plugin() {
        _ if is_placeholder(path) => {
            "This path is a placeholder that an installer should have filled in. Run that installer.".into()
        }
        _ if is_build_product(&below_root) => {
            "It looks like the product of a build or install step that has not been run.".into()
        }
        _ if at.is_for_author() => "Add the script, or correct the path.".into(),
        Some(_) => "Install the plugin again. If the file is still missing, tell the plugin's author.".into(),
        None => "Correct the path, or remove the hook.".into(),
    }
}

/// Undoes UTF-8 that was read as code page 1252 and saved again, if that names a real file.
fn ungarbled(at: At, script: &Script) -> Option<Action> {
    let decode = |text: &str| {
        let byte = |c: char| {
            CP1252
                .chars()
                .position(|known| known == c)
                .map(|at| 0x80 + at as u8)
                .or(u8::try_from(c).ok())
        };
        String::from_utf8(text.chars().map(byte).collect::<Option<_>>()?)
            .ok()
            .filter(|decoded| decoded != text)
    };
    let span = &at.word_of(script).word.span;
    let is_there = at.site.files.is_file(Path::new(&decode(
        script.path.to_str().filter(|path| !path.is_ascii())?,
    )?));
    is_there.then(|| {
        at.edit([Splice::replace(
            span.clone(),
            decode(at.step.text.slice(span))?,
        )])
    })?
}
