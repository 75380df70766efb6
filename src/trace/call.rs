//! Turns one simple command into steps, and follows it into the function or script that it starts.

use std::rc::Rc;

use hookwright_run::machine::{Dialect, Runtime, base_name};

use super::builtin::{is_builtin, name_script};
use super::interpreter::{Code, batch_file, wrapped_command};
use super::shell::{INHERITED_PATH, Shell, Value};
use super::switches::Switches;
use super::walk::Walker;
use super::{Argument, Flow, Language, Program, Start, Step, Text};
use crate::machine::Presence;
use crate::script::Call;

/// How many functions and scripts deep a hook is followed.
const MAX_FOLLOWED: usize = 12;

pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

fn values(arguments: &[Argument]) -> Option<Vec<Option<Value>>> {
    Some(
        arguments
            .iter()
            .map(|argument| argument.value.clone())
            .collect(),
    )
}

fn unresolved(arguments: &[Argument], at: usize) -> Option<usize> {
    arguments.get(at)?.meant.is_none().then_some(at)
}

/// The options of the shell that a step starts, from its words or else from its script's first line.
fn switches(step: &Step) -> Switches {
    let words: Vec<_> = match &step.script {
        Some(script) if script.start == Start::Direct => script
            .shebang
            .iter()
            .flat_map(|shebang| &shebang.args)
            .map(|word| Some(word.as_str()))
            .collect(),
        Some(script) => step.arguments[1..script.argument]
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
    Switches::read(&words)
}

impl Walker<'_> {
    pub fn call(&mut self, call: &Call, shell: &mut Shell, mut flow: Flow) {
        let mut arguments = self.arguments(&call.words, shell, flow);
        let mut redirects: Vec<_> = call
            .redirects
            .iter()
            .map(|r| (r.kind, self.argument(&r.target, shell, flow)))
            .collect();
        flow = flow.redirected(&call.redirects);
        let mut temporary = None;
        let lasts = call.name().map_or(call.words.is_empty(), |name| {
            is_builtin(&name) && name != "exec"
        });
        for (name, word) in &call.assignments {
            let value = word
                .as_ref()
                .and_then(|word| self.argument(word, shell, flow).value);
            if lasts {
                &mut *shell
            } else {
                temporary.get_or_insert_with(|| shell.clone())
            }
            .set(name, value);
        }
        while let Some(inner) = wrapped_command(&arguments) {
            if self.trace.steps.len() > super::walk::MAX_STATEMENTS {
                self.trace.is_cut_short = true;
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
                    .and_then(|text| Some(Value::of(text.split_once('=')?.1)));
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
                Some("exec") => flow.failure = shell.failure,
                Some("xargs") => flow = flow.uncertain(),
                _ => {}
            }
            let mut step = self.step(call, wrapper, temporary.as_ref().unwrap_or(shell), flow);
            step.program =
                (!is_builtin(step.name())).then(|| self.program(step.name(), false, shell));
            self.trace.steps.push(step);
        }
        let environment = temporary.as_mut().unwrap_or(&mut *shell);
        let step = Step {
            redirects: std::mem::take(&mut redirects),
            ..self.step(call, arguments, environment, flow)
        };
        self.start(step, environment);
        shell.may_have_left |= call.name().as_deref() == Some("exec") && call.words.len() > 1;
    }

    fn step(&self, call: &Call, arguments: Vec<Argument>, shell: &Shell, flow: Flow) -> Step {
        let is_set =
            |name| shell.variables.contains_key(name) || self.machine.variable(name).is_some();
        Step {
            text: shell.text.clone(),
            span: call.span.clone(),
            arguments,
            redirects: Vec::new(),
            program: None,
            script: None,
            unresolved: None,
            inline: None,
            flow,
            parent: shell.parent,
            fallback_of: None,
            exits_on_error: shell.exits_on_error,
            has_utf8_python: is_set("PYTHONIOENCODING") || is_set("PYTHONUTF8"),
        }
    }

    fn start(&mut self, mut step: Step, shell: &mut Shell) {
        let name = step
            .arguments
            .first()
            .and_then(|first| first.meant.clone())
            .unwrap_or_else(|| "".into());
        let has_shell = shell.text.dialect.is_some();
        if let Some((body, text)) = shell.functions.get(&*name).cloned() {
            let (flow, parameters) = (step.flow, values(&step.arguments[1..]));
            self.trace.steps.push(step);
            let outer = (
                std::mem::replace(&mut shell.text, text),
                std::mem::replace(&mut shell.parameters, parameters),
            );
            self.follow(name.to_string(), |walker| {
                walker.statement(&body, shell, flow)
            });
            (shell.text, shell.parameters) = outer;
            return;
        }
        self.effect(&name, step.arguments.get(1..).unwrap_or_default(), shell);
        if has_shell && matches!(&*name, "." | "source") {
            let language = Language::Shell(shell.text.dialect.unwrap_or(Dialect::Sh));
            step.unresolved = unresolved(&step.arguments, 1);
            step.script = self.script(&step.arguments, 1, Start::Sourced, Some(language), shell);
            shell.is_opaque |= step
                .script
                .as_ref()
                .is_none_or(|script| script.text.is_none());
        } else if name.is_empty() {
            step.unresolved = unresolved(&step.arguments, 0);
        } else if self.is_script_path(&name) {
            self.start_directly(&mut step, shell);
        } else if !(has_shell && is_builtin(&name)) {
            step.program = Some(self.program(&name, false, shell));
            self.interpret(&mut step, Language::of_program(&name), shell);
            if let Some(at) =
                batch_file(&step.arguments).filter(|_| shell.text.dialect == Some(Dialect::Pwsh))
            {
                step.script = self.script(
                    &step.arguments,
                    at,
                    Start::Interpreted,
                    Some(Language::Shell(Dialect::Cmd)),
                    shell,
                );
            }
        }
        self.descend(step, shell);
    }

    /// A path to an interpreter outside the hook's own folders is a program; any other path is the hook's.
    fn is_script_path(&self, name: &str) -> bool {
        let is_own = || {
            self.trace
                .launch
                .roots
                .iter()
                .any(|(_, root)| name.starts_with(root))
                || name.contains("venv")
        };
        let is_interpreter =
            || is_absolute(name) && Language::of_program(name).is_some() && !is_own();
        name.contains('/') && !is_interpreter()
    }

    fn start_directly(&mut self, step: &mut Step, shell: &Shell) {
        step.script = self.script(&step.arguments, 0, Start::Direct, None, shell);
        let Some(script) = &step.script else { return };
        let is_given_to_bash = self.trace.launch.starts_sh_files
            && Rc::ptr_eq(&step.text, &self.trace.command)
            && step.arguments[0].word.span.start == 0
            && script.name().ends_with(".sh");
        let shebang = script.shebang.as_ref().filter(|_| !is_given_to_bash);
        step.program = shebang.map(|shebang| self.program(&shebang.program, true, shell));
    }

    fn interpret(&mut self, step: &mut Step, language: Option<Language>, shell: &Shell) {
        match language.and_then(|language| language.code(&step.arguments)) {
            Some(Code::File(at)) => {
                step.unresolved = unresolved(&step.arguments, at);
                step.script = self.script(&step.arguments, at, Start::Interpreted, language, shell)
            }
            Some(Code::Inline(at)) => {
                if let (
                    Some(Language::Shell(dialect @ (Dialect::Sh | Dialect::Bash))),
                    Some(code),
                ) = (language, step.arguments.get(at))
                {
                    step.inline = Text::of_word(&step.text, &code.word, dialect).map(Rc::new);
                }
            }
            None => {}
        }
    }

    /// Records a step, then walks the shell text that it runs.
    fn descend(&mut self, step: Step, shell: &mut Shell) {
        self.count_texts(&step);
        let script = step.script.as_ref();
        let text = step.inline.clone().or_else(|| script?.text.clone());
        let (path, start) = (
            script.map(|script| script.path.clone()),
            script.map(|script| script.start),
        );
        let parameters = script.and_then(|script| values(&step.arguments[script.argument + 1..]));
        let switches = switches(&step);
        let (flow, parent) = (step.flow, Some(self.trace.steps.len()));
        self.trace.steps.push(step);
        let Some(text) = text else { return };
        let is_sourced = start == Some(Start::Sourced);
        let mut inner = Shell {
            text: text.clone(),
            parent,
            ..shell.clone()
        };
        if !is_sourced {
            inner = Shell {
                functions: Rc::default(),
                parameters,
                exits_on_error: switches.exits_on_error.unwrap_or(false),
                may_have_left: false,
                failure: flow.failure,
                ..inner
            };
            if switches.reads_profile || self.reads_bash_env(&inner) {
                inner.read_profile();
            }
        }
        if let Some(path) = &path {
            name_script(&mut inner, path, is_sourced);
        }
        let key = path.map_or_else(
            || text.text.to_string(),
            |path| path.to_string_lossy().into_owned(),
        );
        self.follow(key, |walker| walker.text(&mut inner, flow));
        if is_sourced {
            inner.set(
                "BASH_SOURCE",
                shell.variables.get("BASH_SOURCE").cloned().flatten(),
            );
            *shell = Shell {
                text: shell.text.clone(),
                parent: shell.parent,
                ..inner
            };
        }
    }

    fn follow(&mut self, key: String, walk: impl FnOnce(&mut Self)) {
        if self.following.len() < MAX_FOLLOWED && !self.following.contains(&key) {
            self.following.push(key);
            walk(self);
            self.following.pop();
        }
    }

    fn program(&self, name: &str, is_shebang: bool, shell: &Shell) -> Program {
        let keys = || [Some(name.into()), Some(base_name(name).into()), None];
        let is_tested =
            !self.tested.is_empty() && keys().iter().any(|key| self.tested.contains(key));
        let search_path = shell
            .variables
            .get("PATH")
            .cloned()
            .flatten()
            .map(|path| path.text);
        let in_folder = |folder: &str| {
            self.locate(folder, shell)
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
            _ if is_function => Presence::Unknown,
            _ if is_absolute(name) => self.machine.program(name, shell.text.dialect),
            Some(path)
                if path
                    .split(':')
                    .filter(|folder| *folder != INHERITED_PATH)
                    .any(in_folder) =>
            {
                Presence::Works
            }
            Some(path) if path.contains(INHERITED_PATH) => {
                match self.machine.program(name, shell.text.dialect) {
                    Presence::Absent | Presence::OffPath(_) if shell.is_opaque => Presence::Unknown,
                    presence => presence,
                }
            }
            _ => Presence::Unknown,
        };
        Program {
            name: name.into(),
            runtime: Runtime::of_program(name),
            presence,
            is_shebang,
            is_tested,
        }
    }
}
