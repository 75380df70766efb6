//! What is known of one shell at one point of its text.

use std::path::PathBuf;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Failure, Text};
use crate::script::Statement;

/// Stands for the inherited value inside `PATH`.
pub(super) const INHERITED_PATH: &str = "\u{1}";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Value {
    pub text: Rc<str>,
    /// It rests on a variable being unset here, which the host's environment may set.
    pub is_guess: bool,
}

impl Value {
    pub fn of(text: impl Into<Rc<str>>) -> Self {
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
pub(super) enum Folder {
    /// Wherever the agent is.
    Session,
    Known(PathBuf),
    Unknown,
}

/// A body, and the text that it stands in.
type Function = (Rc<Statement>, Rc<Text>);

#[derive(Clone)]
pub(super) struct Shell {
    pub text: Rc<Text>,
    /// A variable that is set to something unknown is `None`.
    pub variables: Rc<HashMap<Rc<str>, Option<Value>>>,
    pub parameters: Option<Vec<Option<Value>>>,
    pub functions: Rc<HashMap<String, Function>>,
    pub folder: Folder,
    /// What the last command printed.
    pub printed: Option<Value>,
    pub exits_on_error: bool,
    /// Something unknown was sourced or evaluated, so any name may be a function or on `PATH`.
    pub is_opaque: bool,
    /// An `exit` may have been passed.
    pub may_have_left: bool,
    /// What becomes of this shell's own failure.
    pub failure: Failure,
    pub parent: Option<usize>,
}

impl Shell {
    pub fn new(text: Rc<Text>) -> Self {
        Self {
            text,
            variables: HashMap::from_iter([("PATH".into(), Some(Value::of(INHERITED_PATH)))])
                .into(),
            parameters: None,
            functions: Rc::default(),
            folder: Folder::Session,
            printed: None,
            exits_on_error: false,
            is_opaque: false,
            may_have_left: false,
            failure: Failure::Fatal,
            parent: None,
        }
    }

    pub fn set(&mut self, name: &str, value: Option<Value>) {
        Rc::make_mut(&mut self.variables).insert(name.into(), value);
    }

    /// Takes in a start-up file, which is not read here and can put any program on PATH or define any function.
    pub fn read_profile(&mut self) {
        self.set("PATH", None);
        self.is_opaque = true;
    }

    /// Takes in a branch that may or may not have run: whatever it changed is now unknown.
    pub fn merge(&mut self, branch: Self) {
        if !Rc::ptr_eq(&self.variables, &branch.variables) {
            for (name, value) in branch.variables.iter() {
                if self.variables.get(name) != Some(value) {
                    self.set(name, None);
                }
            }
        }
        if self.folder != branch.folder {
            self.folder = Folder::Unknown;
        }
        if self.parameters != branch.parameters {
            self.parameters = None;
        }
        self.functions = branch.functions;
        self.printed = None;
        self.exits_on_error &= branch.exits_on_error;
        self.is_opaque |= branch.is_opaque;
        self.may_have_left |= branch.may_have_left;
    }
}
