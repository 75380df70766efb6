//! Whether a hook provably cannot start, which is the only reason for which a repair may keep it from starting.
//!
//! That holds only for the hook's own program or script: the one that its command, not a script, names, with nothing
//! around it that acts, decides or changes where the shell looks. What a script would do is a guess, and never counts.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::keys::variable::ROOTS;
use hookwright_protocol::wrapped::SuppliedProgram;
use hookwright_syntax::shell::{Expansion, SimpleCommand, Word, WordPartKind};

use super::essential_calls::EssentialCallFinder;
use super::interpreter::usual_name;
use crate::analysis::{Script, ShellSource};
use crate::model::{LauncherNeeds, Repair};
use crate::rules::context::{AnalysedHook, AnalysedStep};

impl<'a> AnalysedHook<'a> {
    /// The steps without which the hook does nothing at all: one call with its wrappers, such as `timeout`.
    fn essential_steps(self) -> Vec<AnalysedStep<'a>> {
        let mut own = Vec::new();
        let mut text = &self.analysis.command;
        while let [call] = self.essential_calls(text)[..] {
            own.extend(self.steps_for_call(call, text));
            // `bash -c TEXT` hands on to that text. With any other option it may read a profile first.
            let Some(shell) = own.last().map(|analysed| analysed.step) else {
                break;
            };
            match &shell.inline_code {
                Some(inline) if shell.arguments[1].text() == Some("-c") => text = inline,
                _ => break,
            }
        }
        own.retain(|analysed| analysed.step.flow.always_runs);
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
        let is_alternative = |analysed: &AnalysedStep| {
            runtime.is_some()
                && analysed.step.runtime() == runtime
                && !analysed.step.name().contains(['/', '\\'])
        };
        if steps.iter().all(is_alternative) {
            steps
        } else {
            Vec::new()
        }
    }

    fn essential_calls(self, text: &'a ShellSource) -> Vec<&'a SimpleCommand> {
        let path = self.context.target.variable("PATH").unwrap_or_default();
        let finder = EssentialCallFinder {
            may_change_folder: std::env::split_paths(&path).all(|entry| entry.is_absolute()),
        };
        text.parsed
            .root
            .as_ref()
            .ok()
            .and_then(|root| finder.essential_calls(root))
            .unwrap_or_default()
    }

    fn steps_for_call(self, call: &SimpleCommand, text: &Rc<ShellSource>) -> Vec<AnalysedStep<'a>> {
        self.steps()
            .filter(|analysed| {
                analysed.step.span == call.span && Rc::ptr_eq(&analysed.step.text, text)
            })
            .collect()
    }

    /// Every program and file that the launcher may insist on before it starts this hook.
    pub fn essential_requirements(self) -> Vec<String> {
        let mut needs = Vec::new();
        for analysed in self.essential_steps() {
            needs.extend(
                analysed
                    .step
                    .program
                    .as_ref()
                    .map(|program| program.name.clone()),
            );
            needs.extend(
                analysed
                    .step
                    .script
                    .as_ref()
                    .and_then(|script| analysed.script_path_for_launcher(script)),
            );
            needs.extend(
                analysed
                    .step
                    .unresolved_argument
                    .and_then(|index| root_relative_path(&analysed.step.arguments[index].word)),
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

    /// What makes `name`, this step's program, work behind the launcher. Only the hook's own program may be required.
    pub fn launcher_needs_for(&self, name: &str) -> LauncherNeeds {
        if !self.is_essential_step() {
            LauncherNeeds::find(name)
        } else if name == "python3" {
            LauncherNeeds::supply(SuppliedProgram::Python3)
        } else {
            LauncherNeeds::needs(name)
        }
    }

    /// A repair that keeps the hook from starting, and so from failing at each event, if this step is its own program.
    pub fn silencing_repair(&self, needs: LauncherNeeds) -> Option<Repair> {
        self.is_essential_step().then(|| Repair::silence(needs))
    }

    /// A silencing repair for this step and its fallbacks, which are `length` calls in all.
    pub fn silencing_repair_for_chain(
        &self,
        length: usize,
        needs: LauncherNeeds,
    ) -> Option<Repair> {
        let own = self.essential_alternatives();
        (own.len() == length && std::ptr::eq(own.first()?.step, self.step))
            .then(|| Repair::silence(needs))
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
            .all(|part| part.literal().is_some());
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
fn root_relative_path(word: &Word) -> Option<String> {
    let (first, rest) = word.parts.split_first()?;
    let WordPartKind::Variable(name, Expansion::Plain) = &first.kind else {
        return None;
    };
    let rest: String = rest
        .iter()
        .map(|part| part.literal())
        .collect::<Option<_>>()?;
    (ROOTS.contains(&name.as_str()) && rest.starts_with('/')).then(|| format!("${{{name}}}{rest}"))
}
