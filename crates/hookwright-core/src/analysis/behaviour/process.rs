//! Follows the start of another program into its code.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::{Dialect, program_name};
use hookwright_syntax::encoding::Encoding;

use super::command_line::{Code, Start, interpreter_of, name_interpreter};
use super::comparison::{Assumption, WorkKind};
use super::facts::FactKind;
use super::place::{Place, SourceLanguage};
use super::reader::{
    Calls, FrameKind, Interpreter, Process, Reader, ShellState, Sink, UNKNOWN_PYTHON,
};
use super::value::{Scope, Unit, Value};
use crate::analysis::shell_source::ShellSource;
use crate::fs::intern_text;
use crate::target::is_standard_tool;

/// How many programs deep a hook is followed.
const MAX_PROCESSES: usize = 12;
/// A shell's exit code for a program that it cannot start.
pub(super) const NOT_FOUND: i64 = 127;

impl Reader<'_> {
    /// Follows a program with the current streams, and returns its exit code. `step` is the step that starts it.
    pub fn start_program(&mut self, words: &[Value], step: Option<usize>, place: &Place) -> Value {
        let name = words
            .first()
            .and_then(Value::known_text)
            .map(|name| program_name(name).into_owned());
        let is_own_command = place.file().is_none();
        let Some(start) = self.find_code(words, step) else {
            let name = name.unwrap_or_default();
            self.behaviour.is_partial |= name.is_empty();
            if !is_standard_tool(&name) && is_own_command && !name.is_empty() {
                self.note_unread(
                    None,
                    format!("it runs `{name}`, whose code is not the hook's own"),
                );
            }
            self.note_work_of_program(words, place);
            return self.unknown_program(words, place);
        };
        let depth = self
            .frames
            .iter()
            .filter(|frame| frame.kind == FrameKind::Process)
            .count();
        // A wrapper starts the same script with each interpreter that it may find.
        let key = match &start.code {
            Code::File(path) if matches!(self.streams.stdout, Sink::Host(_)) => Some((
                path.clone(),
                start.arguments.iter().map(Value::spelt).collect(),
            )),
            _ => None,
        };
        if !self.trail.reach.is_sure()
            && let Some(code) = key.as_ref().and_then(|key| self.followed_scripts.get(key))
        {
            return code.clone();
        }
        let code = if depth < MAX_PROCESSES {
            self.follow_start(start, step, place)
        } else {
            None
        };
        self.followed_scripts.extend(key.zip(code.clone()));
        code.unwrap_or_else(|| {
            self.behaviour.is_partial = true;
            self.note_work(WorkKind::Runs, place);
            self.unknown_program(words, place)
        })
    }

    /// It may read its stdin, print anything and end in any way.
    pub fn unknown_program(&mut self, words: &[Value], place: &Place) -> Value {
        let from = Value::derived_from(words.iter().chain(self.piped_input()));
        self.print_unknown(&from, place);
        from
    }

    /// What stdin holds, unless it is the hook's own, which few programs read.
    pub fn piped_input(&self) -> Option<&Value> {
        (self.streams.stdin != self.hook_stdin).then(|| self.store.get(self.streams.stdin))
    }

    /// `None` if the code cannot be read.
    fn follow_start(
        &mut self,
        mut start: Start,
        step: Option<usize>,
        place: &Place,
    ) -> Option<Value> {
        let of_step = step.map(|step| &self.analysis.steps[step]);
        if let Code::File(path) = &start.code
            && of_step.is_none_or(|step| step.script.is_none())
        {
            self.note_if_absent(path, place);
        }
        let shell_text = of_step.and_then(|step| {
            step.inline_code
                .clone()
                .or_else(|| step.script.as_ref()?.text.clone())
        });
        let (path, text) = match &start.code {
            _ if shell_text.is_some() && !matches!(start.code, Code::File(_)) => (None, "".into()),
            Code::File(path) => (Some(path.clone()), self.read_code(path)?),
            Code::Inline(code) => (None, self.inline_text(code, place)?),
            Code::Stdin => (
                None,
                self.inline_text(&self.store.get(self.streams.stdin).clone(), place)?,
            ),
            Code::Unknown => {
                // A script's `python -m json.tool` is a tool like any other.
                if place.file().is_none() || !start.options.iter().any(|option| option == "-m") {
                    self.note_unread(
                        place.file(),
                        format!(
                            "it has `{}` run code that is not found by reading",
                            program_name(&start.program)
                        ),
                    );
                }
                return None;
            }
        };
        if let Some(path) = path
            .as_deref()
            .filter(|_| matches!(&*start.program, "" | "?"))
        {
            let is_direct = start.program.is_empty();
            name_interpreter(&mut start, path, &text);
            // With no shebang a shell takes the script for its own, as after a `$PYTHON` that is empty.
            let lacks_shebang = self.is_comparing() && start.program == UNKNOWN_PYTHON;
            if is_direct && (lacks_shebang || self.fails_to_start(&start.program, place)) {
                return Some(Value::number(NOT_FOUND));
            }
        }
        let Some(interpreter) = interpreter_of(&start, path.as_deref()) else {
            self.note_unread(
                path.as_deref(),
                "it is in a language that hookwright does not read",
            );
            return None;
        };
        let language = match interpreter {
            Interpreter::Shell => SourceLanguage::Shell,
            Interpreter::Node(_) | Interpreter::Bundling(_) => SourceLanguage::JavaScript,
            Interpreter::Python(_) | Interpreter::Uv(_) => SourceLanguage::Python,
            Interpreter::PowerShell | Interpreter::WindowsPowerShell => SourceLanguage::PowerShell,
        };
        if language != SourceLanguage::Shell {
            let had_worked = self.trail.has_worked;
            self.note_work(WorkKind::Runs, place);
            if self.is_needless_to_read() {
                return None;
            }
            // This code may itself be the wrapper that gives up.
            self.trail.has_worked = had_worked;
        }
        let written = match &start.code {
            Code::Inline(code) => code.place().cloned(),
            Code::Stdin => self.store.get(self.streams.stdin).place().cloned(),
            _ => None,
        };
        let unit = match &path {
            Some(path) => Unit {
                is_main: true,
                ..Unit::file(language, path, text)
            },
            None => Unit::inline(language, text, written.unwrap_or_else(|| place.clone())),
        };
        let shell_text = match (language, &path) {
            (SourceLanguage::Shell, Some(path)) => Some(shell_text.unwrap_or_else(|| {
                Rc::new(ShellSource::from_file(
                    path,
                    unit.text.as_bytes(),
                    Dialect::Bash,
                ))
            })),
            (SourceLanguage::Shell, None) => Some(shell_text?),
            _ => None,
        };
        let process = self.new_process(&start, interpreter, step, path, shell_text.clone());
        let stdin = self.streams.stdin;
        if matches!(start.code, Code::Stdin) {
            self.streams.stdin = self.store.add(Value::Null);
        }
        let code = self.in_process(process, |reader| match &shell_text {
            Some(text) => {
                reader.scope = Scope::top(unit);
                reader.follow_shell_text(text);
                reader.store.get(reader.process.status).clone()
            }
            None => reader.follow_main(unit),
        });
        self.streams.stdin = stdin;
        self.trail.has_worked |= language != SourceLanguage::Shell;
        Some(code)
    }

    /// Whether the code that was last noted as started says nothing about the lack of a program. Only what a supplied
    /// program adds is read, for its refusals.
    fn is_needless_to_read(&self) -> bool {
        let (Some(known), Some(start)) = (&self.known_work, self.work.last()) else {
            return false;
        };
        matches!(self.assumption, Assumption::AsIs) || start.is_among(known)
    }

    /// For a script of the plugin whose path the steps do not have.
    fn note_if_absent(&mut self, path: &Path, place: &Place) {
        let is_in_plugin = self
            .hook
            .plugin()
            .is_some_and(|plugin| path.starts_with(&plugin.root));
        if is_in_plugin && !self.context.files.exists(path) && !self.has_tested(path) {
            self.note(FactKind::StartsAbsentScript(path.to_owned()), place.clone());
        }
    }

    /// Code in an argument. What a shell pastes into it may change its syntax, so such code is only guessed at.
    fn inline_text(&mut self, code: &Value, place: &Place) -> Option<Rc<str>> {
        match code.usual() {
            Value::Text(text, _) => Some(text.clone()),
            _ => {
                self.note_unread(place.file(), "it runs code that it puts together");
                None
            }
        }
    }

    /// A script's text. `None` if it is missing, or cannot be read.
    pub fn read_code(&mut self, path: &Path) -> Option<Rc<str>> {
        /// All the code of one hook, with its trees.
        const MAX_CODE_BYTES: usize = 48 << 20;
        let files = self.context.files;
        let bytes = files.read_whole_or_head(path).ok()?;
        let encoding = Encoding::detect(&bytes);
        self.code_bytes += bytes.len();
        let reason = match files.read(path) {
            _ if encoding == Encoding::Utf8 && bytes.iter().take(512).any(|byte| *byte == 0) => {
                self.note_unread(Some(path), "it is a compiled program");
                return None;
            }
            Err(error) => error.to_string(),
            _ if self.code_bytes > MAX_CODE_BYTES => {
                "the hook has more code than hookwright reads".into()
            }
            Ok(_) => return Some(intern_text(&encoding.decode(&bytes).0)),
        };
        self.note_unparsed(Some(path), reason);
        None
    }

    fn new_process(
        &mut self,
        start: &Start,
        interpreter: Interpreter,
        step: Option<usize>,
        script: Option<PathBuf>,
        shell_text: Option<Rc<ShellSource>>,
    ) -> Process {
        let is_set = |name: &str| {
            self.process.variables.contains_key(name)
                || self.context.target.variable(name).is_some()
        };
        let has_utf8_files =
            is_set("PYTHONUTF8") || start.options.iter().any(|option| option.contains("utf8"));
        let has_utf8_streams = has_utf8_files || is_set("PYTHONIOENCODING");
        let is_known = |argument: &Value| !matches!(argument, Value::AnyWords);
        let mut shell =
            ShellState::new(shell_text.unwrap_or_else(|| self.process.shell.text.clone()));
        shell.folder = self.process.shell.folder.clone();
        shell.apply_options(&start.options);
        Process {
            interpreter,
            step: step.or(self.process.step),
            script,
            is_module: start.options.last().is_some_and(|option| option == "-m"),
            arguments: start
                .arguments
                .iter()
                .all(is_known)
                .then(|| start.arguments.clone()),
            argument_list: None,
            variables: self.process.variables.clone(),
            status: self.store.add(Value::number(0)),
            modules: Default::default(),
            search_path: Vec::new(),
            has_utf8_stdin: has_utf8_streams,
            has_utf8_stdout: has_utf8_streams,
            has_utf8_files,
            has_unescaped_json: false,
            has_replaced_streams: false,
            stdout: self.streams.stdout,
            first_own_slot: 0,
            shell,
        }
    }

    /// Follows code in a process of its own, and returns that one's exit code.
    pub fn in_process(
        &mut self,
        mut process: Process,
        follow: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        process.first_own_slot = self.store.add(Value::Null);
        let outer_process = std::mem::replace(&mut self.process, process);
        let (outer_scope, outer_streams) = (self.scope.clone(), self.streams);
        let Calls { tries, loops, .. } = self.calls;
        (self.calls.tries, self.calls.loops) = (0, 0);
        let before = self.trail;
        let code = self.within(FrameKind::Process, follow);
        // A child that never comes to an end, as far as can be read, does not end its parent.
        if self.has_left {
            (self.trail, self.has_left) = (before, false);
        }
        self.trail.reach = before.reach;
        (self.calls.tries, self.calls.loops) = (tries, loops);
        (self.process, self.scope, self.streams) = (outer_process, outer_scope, outer_streams);
        code
    }

    pub fn note_start(&mut self, words: &[Value], has_shell: bool, place: &Place) {
        if words
            .iter()
            .skip(1)
            .any(|word| matches!(word, Value::Stdin))
        {
            self.note(
                FactKind::PassesPayload { is_exported: false },
                place.clone(),
            );
        }
        let words = words
            .iter()
            .take(8)
            .map(|word| word.spelt().chars().take(200).collect())
            .collect();
        self.note(FactKind::Starts { words, has_shell }, place.clone());
    }
}
