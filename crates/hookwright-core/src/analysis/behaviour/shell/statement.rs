//! Follows statements. The exit code of each is left in the process's status.

use std::rc::Rc;

use hookwright_syntax::shell::{BranchKind, ChainOperator, Redirect, ShellParseError, Statement};

use crate::analysis::behaviour::facts::FactKind;
use crate::analysis::behaviour::flow::{Condition, Truth};
use crate::analysis::behaviour::place::SourceLanguage;
use crate::analysis::behaviour::reader::{Reader, Sink};
use crate::analysis::behaviour::value::Value;
use crate::analysis::shell_source::ShellSource;

fn succeeds(status: &Value) -> Option<bool> {
    if let Value::Number(code, _) = status {
        Some(*code == 0)
    } else {
        None
    }
}

impl Reader<'_> {
    pub fn follow_shell_text(&mut self, text: &Rc<ShellSource>) {
        self.note_text(text.file(), SourceLanguage::Shell, &text.text);
        let outer = std::mem::replace(&mut self.process.shell.text, text.clone());
        match &text.parsed.clone().root {
            Ok(root) => self.statement(root),
            Err(error) => {
                let is_limit = matches!(error, ShellParseError::Limit);
                self.note_unread(
                    text.file(),
                    if is_limit {
                        "it is past the limits of the shell parser"
                    } else {
                        "it cannot be parsed"
                    },
                );
                self.process.shell.has_unknown_definitions = true;
                let status = self.unknown_program(&[], &self.place(&(0..0)));
                self.set_status(status);
            }
        }
        self.process.shell.text = outer;
    }

    pub fn status(&self) -> Value {
        self.store.get(self.process.status).clone()
    }

    pub fn set_status(&mut self, status: Value) {
        if !self.has_left {
            self.store.set(self.process.status, status);
        }
    }

    pub fn set_status_from(&mut self, truth: Truth) {
        self.set_status(truth.choose(Value::number(0), Value::number(1)));
    }

    pub fn statement(&mut self, statement: &Statement) {
        self.step(|reader| {
            reader.statement_kind(statement);
            Value::Null
        });
    }

    fn statement_kind(&mut self, statement: &Statement) {
        match statement {
            Statement::Call(call) => {
                self.command(call);
                self.check_lookup(call);
                self.exit_on_error();
            }
            Statement::Sequence(statements) => statements
                .iter()
                .for_each(|statement| self.statement(statement)),
            Statement::Chain(first, rest) => self.chain(first, rest),
            Statement::Pipeline(stages) => {
                self.pipeline(stages);
                self.exit_on_error();
            }
            Statement::Not(inner) => {
                self.condition(inner);
                self.set_status_from(Truth::of(&self.status(), succeeds).negated());
            }
            Statement::Background(inner) => self.background(inner),
            Statement::Subshell(inner) => self.subshell(|reader| reader.statement(inner)),
            Statement::Redirected(inner, redirects) => {
                let outer = self.streams;
                self.redirect(redirects);
                self.statement(inner);
                self.streams = outer;
            }
            Statement::Branch(condition, bodies, BranchKind::If { has_else }) => {
                let (then, others) = bodies.split_at(bodies.len().min(1));
                self.if_statement(condition, then, others, *has_else);
            }
            Statement::Branch(head, bodies, BranchKind::Case(patterns)) => {
                self.case(head, bodies, patterns)
            }
            Statement::Branch(head, bodies, BranchKind::For) => self.for_loop(head, bodies),
            Statement::Branch(condition, bodies, BranchKind::While) => {
                self.condition(condition);
                let on = Condition::on(&self.status());
                self.repeat(on, |reader| {
                    bodies.iter().for_each(|body| reader.statement(body))
                });
                self.set_status(Value::Unknown);
            }
            Statement::Function(name, body) => {
                let shell = &mut self.process.shell;
                Rc::make_mut(&mut shell.functions)
                    .insert(name.clone(), (body.clone(), shell.text.clone()));
            }
        }
    }

    /// Follows a statement whose failure does not end the script.
    fn condition(&mut self, statement: &Statement) {
        let outer = std::mem::replace(&mut self.process.shell.is_in_condition, true);
        self.statement(statement);
        self.process.shell.is_in_condition = outer;
    }

    /// Calls `follow` for success and for failure, as far as the status allows each.
    fn branch_on_status(&mut self, mut follow: impl FnMut(&mut Self, bool)) {
        let status = self.status();
        self.branch(Truth::of(&status, succeeds), |reader, has_succeeded| {
            let failures = status
                .alternatives()
                .iter()
                .filter(|code| succeeds(code) != Some(true));
            reader.set_status(if has_succeeded {
                Value::number(0)
            } else {
                Value::any_of(failures.cloned())
            });
            follow(reader, has_succeeded);
            Value::Null
        });
    }

    /// `set -e`, for the exit codes that a script of the hook's has chosen.
    fn exit_on_error(&mut self) {
        let shell = &self.process.shell;
        let status = self.status();
        let is_chosen_failure = |code: &Value| matches!(code, Value::Number(1.., Some(_)));
        if !shell.exits_on_error
            || shell.is_in_condition
            || self.has_left
            || !status.alternatives().iter().any(is_chosen_failure)
        {
            return;
        }
        self.branch_on_status(|reader, has_succeeded| {
            if !has_succeeded {
                reader.leave(&[], reader.status());
            }
        });
    }

    fn chain(&mut self, first: &Statement, rest: &[(ChainOperator, Statement)]) {
        self.condition(first);
        let mut links = rest;
        while let Some((operator, _)) = links.first() {
            // Whatever fails among several `&&` skips all the others, so they nest.
            let length = links
                .iter()
                .take(32)
                .take_while(|(own, _)| own == operator)
                .count();
            let (run, later) = links.split_at(length);
            self.links(run, later.is_empty());
            links = later;
        }
    }

    fn links(&mut self, links: &[(ChainOperator, Statement)], ends_chain: bool) {
        let Some(((operator, statement), rest)) = links.split_first() else {
            return;
        };
        self.branch_on_status(|reader, has_succeeded| {
            if has_succeeded != (*operator == ChainOperator::And) {
                return;
            }
            if rest.is_empty() && ends_chain {
                reader.statement(statement)
            } else {
                reader.condition(statement)
            }
            reader.links(rest, ends_chain);
        });
    }

    /// `others` are the `elif`s, and then the `else` if there is one.
    fn if_statement(
        &mut self,
        condition: &Statement,
        then: &[Statement],
        others: &[Statement],
        has_else: bool,
    ) {
        self.condition(condition);
        self.branch_on_status(|reader, holds| match others {
            _ if holds => then.iter().for_each(|body| reader.statement(body)),
            [otherwise] if has_else => reader.statement(otherwise),
            [Statement::Branch(condition, then, _), rest @ ..] => {
                reader.step(|reader| {
                    reader.if_statement(condition, then, rest, has_else);
                    Value::Null
                });
            }
            _ => reader.set_status(Value::number(0)),
        });
    }

    fn for_loop(&mut self, head: &Statement, bodies: &[Statement]) {
        const MAX_ROUNDS: usize = 6;
        let call = head.as_call();
        let items = call.map_or(Vec::new(), |call| self.words(&call.words[1..]));
        let variable = call.and_then(|call| call.assignments.first());
        let round = |reader: &mut Self, item: &Value| {
            if let Some((name, _)) = variable {
                reader.set_variable(name, item.clone());
            }
            bodies.iter().for_each(|body| reader.statement(body));
        };
        let is_one_word = |item: &Value| {
            item.known_text()
                .is_some_and(|text| !text.contains(['*', '?', '{']))
        };
        if (1..=MAX_ROUNDS).contains(&items.len())
            && items.iter().all(is_one_word)
            && self.calls.loops < 2
        {
            self.calls.loops += 1;
            self.for_each(&items, round);
            self.calls.loops -= 1;
        } else {
            let item = Value::derived_from(&items);
            self.repeat(Condition::on(&item), |reader| round(reader, &item));
        }
    }

    /// Follows code whose variables, folder and `exit` are its own.
    pub fn subshell(&mut self, follow: impl FnOnce(&mut Self)) {
        let status = self.in_process(self.process.clone(), |reader| {
            reader.process.shell.always_succeeds = false;
            follow(reader);
            reader.status()
        });
        self.set_status(status);
    }

    fn pipeline(&mut self, stages: &[Statement]) {
        let Some((last, earlier)) = stages.split_last() else {
            return;
        };
        let outer = self.streams.stdin;
        for stage in earlier {
            let output = self.capture(|reader| reader.subshell(|reader| reader.condition(stage)));
            self.streams.stdin = self.store.add(output);
        }
        self.subshell(|reader| reader.statement(last));
        self.streams.stdin = outer;
    }

    /// Whether the current text has a command that ends a background job.
    fn waits_or_kills(&mut self) -> bool {
        let parsed = self.process.shell.text.parsed.clone();
        let calls = parsed
            .root
            .as_ref()
            .map(Statement::calls)
            .unwrap_or_default();
        self.spend(calls.len());
        calls
            .iter()
            .any(|call| matches!(call.name().as_deref(), Some("wait" | "kill")))
    }

    fn background(&mut self, statement: &Statement) {
        let outer = self.streams;
        let (facts, is_partial) = (self.behaviour.facts.len(), self.behaviour.is_partial);
        let function = statement
            .as_call()
            .and_then(|call| self.process.shell.functions.get(&*call.name()?).cloned());
        self.redirect(lasting_redirects(statement));
        if let Some((body, _)) = function {
            self.redirect(lasting_redirects(&body));
        }
        self.behaviour.facts.truncate(facts);
        self.behaviour.is_partial = is_partial;
        let keeps_stream = [self.streams.stdout, self.streams.stderr]
            .iter()
            .any(|sink| matches!(sink, Sink::Host(_)));
        self.streams = outer;
        if keeps_stream
            && !self.waits_or_kills()
            && let Some(first) = statement.calls().first()
        {
            self.note(FactKind::LeavesChild, self.place(&first.span));
        }
        // What it prints may come at any time, or never be read.
        (self.streams.stdout, self.streams.stderr) = (Sink::Elsewhere, Sink::Elsewhere);
        self.streams.stdin = self.store.add(Value::Unknown);
        self.subshell(|reader| reader.statement(statement));
        self.streams = outer;
        self.set_status(Value::number(0));
    }
}

/// The redirections of the part of a background job that runs for long.
fn lasting_redirects(statement: &Statement) -> &[Redirect] {
    match statement {
        Statement::Call(call) => &call.redirects,
        Statement::Redirected(_, redirects) => redirects,
        Statement::Subshell(inner) | Statement::Background(inner) => lasting_redirects(inner),
        Statement::Pipeline(stages) => stages.last().map_or(&[], lasting_redirects),
        Statement::Sequence(all) => match all
            .iter()
            .filter_map(Statement::as_call)
            .find(|call| call.name().as_deref() == Some("exec"))
        {
            Some(exec) => &exec.redirects,
            None => &[],
        },
        _ => &[],
    }
}
