//! A host's hooks as the rules get them, analysed one batch at a time.
//!
//! Analyses that do not fit in memory together go into separate batches, so that no script goes unread because
//! of another.

use std::cell::{OnceCell, RefCell};
use std::ops::Deref;
use std::path::PathBuf;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};

use super::analysed::{AnalysedHook, AnalysedStep};
use crate::analysis::behaviour::read_behaviour;
use crate::analysis::{Analysis, Script, analyse};
use crate::hosts::HostContext;
use crate::model::{ConfigFault, ConfigFaultKind, Finding, Hook, Rule, Severity};
use crate::rules::shared::foreign_wrapper::runs_dispatcher;

/// What a rule's `check` is given, once for each batch.
pub struct RuleContext<'a> {
    host_context: HostContext<'a>,
    analyses: Vec<(&'a Rc<Hook>, Rc<Analysis>)>,
    /// The hooks of this batch that were not followed to their end.
    pub truncated_hooks: Vec<&'a Rc<Hook>>,
    /// For the rules that need no analysis: all hooks with the first batch, and none after it.
    pub declared: &'a [Rc<Hook>],
    faults: &'a [ConfigFault],
    /// The hooks of later batches.
    remaining: &'a [Rc<Hook>],
    pub across_batches: AcrossBatches,
}

/// What rules know of all the host's hooks, so that no finding depends on where a batch ends.
#[derive(Default)]
pub struct AcrossBatches {
    /// The first hook that does each thing, by a hash of that, from this batch and all before it.
    pub first_hooks: RefCell<HashMap<u64, Rc<Hook>>>,
    /// The scripts that would end early with their line ends converted.
    pub scripts_unsafe_to_convert: OnceCell<HashSet<PathBuf>>,
    /// Whether some hook of a plugin or settings file installs packages or builds.
    pub source_installs: RefCell<HashMap<String, bool>>,
    /// The events on which each script runs.
    pub events_by_script: OnceCell<HashMap<PathBuf, HashSet<String>>>,
}

/// A batch ends after the plugin or settings file that takes it past this size, or within one that is larger by itself.
const BATCH_BYTES: usize = 16 << 20;

/// The memory that some analyses take between them.
#[derive(Default)]
struct Size {
    bytes: usize,
    scripts: HashMap<PathBuf, usize>,
}

impl Size {
    fn add(&mut self, analysis: &Analysis) {
        self.bytes += analysis.own_size;
        for (path, size) in &analysis.script_sizes {
            let counted = self.scripts.entry(path.clone()).or_default();
            self.bytes += size.saturating_sub(*counted);
            *counted = (*size).max(*counted);
        }
    }
}

impl<'a> Deref for RuleContext<'a> {
    type Target = HostContext<'a>;

    fn deref(&self) -> &HostContext<'a> {
        &self.host_context
    }
}

impl<'a> RuleContext<'a> {
    /// Starts with the first batch.
    pub fn new(host_context: HostContext<'a>) -> Self {
        Self::for_hooks(host_context, &host_context.inventory.hooks)
    }

    /// The same for some of the host's hooks.
    pub fn for_hooks(host_context: HostContext<'a>, hooks: &'a [Rc<Hook>]) -> Self {
        let inventory = host_context.inventory;
        let mut context = Self {
            host_context,
            analyses: Vec::new(),
            truncated_hooks: Vec::new(),
            declared: hooks,
            faults: &inventory.faults,
            remaining: hooks,
            across_batches: AcrossBatches::default(),
        };
        context.analyse_batch();
        context
    }

    /// Drops the analyses, and makes those of the next hooks. False when there are no more.
    pub fn next_batch(&mut self) -> bool {
        if self.remaining.is_empty() {
            return false;
        }
        self.analyses.clear();
        self.truncated_hooks.clear();
        self.declared = &[];
        self.faults = &[];
        self.analyse_batch();
        true
    }

    fn analyse_batch(&mut self) {
        let mut batch_size = Size::default();
        let mut source_size = Size::default();
        while let Some((hook, rest)) = self.remaining.split_first() {
            self.remaining = rest;
            let analysis = self
                .analysis_of_twin(hook)
                .or_else(|| self.analyse_hook(hook).map(Rc::new));
            if let Some(analysis) = analysis {
                if self.is_incomplete(&analysis) {
                    self.truncated_hooks.push(hook);
                }
                batch_size.add(&analysis);
                source_size.add(&analysis);
                self.analyses.push((hook, analysis));
            }
            let ends_source = rest
                .first()
                .is_none_or(|next| next.file.hook_source.name != hook.file.hook_source.name);
            if source_size.bytes > BATCH_BYTES || (ends_source && batch_size.bytes > BATCH_BYTES) {
                return;
            }
            if ends_source {
                source_size = Size::default();
            }
        }
    }

    /// The analysis of a hook just before this one that differs only in what no analysis looks at, such as its `if`.
    fn analysis_of_twin(&self, hook: &Hook) -> Option<Rc<Analysis>> {
        const NEIGHBOURS: usize = 8;
        let command = hook
            .command
            .as_ref()
            .filter(|command| command.wrapper.is_none())?;
        let is_twin = |other: &Hook| {
            Rc::ptr_eq(&other.file, &hook.file)
                && (&other.event, other.matcher_text()) == (&hook.event, hook.matcher_text())
                && other.command.as_ref().is_some_and(|own| {
                    own.original == command.original
                        && own.shell == command.shell
                        && own.wrapper.is_none()
                })
        };
        let mut earlier = self.analyses.iter().rev().take(NEIGHBOURS);
        earlier
            .find(|(other, _)| is_twin(other))
            .map(|(_, analysis)| analysis.clone())
    }

    fn analyse_hook(&self, hook: &Hook) -> Option<Analysis> {
        let command = hook.command.as_ref()?;
        // `heal` looks after its own hooks.
        let is_ours = !self.is_for_author() && hook.is_installed_by_us();
        if is_ours || runs_dispatcher(hook) {
            return None;
        }
        let invocation = self.invocation(hook, command);
        let mut analysis = analyse(command, invocation, self.target, self.files);
        read_behaviour(&mut analysis, hook, self.host_context);
        Some(analysis)
    }

    /// Whether a limit kept some of the hook or its scripts from being read.
    fn is_incomplete(&self, analysis: &Analysis) -> bool {
        let is_partly_read = |script: &Script| {
            script
                .bytes
                .as_ref()
                .is_some_and(|head| self.files.is_partly_read(&script.path, head))
        };
        let mut scripts = analysis
            .steps
            .iter()
            .filter_map(|step| step.script.as_ref());
        analysis.is_truncated || scripts.any(is_partly_read)
    }

    /// Whether the reader is the hooks' author, and the target the machine of one of their users.
    pub fn is_for_author(&self) -> bool {
        self.target.system().is_some()
    }

    /// Visits the command hooks of all batches. Those of other batches are analysed anew, so keep the result in
    /// [`AcrossBatches`].
    pub fn visit_all_hooks(&self, visit: impl FnMut(AnalysedHook)) {
        self.visit_hooks(|_| true, visit);
    }

    /// The same for only some hooks.
    pub fn visit_hooks(
        &self,
        is_wanted: impl Fn(&Hook) -> bool,
        mut visit: impl FnMut(AnalysedHook),
    ) {
        let mut in_batch = self.analysed_hooks().peekable();
        for hook in &self.inventory.hooks {
            if let Some(analysed_hook) = in_batch.next_if(|next| Rc::ptr_eq(next.hook, hook)) {
                if is_wanted(hook) {
                    visit(analysed_hook);
                }
            } else if is_wanted(hook)
                && let Some(analysis) = &self.analyse_hook(hook)
            {
                visit(AnalysedHook {
                    context: self.host_context,
                    hook,
                    analysis,
                });
            }
        }
    }

    /// The command hooks of this batch.
    pub fn analysed_hooks(&self) -> impl Iterator<Item = AnalysedHook<'_>> {
        self.analyses.iter().map(|(hook, analysis)| AnalysedHook {
            context: self.host_context,
            hook,
            analysis,
        })
    }

    /// What `check` finds in each command hook, when it is given the hook under the host that it was written for. This
    /// is for the rules about a hook's input and answers.
    pub fn check_as_written(&self, check: impl Fn(AnalysedHook) -> Vec<Finding>) -> Vec<Finding> {
        let mut findings = Vec::new();
        for analysed in self.analysed_hooks() {
            let Some(written) = analysed.as_written() else {
                findings.extend(check(analysed));
                continue;
            };
            let found = check(AnalysedHook {
                context: self.for_author_host(),
                hook: &written,
                ..analysed
            });
            findings.extend(found.into_iter().map(|finding| Finding {
                host: analysed.hook.host,
                hook: Some(analysed.hook.clone()),
                event: Some(analysed.hook.event.clone()),
                ..finding
            }));
        }
        findings
    }

    pub fn steps(&self) -> impl Iterator<Item = AnalysedStep<'_>> {
        self.analysed_hooks().flat_map(AnalysedHook::steps)
    }

    /// Each script that is there, with its bytes.
    pub fn scripts(&self) -> impl Iterator<Item = (AnalysedStep<'_>, &Script, &[u8])> {
        self.steps().filter_map(|analysed| {
            let script = analysed
                .step
                .script
                .as_ref()
                .filter(|script| !script.is_binary())?;
            Some((analysed, script, &**script.bytes.as_ref()?))
        })
    }

    /// The faults of one kind that were found in reading the host's files, as findings.
    pub fn config_fault_findings(
        &self,
        rule: &'static Rule,
        kind: ConfigFaultKind,
        severity: Severity,
    ) -> Vec<Finding> {
        let faults = self.faults.iter().filter(|fault| fault.kind == kind);
        faults
            .map(|fault| Finding {
                severity,
                ..Finding::from_config_fault(rule, self.inventory.host, fault)
            })
            .collect()
    }
}
