//! Turns a plain Rust function into a built-in that jaq can call.

use std::iter;

use jaq_core::{Cv, ValXs};

use crate::jq::session::JqData;
use crate::jq::value::{FilterError, JqValue};

/// A built-in that gives one value, from a function of its input and its arguments.
macro_rules! function {
    ($name:literal, $arity:literal, $function:expr) => {
        (
            $name,
            jaq_core::native::v($arity),
            jaq_core::Native::new(|call| super::native::apply(call, $arity, $function)),
        )
    };
}
pub(super) use function;

pub(super) type Native = jaq_core::native::Fun<JqData>;
pub(super) type BuiltinResult = Result<JqValue, BuiltinError>;

pub(super) enum BuiltinError {
    /// jq fails too.
    Error(FilterError),
    /// What jq would answer is not known here. It completes "... is not supported".
    Unsupported(String),
}

impl From<FilterError> for BuiltinError {
    fn from(error: FilterError) -> BuiltinError {
        BuiltinError::Error(error)
    }
}

impl From<&str> for BuiltinError {
    fn from(message: &str) -> BuiltinError {
        FilterError::str(message).into()
    }
}

/// Calls `function` with the values of its arguments.
pub(super) fn apply<'a>(
    (mut context, input): Cv<'a, JqData>,
    arity: usize,
    function: fn(JqValue, &[JqValue]) -> BuiltinResult,
) -> ValXs<'a, JqValue> {
    let mut args: Vec<JqValue> = (0..arity).map(|_| context.pop_var()).collect();
    args.reverse();
    Box::new(iter::once(function(input, &args).map_err(
        |failure| match failure {
            BuiltinError::Error(error) => error.into(),
            BuiltinError::Unsupported(what) => context.data().session.halt_unsupported(&what),
        },
    )))
}
