//! Follows one simple command into a function, a builtin or a program.

use std::rc::Rc;

use hookwright_protocol::{Dialect, program_name};
use hookwright_syntax::shell::{SimpleCommand, Statement};

use crate::analysis::behaviour::comparison::WorkKind;
use crate::analysis::behaviour::facts::{FactKind, ImportFault};
use crate::analysis::behaviour::place::Place;
use crate::analysis::behaviour::process::NOT_FOUND;
use crate::analysis::behaviour::reader::{FrameKind, Reader, ShellFunction, Sink};
use crate::analysis::behaviour::text::last_name;
use crate::analysis::behaviour::value::Value;
use crate::analysis::shell_source::ShellSource;

const MAX_CALL_DEPTH: usize = 16;
/// A function that has neither printed nor exited in this many steps, and this many calls, is not followed again.
const MAX_QUIET_STEPS: usize = 2_000;
const MIN_QUIET_CALLS: usize = 8;

/// How many words belong to a program that only starts another, such as `timeout 5`.
fn wrapper_length(words: &[Value]) -> Option<usize> {
    let name = program_name(words.first()?.known_text()?);
    let operands = match &*name {
        "exec" | "command" | "builtin" | "time" | "nohup" | "setsid" | "env" | "stdbuf" => 0,
        "timeout" | "gtimeout" => 1,
        _ => return None,
    };
    let mut length = 1;
    while let Some(word) = words.get(length).map(Value::spelt) {
        length += match &*word {
            "-v" | "-V" if name == "command" => return None,
            "-u" | "-k" | "-s" | "-a" => 2,
            _ if word.starts_with('-') || (name == "env" && word.contains('=')) => 1,
            _ => break,
        };
    }
    (length + operands < words.len()).then_some(length + operands)
}

impl Reader<'_> {
    pub fn command(&mut self, call: &SimpleCommand) {
        let place = self.place(&call.span);
        if let Some(test) = &call.test {
            let words: Vec<_> = call.words.iter().map(|word| self.word(word)).collect();
            let truth = self.extended_test(test, &words, &place);
            self.note_test(truth, &place);
            return self.set_status_from(truth);
        }
        let mut words = self.words(&call.words);
        let name = words
            .first()
            .and_then(Value::known_text)
            .unwrap_or_default()
            .to_owned();
        let (outer_streams, outer_variables, first_own_slot) = (
            self.streams,
            self.process.variables.clone(),
            self.process.first_own_slot,
        );
        let is_temporary = !call.assignments.is_empty()
            && !words.is_empty()
            && !matches!(
                &*name,
                "export" | "local" | "readonly" | "declare" | "typeset" | "read" | "[["
            );
        if is_temporary || name == "env" {
            self.process.first_own_slot = self.store.add(Value::Null);
        }
        self.assignments(call, &name, &place);
        self.redirect(&call.redirects);
        while let Some(length) = wrapper_length(&words) {
            for word in words.drain(..length).collect::<Vec<_>>() {
                if let Some((variable, value)) = word.spelt().split_once('=') {
                    self.set_variable(variable, Value::text(value));
                }
            }
        }
        if !words.is_empty() && !self.has_left {
            self.run_words(&words, call, &place);
        }
        if name == "exec" && call.words.len() > 1 {
            self.leave(&[], self.status());
        } else if name != "exec" {
            self.streams = outer_streams;
        }
        if is_temporary || name == "env" {
            (self.process.variables, self.process.first_own_slot) =
                (outer_variables, first_own_slot);
        }
    }

    fn assignments(&mut self, call: &SimpleCommand, command: &str, place: &Place) {
        let mut has_set_status = false;
        for (name, word) in &call.assignments {
            let value = word.as_ref().map_or(Value::Unknown, |word| self.word(word));
            has_set_status |= word
                .as_ref()
                .is_some_and(|word| self.place(&word.span).text().contains(['(', '`']));
            if command == "local" {
                self.make_local(name);
            }
            let value = match value.known_text().and_then(|text| text.parse().ok()) {
                Some(code @ (1 | 2)) if matches!(value, Value::Text(..)) => {
                    self.chosen_here(&Value::number(code), place)
                }
                _ => value,
            };
            if command == "export" && matches!(value, Value::Stdin) {
                self.note(FactKind::PassesPayload { is_exported: true }, place.clone());
            }
            self.set_variable(name, value); // An item that is assigned by its index fills the array too.
            if self.process.variables.contains_key(&*format!("{name}[]")) {
                self.set_variable(&format!("{name}[]"), Value::Bool(false));
            }
        }
        for array in &call.arrays {
            self.set_variable(&format!("{}[]", array.name), Value::Bool(array.is_empty));
        }
        if call.words.is_empty() && !has_set_status {
            self.set_status(Value::number(0));
        }
    }

    /// Gives a variable a new slot, until the current function returns.
    pub fn make_local(&mut self, name: &str) {
        let slot = self.store.add_shared(Value::text(""));
        let hidden = Rc::make_mut(&mut self.process.variables).insert(name.into(), slot);
        self.process
            .shell
            .hidden_variables
            .push((name.into(), hidden));
    }

    fn run_words(&mut self, words: &[Value], call: &SimpleCommand, place: &Place) {
        let name = words[0].known_text().unwrap_or_default();
        if self.is_comparing() && words[1..].iter().any(|word| self.is_complaint(word)) {
            self.note_work(WorkKind::Complains, place);
        }
        if let Some(function) = self.process.shell.functions.get(name).cloned() {
            return self.call_function(&function, &words[1..]);
        }
        if matches!(name, "." | "source") {
            return self.source(words, call, place);
        }
        if self.builtin_command(name, &words[1..], place) {
            return;
        }
        let is_empty = self.is_comparing() && words[0].known_text() == Some("");
        if is_empty || self.fails_to_start(name, place) {
            return self.set_status(Value::number(NOT_FOUND));
        }
        self.note_start(words, true, place);
        let status = match self.standard_tool(&program_name(name), &words[1..], place) {
            Some(status) => status,
            None => self.start_program(words, self.step_of(call, words), place),
        };
        self.set_status(status);
    }

    /// The step that the analysis made of this command. In a function there is one for each call.
    fn step_of(&self, call: &SimpleCommand, words: &[Value]) -> Option<usize> {
        let indexes = self
            .steps_by_place
            .get(&(Rc::as_ptr(&self.process.shell.text), call.span.start))?;
        let script_of = |index: &usize| self.analysis.steps[*index].script.as_ref();
        let is_named = |index: &&usize| {
            script_of(index).is_some_and(|script| {
                words
                    .iter()
                    .any(|word| last_name(&word.spelt()) == script.name())
            })
        };
        let last = indexes.last()?;
        let path_of = |index: &usize| script_of(index).map(|script| &script.path);
        let is_only = indexes
            .iter()
            .filter_map(path_of)
            .all(|path| Some(path) == path_of(last));
        indexes
            .iter()
            .find(is_named)
            .or(is_only.then_some(last))
            .copied()
    }

    fn call_function(&mut self, (body, text): &ShellFunction, arguments: &[Value]) {
        let address = Rc::as_ptr(body).addr();
        if self.calls.stack.contains(&address) || self.calls.stack.len() > MAX_CALL_DEPTH {
            let status = self.unknown_program(arguments, &self.place(&(0..0)));
            return self.set_status(status);
        }
        if let Some(quiet) = self
            .calls
            .quiet_shell_functions
            .get(&address)
            .filter(|quiet| quiet.steps > MAX_QUIET_STEPS)
        {
            for slot in quiet.variables.clone() {
                self.store.set(slot, Value::Unknown);
            }
            let result = Value::derived_from(arguments.iter().chain(self.piped_input()));
            if let Sink::Captured(_) = self.streams.stdout {
                self.print(self.streams.stdout, &result, &self.place(&(0..0)));
            }
            return self.set_status(result);
        }
        let effects = |reader: &Self| {
            (
                reader.behaviour.prints.len(),
                reader.frames[0].outcomes.len(),
                reader.followed_scripts.len(),
            )
        };
        let (before, steps_left, mark) = (effects(self), self.steps_left, self.store.mark());
        self.follow_function(body, text, arguments);
        let written = self.store.writes_since(mark);
        self.store.keep(mark);
        if effects(self) == before {
            let variables: Vec<_> = self
                .process
                .variables
                .values()
                .copied()
                .filter(|slot| written.binary_search_by_key(slot, |(own, _)| *own).is_ok())
                .collect();
            let quiet = self.calls.quiet_shell_functions.entry(address).or_default();
            quiet.steps += (steps_left - self.steps_left).min(MAX_QUIET_STEPS / MIN_QUIET_CALLS);
            quiet.variables = variables;
        }
    }

    fn follow_function(
        &mut self,
        body: &Rc<Statement>,
        text: &Rc<ShellSource>,
        arguments: &[Value],
    ) {
        let address = Rc::as_ptr(body).addr();
        let is_known = !arguments
            .iter()
            .any(|argument| matches!(argument, Value::AnyWords));
        let outer_arguments = std::mem::replace(
            &mut self.process.arguments,
            is_known.then(|| arguments.to_vec()),
        );
        let shell = &mut self.process.shell;
        let outer_text = std::mem::replace(&mut shell.text, text.clone());
        let was_in_function = std::mem::replace(&mut shell.is_in_function, true);
        let outer_hidden = std::mem::take(&mut shell.hidden_variables);
        self.calls.stack.push(address);
        self.until_return(|reader| reader.statement(body));
        self.calls.stack.pop();
        for (name, hidden) in
            std::mem::replace(&mut self.process.shell.hidden_variables, outer_hidden)
                .into_iter()
                .rev()
        {
            let variables = Rc::make_mut(&mut self.process.variables);
            match hidden {
                Some(slot) => variables.insert(name, slot),
                None => variables.remove(&name),
            };
        }
        (self.process.shell.text, self.process.shell.is_in_function) =
            (outer_text, was_in_function);
        self.process.arguments = outer_arguments;
    }

    fn until_return(&mut self, follow: impl FnOnce(&mut Self)) {
        let status = self.within(FrameKind::Function, |reader| {
            follow(reader);
            reader.status()
        });
        self.set_status(status);
    }

    fn source(&mut self, words: &[Value], call: &SimpleCommand, place: &Place) {
        let of_step = self
            .step_of(call, words)
            .and_then(|step| self.analysis.steps[step].script.as_ref());
        let text = match (
            of_step,
            words
                .get(1)
                .and_then(Value::known_text)
                .and_then(|path| self.local_path(path)),
        ) {
            (Some(script), _) => script.text.clone(),
            (None, Some(path)) => {
                // `missing-script` reports the files that the analysis has found the names of.
                if !self.context.files.exists(&path)
                    && !self.has_tested(&path)
                    && !self.process.shell.is_in_condition
                    && self
                        .hook
                        .plugin()
                        .is_some_and(|plugin| path.starts_with(&plugin.root))
                {
                    self.note(
                        FactKind::FailedImport(
                            last_name(&path.to_string_lossy()),
                            ImportFault::MissingFile(path.clone()),
                        ),
                        place.clone(),
                    );
                }
                let dialect = self.process.shell.text.dialect.unwrap_or(Dialect::Bash);
                self.read_code(&path)
                    .map(|text| Rc::new(ShellSource::from_file(&path, text.as_bytes(), dialect)))
            }
            (None, None) => None,
        };
        let address = text.as_ref().map(|text| Rc::as_ptr(&text.text).addr());
        match (text, address) {
            (Some(text), Some(address))
                if !self.process.shell.sourcing.contains(&address)
                    && self.process.shell.sourcing.len() < MAX_CALL_DEPTH =>
            {
                self.process.shell.sourcing.push(address);
                self.until_return(|reader| reader.follow_shell_text(&text));
                self.process.shell.sourcing.pop();
            }
            _ => {
                self.process.shell.has_unknown_definitions = true;
                self.behaviour.is_partial = true;
                self.note_work(WorkKind::Runs, place);
                self.set_status(Value::Unknown);
            }
        }
    }
}
