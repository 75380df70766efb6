//! Whether a hook provably cannot start, which is the only reason for which a repair may keep it from starting.
//!
//! That holds only for the hook's own program or script: the one that its command, not a script, names, with nothing
//! around it that acts, decides or changes where the shell looks. What a script would do is a guess, and never counts.

use std::path::Path;
use std::rc::Rc;

use hookwright_syntax::shell::{
    ChainOperator, Expansion, RedirectKind, SimpleCommand, Statement, Word, WordPartKind,
};

use super::dead_interpreter::usual_name;
use super::{AnalysedHook, AnalysedStep};
use crate::analysis::{ROOT_VARIABLES, Script, ShellSource};
use crate::model::{LauncherNeeds, Repair};

/// Variables that change what a name or a path leads to.
const LOOKUP_VARIABLES: [&str; 6] = [
    "PATH",
    "HOME",
    "BASH_ENV",
    "ENV",
    "CDPATH",
    "CLAUDE_PLUGIN_DATA",
];
/// Commands that do nothing but print.
const PRINT_ONLY_COMMANDS: [&str; 11] = [
    "basename", "cat", "date", "dirname", "echo", "head", "jq", "printf", "pwd", "tail", "tr",
];

impl<'a> AnalysedHook<'a> {
    /// The steps without which the hook does nothing at all: one call with its wrappers, such as `timeout`.
    fn essential_steps(self) -> Vec<AnalysedStep<'a>> {
        let (mut own, mut text) = (Vec::new(), &self.analysis.command);
        while let [call] = self.essential_calls(text)[..] {
            own.extend(self.steps_for_call(call, text));
            // `bash -c TEXT` hands on to that text. With any other option it may read a profile first.
            let Some(shell) = own.last().map(|at| at.step) else {
                break;
            };
            match &shell.inline_code {
                Some(inline) if shell.arguments[1].text() == Some("-c") => text = inline,
                _ => break,
            }
        }
        own.retain(|at| at.step.flow.always_runs);
        own
    }

    /// The calls of `a || b || c`, if the hook's command is nothing more and each names a runtime on PATH.
    fn essential_alternatives(self) -> Vec<AnalysedStep<'a>> {
        let text = &self.analysis.command;
        let steps: Vec<_> = self
            .essential_calls(text)
            .iter()
            .flat_map(|call| self.steps_for_call(call, text))
            .collect();
        let runtime = steps.first().and_then(|first| first.step.runtime());
        let is_alternative = |at: &AnalysedStep| {
            runtime.is_some()
                && at.step.runtime() == runtime
                && !at.step.name().contains(['/', '\\'])
        };
        if steps.iter().all(is_alternative) {
            steps
        } else {
            Vec::new()
        }
    }

    fn essential_calls(self, text: &'a ShellSource) -> Vec<&'a SimpleCommand> {
        let path = self.context.target.variable("PATH").unwrap_or_default();
        let reader = EssentialCallFinder {
            may_change_folder: std::env::split_paths(&path).all(|entry| entry.is_absolute()),
        };
        text.parsed
            .root
            .as_ref()
            .ok()
            .and_then(|root| reader.essential_calls(root))
            .unwrap_or_default()
    }

    fn steps_for_call(self, call: &SimpleCommand, text: &Rc<ShellSource>) -> Vec<AnalysedStep<'a>> {
        self.steps()
            .filter(|at| at.step.span == call.span && Rc::ptr_eq(&at.step.text, text))
            .collect()
    }

    /// Every program and file that the launcher may insist on before it starts this hook.
    pub fn essential_requirements(self) -> Vec<String> {
        let mut needs = Vec::new();
        for at in self.essential_steps() {
            needs.extend(at.step.program.as_ref().map(|program| program.name.clone()));
            needs.extend(
                at.step
                    .script
                    .as_ref()
                    .and_then(|script| at.script_path_for_launcher(script)),
            );
            needs.extend(
                at.step
                    .unresolved_argument
                    .and_then(|index| root_relative_path(&at.step.arguments[index].word)),
            );
        }
        let alternatives = self.essential_alternatives();
        if let [first, _, ..] = alternatives[..] {
            needs.extend(
                first
                    .step
                    .runtime()
                    .map(|runtime| usual_name(runtime).to_owned()),
            );
        }
        needs
    }
}

impl AnalysedStep<'_> {
    pub fn is_essential_step(&self) -> bool {
        self.essential_steps()
            .iter()
            .any(|own| std::ptr::eq(own.step, self.step))
    }

    /// Stops the noise, if this step is the hook's own program.
    pub fn silencing_repair(&self, wanted: LauncherNeeds) -> Option<Repair> {
        self.is_essential_step().then(|| Repair::silence(wanted))
    }

    /// The same for this step and its fallbacks, which are `length` calls in all.
    pub fn silencing_repair_for_chain(
        &self,
        length: usize,
        wanted: LauncherNeeds,
    ) -> Option<Repair> {
        let own = self.essential_alternatives();
        (own.len() == length && std::ptr::eq(own.first()?.step, self.step))
            .then(|| Repair::silence(wanted))
    }

    /// The script's path for `--needs`, if the launcher will make of it what the shell would, in every project.
    pub fn script_path_for_launcher(&self, script: &Script) -> Option<String> {
        let argument = self.script_argument(script);
        let path = argument.text().filter(|path| {
            argument.intended_value.as_deref() == Some(path) && !path.contains('$')
        })?;
        let is_from_home = match argument.word.parts.first().map(|part| &part.kind)? {
            WordPartKind::Home => true,
            WordPartKind::Variable(name, Expansion::Plain) => name == "HOME",
            _ => false,
        };
        let is_fixed = argument
            .word
            .parts
            .iter()
            .skip(usize::from(is_from_home))
            .all(|it| it.literal().is_some());
        if !is_fixed {
            return root_relative_path(&argument.word);
        }
        // bash also looks on PATH for a script whose name has no slash.
        let is_from_session =
            script.relative_path.is_some() && (path.contains('/') || !script.language.is_posix());
        if is_from_session {
            return Some(if path.contains('/') {
                path.into()
            } else {
                format!("./{path}")
            });
        }
        Path::new(path).is_absolute().then(|| path.into())
    }
}

/// A word that is a host's variable and a plain path below it, with the variable in braces.
pub(super) fn root_relative_path(word: &Word) -> Option<String> {
    let (first, rest) = word.parts.split_first()?;
    let WordPartKind::Variable(name, Expansion::Plain) = &first.kind else {
        return None;
    };
    let rest: String = rest
        .iter()
        .map(|part| part.literal())
        .collect::<Option<_>>()?;
    (ROOT_VARIABLES.contains(&name.as_str()) && rest.starts_with('/'))
        .then(|| format!("${{{name}}}{rest}"))
}

struct EssentialCallFinder {
    /// False where PATH has a relative entry, so that `cd` changes what a name leads to.
    may_change_folder: bool,
}

impl EssentialCallFinder {
    /// The one call whose failure ends the statement before anything has happened, or the calls of `a || b`.
    fn essential_calls<'a>(&self, statement: &'a Statement) -> Option<Vec<&'a SimpleCommand>> {
        match statement {
            Statement::Call(call) => self.has_harmless_words(call).then(|| vec![call]),
            Statement::Subshell(inner) => self.essential_calls(inner),
            Statement::Sequence(all) | Statement::Pipeline(all) => {
                let (last, earlier) = all.split_last()?;
                let is_piped = matches!(statement, Statement::Pipeline(_));
                earlier
                    .iter()
                    .all(|it| self.is_side_effect_free(it, is_piped))
                    .then(|| self.essential_calls(last))?
            }
            Statement::Chain(first, rest) => {
                let mut all = [&**first]
                    .into_iter()
                    .chain(rest.iter().map(|(_, next)| next));
                if rest.iter().all(|(link, _)| *link == ChainOperator::And) {
                    self.essential_calls(all.find(|it| !self.is_side_effect_free(it, false))?)
                } else if rest.iter().all(|(link, _)| *link == ChainOperator::Or) {
                    all.map(|it| it.as_call().filter(|call| self.has_harmless_words(call)))
                        .collect()
                } else {
                    None
                }
            }
            _ => None,
        }
    }

    /// Whether it leaves no trace. What it prints does not reach the host if `is_captured`.
    fn is_side_effect_free(&self, statement: &Statement, is_captured: bool) -> bool {
        match statement {
            Statement::Call(call) => {
                let writes = call.redirects.iter().any(|redirect| {
                    matches!(redirect.kind, RedirectKind::Write(_))
                        && redirect.target.literal().as_deref() != Some("/dev/null")
                });
                let is_harmless = match call.name().as_deref() {
                    None => call.words.is_empty(),
                    Some("export") => true,
                    Some("cd") => self.may_change_folder,
                    Some("git") => {
                        is_captured
                            && call.words.get(1).and_then(Word::literal).as_deref()
                                == Some("rev-parse")
                    }
                    Some(name) => is_captured && PRINT_ONLY_COMMANDS.contains(&name),
                };
                is_harmless && !writes && self.has_harmless_words(call)
            }
            Statement::Sequence(all) | Statement::Pipeline(all) => all
                .iter()
                .all(|it| self.is_side_effect_free(it, is_captured)),
            Statement::Chain(first, rest) => {
                self.is_side_effect_free(first, is_captured)
                    && rest
                        .iter()
                        .all(|(_, next)| self.is_side_effect_free(next, is_captured))
            }
            _ => false,
        }
    }

    /// Whether a call's words start nothing that acts, and set nothing that steers the search.
    fn has_harmless_words(&self, call: &SimpleCommand) -> bool {
        let steers =
            |name: &str| LOOKUP_VARIABLES.contains(&name) || ROOT_VARIABLES.contains(&name);
        let assigns_by_env = |word: &Word| {
            let start = word.parts.first().and_then(|part| part.literal());
            start
                .and_then(|start| start.split_once('='))
                .is_some_and(|(name, _)| steers(name))
        };
        let values = call
            .assignments
            .iter()
            .filter_map(|(_, value)| value.as_ref());
        let targets = call.redirects.iter().map(|redirect| &redirect.target);
        !call.assignments.iter().any(|(name, _)| steers(name))
            && !call.words.iter().any(assigns_by_env)
            && call
                .words
                .iter()
                .chain(values)
                .chain(targets)
                .all(|word| self.is_side_effect_free_word(word))
    }

    fn is_side_effect_free_word(&self, word: &Word) -> bool {
        word.parts.iter().all(|part| match &part.kind {
            WordPartKind::CommandSubstitution(inner) => self.is_side_effect_free(inner, true),
            WordPartKind::Variable(_, Expansion::Default(default)) => {
                self.is_side_effect_free_word(default)
            }
            WordPartKind::Variable(_, Expansion::Other) | WordPartKind::Unknown => false,
            _ => true,
        })
    }
}
