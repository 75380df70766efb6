//! Records a step, and follows it into the function or script that it starts.

use std::mem;
use std::rc::Rc;

use hookwright_run::runtime::ShellOptions;

use super::analyser::Analyser;
use super::argument::Argument;
use super::builtin::set_script_name;
use super::shell_state::{Function, ShellState, ShellValue};
use super::step::{ScriptInvocation, Step};

/// How many functions and scripts deep a hook is followed.
const MAX_CALL_DEPTH: usize = 12;

impl Analyser<'_> {
    /// Records a step that calls a shell function, then walks that function's body.
    pub fn record_and_call_function(
        &mut self,
        step: Step,
        name: &str,
        (body, text): Function,
        shell: &mut ShellState,
    ) {
        let flow = step.flow;
        let parameters = argument_values(&step.arguments[1..]);
        self.analysis.steps.push(step);
        let outer_text = mem::replace(&mut shell.text, text);
        let outer_parameters = shell.parameters.replace(parameters);
        self.with_recursion_guard(name.to_owned(), |analyser| {
            analyser.walk_statement(&body, shell, flow)
        });
        shell.text = outer_text;
        shell.parameters = outer_parameters;
    }

    /// Records a step, then walks the shell text that it runs.
    pub fn record_and_descend(&mut self, step: Step, shell: &mut ShellState) {
        self.count_texts(&step);
        let script = step.script.as_ref();
        let text = step.inline_code.clone().or_else(|| script?.text.clone());
        let path = script.map(|script| script.path.clone());
        let is_sourced =
            script.is_some_and(|script| script.invocation == ScriptInvocation::Sourced);
        let parameters =
            script.map(|script| argument_values(&step.arguments[script.argument_index + 1..]));
        let options = shell_options(&step);
        let flow = step.flow;
        let parent = Some(self.analysis.steps.len());
        self.analysis.steps.push(step);
        let Some(text) = text else { return };

        let mut inner = ShellState {
            text: text.clone(),
            parent,
            ..shell.clone()
        };
        if !is_sourced {
            inner = ShellState {
                functions: Rc::default(),
                parameters,
                exits_on_error: options.exits_on_error.unwrap_or(false),
                may_have_exited: false,
                on_failure: flow.on_failure,
                ..inner
            };
            if options.reads_profile || self.reads_bash_env(&inner) {
                inner.assume_unknown_profile();
            }
        }
        if let Some(path) = &path {
            set_script_name(&mut inner, path, is_sourced);
        }
        let key = path.map_or_else(
            || text.text.to_string(),
            |path| path.to_string_lossy().into_owned(),
        );
        self.with_recursion_guard(key, |analyser| analyser.walk_text(&mut inner, flow));
        if is_sourced {
            inner.set(
                "BASH_SOURCE",
                shell.variables.get("BASH_SOURCE").cloned().flatten(),
            );
            *shell = ShellState {
                text: shell.text.clone(),
                parent: shell.parent,
                ..inner
            };
        }
    }

    /// Calls `walk`, unless the function or script that `key` names is already being followed, or calls nest too deep.
    fn with_recursion_guard(&mut self, key: String, walk: impl FnOnce(&mut Self)) {
        if self.call_stack.len() < MAX_CALL_DEPTH && !self.call_stack.contains(&key) {
            self.call_stack.push(key);
            walk(self);
            self.call_stack.pop();
        }
    }
}

fn argument_values(arguments: &[Argument]) -> Vec<Option<ShellValue>> {
    arguments
        .iter()
        .map(|argument| argument.value.clone())
        .collect()
}

/// The options of the shell that a step starts, from its words or else from its script's first line.
fn shell_options(step: &Step) -> ShellOptions {
    let words: Vec<_> = match &step.script {
        Some(script) if script.invocation == ScriptInvocation::Direct => script
            .shebang
            .iter()
            .flat_map(|shebang| &shebang.args)
            .map(|word| Some(word.as_str()))
            .collect(),
        Some(script) => step.arguments[1..script.argument_index]
            .iter()
            .map(Argument::text)
            .collect(),
        None => step
            .arguments
            .iter()
            .skip(1)
            .map_while(|word| word.text().map(Some))
            .collect(),
    };
    ShellOptions::parse(&words)
}
