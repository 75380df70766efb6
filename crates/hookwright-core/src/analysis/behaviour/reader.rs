//! The state of one hook's reading. The other files of this folder add its methods.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use hookwright_protocol::{Event, Os};
use hookwright_syntax::code::{Function, Name};
use hookwright_syntax::document::Span;
use hookwright_syntax::shell::Statement;

use super::comparison::{Assumption, Miss, Work};
use super::facts::{Behaviour, Fact, FactKind, Handling, Stream, Unread};
use super::place::{Place, Source, SourceLanguage};
use super::printed::Trail;
use super::store::{Mark, Store};
use super::value::{Scope, Slot, Unit, Value};
use crate::analysis::result::Analysis;
use crate::analysis::shell_source::ShellSource;
use crate::hosts::HostContext;
use crate::model::Hook;

/// How many nodes and commands are followed for one hook.
const MAX_STEPS: usize = 150_000;
/// How deep they may nest, counting those of the functions and scripts that they call.
const MAX_DEPTH: usize = 400;
const MAX_FACTS: usize = 2_000;

pub(super) struct Reader<'a> {
    pub context: HostContext<'a>,
    pub hook: &'a Hook,
    pub event: Option<&'static Event>,
    pub analysis: &'a Analysis,
    pub behaviour: Behaviour,
    pub unread: Vec<Unread>,
    pub store: Store,
    pub trail: Trail,
    /// The way that is being followed has ended, by an exit or a jump.
    pub has_left: bool,
    /// What a jump can leave, the innermost last.
    pub frames: Vec<Frame>,
    pub process: Process,
    pub streams: Streams,
    /// The slot of the stdin that the host gives the hook.
    pub hook_stdin: Slot,
    pub scope: Rc<Scope>,
    pub calls: Calls,
    pub payload: PayloadShape,
    /// The paths and packages that the hook has looked for, and so may do without.
    pub tested_paths: HashSet<PathBuf>,
    /// The entries that the hook has looked at in one of several objects, which may be how it sorts some out.
    pub tested_entries: HashSet<(Slot, Name)>,
    pub assumption: Assumption,
    pub misses: Vec<Miss>,
    /// The names that a lookup has printed in place of their paths.
    pub found_programs: HashSet<String>,
    /// Listed only for a comparison.
    pub work: Vec<Work>,
    /// The work of the reading that this one is compared with. `None` if all code is to be read all the same.
    pub known_work: Option<Vec<Work>>,
    /// The indexes of the analysis's steps, by the address of their text and their offset in it.
    pub steps_by_place: HashMap<(*const ShellSource, usize), Vec<usize>>,
    /// The exit codes of the scripts that have been followed with the host's stdout, by their path and arguments.
    pub followed_scripts: HashMap<(PathBuf, Vec<Rc<str>>), Value>,
    pub steps_left: usize,
    /// The memory that all code of this hook takes, with its trees.
    pub code_bytes: usize,
    pub depth: usize,
}

/// The fields that this hook's payload can have.
#[derive(Default)]
pub(super) struct PayloadShape {
    pub fields: Vec<&'static str>,
    /// The tools that its matcher names. Empty if it takes others too.
    pub tools: Vec<String>,
    /// `None` if the input of some tool is not known.
    pub input_fields: Option<BTreeSet<&'static str>>,
    /// The dotted paths of the fields that the hook has put into it itself.
    pub own_fields: HashSet<String>,
}

#[derive(Default)]
pub(super) struct Calls {
    /// The addresses of the functions that are being followed, so that one that calls itself ends.
    pub stack: Vec<usize>,
    /// How often each function has been followed without printing or exiting.
    pub quiet_counts: HashMap<*const Function, usize>,
    /// The same for a shell's functions, by their address.
    pub quiet_shell_functions: HashMap<usize, QuietFunction>,
    /// How many `try` blocks enclose the current point.
    pub tries: usize,
    pub exits: usize,
    /// How many prints there were at the last `return`, `break` or exit.
    pub prints_at_last_jump: usize,
    /// Each `sys.exit(2)` so far.
    pub refusals: Vec<Place>,
    pub loops: usize,
    /// While a bundle sets up its libraries, and in a guess, no call is followed once `steps_left` is below this.
    pub floor: usize,
}

#[derive(Default)]
pub(super) struct QuietFunction {
    pub steps: usize,
    /// The slots of the variables that it has set for its caller.
    pub variables: Vec<Slot>,
}

/// One way through a part of the code.
pub(super) struct Outcome {
    pub writes: Vec<(Slot, Value)>,
    pub trail: Trail,
    pub value: Value,
}

pub(super) struct Frame {
    pub kind: FrameKind,
    pub mark: Mark,
    /// The ways that have left it so far.
    pub outcomes: Vec<Outcome>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum FrameKind {
    Process,
    Function,
    /// A loop or a `switch`.
    Breakable,
    /// One round of a loop.
    Round,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Interpreter {
    Shell,
    /// The program's name.
    Node(String),
    /// bun, tsx and their like, which take any mix of modules and TypeScript.
    Bundling(String),
    Python(String),
    /// `uv run`, with the packages that it is told to install. `None` if it may install others.
    Uv(Option<Vec<String>>),
    PowerShell,
    /// Version 5.1, which comes with Windows.
    WindowsPowerShell,
}

impl Interpreter {
    /// The name by which Python was started, if it is known.
    pub fn python_program(&self) -> Option<&str> {
        match self {
            Self::Python(program) if program != UNKNOWN_PYTHON => Some(program),
            _ => None,
        }
    }
}

/// Stands for the name of a Python that a variable holds.
pub(super) const UNKNOWN_PYTHON: &str = "some python";

/// A shell's function, with the text that holds it.
pub(super) type ShellFunction = (Rc<Statement>, Rc<ShellSource>);

#[derive(Clone)]
pub(super) struct Process {
    pub interpreter: Interpreter,
    /// The index of the step that started it.
    pub step: Option<usize>,
    pub script: Option<PathBuf>,
    /// Python was started with `-m`, so the script is in a package.
    pub is_module: bool,
    /// A shell's change with each function. `None` if they are not known.
    pub arguments: Option<Vec<Value>>,
    /// `process.argv` or `sys.argv`, once it has been used.
    pub argument_list: Option<Value>,
    /// A shell's variables, and for any process those that it inherits from one.
    pub variables: Rc<HashMap<Name, Slot>>,
    /// A shell's `$?`, or the exit code that another language has set.
    pub status: Slot,
    pub modules: HashMap<PathBuf, Value>,
    /// Python's `sys.path`, as far as the hook sets it. `None` is an unknown folder.
    pub search_path: Vec<Option<String>>,
    pub has_utf8_stdin: bool,
    pub has_utf8_stdout: bool,
    /// Python's UTF-8 mode, which covers files too.
    pub has_utf8_files: bool,
    /// Python has made JSON with `ensure_ascii=False`, and has printed nothing since.
    pub has_unescaped_json: bool,
    /// The script has put something of its own in the place of stdout or stderr.
    pub has_replaced_streams: bool,
    /// The stdout that it started with.
    pub stdout: Sink,
    /// A variable in an earlier slot is its parent's, which an assignment must not change.
    pub first_own_slot: Slot,
    pub shell: ShellState,
}

#[derive(Clone)]
pub(super) struct ShellState {
    pub text: Rc<ShellSource>,
    pub functions: Rc<HashMap<String, ShellFunction>>,
    /// `None` after a `cd` to an unknown folder, and before any `cd`.
    pub folder: Option<String>,
    pub exits_on_error: bool,
    pub refuses_unset: bool,
    pub has_pipefail: bool,
    /// A trap on `EXIT` ends it with 0, whatever it exits with.
    pub always_succeeds: bool,
    pub is_in_condition: bool,
    pub is_in_function: bool,
    /// The variables that the current function has made its own, with the slots that they had before.
    pub hidden_variables: Vec<(Name, Option<Slot>)>,
    /// The addresses of the texts that are being sourced.
    pub sourcing: Vec<usize>,
    /// Something unknown was sourced or evaluated, which may have set any variable.
    pub has_unknown_definitions: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Streams {
    /// What is left to read. Null once all of it has been read.
    pub stdin: Slot,
    pub stdout: Sink,
    pub stderr: Sink,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Sink {
    Host(Stream),
    /// What is written is appended to this slot.
    Captured(Slot),
    Elsewhere,
}

impl<'a> Reader<'a> {
    pub fn new(context: HostContext<'a>, hook: &'a Hook, analysis: &'a Analysis) -> Self {
        let mut store = Store::default();
        let hook_stdin = store.add(Value::Stdin);
        let command = analysis.command.clone();
        let mut steps_by_place = HashMap::<_, Vec<_>>::default();
        for (index, step) in analysis.steps.iter().enumerate() {
            steps_by_place
                .entry((Rc::as_ptr(&step.text), step.span.start))
                .or_default()
                .push(index);
        }
        Self {
            context,
            hook,
            event: hook.known_event(),
            analysis,
            behaviour: Behaviour::default(),
            unread: Vec::new(),
            trail: Trail::default(),
            has_left: false,
            frames: Vec::new(),
            process: Process {
                interpreter: Interpreter::Shell,
                step: None,
                script: None,
                is_module: false,
                arguments: Some(Vec::new()),
                argument_list: None,
                variables: Rc::default(),
                status: store.add(Value::number(0)),
                modules: HashMap::default(),
                search_path: Vec::new(),
                has_utf8_stdin: false,
                has_utf8_stdout: false,
                has_utf8_files: false,
                has_unescaped_json: false,
                has_replaced_streams: false,
                stdout: Sink::Host(Stream::Stdout),
                first_own_slot: 0,
                shell: ShellState::new(command.clone()),
            },
            streams: Streams {
                stdin: hook_stdin,
                stdout: Sink::Host(Stream::Stdout),
                stderr: Sink::Host(Stream::Stderr),
            },
            scope: Scope::top(Unit::inline(
                SourceLanguage::Shell,
                "".into(),
                Place {
                    source: Source::Shell(command),
                    span: 0..0,
                },
            )),
            store,
            hook_stdin,
            calls: Calls::default(),
            payload: PayloadShape::default(),
            tested_paths: HashSet::default(),
            tested_entries: HashSet::default(),
            assumption: Assumption::default(),
            misses: Vec::new(),
            found_programs: HashSet::default(),
            work: Vec::new(),
            known_work: None,
            steps_by_place,
            followed_scripts: HashMap::default(),
            steps_left: MAX_STEPS,
            code_bytes: 0,
            depth: 0,
        }
    }

    pub fn os(&self) -> Os {
        self.context.target.os()
    }

    /// Whether the target is the machine of one of the author's users, who get only what is shipped.
    pub fn is_for_author(&self) -> bool {
        self.context.target.system().is_some()
    }

    pub fn language(&self) -> SourceLanguage {
        self.scope.unit.language
    }

    /// A span of the code that is being read.
    pub fn place(&self, span: &Span) -> Place {
        if self.language() == SourceLanguage::Shell {
            Place {
                source: Source::Shell(self.process.shell.text.clone()),
                span: span.clone(),
            }
        } else {
            self.scope.unit.place_of(span)
        }
    }

    /// Calls `follow` one level deeper, unless the way has ended or the hook is past a limit.
    pub fn step(&mut self, follow: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.has_left {
            return Value::Unknown;
        }
        if self.steps_left == 0 || self.depth > MAX_DEPTH {
            self.behaviour.is_partial = true;
            return Value::Unknown;
        }
        self.steps_left -= 1;
        self.depth += 1;
        let value = follow(self);
        self.depth -= 1;
        self.spend_on_text(&value);
        value
    }

    /// Counts the text that was put together for a value, so that the limit on steps bounds memory too.
    pub fn spend_on_text(&mut self, value: &Value) {
        const BYTES_PER_STEP: usize = 128;
        for alternative in value.alternatives() {
            if let Value::Text(text, _) = alternative
                && Rc::strong_count(text) == 1
            {
                self.spend(text.len() / BYTES_PER_STEP);
            }
        }
    }

    /// Counts work that is not a node of its own against the hook's limit.
    pub fn spend(&mut self, steps: usize) {
        self.steps_left = self.steps_left.saturating_sub(steps);
    }

    pub fn note(&mut self, kind: FactKind, place: Place) {
        self.note_work_of_fact(&kind, &place);
        if self.behaviour.facts.len() == MAX_FACTS {
            self.behaviour.is_partial = true;
            return;
        }
        self.behaviour.facts.push(Fact {
            kind,
            place,
            language: self.language(),
            reach: self.trail.reach,
            handling: Handling::Unhandled,
            step: self.process.step,
            call_depth: self.calls.stack.len(),
        });
    }

    pub fn note_unread(&mut self, path: Option<&Path>, reason: impl Into<String>) {
        self.behaviour.is_partial = true;
        let unread = Unread {
            path: path.map(Path::to_owned),
            reason: reason.into(),
        };
        if !self.unread.contains(&unread) {
            self.unread.push(unread);
        }
    }

    /// For code that only hookwright's own parsers or limits keep from being read.
    pub fn note_unparsed(&mut self, path: Option<&Path>, reason: impl Into<String>) {
        let count = self.unread.len();
        self.note_unread(path, reason);
        self.behaviour
            .unparsed
            .extend_from_slice(&self.unread[count..]);
    }

    pub fn note_text(&mut self, path: Option<&Path>, language: SourceLanguage, text: &Rc<str>) {
        if !self
            .behaviour
            .texts
            .iter()
            .any(|(.., known)| Rc::ptr_eq(known, text))
        {
            self.behaviour
                .texts
                .push((path.map(Path::to_owned), language, text.clone()));
        }
    }
}

impl ShellState {
    /// Takes in the words after `set`, or the options with which the shell is started.
    pub fn apply_options(&mut self, words: &[String]) {
        for (index, word) in words
            .iter()
            .enumerate()
            .filter(|(_, word)| word.starts_with(['-', '+']) && !word.starts_with("--"))
        {
            let named = words
                .get(index + 1)
                .filter(|_| word.ends_with('o'))
                .map_or("", String::as_str);
            if word.contains('e') || named == "errexit" {
                self.exits_on_error = word.starts_with('-');
            }
            if named == "pipefail" {
                self.has_pipefail = word.starts_with('-');
            }
            if word.contains('u') || named == "nounset" {
                self.refuses_unset = word.starts_with('-');
            }
        }
    }

    pub fn new(text: Rc<ShellSource>) -> Self {
        Self {
            text,
            functions: Rc::default(),
            folder: None,
            exits_on_error: false,
            refuses_unset: false,
            has_pipefail: false,
            always_succeeds: false,
            is_in_condition: false,
            is_in_function: false,
            hidden_variables: Vec::new(),
            sourcing: Vec::new(),
            has_unknown_definitions: false,
        }
    }
}
