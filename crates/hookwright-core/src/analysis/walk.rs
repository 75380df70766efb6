//! Walks a text's control flow, keeping track of what runs for certain and what becomes of a failure.

use std::rc::Rc;

use foldhash::HashSet;
use hookwright_protocol::Dialect;
use hookwright_syntax::shell::{ChainOperator, Redirect, RedirectKind, ShellParseError, Statement};

use super::memory_budget::STATEMENT_BYTES;
use super::shell_state::ShellState;
use super::{Analysis, ControlFlow, FailureEffect, ShellSource};
use crate::fs::Files;
use crate::model::{HookCommand, HookInvocation};
use crate::target::Target;

/// How many statements one hook may make us look at, and how deep in functions and scripts.
pub(super) const MAX_STATEMENTS: usize = 5_000;
const MAX_DEPTH: usize = 160;
/// Each level of depth may hold a copy of them.
const MAX_VARIABLES: usize = 2_000;

pub(super) struct Analyser<'a> {
    pub machine: &'a dyn Target,
    pub files: &'a Files,
    pub analysis: Analysis,
    /// The programs and paths that a test has looked for. `None` is one whose name is not known.
    pub checked_for: HashSet<Option<String>>,
    /// The functions and scripts being followed, so that one that calls itself ends.
    pub call_stack: Vec<String>,
    /// The trace takes as much memory as one may.
    pub is_over_budget: bool,
    /// The sum of the trace's `script_sizes`.
    pub size_of_scripts: usize,
    statements: usize,
    depth: usize,
}

pub fn analyse(
    command: &HookCommand,
    mut launch: HookInvocation,
    machine: &dyn Target,
    files: &Files,
) -> Analysis {
    if let Some(wrapper) = &command.wrapper {
        launch.dialect = wrapper.wrapped.dialect.unwrap_or(launch.dialect);
    }
    let text = Rc::new(ShellSource::from_command(&command.original, &launch));
    let trace = Analysis {
        launch,
        command: text.clone(),
        steps: Vec::new(),
        unset_reads: Vec::new(),
        is_truncated: false,
        own_size: text.size(),
        script_sizes: Default::default(),
    };
    let mut walker = Analyser {
        machine,
        files,
        analysis: trace,
        checked_for: HashSet::default(),
        call_stack: Vec::new(),
        is_over_budget: false,
        size_of_scripts: 0,
        statements: 0,
        depth: 0,
    };
    let mut shell = ShellState::new(text);
    if walker.reads_bash_env(&shell) || walker.reads_zshenv() {
        shell.assume_unknown_profile();
    }
    walker.walk_text(
        &mut shell,
        ControlFlow {
            always_runs: true,
            on_failure: FailureEffect::Fatal,
            has_payload: true,
        },
    );
    walker.analysis
}

impl ControlFlow {
    pub(super) fn uncertain(self) -> Self {
        Self {
            always_runs: false,
            ..self
        }
    }

    pub(super) fn redirected(self, redirects: &[Redirect]) -> Self {
        let replaces_stdin =
            |it: &Redirect| matches!(it.kind, RedirectKind::Read | RedirectKind::Here);
        Self {
            has_payload: self.has_payload && !redirects.iter().any(replaces_stdin),
            ..self
        }
    }

    /// A masked failure stays masked however it arises.
    pub(super) fn with_failure_effect(self, failure: FailureEffect) -> Self {
        if self.on_failure == FailureEffect::Masked {
            self
        } else {
            Self {
                on_failure: failure,
                ..self
            }
        }
    }
}

impl Analyser<'_> {
    /// Every bash, even one that only runs a script, first reads the file that `BASH_ENV` names.
    pub fn reads_bash_env(&self, shell: &ShellState) -> bool {
        shell.text.dialect == Some(Dialect::Bash)
            && self.lookup_variable("BASH_ENV", shell).is_some()
    }

    /// Every zsh first reads `.zshenv`.
    fn reads_zshenv(&self) -> bool {
        let folder = || {
            self.machine
                .local_path(&self.machine.variable("ZDOTDIR").or_else(|| self.home())?)
        };
        self.analysis.launch.is_zsh
            && self.analysis.command.is_posix()
            && folder().is_some_and(|folder| self.files.exists(&folder.join(".zshenv")))
    }

    /// Walks the whole of the shell's text.
    pub fn walk_text(&mut self, shell: &mut ShellState, flow: ControlFlow) {
        match &shell.text.parsed.clone().root {
            Ok(root) => self.walk_statement(root, shell, flow),
            Err(why) => {
                shell.has_unknown_definitions = true;
                self.analysis.is_truncated |= matches!(why, ShellParseError::Limit);
            }
        }
    }

    pub fn walk_statement(
        &mut self,
        statement: &Statement,
        shell: &mut ShellState,
        flow: ControlFlow,
    ) {
        self.statements += 1;
        let is_too_much = self.statements > MAX_STATEMENTS
            || self.depth > MAX_DEPTH
            || shell.variables.len() > MAX_VARIABLES;
        if is_too_much || !self.reserve_memory(STATEMENT_BYTES) {
            (shell.has_unknown_definitions, self.analysis.is_truncated) = (true, true);
            return;
        }
        self.depth += 1;
        let flow = if shell.may_have_exited {
            flow.uncertain()
        } else {
            flow
        };
        match statement {
            Statement::Call(call) => self.walk_call(call, shell, flow),
            Statement::Sequence(statements) => self.walk_sequence(statements, shell, flow),
            Statement::Chain(first, rest) => self.walk_chain(first, rest, shell, flow),
            Statement::Pipeline(stages) => {
                for (index, stage) in stages.iter().enumerate() {
                    let is_last = index + 1 == stages.len();
                    let flow = ControlFlow {
                        has_payload: flow.has_payload && index == 0,
                        ..flow
                    };
                    self.walk_statement(
                        stage,
                        &mut shell.clone(),
                        if is_last {
                            flow
                        } else {
                            flow.with_failure_effect(FailureEffect::Ignored)
                        },
                    );
                }
                shell.last_output = None;
            }
            Statement::Not(inner) => self.walk_statement(
                inner,
                shell,
                flow.with_failure_effect(FailureEffect::Handled),
            ),
            Statement::Background(inner) => self.walk_statement(
                inner,
                &mut shell.clone(),
                flow.with_failure_effect(FailureEffect::Ignored),
            ),
            Statement::Subshell(inner) => {
                let mut subshell = shell.clone();
                self.walk_statement(inner, &mut subshell, flow);
                shell.last_output = subshell.last_output;
            }
            Statement::Redirected(inner, redirects) => {
                for redirect in redirects {
                    self.expand_word(&redirect.target, shell, flow);
                }
                self.walk_statement(inner, shell, flow.redirected(redirects));
            }
            Statement::Branch(condition, bodies) => {
                self.walk_statement(
                    condition,
                    shell,
                    flow.with_failure_effect(FailureEffect::Handled),
                );
                let before = shell.clone();
                for body in bodies {
                    let mut branch = ShellState {
                        functions: shell.functions.clone(),
                        ..before.clone()
                    };
                    self.walk_statement(body, &mut branch, flow.uncertain());
                    shell.merge(branch);
                }
            }
            Statement::Function(name, body) => {
                Rc::make_mut(&mut shell.functions)
                    .insert(name.clone(), (body.clone(), shell.text.clone()));
            }
        }
        self.depth -= 1;
    }

    fn walk_sequence(
        &mut self,
        statements: &[Statement],
        shell: &mut ShellState,
        flow: ControlFlow,
    ) {
        for (index, statement) in statements.iter().enumerate() {
            let decides = index + 1 == statements.len() || shell.exits_on_error;
            self.walk_statement(
                statement,
                shell,
                if decides {
                    flow
                } else {
                    flow.with_failure_effect(FailureEffect::Ignored)
                },
            );
        }
    }

    fn walk_chain(
        &mut self,
        first: &Statement,
        rest: &[(ChainOperator, Statement)],
        shell: &mut ShellState,
        flow: ControlFlow,
    ) {
        let last_or = rest
            .iter()
            .rposition(|(link, _)| *link == ChainOperator::Or);
        let caught = if last_or.is_some_and(|at| always_succeeds(&rest[at].1)) {
            FailureEffect::Masked
        } else {
            FailureEffect::Handled
        };
        let links = std::iter::once((ChainOperator::And, first))
            .chain(rest.iter().map(|(link, next)| (*link, next)));
        let (mut branch, mut previous): (Option<ShellState>, Option<usize>) = (None, None);
        for (index, (link, statement)) in links.enumerate() {
            let follows_on = index == 0
                || (link == ChainOperator::And
                    && previous.is_some_and(|at| self.is_expected_to_succeed(at)));
            if !follows_on && branch.is_none() {
                branch = Some(shell.clone());
            }
            let flow = if last_or.is_some_and(|at| index <= at) {
                flow.with_failure_effect(caught)
            } else {
                flow
            };
            let (flow, steps_before) = (
                if branch.is_some() {
                    flow.uncertain()
                } else {
                    flow
                },
                self.analysis.steps.len(),
            );
            self.walk_statement(statement, branch.as_mut().unwrap_or(shell), flow);
            let current = self.step_index_for(statement, steps_before, &shell.text);
            if let (ChainOperator::Or, Some(at)) = (link, current) {
                self.analysis.steps[at].fallback_of = previous;
            }
            previous = current;
        }
        if let Some(branch) = branch {
            shell.merge(branch);
        }
    }

    /// The step that a lone call has just made.
    fn step_index_for(
        &self,
        statement: &Statement,
        from: usize,
        text: &Rc<ShellSource>,
    ) -> Option<usize> {
        let span = &statement.as_call()?.span;
        let steps = &self.analysis.steps;
        (from..steps.len())
            .rfind(|at| steps[*at].span == *span && Rc::ptr_eq(&steps[*at].text, text))
    }

    /// Whether a step is expected to succeed, and so is not a test of whether to go on.
    fn is_expected_to_succeed(&self, index: usize) -> bool {
        let step = &self.analysis.steps[index];
        step.script.is_some()
            || matches!(step.name(), "" | "cd" | "export" | "mkdir" | "set" | "echo")
    }
}

/// `true`, `:` or `exit 0`.
fn always_succeeds(statement: &Statement) -> bool {
    let words = statement
        .as_call()
        .and_then(|call| call.words.iter().map(|word| word.literal()).collect());
    words.is_some_and(|words: Vec<_>| words == ["true"] || words == [":"] || words == ["exit", "0"])
}
