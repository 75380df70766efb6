//! What a running filter can reach besides its input: the later inputs, and a way to stop.

use std::cell::{OnceCell, RefCell};

use jaq_core::data::HasLut;
use jaq_core::{DataT, Exn, Lut};

use super::error::EXIT_UNSUPPORTED;
use super::input::Values;
use super::json::JsonError;
use super::value::JqValue;

/// Tells jaq which values filters work on, and what else they may reach.
pub(super) struct JqData;

impl DataT for JqData {
    type V<'a> = JqValue;
    type Data<'a> = RunContext<'a>;
}

#[derive(Clone)]
pub(super) struct RunContext<'a> {
    pub definitions: &'a Lut<JqData>,
    pub session: &'a dyn SessionAccess,
}

impl<'a> HasLut<'a, JqData> for RunContext<'a> {
    fn lut(&self) -> &'a Lut<JqData> {
        self.definitions
    }
}

/// What a built-in can do besides giving values.
pub(super) trait SessionAccess {
    fn next_input(&self) -> Option<Result<JqValue, JsonError>>;

    /// Ends the run. It is a halt and no error, so that `try`, `?` and `//` cannot turn it into an answer.
    fn halt_unsupported(&self, what: &str) -> Exn<'static, JqValue>;
}

/// What lasts from one input to the next.
pub(super) struct Session<'a> {
    inputs: RefCell<Values<'a>>,
    /// The first thing that the filter did that is not supported.
    pub unsupported: OnceCell<String>,
}

impl Session<'_> {
    pub(super) fn new(inputs: Values<'_>) -> Session<'_> {
        Session {
            inputs: RefCell::new(inputs),
            unsupported: OnceCell::new(),
        }
    }
}

impl SessionAccess for Session<'_> {
    fn next_input(&self) -> Option<Result<JqValue, JsonError>> {
        self.inputs.borrow_mut().next()
    }

    fn halt_unsupported(&self, what: &str) -> Exn<'static, JqValue> {
        self.unsupported.get_or_init(|| what.to_owned());
        Exn::halt(EXIT_UNSUPPORTED.into())
    }
}
