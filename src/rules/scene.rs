//! What the rules are given: a site, and the traces of its command hooks.
//!
//! Traces that do not fit in memory together are judged in batches, so that no script goes unread because of another.

use std::cell::RefCell;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_run::entry::Target;
use hookwright_run::launch::is_simple;
use hookwright_run::machine::{Dialect, Environment};

use super::foreign_wrapper;
use crate::document::{Place, Span, Splice};
use crate::files::shared_text;
use crate::finding::{Action, Finding, Rule, Severity, Wanted};
use crate::hook::{Defect, DefectKind, Hook};
use crate::host::Site;
use crate::machine::install_command;
use crate::trace::{Argument, Script, Step, Trace, trace};

pub struct Scene<'a> {
    site: Site<'a>,
    traces: Vec<(&'a Rc<Hook>, Trace)>,
    /// The hooks that were not followed to their end.
    pub cut_short: Vec<&'a Rc<Hook>>,
    /// For the rules that need no trace: all hooks with the first batch, and none after it.
    pub declared: &'a [Rc<Hook>],
    defects: &'a [Defect],
    /// The first hook that does each thing, by a hash of that, from this batch and all before it.
    pub first_hooks: RefCell<HashMap<u64, Rc<Hook>>>,
    /// The hooks of later batches.
    untraced: &'a [Rc<Hook>],
    steps_by_holder: HashMap<&'a str, usize>,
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
    fn add(&mut self, trace: &Trace) {
        self.bytes += trace.own_size;
        for (path, size) in &trace.script_sizes {
            let counted = self.scripts.entry(path.clone()).or_default();
            self.bytes += size.saturating_sub(*counted);
            *counted = (*size).max(*counted);
        }
    }
}

/// How many steps the hooks of one plugin or settings file may have between them.
const MAX_STEPS: usize = 20_000;

/// One command hook.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub site: Site<'a>,
    pub hook: &'a Rc<Hook>,
    pub trace: &'a Trace,
}

/// One step of a command hook.
#[derive(Clone, Copy)]
pub struct At<'a> {
    pub run: Run<'a>,
    pub step: &'a Step,
}

impl<'a> Deref for Scene<'a> {
    type Target = Site<'a>;

    fn deref(&self) -> &Site<'a> {
        &self.site
    }
}

impl<'a> Deref for At<'a> {
    type Target = Run<'a>;

    fn deref(&self) -> &Run<'a> {
        &self.run
    }
}

impl<'a> Scene<'a> {
    /// With the first batch of traces.
    pub fn new(site: Site<'a>) -> Self {
        let mut scene = Self {
            site,
            traces: Vec::new(),
            cut_short: Vec::new(),
            declared: &site.inventory.hooks,
            defects: &site.inventory.defects,
            first_hooks: RefCell::default(),
            untraced: &site.inventory.hooks,
            steps_by_holder: HashMap::default(),
        };
        scene.trace_batch();
        scene
    }

    /// Drops the traces, and takes those of the next hooks. False when there are no more.
    pub fn next_batch(&mut self) -> bool {
        if self.untraced.is_empty() {
            return false;
        }
        self.traces.clear();
        self.cut_short.clear();
        (self.declared, self.defects) = (&[], &[]);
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
                self.traces.push((hook, trace));
            }
            let ends_holder = rest
                .first()
                .is_none_or(|next| next.source.holder.name != hook.source.holder.name);
            if of_holder.bytes > BATCH_BYTES || (ends_holder && of_batch.bytes > BATCH_BYTES) {
                return;
            }
            if ends_holder {
                of_holder = Size::default();
            }
        }
    }

    fn trace(&mut self, hook: &'a Rc<Hook>) -> Option<Trace> {
        let (site, command) = (self.site, hook.command.as_ref()?);
        // `heal` looks after its own hooks.
        let is_ours = site.machine.system().is_none() && hook.is_installed_by_us();
        if is_ours || foreign_wrapper::runs_dispatcher(hook) {
            return None;
        }
        let steps = self
            .steps_by_holder
            .entry(&hook.source.holder.name)
            .or_default();
        if *steps >= MAX_STEPS {
            self.cut_short.push(hook);
            return None;
        }
        let launch = site
            .host
            .launch(hook, command, site.inventory, site.machine);
        let trace = trace(command, launch, site.machine, site.files);
        *steps += trace.steps.len();
        let is_partly_read = |script: &Script| {
            script
                .bytes
                .as_ref()
                .is_some_and(|head| site.files.is_partly_read(&script.path, head))
        };
        if trace.is_cut_short
            || trace
                .steps
                .iter()
                .filter_map(|step| step.script.as_ref())
                .any(is_partly_read)
        {
            self.cut_short.push(hook);
        }
        Some(trace)
    }

    pub fn runs(&self) -> impl Iterator<Item = Run<'_>> {
        self.traces.iter().map(|(hook, trace)| Run {
            site: self.site,
            hook,
            trace,
        })
    }

    pub fn steps(&self) -> impl Iterator<Item = At<'_>> {
        self.runs().flat_map(Run::steps)
    }

    /// Each script that is there, with its bytes.
    pub fn scripts(&self) -> impl Iterator<Item = (At<'_>, &Script, &[u8])> {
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
    pub fn defects(
        &self,
        rule: &'static Rule,
        kind: DefectKind,
        severity: Severity,
    ) -> Vec<Finding> {
        let defects = self.defects.iter().filter(|defect| defect.kind == kind);
        defects
            .map(|defect| Finding {
                severity,
                ..Finding::of_defect(rule, self.inventory.host, defect)
            })
            .collect()
    }
}

impl<'a> Run<'a> {
    pub fn steps(self) -> impl Iterator<Item = At<'a>> {
        self.trace
            .steps
            .iter()
            .map(move |step| At { run: self, step })
    }

    /// A finding at a span of the hook's own command.
    pub fn of_command(
        &self,
        rule: &'static Rule,
        span: &Span,
        message: impl Into<String>,
    ) -> Finding {
        Finding::of_hook(
            rule,
            self.hook,
            self.trace.command.place(self.hook, span),
            message,
        )
    }

    /// Whether the reader is the hook's author, and the machine one of their users'.
    pub fn is_for_author(&self) -> bool {
        self.site.machine.system().is_some()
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
                .site
                .host
                .event(&self.hook.event)
                .is_some_and(|event| event.can_block)
    }

    /// Whether the launcher, given this dialect, would start the command with no shell.
    pub fn is_simple(&self, dialect: Dialect) -> bool {
        let Some(Target::Text(text)) = self.hook.command.as_ref().map(|command| &command.target)
        else {
            return true;
        };
        let roots: Vec<_> = self
            .trace
            .launch
            .roots
            .iter()
            .map(|(name, root)| (*name, root.as_str()))
            .collect();
        let mut environment = Environment::new(self.site.machine.os(), &roots);
        self.site
            .machine
            .variable("HOME")
            .into_iter()
            .for_each(|home| environment.set("HOME", home));
        is_simple(text, dialect, &environment)
    }

    /// A path as an entry can carry it to the plugin's next version: from the nearest root that holds it.
    pub fn anchored(&self, path: &str) -> Option<String> {
        self.trace.launch.roots.iter().find_map(|(name, root)| {
            let rest = path
                .strip_prefix(root.as_str())
                .filter(|rest| rest.starts_with('/'))?;
            Some(format!("${{{name}}}{rest}"))
        })
    }

    /// Adds the command that installs `program`, and the advice to run it.
    pub fn advise_install(&self, finding: Finding, program: &str) -> Finding {
        if self.is_for_author() {
            return finding.advise(format!(
                "Do without it, or test for it (command -v {program}) and say that it is needed."
            ));
        }
        let install = install_command(program, self.site.machine.os());
        let advice = match &install {
            Some(command) => format!("Install it: {command}"),
            None => format!(
                "Install {program}, or switch the hook off: hookwright disable {}",
                self.hook.id
            ),
        };
        Finding {
            install,
            ..finding.advise(advice)
        }
    }
}

impl<'a> At<'a> {
    pub fn finding(&self, rule: &'static Rule, span: &Span, message: impl Into<String>) -> Finding {
        let finding = Finding::of_hook(
            rule,
            self.hook,
            self.step.text.place(self.hook, span),
            message,
        );
        Finding {
            step: Some(self.index()),
            ..finding
        }
    }

    /// Its place among the trace's steps.
    pub fn index(&self) -> usize {
        self.trace
            .steps
            .iter()
            .position(|step| std::ptr::eq(step, self.step))
            .unwrap_or_default()
    }

    /// A finding at a span of a script's own bytes.
    pub fn in_script(
        &self,
        rule: &'static Rule,
        script: &Script,
        span: Span,
        message: String,
    ) -> Finding {
        let text = shared_text(&String::from_utf8_lossy(
            script.bytes.as_deref().unwrap_or_default(),
        ));
        let finding = Finding::of_hook(
            rule,
            self.hook,
            Place {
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

    pub fn first_word(&self) -> &'a Span {
        self.step
            .arguments
            .first()
            .map_or(&self.step.span, |first| &first.word.span)
    }

    pub fn word_of(&self, script: &Script) -> &'a Argument {
        &self.step.arguments[script.argument]
    }

    pub fn is_in_command(&self) -> bool {
        Rc::ptr_eq(&self.step.text, &self.trace.command)
    }

    /// Whether the launcher would start this step itself, and so choose its interpreter and look for its script.
    pub fn is_launched_directly(&self) -> bool {
        std::ptr::eq(self.step, &self.trace.steps[0])
            && self.is_in_command()
            && self.is_simple(self.trace.launch.dialect)
    }

    /// The launcher alone, where it would start this step itself.
    pub fn by_launcher(&self) -> Option<Wanted> {
        self.is_launched_directly().then(Wanted::default)
    }

    /// A file as a word that starts at one of the host's roots, in quotes where a shell reads it.
    pub fn spell_from_root(&self, file: &Path) -> Option<String> {
        self.quoted(self.anchored(&file.to_string_lossy().replace('\\', "/"))?)
    }

    /// A path that starts with a variable, as one word. `None` if the rest holds something that a shell would expand.
    pub fn quoted(&self, path: String) -> Option<String> {
        if path[1..].contains(['"', '$', '`']) {
            return None;
        }
        Some(if self.step.text.dialect.is_some() {
            format!("\"{path}\"")
        } else {
            path
        })
    }

    pub fn edit(&self, splices: impl Into<Vec<Splice>>) -> Option<Action> {
        self.step.text.edit(splices.into())
    }

    /// Names the program by `name` instead.
    pub fn rename_program(&self, name: &str) -> Option<Action> {
        self.edit([Splice::replace(self.first_word().clone(), name)])
    }

    /// Puts an interpreter, with the flags that the script's first line gives it, before a script run directly.
    pub fn put_interpreter_before(&self, interpreter: &str) -> Option<Action> {
        let shebang = self.step.script.as_ref()?.shebang.iter();
        let flags = shebang
            .flat_map(|shebang| &shebang.args)
            .map(String::as_str);
        let words: Vec<_> = [interpreter].into_iter().chain(flags).collect();
        let is_plain = |word: &&str| {
            word.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_=.+/".contains(c))
        };
        let splice = Splice::insert(self.first_word().start, self.step.text.words_before(&words));
        words.iter().all(is_plain).then(|| self.edit([splice]))?
    }

    /// The step that runs when this one fails.
    pub fn fallback(&self) -> Option<At<'a>> {
        let is_this = |index: usize| std::ptr::eq(&self.trace.steps[index], self.step);
        self.steps()
            .find(|other| other.step.fallback_of.is_some_and(is_this))
    }

    /// Whether a program that works here stands somewhere after this step's `||`.
    pub fn has_working_fallback(&self) -> bool {
        let mut fallbacks = std::iter::successors(self.fallback(), At::fallback);
        fallbacks.any(|other| {
            other
                .step
                .program
                .as_ref()
                .is_some_and(|program| !program.presence.is_fault())
        })
    }
}
