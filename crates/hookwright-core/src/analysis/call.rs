//! Turns one simple command into steps, and works out what each of them starts.

use std::rc::Rc;

use hookwright_protocol::Dialect;
use hookwright_syntax::shell::SimpleCommand;

use super::analyser::{Analyser, MAX_STATEMENTS};
use super::argument::Argument;
use super::builtin::is_builtin;
use super::control_flow::ControlFlow;
use super::interpreter::{CodeArgument, Language, batch_file_index, inner_command_index};
use super::locate::is_absolute;
use super::shell_source::ShellSource;
use super::shell_state::{ShellState, ShellValue};
use super::step::{ScriptInvocation, Step};

fn index_if_unresolved(arguments: &[Argument], index: usize) -> Option<usize> {
    arguments
        .get(index)?
        .intended_value
        .is_none()
        .then_some(index)
}

impl Analyser<'_> {
    pub fn walk_call(
        &mut self,
        call: &SimpleCommand,
        shell: &mut ShellState,
        mut flow: ControlFlow,
    ) {
        let mut arguments = self.expand_words(&call.words, shell, flow);
        let redirects: Vec<_> = call
            .redirects
            .iter()
            .map(|redirect| {
                (
                    redirect.kind,
                    self.expand_word(&redirect.target, shell, flow),
                )
            })
            .collect();
        flow = flow.redirected(&call.redirects);
        // A copy of the shell with the assignments that hold for this command only.
        let mut command_environment: Option<ShellState> = None;
        let assignments_persist = call.name().map_or(call.words.is_empty(), |name| {
            is_builtin(&name) && name != "exec"
        });
        for (name, word) in &call.assignments {
            let value = word
                .as_ref()
                .and_then(|word| self.expand_word(word, shell, flow).value);
            if assignments_persist {
                shell.set(name, value);
            } else {
                command_environment
                    .get_or_insert_with(|| shell.clone())
                    .set(name, value);
            }
        }
        while let Some(inner) = inner_command_index(&arguments) {
            if self.analysis.steps.len() > MAX_STATEMENTS {
                self.analysis.is_truncated = true;
                return;
            }
            let wrapper: Vec<_> = arguments.drain(..inner).collect();
            for argument in &wrapper {
                let start = argument
                    .word
                    .parts
                    .first()
                    .and_then(|part| part.literal())
                    .unwrap_or_default();
                let Some((name, _)) = start.split_once('=') else {
                    continue;
                };
                let value = argument
                    .text()
                    .and_then(|text| Some(ShellValue::new(text.split_once('=')?.1)));
                command_environment
                    .get_or_insert_with(|| shell.clone())
                    .set(name, value);
            }
            let has_flag = wrapper
                .iter()
                .any(|word| word.text().is_some_and(|text| text.starts_with('-')));
            match wrapper[0].text() {
                // `env -i` and `command -p` search the system's own folders.
                Some("env" | "command") if has_flag => {
                    command_environment
                        .get_or_insert_with(|| shell.clone())
                        .set("PATH", None);
                }
                Some("exec") => flow.on_failure = shell.on_failure,
                Some("xargs") => flow = flow.uncertain(),
                _ => {}
            }
            let mut step = self.new_step(
                call,
                wrapper,
                command_environment.as_ref().unwrap_or(shell),
                flow,
            );
            step.program =
                (!is_builtin(step.name())).then(|| self.resolve_program(step.name(), false, shell));
            self.analysis.steps.push(step);
        }
        let environment = command_environment.as_mut().unwrap_or(&mut *shell);
        let step = Step {
            redirects,
            ..self.new_step(call, arguments, environment, flow)
        };
        self.resolve_step(step, environment);
        shell.may_have_exited |= call.name().as_deref() == Some("exec") && call.words.len() > 1;
    }

    fn new_step(
        &self,
        call: &SimpleCommand,
        arguments: Vec<Argument>,
        shell: &ShellState,
        flow: ControlFlow,
    ) -> Step {
        let is_set =
            |name| shell.variables.contains_key(name) || self.target.variable(name).is_some();
        Step {
            text: shell.text.clone(),
            span: call.span.clone(),
            arguments,
            redirects: Vec::new(),
            program: None,
            script: None,
            unresolved_argument: None,
            inline_code: None,
            flow,
            parent: shell.parent,
            fallback_of: None,
            exits_on_error: shell.exits_on_error,
            has_utf8_python: is_set("PYTHONIOENCODING") || is_set("PYTHONUTF8"),
        }
    }

    fn resolve_step(&mut self, mut step: Step, shell: &mut ShellState) {
        let name = step
            .arguments
            .first()
            .and_then(|first| first.intended_value.clone())
            .unwrap_or_else(|| "".into());
        let has_shell = shell.text.dialect.is_some();
        if let Some(function) = shell.functions.get(&*name).cloned() {
            return self.record_and_call_function(step, &name, function, shell);
        }
        self.apply_builtin(&name, step.arguments.get(1..).unwrap_or_default(), shell);
        if has_shell && matches!(&*name, "." | "source") {
            let language = Language::Shell(shell.text.dialect.unwrap_or(Dialect::Sh));
            step.unresolved_argument = index_if_unresolved(&step.arguments, 1);
            step.script = self.resolve_script(
                &step.arguments,
                1,
                ScriptInvocation::Sourced,
                Some(language),
                shell,
            );
            shell.has_unknown_definitions |= step
                .script
                .as_ref()
                .is_none_or(|script| script.text.is_none());
        } else if name.is_empty() {
            step.unresolved_argument = index_if_unresolved(&step.arguments, 0);
        } else if self.is_script_path(&name) {
            self.resolve_direct_script(&mut step, shell);
        } else if !(has_shell && is_builtin(&name)) {
            step.program = Some(self.resolve_program(&name, false, shell));
            self.resolve_interpreted_code(&mut step, Language::from_program(&name), shell);
            if !shell.text.is_posix()
                && let Some(index) = batch_file_index(&step.arguments)
            {
                step.script = self.resolve_script(
                    &step.arguments,
                    index,
                    ScriptInvocation::Interpreted,
                    Some(Language::Shell(Dialect::Cmd)),
                    shell,
                );
            }
        }
        self.record_and_descend(step, shell);
    }

    /// A path to an interpreter outside the hook's own folders is a program; any other path is the hook's.
    fn is_script_path(&self, name: &str) -> bool {
        let is_own = self.starts_with_root(name) || name.contains("venv");
        let is_interpreter = is_absolute(name) && Language::from_program(name).is_some() && !is_own;
        name.contains('/') && !is_interpreter
    }

    fn resolve_direct_script(&mut self, step: &mut Step, shell: &ShellState) {
        step.script =
            self.resolve_script(&step.arguments, 0, ScriptInvocation::Direct, None, shell);
        let Some(script) = &step.script else { return };
        let is_given_to_bash = self.analysis.invocation.runs_sh_files_with_bash
            && Rc::ptr_eq(&step.text, &self.analysis.command)
            && step.arguments[0].word.span.start == 0
            && script.name().ends_with(".sh");
        if !is_given_to_bash && let Some(shebang) = &script.shebang {
            step.program = Some(self.resolve_program(&shebang.program, true, shell));
        }
    }

    fn resolve_interpreted_code(
        &mut self,
        step: &mut Step,
        language: Option<Language>,
        shell: &ShellState,
    ) {
        match language.and_then(|language| language.find_code_argument(&step.arguments)) {
            Some(CodeArgument::File(index)) => {
                step.unresolved_argument = index_if_unresolved(&step.arguments, index);
                step.script = self.resolve_script(
                    &step.arguments,
                    index,
                    ScriptInvocation::Interpreted,
                    language,
                    shell,
                )
            }
            Some(CodeArgument::Inline(index)) => {
                if let Some(Language::Shell(dialect @ (Dialect::Sh | Dialect::Bash))) = language
                    && let Some(code) = step.arguments.get(index)
                {
                    step.inline_code =
                        ShellSource::from_word(&step.text, &code.word, dialect).map(Rc::new);
                }
            }
            None => {}
        }
    }
}
