//! Parses a hook's Python and JavaScript, and collects what the clauses ask about from all of it, run or not.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_core::analysis::{Language, Step};
use hookwright_core::fs::Files;
use hookwright_protocol::Runtime;
use hookwright_syntax::code::{Call, Import, Kind, Node, ParseError};
use hookwright_syntax::document::{Location, Span};
use hookwright_syntax::encoding::Encoding;
use hookwright_syntax::javascript::{self, Flavour};
use hookwright_syntax::python::{self, minors_with_module};

use super::bindings::Bindings;
use super::python_modules::{OwnModules, top_module};
use super::variables::variable_reads;

/// The contract asks for Python 3.10.
const PYTHON_MINOR: u8 = 10;
const ALWAYS_A_SHELL: [&str; 4] = [
    "os.system",
    "os.popen",
    "subprocess.getoutput",
    "subprocess.getstatusoutput",
];

#[derive(Default)]
pub(super) struct SourceFacts {
    pub variables: BTreeSet<String>,
    /// Python's modules that are neither the hook's own nor in the standard library.
    pub foreign_imports: BTreeSet<String>,
    /// What Python 3.10 refuses, and where.
    pub refused_python: BTreeSet<String>,
    /// Where Python hands a computed string to a shell.
    pub computed_commands: BTreeSet<String>,
    /// The scripts that could not be read, and why.
    pub unread: BTreeSet<String>,
}

/// Reads the code that the steps run, and the Python files below `root` that it imports.
pub(super) fn read_sources(steps: &[Step], root: &Path) -> SourceFacts {
    let mut reader = SourceReader {
        facts: SourceFacts::default(),
        files: Files::default(),
        modules: OwnModules::new(root),
        seen: BTreeSet::new(),
        pending_python: Vec::new(),
    };
    for step in steps {
        if let Some(path) = script_in(step, Language::Python) {
            reader.pending_python.push(path.to_owned());
        } else if let Some(code) = inline_code(step, Runtime::Python, "-c") {
            reader.read_python(&code, root);
        } else if let Some(path) = script_in(step, Language::Node) {
            if let Some(source) = reader.open(path) {
                reader.read_javascript(&source, flavour_of(path));
            }
        } else if let Some(code) = inline_code(step, Runtime::Node, "-e") {
            reader.read_javascript(&code, Flavour::JavaScript);
        }
    }
    while let Some(path) = reader.pending_python.pop() {
        if let Some(source) = reader.open(&path) {
            reader.read_python(&source, path.parent().unwrap_or(root));
        }
    }
    reader.facts
}

struct Source {
    /// What a message calls it.
    name: String,
    text: Rc<str>,
}

impl Source {
    /// Such as `hook.py:12`.
    fn place(&self, span: &Span) -> String {
        let line = Location::new(PathBuf::new(), self.text.clone(), span.clone()).line();
        format!("{}:{line}", self.name)
    }

    fn describe(&self, error: &ParseError) -> String {
        match error {
            ParseError::Syntax(span, cause) | ParseError::Unsupported(span, cause) => {
                format!("{} ({cause})", self.place(span))
            }
            ParseError::Limit(cause) => format!("{} (it {cause})", self.name),
        }
    }
}

struct SourceReader<'a> {
    facts: SourceFacts,
    files: Files,
    modules: OwnModules<'a>,
    /// By real path.
    seen: BTreeSet<PathBuf>,
    pending_python: Vec<PathBuf>,
}

impl SourceReader<'_> {
    /// `None` for a file that has been opened before, or cannot be.
    fn open(&mut self, path: &Path) -> Option<Source> {
        if !self.seen.insert(self.files.real_path(path)) {
            return None;
        }
        let name = path.file_name()?.to_string_lossy().into_owned();
        match self.files.read(path) {
            Ok(bytes) => Some(Source {
                name,
                text: Encoding::detect(&bytes).decode(&bytes).0.into(),
            }),
            Err(cause) => {
                self.facts.unread.insert(format!("{name} ({cause})"));
                None
            }
        }
    }

    fn read_javascript(&mut self, source: &Source, flavour: Flavour) {
        let program = javascript::parse(&source.text, flavour);
        self.facts
            .unread
            .extend(program.error.iter().map(|error| source.describe(error)));
        self.facts
            .variables
            .extend(variable_reads(&program, &Bindings::new(&program)));
    }

    /// `folder` is where its imports are looked for first.
    fn read_python(&mut self, source: &Source, folder: &Path) {
        let program = python::parse(&source.text);
        match &program.error {
            Some(error @ ParseError::Syntax(..)) => {
                self.facts.refused_python.insert(source.describe(error));
            }
            Some(error) => {
                self.facts.unread.insert(source.describe(error));
            }
            None => {}
        }
        for syntax in program
            .newer_syntax
            .iter()
            .filter(|it| it.minor > PYTHON_MINOR)
        {
            let place = source.place(&syntax.span);
            self.facts.refused_python.insert(format!(
                "{place} ({} needs 3.{})",
                syntax.what, syntax.minor
            ));
        }
        let bindings = Bindings::new(&program);
        self.facts
            .variables
            .extend(variable_reads(&program, &bindings));
        for node in program.nodes() {
            match &node.kind {
                Kind::Import(import) => self.follow_import(import, folder),
                Kind::Call(call) => {
                    if let Some(command) = shell_command(call, &bindings)
                        && bindings.text(command).is_none()
                    {
                        self.facts
                            .computed_commands
                            .insert(source.place(&command.span));
                    }
                }
                _ => {}
            }
        }
    }

    fn follow_import(&mut self, import: &Import, folder: &Path) {
        if let Some(files) = self.modules.files_of(import, folder) {
            self.pending_python.extend(files);
            return;
        }
        let module = top_module(import);
        match minors_with_module(module) {
            Some(minors) if minors.contains(&PYTHON_MINOR) => {}
            Some(minors) if *minors.start() > PYTHON_MINOR => {
                self.facts
                    .refused_python
                    .insert(format!("{module} is newer"));
            }
            _ => {
                self.facts.foreign_imports.insert(module.into());
            }
        }
    }
}

/// The step's script, if it exists and is in this language.
fn script_in(step: &Step, language: Language) -> Option<&Path> {
    let script = step.script.as_ref()?;
    (script.language == language && script.bytes.is_some()).then_some(&script.path)
}

/// The text after `flag`, if the step starts this runtime.
fn inline_code(step: &Step, runtime: Runtime, flag: &str) -> Option<Source> {
    if step.runtime() != Some(runtime) {
        return None;
    }
    let mut pairs = step.arguments.windows(2);
    let pair = pairs.find(|pair| pair[0].text() == Some(flag))?;
    Some(Source {
        name: "the command".into(),
        text: pair[1].text()?.into(),
    })
}

fn flavour_of(script: &Path) -> Flavour {
    match script.extension().and_then(OsStr::to_str) {
        Some("ts" | "mts" | "cts") => Flavour::TypeScript,
        _ => Flavour::JavaScript,
    }
}

/// What a call in Python hands to a shell.
fn shell_command<'a>(call: &'a Call, bindings: &Bindings) -> Option<&'a Node> {
    let argument = |name: Option<&str>| {
        let found = call.arguments.iter().find(|it| it.name.as_deref() == name);
        found.map(|argument| &argument.value)
    };
    let asks_for_shell = argument(Some("shell")).is_some_and(|shell| {
        !matches!(shell.kind, Kind::Bool(false) | Kind::Null | Kind::Number(0))
    });
    let is_shell = |name: String| ALWAYS_A_SHELL.contains(&&*name);
    if asks_for_shell || bindings.dotted_name(&call.callee).is_some_and(is_shell) {
        argument(None).or_else(|| argument(Some("args")))
    } else {
        None
    }
}
