//! Walks a text's control flow, keeping track of what runs for certain and what becomes of a failure.

use std::rc::Rc;

use foldhash::HashSet;
use hookwright_run::machine::Dialect;

use super::room::STATEMENT_BYTES;
use super::shell::Shell;
use super::{Failure, Flow, Text, Trace};
use crate::files::Files;
use crate::hook::{Command, Launch};
use crate::machine::Machine;
use crate::script::{Link, Redirect, RedirectKind, Statement, Unparsed};

/// How many statements one hook may make us look at, and how deep in functions and scripts.
pub(super) const MAX_STATEMENTS: usize = 5_000;
const MAX_DEPTH: usize = 160;
/// Each level of depth may hold a copy of them.
const MAX_VARIABLES: usize = 2_000;

pub(super) struct Walker<'a> {
    pub machine: &'a dyn Machine,
    pub files: &'a Files,
    pub trace: Trace,
    /// The programs and paths that a test has looked for. `None` is one whose name is not known.
    pub tested: HashSet<Option<String>>,
    /// The functions and scripts being followed, so that one that calls itself ends.
    pub following: Vec<String>,
    /// The trace takes as much memory as one may.
    pub is_full: bool,
    /// The sum of the trace's `script_sizes`.
    pub size_of_scripts: usize,
    statements: usize,
    depth: usize,
}

pub fn trace(command: &Command, mut launch: Launch, machine: &dyn Machine, files: &Files) -> Trace {
    if let Some(wrapper) = &command.wrapper {
        launch.dialect = wrapper.entry.dialect.unwrap_or(launch.dialect);
    }
    let text = Rc::new(Text::of_command(&command.target, &launch));
    let trace = Trace {
        launch,
        command: text.clone(),
        steps: Vec::new(),
        unset_reads: Vec::new(),
        is_cut_short: false,
        own_size: text.size(),
        script_sizes: Default::default(),
    };
    let mut walker = Walker {
        machine,
        files,
        trace,
        tested: HashSet::default(),
        following: Vec::new(),
        is_full: false,
        size_of_scripts: 0,
        statements: 0,
        depth: 0,
    };
    let mut shell = Shell::new(text);
    if walker.reads_bash_env(&shell) || walker.reads_zshenv() {
        shell.read_profile();
    }
    walker.text(
        &mut shell,
        Flow {
            is_certain: true,
            failure: Failure::Fatal,
            has_payload: true,
        },
    );
    walker.trace
}

impl Flow {
    pub(super) fn uncertain(self) -> Self {
        Self {
            is_certain: false,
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
    pub(super) fn failing(self, failure: Failure) -> Self {
        if self.failure == Failure::Masked {
            self
        } else {
            Self { failure, ..self }
        }
    }
}

impl Walker<'_> {
    /// Every bash, even one that only runs a script, first reads the file that `BASH_ENV` names.
    pub fn reads_bash_env(&self, shell: &Shell) -> bool {
        shell.text.dialect == Some(Dialect::Bash) && self.variable("BASH_ENV", shell).is_some()
    }

    /// Every zsh first reads `.zshenv`.
    fn reads_zshenv(&self) -> bool {
        let folder = || {
            self.machine
                .path(&self.machine.variable("ZDOTDIR").or_else(|| self.home())?)
        };
        self.trace.launch.is_zsh
            && self.trace.command.is_posix()
            && folder().is_some_and(|folder| self.files.exists(&folder.join(".zshenv")))
    }

    /// Walks the whole of the shell's text.
    pub fn text(&mut self, shell: &mut Shell, flow: Flow) {
        match &shell.text.parsed.clone().root {
            Ok(root) => self.statement(root, shell, flow),
            Err(why) => {
                shell.is_opaque = true;
                self.trace.is_cut_short |= matches!(why, Unparsed::Limit);
            }
        }
    }

    pub fn statement(&mut self, statement: &Statement, shell: &mut Shell, flow: Flow) {
        self.statements += 1;
        let is_too_much = self.statements > MAX_STATEMENTS
            || self.depth > MAX_DEPTH
            || shell.variables.len() > MAX_VARIABLES;
        if is_too_much || !self.take_room(STATEMENT_BYTES) {
            (shell.is_opaque, self.trace.is_cut_short) = (true, true);
            return;
        }
        self.depth += 1;
        let flow = if shell.may_have_left {
            flow.uncertain()
        } else {
            flow
        };
        match statement {
            Statement::Call(call) => self.call(call, shell, flow),
            Statement::Sequence(statements) => self.sequence(statements, shell, flow),
            Statement::Chain(first, rest) => self.chain(first, rest, shell, flow),
            Statement::Pipeline(stages) => {
                for (index, stage) in stages.iter().enumerate() {
                    let is_last = index + 1 == stages.len();
                    let flow = Flow {
                        has_payload: flow.has_payload && index == 0,
                        ..flow
                    };
                    self.statement(
                        stage,
                        &mut shell.clone(),
                        if is_last {
                            flow
                        } else {
                            flow.failing(Failure::Ignored)
                        },
                    );
                }
                shell.printed = None;
            }
            Statement::Not(inner) => self.statement(inner, shell, flow.failing(Failure::Handled)),
            Statement::Background(inner) => {
                self.statement(inner, &mut shell.clone(), flow.failing(Failure::Ignored))
            }
            Statement::Subshell(inner) => {
                let mut subshell = shell.clone();
                self.statement(inner, &mut subshell, flow);
                shell.printed = subshell.printed;
            }
            Statement::Redirected(inner, redirects) => {
                for redirect in redirects {
                    self.argument(&redirect.target, shell, flow);
                }
                self.statement(inner, shell, flow.redirected(redirects));
            }
            Statement::Branch(condition, bodies) => {
                self.statement(condition, shell, flow.failing(Failure::Handled));
                let before = shell.clone();
                for body in bodies {
                    let mut branch = Shell {
                        functions: shell.functions.clone(),
                        ..before.clone()
                    };
                    self.statement(body, &mut branch, flow.uncertain());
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

    fn sequence(&mut self, statements: &[Statement], shell: &mut Shell, flow: Flow) {
        for (index, statement) in statements.iter().enumerate() {
            let decides = index + 1 == statements.len() || shell.exits_on_error;
            self.statement(
                statement,
                shell,
                if decides {
                    flow
                } else {
                    flow.failing(Failure::Ignored)
                },
            );
        }
    }

    fn chain(
        &mut self,
        first: &Statement,
        rest: &[(Link, Statement)],
        shell: &mut Shell,
        flow: Flow,
    ) {
        let last_or = rest.iter().rposition(|(link, _)| *link == Link::Or);
        let caught = if last_or.is_some_and(|at| succeeds(&rest[at].1)) {
            Failure::Masked
        } else {
            Failure::Handled
        };
        let links = std::iter::once((Link::And, first))
            .chain(rest.iter().map(|(link, next)| (*link, next)));
        let (mut branch, mut previous): (Option<Shell>, Option<usize>) = (None, None);
        for (index, (link, statement)) in links.enumerate() {
            let follows_on =
                index == 0 || (link == Link::And && previous.is_some_and(|at| self.is_routine(at)));
            if !follows_on && branch.is_none() {
                branch = Some(shell.clone());
            }
            let flow = if last_or.is_some_and(|at| index <= at) {
                flow.failing(caught)
            } else {
                flow
            };
            let (flow, steps_before) = (
                if branch.is_some() {
                    flow.uncertain()
                } else {
                    flow
                },
                self.trace.steps.len(),
            );
            self.statement(statement, branch.as_mut().unwrap_or(shell), flow);
            let current = self.step_of(statement, steps_before, &shell.text);
            if let (Link::Or, Some(at)) = (link, current) {
                self.trace.steps[at].fallback_of = previous;
            }
            previous = current;
        }
        if let Some(branch) = branch {
            shell.merge(branch);
        }
    }

    /// The step that a lone call has just made.
    fn step_of(&self, statement: &Statement, from: usize, text: &Rc<Text>) -> Option<usize> {
        let span = &statement.as_call()?.span;
        let steps = &self.trace.steps;
        (from..steps.len())
            .rfind(|at| steps[*at].span == *span && Rc::ptr_eq(&steps[*at].text, text))
    }

    /// Whether a step is expected to succeed, and so is not a test of whether to go on.
    fn is_routine(&self, index: usize) -> bool {
        let step = &self.trace.steps[index];
        step.script.is_some()
            || matches!(step.name(), "" | "cd" | "export" | "mkdir" | "set" | "echo")
    }
}

/// `true`, `:` or `exit 0`.
fn succeeds(statement: &Statement) -> bool {
    let words = statement
        .as_call()
        .and_then(|call| call.words.iter().map(|word| word.literal()).collect());
    words.is_some_and(|words: Vec<_>| words == ["true"] || words == [":"] || words == ["exit", "0"])
}
