//! The built-ins that run other filters, follow paths, read input or end the run.

use std::io::{self, Write};
use std::iter;
use std::rc::Rc;

use jaq_core::native::{bome, v};
use jaq_core::{Bind, Cv, Exn, ValX, ValXs};

use super::native::{BuiltinError, BuiltinResult, Native, function};
use crate::jq::paths::{delete_paths, get_path, path_steps, set_path};
use crate::jq::session::JqData;
use crate::jq::value::{FilterError, JqValue};

/// How jaq's error starts. jq follows some paths that jaq does not, such as one through a variable.
const INVALID_PATH_PREFIX: &str = "invalid path expression with input ";

pub(super) fn natives() -> Vec<Native> {
    let filters = |count| iter::repeat_n(Bind::Fun(()), count).collect();
    let new = jaq_core::Native::<JqData>::new;
    let mut natives = vec![
        function!("null", 0, |_, _| Ok(JqValue::Null)),
        function!("true", 0, |_, _| Ok(true.into())),
        function!("false", 0, |_, _| Ok(false.into())),
        function!("env", 0, |_, _| Ok(environment())),
        function!("_caught", 0, caught),
        function!("_setpath", 2, |input, args| Ok(set_path(
            input,
            path_steps(&args[0])?,
            args[1].clone()
        )?)),
        function!("delpaths", 1, |input, args| Ok(delete_paths(
            input, &args[0]
        )?)),
        (
            "_empty",
            v(0),
            new(|_| Box::new(iter::empty())).with_paths(|_| Box::new(iter::empty())),
        ),
        (
            "error",
            v(0),
            new(|(_, input)| fail(input)).with_paths(|(_, (input, _))| fail(input)),
        ),
        (
            "halt",
            v(0),
            new(|_| once(Err(Exn::halt(0)))).with_paths(|_| once(Err(Exn::halt(0)))),
        ),
        ("halt_error", v(1), new(halt_error)),
        (
            "debug",
            v(0),
            new(|(_, input)| once(Ok(debug(input))))
                .with_paths(|(_, (input, path))| once(Ok((debug(input), path)))),
        ),
        function!("stderr", 0, |input, _| {
            to_stderr(&input.to_text());
            Ok(input)
        }),
        (
            "input",
            v(0),
            new(|call| {
                once(
                    inputs(call)
                        .next()
                        .unwrap_or_else(|| Err(FilterError::str("break").into())),
                )
            }),
        ),
        ("inputs", v(0), new(inputs)),
        ("path", filters(1), new(path)),
        ("getpath", v(1), getpath()),
        ("_modify", filters(2), new(|call| once(modify(call)))),
        (
            "_last",
            filters(1),
            new(|call| once(run_last_argument(call).try_fold(JqValue::Null, |_, next| next))),
        ),
        ("_only", filters(1), new(single_result)),
        ("_all", filters(1), new(|call| once(collect_results(call)))),
    ];
    for (name, args, native) in jaq_core::funs() {
        if let Some(renamed) = ["_range", "_limit", "_skip"]
            .into_iter()
            .find(|renamed| renamed[1..] == *name)
        {
            natives.push((renamed, args, native));
        }
    }
    natives
}

fn once<'a, T: 'a>(result: ValX<'a, T, JqValue>) -> ValXs<'a, T, JqValue> {
    Box::new(iter::once(result))
}

fn fail<'a, T: 'a>(value: JqValue) -> ValXs<'a, T, JqValue> {
    once(Err(FilterError::new(value).into()))
}

/// Every `catch` starts with this.
fn caught(error: JqValue, _: &[JqValue]) -> BuiltinResult {
    if error
        .as_str()
        .is_some_and(|message| message.starts_with(INVALID_PATH_PREFIX))
    {
        return Err(BuiltinError::Unsupported(
            "catching an invalid path expression".to_owned(),
        ));
    }
    Ok(error)
}

fn to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

fn debug(input: JqValue) -> JqValue {
    to_stderr(&format!("[\"DEBUG:\",{input}]\n"));
    input
}

fn halt_error((mut context, input): Cv<'_, JqData>) -> ValXs<'_, JqValue> {
    let Some(code) = context.pop_var().as_f64() else {
        return bome(Err(input.error("halt_error/1: number required")));
    };
    match &input {
        JqValue::Null => {}
        JqValue::String(text) => to_stderr(text),
        other => to_stderr(&format!("{other}\n")),
    }
    once(Err(Exn::halt(code as i32)))
}

fn inputs((context, _): Cv<'_, JqData>) -> ValXs<'_, JqValue> {
    let session = context.data().session;
    Box::new(
        iter::from_fn(|| session.next_input())
            .map(|next| next.map_err(|error| FilterError::str(error).into())),
    )
}

/// The results of the last argument.
fn run_last_argument((mut context, input): Cv<'_, JqData>) -> ValXs<'_, JqValue> {
    let (filter, scope) = context.pop_fun();
    filter.run((scope, input))
}

/// Runs the initial value of a `reduce` or `foreach`. If that has several results, jq's versions disagree with their
/// own manual, so a second one is refused.
fn single_result(call: Cv<'_, JqData>) -> ValXs<'_, JqValue> {
    let session = call.0.data().session;
    Box::new(run_last_argument(call).enumerate().map(|(index, result)| {
        if index == 0 {
            result
        } else {
            Err(session.halt_unsupported("a `reduce` or `foreach` with several first values"))
        }
    }))
}

fn collect_results(call: Cv<'_, JqData>) -> ValX<'_, JqValue> {
    let session = call.0.data().session;
    let mut all = Vec::new();
    for result in run_last_argument(call) {
        match result {
            Err(_) if !all.is_empty() => {
                return Err(session.halt_unsupported("a `foreach` that stops within an update"));
            }
            _ => all.push(result?),
        }
    }
    Ok(all.into())
}

fn path((mut context, input): Cv<'_, JqData>) -> ValXs<'_, JqValue> {
    let (filter, scope) = context.pop_fun();
    Box::new(
        filter
            .paths((scope, (input, Default::default())))
            .map(|found| {
                let mut path: Vec<JqValue> = found?.1.iter().cloned().collect();
                path.reverse();
                Ok(path.into())
            }),
    )
}

fn getpath() -> jaq_core::Native<JqData> {
    let native = jaq_core::Native::<JqData>::new(|(mut context, input)| {
        bome(path_steps(&context.pop_var()).and_then(|steps| get_path(&input, steps)))
    });
    native.with_paths(|(mut context, (input, start))| {
        let found = path_steps(&context.pop_var()).and_then(|steps| {
            Ok((
                get_path(&input, steps)?,
                steps
                    .iter()
                    .fold(start, |path, step| path.cons(step.clone())),
            ))
        });
        once(found.map_err(Exn::from))
    })
}

/// `PATHS |= UPDATE`. The first result counts, and a path with none is deleted at the end.
fn modify((mut context, input): Cv<'_, JqData>) -> ValX<'_, JqValue> {
    let (update, scope) = context.pop_fun();
    let mut whole = input.clone();
    let mut deleted = Vec::new();
    for found in path((context, input)) {
        let found = found?;
        let steps = path_steps(&found)?;
        match update.run((scope.clone(), get_path(&whole, steps)?)).next() {
            Some(new) => whole = set_path(whole, steps, new?)?,
            None => deleted.push(found),
        }
    }
    Ok(delete_paths(whole, &deleted.into())?)
}

/// The value of `env` and `$ENV`.
pub(in crate::jq) fn environment() -> JqValue {
    let text = |text: std::ffi::OsString| Rc::<str>::from(text.to_string_lossy());
    JqValue::Object(Rc::new(
        std::env::vars_os()
            .map(|(name, value)| (text(name), JqValue::String(text(value))))
            .collect(),
    ))
}
