//! Turns one simple command into steps, and follows it into the function or script that it starts.

use std::rc::Rc;

use hookwright_protocol::{Dialect, Runtime, program_name};
use hookwright_syntax::shell::SimpleCommand;

use super::builtin::{is_builtin, set_script_name};
use super::interpreter::{CodeArgument, batch_file_index, inner_command_index};
use super::shell_options::ShellOptions;
use super::shell_state::{INHERITED_PATH, ShellState, ShellValue};
use super::walk::Analyser;
use super::{
    Argument, ControlFlow, Language, ResolvedProgram, ScriptInvocation, ShellSource, Step,
};
use crate::target::ProgramStatus;

/// How many functions and scripts deep a hook is followed.
const MAX_CALL_DEPTH: usize = 12;

pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

fn argument_values(arguments: &[Argument]) -> Option<Vec<Option<ShellValue>>> {
    Some(
        arguments
            .iter()
            .map(|argument| argument.value.clone())
            .collect(),
    )
}

fn index_if_unresolved(arguments: &[Argument], at: usize) -> Option<usize> {
    arguments.get(at)?.intended_value.is_none().then_some(at)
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

impl Analyser<'_> {
    pub fn walk_call(
        &mut self,
        call: &SimpleCommand,
        shell: &mut ShellState,
        mut flow: ControlFlow,
    ) {
        let mut arguments = self.expand_words(&call.words, shell, flow);
        let mut redirects: Vec<_> = call
            .redirects
            .iter()
            .map(|r| (r.kind, self.expand_word(&r.target, shell, flow)))
            .collect();
        flow = flow.redirected(&call.redirects);
        let mut temporary = None;
        let lasts = call.name().map_or(call.words.is_empty(), |name| {
            is_builtin(&name) && name != "exec"
        });
        for (name, word) in &call.assignments {
            let value = word
                .as_ref()
                .and_then(|word| self.expand_word(word, shell, flow).value);
            if lasts {
                &mut *shell
            } else {
                temporary.get_or_insert_with(|| shell.clone())
            }
            .set(name, value);
        }
        while let Some(inner) = inner_command_index(&arguments) {
            if self.analysis.steps.len() > super::walk::MAX_STATEMENTS {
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
                temporary
                    .get_or_insert_with(|| shell.clone())
                    .set(name, value);
            }
            let has_flag = wrapper
                .iter()
                .any(|word| word.text().is_some_and(|text| text.starts_with('-')));
            match wrapper[0].text() {
                // `env -i` and `command -p` search the system's own folders.
                Some("env" | "command") if has_flag => {
                    temporary
                        .get_or_insert_with(|| shell.clone())
                        .set("PATH", None);
                }
                Some("exec") => flow.on_failure = shell.on_failure,
                Some("xargs") => flow = flow.uncertain(),
                _ => {}
            }
            let mut step = self.new_step(call, wrapper, temporary.as_ref().unwrap_or(shell), flow);
            step.program =
                (!is_builtin(step.name())).then(|| self.resolve_program(step.name(), false, shell));
            self.analysis.steps.push(step);
        }
        let environment = temporary.as_mut().unwrap_or(&mut *shell);
        let step = Step {
            redirects: std::mem::take(&mut redirects),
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
            |name| shell.variables.contains_key(name) || self.machine.variable(name).is_some();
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
        if let Some((body, text)) = shell.functions.get(&*name).cloned() {
            let (flow, parameters) = (step.flow, argument_values(&step.arguments[1..]));
            self.analysis.steps.push(step);
            let outer = (
                std::mem::replace(&mut shell.text, text),
                std::mem::replace(&mut shell.parameters, parameters),
            );
            self.with_recursion_guard(name.to_string(), |walker| {
                walker.walk_statement(&body, shell, flow)
            });
            (shell.text, shell.parameters) = outer;
            return;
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
            if let Some(at) = batch_file_index(&step.arguments)
                .filter(|_| shell.text.dialect == Some(Dialect::Pwsh))
            {
                step.script = self.resolve_script(
                    &step.arguments,
                    at,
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
        let is_own = || {
            self.analysis
                .launch
                .roots
                .iter()
                .any(|(_, root)| name.starts_with(root))
                || name.contains("venv")
        };
        let is_interpreter =
            || is_absolute(name) && Language::from_program(name).is_some() && !is_own();
        name.contains('/') && !is_interpreter()
    }

    fn resolve_direct_script(&mut self, step: &mut Step, shell: &ShellState) {
        step.script =
            self.resolve_script(&step.arguments, 0, ScriptInvocation::Direct, None, shell);
        let Some(script) = &step.script else { return };
        let is_given_to_bash = self.analysis.launch.runs_sh_files_with_bash
            && Rc::ptr_eq(&step.text, &self.analysis.command)
            && step.arguments[0].word.span.start == 0
            && script.name().ends_with(".sh");
        let shebang = script.shebang.as_ref().filter(|_| !is_given_to_bash);
        step.program = shebang.map(|shebang| self.resolve_program(&shebang.program, true, shell));
    }

    fn resolve_interpreted_code(
        &mut self,
        step: &mut Step,
        language: Option<Language>,
        shell: &ShellState,
    ) {
        match language.and_then(|language| language.find_code_argument(&step.arguments)) {
            Some(CodeArgument::File(at)) => {
                step.unresolved_argument = index_if_unresolved(&step.arguments, at);
                step.script = self.resolve_script(
                    &step.arguments,
                    at,
                    ScriptInvocation::Interpreted,
                    language,
                    shell,
                )
            }
            Some(CodeArgument::Inline(at)) => {
                if let (
                    Some(Language::Shell(dialect @ (Dialect::Sh | Dialect::Bash))),
                    Some(code),
                ) = (language, step.arguments.get(at))
                {
                    step.inline_code =
                        ShellSource::from_word(&step.text, &code.word, dialect).map(Rc::new);
                }
            }
            None => {}
        }
    }

    /// Records a step, then walks the shell text that it runs.
    fn record_and_descend(&mut self, step: Step, shell: &mut ShellState) {
        self.count_texts(&step);
        let script = step.script.as_ref();
        let text = step.inline_code.clone().or_else(|| script?.text.clone());
        let (path, start) = (
            script.map(|script| script.path.clone()),
            script.map(|script| script.invocation),
        );
        let parameters =
            script.and_then(|script| argument_values(&step.arguments[script.argument_index + 1..]));
        let switches = shell_options(&step);
        let (flow, parent) = (step.flow, Some(self.analysis.steps.len()));
        self.analysis.steps.push(step);
        let Some(text) = text else { return };
        let is_sourced = start == Some(ScriptInvocation::Sourced);
        let mut inner = ShellState {
            text: text.clone(),
            parent,
            ..shell.clone()
        };
        if !is_sourced {
            inner = ShellState {
                functions: Rc::default(),
                parameters,
                exits_on_error: switches.exits_on_error.unwrap_or(false),
                may_have_exited: false,
                on_failure: flow.on_failure,
                ..inner
            };
            if switches.reads_profile || self.reads_bash_env(&inner) {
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
        self.with_recursion_guard(key, |walker| walker.walk_text(&mut inner, flow));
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

    fn with_recursion_guard(&mut self, key: String, walk: impl FnOnce(&mut Self)) {
        if self.call_stack.len() < MAX_CALL_DEPTH && !self.call_stack.contains(&key) {
            self.call_stack.push(key);
            walk(self);
            self.call_stack.pop();
        }
    }

    fn resolve_program(&self, name: &str, is_shebang: bool, shell: &ShellState) -> ResolvedProgram {
        let keys = || [Some(name.into()), Some(program_name(name).into()), None];
        let is_tested =
            !self.checked_for.is_empty() && keys().iter().any(|key| self.checked_for.contains(key));
        let search_path = shell
            .variables
            .get("PATH")
            .cloned()
            .flatten()
            .map(|path| path.text);
        let in_folder = |folder: &str| {
            self.resolve_path(folder, shell)
                .is_some_and(|folder| self.files.is_file(&folder.join(name)))
        };
        // A shell that the host did not start itself can hand a function down.
        let is_function = shell.text.is_posix()
            && !is_shebang
            && self
                .machine
                .variable(&format!("BASH_FUNC_{name}%%"))
                .is_some();
        let presence = match search_path {
            _ if is_function => ProgramStatus::Unknown,
            _ if is_absolute(name) => self.machine.program_status(name, shell.text.dialect),
            Some(path)
                if path
                    .split(':')
                    .filter(|folder| *folder != INHERITED_PATH)
                    .any(in_folder) =>
            {
                ProgramStatus::Works
            }
            Some(path) if path.contains(INHERITED_PATH) => {
                match self.machine.program_status(name, shell.text.dialect) {
                    ProgramStatus::Absent | ProgramStatus::OffPath(_)
                        if shell.has_unknown_definitions =>
                    {
                        ProgramStatus::Unknown
                    }
                    presence => presence,
                }
            }
            _ => ProgramStatus::Unknown,
        };
        ResolvedProgram {
            name: name.into(),
            runtime: Runtime::from_program(name),
            presence,
            is_shebang,
            is_checked_for: is_tested,
        }
    }
}
