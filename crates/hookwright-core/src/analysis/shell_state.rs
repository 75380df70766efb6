//! What is known of one shell at one point of its text.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;
use hookwright_syntax::shell::Statement;

use super::control_flow::FailureEffect;
use super::shell_source::ShellSource;

/// Stands for the inherited value inside `PATH`.
pub(super) const INHERITED_PATH: &str = "\u{1}";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct ShellValue {
    pub text: Rc<str>,
    /// The value assumes that some variable is unset, which the host's environment may set.
    pub is_guess: bool,
}

impl ShellValue {
    pub fn new(text: impl Into<Rc<str>>) -> Self {
        Self {
            text: text.into(),
            is_guess: false,
        }
    }

    pub fn map(&self, change: impl FnOnce(&str) -> String) -> Self {
        Self {
            text: change(&self.text).into(),
            is_guess: self.is_guess,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum WorkingDir {
    /// Wherever the agent is.
    Session,
    Known(PathBuf),
    Unknown,
}

/// A function's body, and the text that holds it.
pub(super) type Function = (Rc<Statement>, Rc<ShellSource>);

#[derive(Clone)]
pub(super) struct ShellState {
    pub text: Rc<ShellSource>,
    /// A variable that is set to something unknown is `None`.
    pub variables: Rc<HashMap<Rc<str>, Option<ShellValue>>>,
    pub parameters: Option<Vec<Option<ShellValue>>>,
    pub functions: Rc<HashMap<String, Function>>,
    pub working_dir: WorkingDir,
    /// What the last command printed.
    pub last_output: Option<ShellValue>,
    pub exits_on_error: bool,
    /// Something unknown was sourced or evaluated, so any name may be a function or on `PATH`.
    pub has_unknown_definitions: bool,
    /// An `exit` may have been passed.
    pub may_have_exited: bool,
    /// What becomes of this shell's own failure.
    pub on_failure: FailureEffect,
    /// The index of the step that started or sourced this text.
    pub parent: Option<usize>,
}

impl ShellState {
    pub fn new(text: Rc<ShellSource>) -> Self {
        Self {
            text,
            variables: HashMap::from_iter([("PATH".into(), Some(ShellValue::new(INHERITED_PATH)))])
                .into(),
            parameters: None,
            functions: Rc::default(),
            working_dir: WorkingDir::Session,
            last_output: None,
            exits_on_error: false,
            has_unknown_definitions: false,
            may_have_exited: false,
            on_failure: FailureEffect::Fatal,
            parent: None,
        }
    }

    pub fn set(&mut self, name: &str, value: Option<ShellValue>) {
        Rc::make_mut(&mut self.variables).insert(name.into(), value);
    }

    /// Allows for a start-up file, which is not read here and can put any program on PATH or define any function.
    pub fn assume_unknown_profile(&mut self) {
        self.set("PATH", None);
        self.has_unknown_definitions = true;
    }

    /// Merges in a branch that may or may not have run: whatever it changed is now unknown.
    pub fn merge(&mut self, branch: Self) {
        if !Rc::ptr_eq(&self.variables, &branch.variables) {
            for (name, value) in branch.variables.iter() {
                if self.variables.get(name) != Some(value) {
                    self.set(name, None);
                }
            }
        }
        if self.working_dir != branch.working_dir {
            self.working_dir = WorkingDir::Unknown;
        }
        if self.parameters != branch.parameters {
            self.parameters = None;
        }
        self.functions = branch.functions;
        self.last_output = None;
        self.exits_on_error &= branch.exits_on_error;
        self.has_unknown_definitions |= branch.has_unknown_definitions;
        self.may_have_exited |= branch.may_have_exited;
    }
}
