//! One hook and one step as a rule sees them, with the ways to make findings and repairs for them.

use std::ops::Deref;
use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_run::launch::is_simple;
use hookwright_run::runtime::Environment;
use hookwright_syntax::document::{Location, Span, TextEdit};

use crate::analysis::behaviour::{Behaviour, Fact, Place};
use crate::analysis::{Analysis, Argument, Script, Step};
use crate::fs::intern_text;
use crate::hosts::HostContext;
use crate::model::{Finding, Hook, LauncherNeeds, RepairAction, Rule};

/// One command hook, with the steps that it takes.
#[derive(Clone, Copy)]
pub struct AnalysedHook<'a> {
    pub context: HostContext<'a>,
    pub hook: &'a Rc<Hook>,
    pub analysis: &'a Analysis,
}

/// One step of a command hook.
#[derive(Clone, Copy)]
pub struct AnalysedStep<'a> {
    pub analysed_hook: AnalysedHook<'a>,
    pub step: &'a Step,
}

impl<'a> Deref for AnalysedStep<'a> {
    type Target = AnalysedHook<'a>;

    fn deref(&self) -> &AnalysedHook<'a> {
        &self.analysed_hook
    }
}

impl<'a> AnalysedHook<'a> {
    pub fn steps(self) -> impl Iterator<Item = AnalysedStep<'a>> {
        self.analysis.steps.iter().map(move |step| AnalysedStep {
            analysed_hook: self,
            step,
        })
    }

    /// The hook as Claude Code would load it, if its code was read that way.
    pub fn as_written(self) -> Option<Rc<Hook>> {
        self.analysis
            .is_read_as_written
            .then(|| self.context.as_written(self.hook))?
    }

    /// A finding at a span of the hook's own command.
    pub fn command_finding(
        &self,
        rule: &'static Rule,
        span: &Span,
        message: impl Into<String>,
    ) -> Finding {
        Finding::for_hook(
            rule,
            self.hook,
            self.analysis.command.location(self.hook, span),
            message,
        )
    }

    pub fn behaviour(self) -> &'a Behaviour {
        &self.analysis.behaviour
    }

    /// What its code would do, but for code that may be meant for another event.
    pub fn facts(self) -> impl Iterator<Item = &'a Fact> {
        self.behaviour()
            .facts
            .iter()
            .filter(|fact| !fact.reach.is_guess)
    }

    /// A finding at a place in the hook's code.
    pub fn finding_at(
        &self,
        rule: &'static Rule,
        place: &Place,
        message: impl Into<String>,
    ) -> Finding {
        Finding::for_hook(rule, self.hook, place.location(self.hook), message)
    }

    /// The step that started the process in which a fact stands.
    pub fn step_of(self, fact: &Fact) -> Option<AnalysedStep<'a>> {
        Some(AnalysedStep {
            analysed_hook: self,
            step: &self.analysis.steps[fact.step?],
        })
    }

    /// Whether the reader is the hook's author, and the machine one of their users'.
    pub fn is_for_author(&self) -> bool {
        self.context.target.system().is_some()
    }

    pub fn can_block(&self) -> bool {
        !self.hook.is_async()
            && self
                .context
                .host
                .event(&self.hook.event)
                .is_some_and(|event| event.can_block)
    }

    /// The shell with which the host itself starts the hook, whichever its launcher then uses.
    pub fn host_dialect(&self) -> Option<Dialect> {
        let HostContext {
            host,
            inventory,
            target,
            ..
        } = self.context;
        Some(
            host.invocation(self.hook, self.hook.command.as_ref()?, inventory, target)
                .dialect,
        )
    }

    /// Whether the launcher, given this dialect, would start the command with no shell.
    pub fn runs_without_shell(&self, dialect: Dialect) -> bool {
        let Some(OriginalCommand::ShellForm(text)) =
            self.hook.command.as_ref().map(|command| &command.original)
        else {
            return true;
        };
        let roots: Vec<_> = self
            .analysis
            .invocation
            .roots
            .iter()
            .map(|(name, root)| (*name, root.as_str()))
            .collect();
        let mut environment = Environment::new(self.context.target.os(), &roots);
        if let Some(home) = self.context.target.variable("HOME") {
            environment.set("HOME", home);
        }
        is_simple(text, dialect, &environment)
    }

    /// The path as `${ROOT}/rest`, from the nearest root that holds it, so that it survives an update of the plugin.
    pub fn anchor_at_root(&self, path: &str) -> Option<String> {
        self.analysis
            .invocation
            .roots
            .iter()
            .find_map(|(name, root)| {
                let rest = path
                    .strip_prefix(root.as_str())
                    .filter(|rest| rest.starts_with('/'))?;
                Some(format!("${{{name}}}{rest}"))
            })
    }
}

impl<'a> AnalysedStep<'a> {
    pub fn finding(&self, rule: &'static Rule, span: &Span, message: impl Into<String>) -> Finding {
        let finding = Finding::for_hook(
            rule,
            self.hook,
            self.step.text.location(self.hook, span),
            message,
        );
        Finding {
            step: Some(self.index()),
            ..finding
        }
    }

    /// Its index among the hook's steps.
    pub fn index(&self) -> usize {
        self.analysis
            .steps
            .iter()
            .position(|step| std::ptr::eq(step, self.step))
            .unwrap_or_default()
    }

    /// A finding at a span of a script's own bytes.
    pub fn script_finding(
        &self,
        rule: &'static Rule,
        script: &Script,
        span: Span,
        message: String,
    ) -> Finding {
        let text = intern_text(&String::from_utf8_lossy(
            script.bytes.as_deref().unwrap_or_default(),
        ));
        let finding = Finding::for_hook(
            rule,
            self.hook,
            Location::new(script.path.clone(), text, span),
            message,
        );
        Finding {
            step: Some(self.index()),
            ..finding
        }
    }

    pub fn first_word_span(&self) -> &'a Span {
        self.step
            .arguments
            .first()
            .map_or(&self.step.span, |first| &first.word.span)
    }

    pub fn script_argument(&self, script: &Script) -> &'a Argument {
        &self.step.arguments[script.argument_index]
    }

    pub fn is_in_command(&self) -> bool {
        Rc::ptr_eq(&self.step.text, &self.analysis.command)
    }

    /// Whether the launcher would start this step itself, and so choose its interpreter and look for its script.
    pub fn is_launched_directly(&self) -> bool {
        std::ptr::eq(self.step, &self.analysis.steps[0])
            && self.is_in_command()
            && self.runs_without_shell(self.analysis.invocation.dialect)
    }

    /// A repair that only wraps the hook, where the launcher would start this step itself.
    pub fn launcher_repair(&self) -> Option<LauncherNeeds> {
        self.is_launched_directly().then(LauncherNeeds::default)
    }

    /// A file as a word that starts at one of the host's roots, in quotes where a shell reads it.
    pub fn root_anchored_word(&self, file: &Path) -> Option<String> {
        self.quote_path(self.anchor_at_root(&file.to_string_lossy().replace('\\', "/"))?)
    }

    /// A path that starts with a variable, as one word. `None` if the rest holds something that a shell would expand.
    pub fn quote_path(&self, path: String) -> Option<String> {
        if path[1..].contains(['"', '$', '`']) {
            return None;
        }
        Some(if self.step.text.dialect.is_some() {
            format!("\"{path}\"")
        } else {
            path
        })
    }

    pub fn edit_action(&self, edits: impl Into<Vec<TextEdit>>) -> Option<RepairAction> {
        self.step.text.edit_action(edits.into())
    }

    /// Names the program by `name` instead.
    pub fn rename_program(&self, name: &str) -> Option<RepairAction> {
        self.edit_action([TextEdit::replace(self.first_word_span().clone(), name)])
    }

    /// Puts an interpreter, with the flags that the script's first line gives it, before a script run directly.
    pub fn put_interpreter_before(&self, interpreter: &str) -> Option<RepairAction> {
        let shebang = self.step.script.as_ref()?.shebang.iter();
        let flags = shebang
            .flat_map(|shebang| &shebang.args)
            .map(String::as_str);
        let words: Vec<_> = [interpreter].into_iter().chain(flags).collect();
        let is_plain = |word: &&str| {
            word.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_=.+/".contains(c))
        };
        if !words.iter().all(is_plain) {
            return None;
        }
        let prefix = self.step.text.format_prefix_words(&words);
        self.edit_action([TextEdit::insert(self.first_word_span().start, prefix)])
    }

    /// The step that runs when this one fails.
    pub fn fallback(&self) -> Option<AnalysedStep<'a>> {
        let is_this = |index: usize| std::ptr::eq(&self.analysis.steps[index], self.step);
        self.steps()
            .find(|other| other.step.fallback_of.is_some_and(is_this))
    }

    /// Whether a program that works here stands somewhere after this step's `||`.
    pub fn has_working_fallback(&self) -> bool {
        let mut fallbacks = std::iter::successors(self.fallback(), AnalysedStep::fallback);
        fallbacks.any(|other| {
            other
                .step
                .program
                .as_ref()
                .is_some_and(|program| !program.status.is_fault())
        })
    }
}
