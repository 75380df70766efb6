//! Walks a text's control flow, keeping track of what runs for certain and what becomes of a failure.

use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_syntax::shell::{ChainOperator, ShellParseError, Statement};

use super::analyser::{Analyser, MAX_STATEMENTS};
use super::control_flow::{ControlFlow, FailureEffect};
use super::memory_budget::STATEMENT_BYTES;
use super::result::Analysis;
use super::shell_source::ShellSource;
use super::shell_state::ShellState;
use crate::fs::Files;
use crate::model::{HookCommand, HookInvocation};
use crate::target::Target;

/// How deep statements may nest, counting those of the functions and scripts that they call.
const MAX_DEPTH: usize = 160;
/// Each level of depth may hold a copy of all variables.
const MAX_VARIABLES: usize = 2_000;

/// Follows a hook's command as the host would start it on `target`.
pub fn analyse(
    command: &HookCommand,
    mut invocation: HookInvocation,
    target: &dyn Target,
    files: &Files,
) -> Analysis {
    if let Some(wrapper) = &command.wrapper {
        invocation.dialect = wrapper.wrapped.dialect.unwrap_or(invocation.dialect);
    }
    let text = Rc::new(ShellSource::from_command(&command.original, &invocation));
    let analysis = Analysis {
        invocation,
        command: text.clone(),
        steps: Vec::new(),
        lookups: Vec::new(),
        unset_reads: Vec::new(),
        is_truncated: false,
        unread: Vec::new(),
        behaviour: Default::default(),
        is_read_as_written: false,
        own_size: text.size(),
        script_sizes: Default::default(),
    };
    let mut analyser = Analyser::new(analysis, target, files);
    let mut shell = ShellState::new(text);
    if analyser.reads_bash_env(&shell) || analyser.reads_zshenv() {
        shell.assume_unknown_profile();
    }
    analyser.walk_text(
        &mut shell,
        ControlFlow {
            always_runs: true,
            on_failure: FailureEffect::Fatal,
            has_payload: true,
        },
    );
    analyser.analysis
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
            self.target
                .local_path(&self.target.variable("ZDOTDIR").or_else(|| self.home())?)
        };
        self.analysis.invocation.is_zsh
            && self.analysis.command.is_posix()
            && folder().is_some_and(|folder| self.files.exists(&folder.join(".zshenv")))
    }

    /// Walks the whole of the shell's text.
    pub fn walk_text(&mut self, shell: &mut ShellState, flow: ControlFlow) {
        match &shell.text.parsed.clone().root {
            Ok(root) => self.walk_statement(root, shell, flow),
            Err(error) => {
                shell.has_unknown_definitions = true;
                self.analysis.is_truncated |= matches!(error, ShellParseError::Limit);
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
            shell.has_unknown_definitions = true;
            self.analysis.is_truncated = true;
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
                    let mut flow = ControlFlow {
                        has_payload: flow.has_payload && index == 0,
                        ..flow
                    };
                    if index + 1 < stages.len() {
                        flow = flow.with_failure_effect(FailureEffect::Ignored);
                    }
                    self.walk_statement(stage, &mut shell.clone(), flow);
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
            Statement::Branch(condition, bodies, _) => {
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
            let decides_exit_code = index + 1 == statements.len() || shell.exits_on_error;
            let flow = if decides_exit_code {
                flow
            } else {
                flow.with_failure_effect(FailureEffect::Ignored)
            };
            self.walk_statement(statement, shell, flow);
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
            .rposition(|(operator, _)| *operator == ChainOperator::Or);
        let caught_effect = if last_or.is_some_and(|index| always_succeeds(&rest[index].1)) {
            FailureEffect::Masked
        } else {
            FailureEffect::Handled
        };
        let statements = std::iter::once((ChainOperator::And, first))
            .chain(rest.iter().map(|(operator, next)| (*operator, next)));
        let mut branch: Option<ShellState> = None;
        let mut previous: Option<usize> = None;
        for (index, (operator, statement)) in statements.enumerate() {
            let is_certain_to_run = index == 0
                || (operator == ChainOperator::And
                    && previous.is_some_and(|step| self.is_expected_to_succeed(step)));
            if !is_certain_to_run && branch.is_none() {
                branch = Some(shell.clone());
            }
            let mut flow = flow;
            if last_or.is_some_and(|last_or| index <= last_or) {
                flow = flow.with_failure_effect(caught_effect);
            }
            if branch.is_some() {
                flow = flow.uncertain();
            }
            let steps_before = self.analysis.steps.len();
            self.walk_statement(statement, branch.as_mut().unwrap_or(shell), flow);
            let current = self.step_index_for(statement, steps_before, &shell.text);
            if operator == ChainOperator::Or
                && let Some(step) = current
            {
                self.analysis.steps[step].fallback_of = previous;
            }
            previous = current;
        }
        if let Some(branch) = branch {
            shell.merge(branch);
        }
    }

    /// The index of the step that `statement` added at or after `from`, if the statement is a simple command.
    fn step_index_for(
        &self,
        statement: &Statement,
        from: usize,
        text: &Rc<ShellSource>,
    ) -> Option<usize> {
        let span = &statement.as_call()?.span;
        let steps = &self.analysis.steps;
        (from..steps.len())
            .rfind(|index| steps[*index].span == *span && Rc::ptr_eq(&steps[*index].text, text))
    }

    /// Whether a step is expected to succeed, and so is not a test of whether to go on.
    fn is_expected_to_succeed(&self, index: usize) -> bool {
        let step = &self.analysis.steps[index];
        step.script.is_some()
            || matches!(step.name(), "" | "cd" | "export" | "mkdir" | "set" | "echo")
    }
}

/// Whether the statement is `true`, `:` or `exit 0`.
fn always_succeeds(statement: &Statement) -> bool {
    let words = statement
        .as_call()
        .and_then(|call| call.words.iter().map(|word| word.literal()).collect());
    words.is_some_and(|words: Vec<_>| words == ["true"] || words == [":"] || words == ["exit", "0"])
}
