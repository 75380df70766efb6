//! A package runner or a version manager's shim that the launcher could skip on this machine.

use hookwright_protocol::Os;
use hookwright_run::launch::fast_start::{ALWAYS_SHIMMED, Detour};

use super::rule::RULE;
use crate::analysis::behaviour::{Fact, FactKind};
use crate::model::{Finding, LauncherNeeds};
use crate::rules::context::{AnalysedHook, AnalysedStep};

/// One finding for a hook, about its slowest detour. The one repair serves them all.
pub(super) fn check(analysed: AnalysedHook) -> Option<Finding> {
    let hook = analysed.hook;
    let is_waited_for = !hook.is_async() && !hook.is_switched_off();
    if analysed.is_for_author() || !is_waited_for || looks_beside_program(analysed) {
        return None;
    }
    let in_steps = analysed.steps().filter_map(|step| {
        let words = words_of_step(step)?;
        let (detour, message) = describe(analysed, &words)?;
        Some((detour, step.finding(&RULE, step.first_word_span(), message)))
    });
    let in_code = analysed.facts().filter_map(|fact| {
        let (detour, message) = describe(analysed, &words_of_fact(analysed, fact)?)?;
        Some((detour, analysed.finding_at(&RULE, &fact.place, message)))
    });
    let (detour, finding) = in_steps.chain(in_code).min_by_key(|(detour, _)| *detour)?;
    let needs = LauncherNeeds {
        fast_start: true,
        ..LauncherNeeds::default()
    };
    Some(finding.with_cause(cause(detour)).with_repair(Some(needs)))
}

/// The detour that a finding is about, if it is one that the launcher could skip.
pub fn detour_of(finding: &Finding) -> Option<Detour> {
    let own = finding
        .cause
        .as_ref()
        .filter(|_| finding.rule.id == RULE.id)?;
    Detour::ALL
        .into_iter()
        .find(|detour| cause(*detour) == *own)
}

/// Whether the step is a package runner that the launcher would skip.
pub(super) fn skips_runner(analysed: AnalysedStep) -> bool {
    let skipped = words_of_step(analysed).map_or_else(Vec::new, |it| skippable(*analysed, &it));
    skipped.iter().any(|detour| detour.is_package_runner()) && !looks_beside_program(*analysed)
}

fn cause(detour: Detour) -> String {
    format!("{} slows each start", detour.as_str())
}

fn skippable(analysed: AnalysedHook, words: &[String]) -> Vec<Detour> {
    let project = &analysed.context.inventory.project;
    analysed.context.target.skippable_detours(words, project)
}

/// The slowest detour that the launcher would skip for this call, and the finding's message.
fn describe(analysed: AnalysedHook, words: &[String]) -> Option<(Detour, String)> {
    let detour = skippable(analysed, words).into_iter().min()?;
    let name = detour.as_str();
    let message = if detour.is_package_runner() {
        format!(
            "Each run of this hook waits for `{name}` to find `{}`, which is on this machine already.",
            words.last()?
        )
    } else {
        format!(
            "Each run of this hook waits for {name} to choose the version of `{}`.",
            words.first()?
        )
    };
    Some((detour, message))
}

/// The call that a step makes, if the launcher would get to decide on it.
fn words_of_step(analysed: AnalysedStep) -> Option<Vec<String>> {
    let step = analysed.step;
    let program = step.program.as_ref()?;
    if program.is_path_unknown || program.status.is_fault() {
        return None;
    }
    let name = program.name.as_str();
    let is_bare = !name.contains(['/', '\\']);
    let is_on_path_shim = has_path_shims(*analysed)
        && is_bare
        && (ALWAYS_SHIMMED.contains(&name) || (analysed.is_in_command() && !program.is_shebang));
    let is_direct = || (is_bare || !program.is_shebang) && analysed.is_launched_directly();
    if !is_on_path_shim && !is_direct() {
        return None;
    }
    let arguments = step.arguments.iter().skip(1);
    Some(deciding_words(name, arguments.map_while(|it| it.text())))
}

/// The call that a script in another language makes.
fn words_of_fact(analysed: AnalysedHook, fact: &Fact) -> Option<Vec<String>> {
    let FactKind::Starts { words, has_shell } = &fact.kind else {
        return None;
    };
    let words: Vec<_> = if *has_shell {
        words.iter().flat_map(|it| it.split_whitespace()).collect()
    } else {
        words.iter().map(String::as_str).collect()
    };
    let (name, arguments) = words.split_first()?;
    (has_path_shims(analysed) && ALWAYS_SHIMMED.contains(name))
        .then(|| deciding_words(name, arguments.iter().copied()))
}

fn has_path_shims(analysed: AnalysedHook) -> bool {
    analysed.context.target.os() != Os::Windows
}

/// A program's name and, for a runner, its words up to the tool. `heal` stores them, so they hold no value of an option
/// and nothing that the tool is given.
fn deciding_words<'a>(name: &str, arguments: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut words = vec![name.to_owned()];
    if Detour::package_runner(name).is_none() {
        return words;
    }
    for word in arguments {
        match word.split_once('=') {
            Some((option, _)) if word.starts_with('-') => words.push(format!("{option}=")),
            _ => words.push(word.to_owned()),
        }
        if !word.starts_with('-') && word != "exec" {
            break;
        }
    }
    words
}

/// Whether a script seems to take the folder of a program that it has looked up, as `dirname "$(command -v npx)"` does.
/// It would get the folder of the launcher's own script for that name.
fn looks_beside_program(analysed: AnalysedHook) -> bool {
    let is_shimmed = |name: &str| ALWAYS_SHIMMED.contains(&name);
    if !analysed
        .analysis
        .lookups
        .iter()
        .any(|it| is_shimmed(&it.name))
    {
        return false;
    }
    analysed.analysis.steps.iter().any(|step| {
        let text = step.text.text.get(step.span.clone()).unwrap_or_default();
        let text = text.to_ascii_lowercase();
        matches!(step.name(), "dirname" | "readlink" | "realpath")
            && (ALWAYS_SHIMMED.iter().any(|name| text.contains(name)) || text.contains("$py"))
    })
}
