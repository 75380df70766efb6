//! jq's built-ins. Each is compared with the real one in `tests/corpus/jq/`, and any other is not defined.

/// A built-in that gives one value, from a function of its input and its arguments.
macro_rules! function {
    ($name:literal, $arity:literal, $function:expr) => {
        (
            $name,
            jaq_core::native::v($arity),
            jaq_core::Native::new(|call| super::apply(call, $arity, $function)),
        )
    };
}

mod collections;
mod control;
mod date_formats;
mod dates;
mod formats;
mod math;
mod regex;
mod text;

use std::collections::HashSet;
use std::iter;
use std::rc::Rc;

use jaq_core::load::parse::Def;
use jaq_core::{Cv, ValXs, native};

use super::program::JqData;
use super::syntax;
use super::value::{FilterError, JqValue};

type Native = native::Fun<JqData>;
type BuiltinResult = Result<JqValue, BuiltinError>;

enum BuiltinError {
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

pub(super) fn natives() -> impl Iterator<Item = Native> {
    let all = [
        control::natives(),
        collections::natives(),
        text::natives(),
        formats::natives(),
        regex::natives(),
        math::natives(),
        dates::natives(),
    ];
    all.into_iter().flatten()
}

/// The definitions in `library.jq` that `code` could reach. Compiling all would take longer than most filters run.
pub(super) fn definitions_for(code: &str) -> Vec<Def<&'static str>> {
    fn words(code: &str) -> impl Iterator<Item = &str> {
        code.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_')
    }
    const LIBRARY: &str = include_str!("library.jq");
    let mut wanted: HashSet<&str> = words(code).collect();
    let (mut definitions, mut end) = (Vec::new(), LIBRARY.len());
    for (start, _) in LIBRARY.rmatch_indices("\ndef ") {
        let text = &LIBRARY[start + 1..end];
        if words(text).nth(1).is_some_and(|name| wanted.contains(name)) {
            wanted.extend(words(text));
            definitions.extend(syntax::parse_definitions(text).into_iter().flatten());
        }
        end = start;
    }
    definitions.reverse();
    definitions
}

pub(super) fn environment() -> JqValue {
    let text = |text: std::ffi::OsString| Rc::<str>::from(text.to_string_lossy());
    JqValue::Object(Rc::new(
        std::env::vars_os()
            .map(|(name, value)| (text(name), JqValue::String(text(value))))
            .collect(),
    ))
}

fn apply<'a>(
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
