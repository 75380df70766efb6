//! What the rules are given: a site, and the traces of its command hooks.
//!
//! Traces that do not fit in memory together are judged in batches, so that no script goes unread because of another.

use std::cell::RefCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_protocol::Dialect;
use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_run::launch::is_simple;
use hookwright_run::runtime::Environment;
use hookwright_syntax::document::{Location, Span, TextEdit};

use super::foreign_wrapper;
use crate::analysis::{Analysis, Argument, Script, Step, analyse};
use crate::fs::intern_text;
use crate::hosts::HostContext;
use crate::model::{
    ConfigFault, ConfigFaultKind, Finding, Hook, LauncherNeeds, RepairAction, Rule, Severity,
};
use crate::target::install_command;

pub struct RuleContext<'a> {
    context: HostContext<'a>,
    analyses: Vec<(&'a Rc<Hook>, Analysis)>,
    /// The hooks that were not followed to their end.
    pub truncated_hooks: Vec<&'a Rc<Hook>>,
    /// For the rules that need no trace: all hooks with the first batch, and none after it.
    pub declared: &'a [Rc<Hook>],
    faults: &'a [ConfigFault],
    /// The first hook that does each thing, by a hash of that, from this batch and all before it.
    pub first_hooks: RefCell<HashMap<u64, Rc<Hook>>>,
    /// The hooks of later batches.
    untraced: &'a [Rc<Hook>],
}

/// A batch ends after the plugin or settings file that takes it past this size, or within one that is larger by itself.
const BATCH_BYTES: usize = 16 << 20;

/// The memory that some traces take between them.
#[derive(Default)]
struct Size {
    bytes: usize,
    scripts: HashMap<PathBuf, usize>,
}

impl Size {
    fn add(&mut self, trace: &Analysis) {
        self.bytes += trace.own_size;
        for (path, size) in &trace.script_sizes {
            let counted = self.scripts.entry(path.clone()).or_default();
            self.bytes += size.saturating_sub(*counted);
            *counted = (*size).max(*counted);
        }
    }
}

/// One command hook.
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

impl<'a> Deref for RuleContext<'a> {
    type Target = HostContext<'a>;

    fn deref(&self) -> &HostContext<'a> {
        &self.context
    }
}

impl<'a> Deref for AnalysedStep<'a> {
    type Target = AnalysedHook<'a>;

    fn deref(&self) -> &AnalysedHook<'a> {
        &self.analysed_hook
    }
}

impl<'a> RuleContext<'a> {
    /// With the first batch of traces.
    pub fn new(site: HostContext<'a>) -> Self {
        let mut scene = Self {
            context: site,
            analyses: Vec::new(),
            truncated_hooks: Vec::new(),
            declared: &site.inventory.hooks,
            faults: &site.inventory.faults,
            first_hooks: RefCell::default(),
            untraced: &site.inventory.hooks,
        };
        scene.trace_batch();
        scene
    }

    /// Drops the traces, and takes those of the next hooks. False when there are no more.
    pub fn next_batch(&mut self) -> bool {
        if self.untraced.is_empty() {
            return false;
        }
        self.analyses.clear();
        self.truncated_hooks.clear();
        (self.declared, self.faults) = (&[], &[]);
        self.trace_batch();
        true
    }

    fn trace_batch(&mut self) {
        let (mut of_batch, mut of_holder) = (Size::default(), Size::default());
        while let Some((hook, rest)) = self.untraced.split_first() {
            self.untraced = rest;
            if let Some(trace) = self.trace(hook) {
                of_batch.add(&trace);
                of_holder.add(&trace);
                self.analyses.push((hook, trace));
            }
            let ends_holder = rest
                .first()
                .is_none_or(|next| next.file.hook_source.name != hook.file.hook_source.name);
            if of_holder.bytes > BATCH_BYTES || (ends_holder && of_batch.bytes > BATCH_BYTES) {
                return;
            }
            if ends_holder {
                of_holder = Size::default();
            }
        }
    }

    fn trace(&mut self, hook: &'a Rc<Hook>) -> Option<Analysis> {
        let (site, command) = (self.context, hook.command.as_ref()?);
        // `heal` looks after its own hooks.
        let is_ours = site.target.system().is_none() && hook.is_installed_by_us();
        if is_ours || foreign_wrapper::runs_dispatcher(hook) {
            return None;
        }
        let launch = site
            .host
            .invocation(hook, command, site.inventory, site.target);
        let trace = analyse(command, launch, site.target, site.files);
        let is_partly_read = |script: &Script| {
            script
                .bytes
                .as_ref()
                .is_some_and(|head| site.files.is_partly_read(&script.path, head))
        };
        if trace.is_truncated
            || trace
                .steps
                .iter()
                .filter_map(|step| step.script.as_ref())
                .any(is_partly_read)
        {
            self.truncated_hooks.push(hook);
        }
        Some(trace)
    }

    pub fn analysed_hooks(&self) -> impl Iterator<Item = AnalysedHook<'_>> {
        self.analyses.iter().map(|(hook, trace)| AnalysedHook {
            context: self.context,
            hook,
            analysis: trace,
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = AnalysedStep<'_>> {
        self.analysed_hooks().flat_map(AnalysedHook::steps)
    }

    /// Each script that is there, with its bytes.
    pub fn scripts(&self) -> impl Iterator<Item = (AnalysedStep<'_>, &Script, &[u8])> {
        self.steps().filter_map(|at| {
            let script = at
                .step
                .script
                .as_ref()
                .filter(|script| !script.is_binary())?;
            Some((at, script, &**script.bytes.as_ref()?))
        })
    }

    /// The reader's defects of one kind, as findings.
    pub fn config_fault_findings(
        &self,
        rule: &'static Rule,
        kind: ConfigFaultKind,
        severity: Severity,
    ) -> Vec<Finding> {
        let defects = self.faults.iter().filter(|defect| defect.kind == kind);
        defects
            .map(|defect| Finding {
                severity,
                ..Finding::from_config_fault(rule, self.inventory.host, defect)
            })
            .collect()
    }
}

impl<'a> AnalysedHook<'a> {
    pub fn steps(self) -> impl Iterator<Item = AnalysedStep<'a>> {
        self.analysis.steps.iter().map(move |step| AnalysedStep {
            analysed_hook: self,
            step,
        })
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

    /// Whether the reader is the hook's author, and the machine one of their users'.
    pub fn is_for_author(&self) -> bool {
        self.context.target.system().is_some()
    }

    pub fn can_block(&self) -> bool {
        let is_async = self
            .hook
            .handler
            .get("async")
            .and_then(|node| node.as_bool())
            == Some(true);
        !is_async
            && self
                .context
                .host
                .event(&self.hook.event)
                .is_some_and(|event| event.can_block)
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
            .launch
            .roots
            .iter()
            .map(|(name, root)| (*name, root.as_str()))
            .collect();
        let mut environment = Environment::new(self.context.target.os(), &roots);
        self.context
            .target
            .variable("HOME")
            .into_iter()
            .for_each(|home| environment.set("HOME", home));
        is_simple(text, dialect, &environment)
    }

    /// A path as an entry can carry it to the plugin's next version: from the nearest root that holds it.
    pub fn anchor_at_root(&self, path: &str) -> Option<String> {
        self.analysis.launch.roots.iter().find_map(|(name, root)| {
            let rest = path
                .strip_prefix(root.as_str())
                .filter(|rest| rest.starts_with('/'))?;
            Some(format!("${{{name}}}{rest}"))
        })
    }

    /// Adds the command that installs `program`, and the advice to run it.
    pub fn advise_install(&self, finding: Finding, program: &str) -> Finding {
        if self.is_for_author() {
            return finding.with_advice(format!(
                "Do without it, or test for it (command -v {program}) and say that it is needed."
            ));
        }
        let install = install_command(program, self.context.target.os());
        let advice = match &install {
            Some(command) => format!("Install it: {command}"),
            None => format!(
                "Install {program}, or switch the hook off: hookwright disable {}",
                self.hook.id
            ),
        };
        Finding {
            install_command: install,
            ..finding.with_advice(advice)
        }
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

    /// Its place among the trace's steps.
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
            Location {
                file: script.path.clone(),
                text,
                span,
            },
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
            && self.runs_without_shell(self.analysis.launch.dialect)
    }

    /// The launcher alone, where it would start this step itself.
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

    pub fn edit_action(&self, splices: impl Into<Vec<TextEdit>>) -> Option<RepairAction> {
        self.step.text.edit_action(splices.into())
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
        let splice = TextEdit::insert(
            self.first_word_span().start,
            self.step.text.format_prefix_words(&words),
        );
        words
            .iter()
            .all(is_plain)
            .then(|| self.edit_action([splice]))?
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
                .is_some_and(|program| !program.presence.is_fault())
        })
    }
}
