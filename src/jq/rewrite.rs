//! Rewrites what jaq evaluates differently from jq into what both evaluate alike.
//!
//! The names that start with `_` are in `builtins/control.rs`.

use std::mem;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Def, Pattern, Term};
use jaq_core::ops::Math;
use jaq_core::path::{Opt, Part, Path};

use super::syntax::{Filter, UnsupportedSyntax, apply_jq_precedence, binary_op};

// No filter can name these variables, and an inner one never outlives the operand that binds it.
const RIGHT: &str = "$ right";
const KEY: &str = "$ key";
const END: &str = "$ end";
const OBJECT: &str = "$ object";

pub(super) fn to_jq_semantics(filter: &mut Filter) -> Result<(), UnsupportedSyntax> {
    *filter = apply_jq_precedence(mem::take(filter))?;
    child_filters(filter)
        .into_iter()
        .try_for_each(to_jq_semantics)?;
    *filter = match mem::take(filter) {
        Term::BinOp(left, operator, right) => rewrite_binary(*left, operator, *right),
        Term::Str(format, pieces) => rewrite_interpolation(format, pieces),
        Term::Obj(fields) => rewrite_object(fields),
        Term::Path(start, Path(steps)) => steps.into_iter().fold(*start, rewrite_path_step),
        Term::Fold(kind, source, pattern, steps) => rewrite_fold(kind, source, pattern, steps),
        Term::TryCatch(mut body, handler) => {
            if breaks_out(&mut body, &[]) {
                return Err(UnsupportedSyntax::BreakOutOfTry);
            }
            let handler = handler.map_or_else(|| call("_empty", []), |handler| *handler);
            Term::TryCatch(body, Some(pipe(call("_caught", []), handler).into()))
        }
        Term::Def(definitions, rest) => Term::Def(
            definitions.into_iter().map(rewrite_definition).collect(),
            rest,
        ),
        other => other,
    };
    Ok(())
}

/// jq runs the right side first, and assigns through paths.
fn rewrite_binary<'a>(
    left: Filter<'a>,
    operator: BinaryOp<&'a str>,
    right: Filter<'a>,
) -> Filter<'a> {
    let modify = |path, operator| {
        call(
            "_modify",
            [path, binary_op(Term::Id, operator, Term::Var(RIGHT))],
        )
    };
    match operator {
        BinaryOp::Pipe(None) if matches!(left, Term::Id) => right,
        BinaryOp::Math(_) | BinaryOp::Cmp(_) => {
            bind(right, RIGHT, binary_op(left, operator, Term::Var(RIGHT)))
        }
        BinaryOp::Update => call("_modify", [left, right]),
        BinaryOp::Assign => bind(right, RIGHT, call("_modify", [left, Term::Var(RIGHT)])),
        BinaryOp::UpdateMath(math) => bind(right, RIGHT, modify(left, BinaryOp::Math(math))),
        BinaryOp::UpdateAlt => bind(right, RIGHT, modify(left, BinaryOp::Alt)),
        // As a path, jaq would keep those on the left that lead to null.
        BinaryOp::Alt => {
            let if_true =
                Term::IfThenElse(vec![(Term::Id, Term::Id)], Some(call("_empty", []).into()));
            binary_op(pipe(left, if_true), BinaryOp::Alt, right)
        }
        _ => binary_op(left, operator, right),
    }
}

/// A sum of the pieces, so that the last one runs first.
fn rewrite_interpolation<'a>(
    format: Option<&'a str>,
    pieces: Vec<StrPart<&'a str, Filter<'a>>>,
) -> Filter<'a> {
    let mut whole = Term::Str(None, Vec::new());
    for piece in pieces {
        whole = match (whole, piece) {
            (Term::Str(_, mut plain), piece @ (StrPart::Str(_) | StrPart::Char(_))) => {
                plain.push(piece);
                Term::Str(None, plain)
            }
            (before, piece) => rewrite_binary(
                before,
                BinaryOp::Math(Math::Add),
                Term::Str(format, vec![piece]),
            ),
        };
    }
    whole
}

/// One field after another, so that an error is not lost when a later field has no value.
fn rewrite_object<'a>(fields: Vec<(Filter<'a>, Option<Filter<'a>>)>) -> Filter<'a> {
    let mut whole = Term::Obj(Vec::new());
    for (key, value) in fields {
        let (key, value) = match (key, value) {
            (key, Some(value)) => (key, value),
            (Term::Var(name), None) => (
                Term::Str(None, vec![StrPart::Str(&name[1..])]),
                Term::Var(name),
            ),
            (key, None) => (
                key,
                index(Term::Id, Part::Index(Term::Var(KEY)), Opt::Essential),
            ),
        };
        let field = Term::Obj(vec![(Term::Var(KEY), Some(Term::Var(RIGHT)))]);
        let grown = binary_op(Term::Var(OBJECT), BinaryOp::Math(Math::Add), field);
        whole = bind(whole, OBJECT, bind(key, KEY, bind(value, RIGHT, grown)));
    }
    whole
}

/// jq computes an index before what it indexes.
fn rewrite_path_step<'a>(
    start: Filter<'a>,
    (part, optional): (Part<Filter<'a>>, Opt),
) -> Filter<'a> {
    match part {
        Part::Range(None, None) | Part::Index(Term::Str(..) | Term::Num(_)) => {
            index(start, part, optional)
        }
        Part::Index(key) => bind(
            key,
            KEY,
            index(start, Part::Index(Term::Var(KEY)), optional),
        ),
        Part::Range(from, to) => {
            let slice = index(
                start,
                Part::Range(Some(Term::Var(KEY)), Some(Term::Var(END))),
                optional,
            );
            let or_null = |bound: Option<_>| bound.unwrap_or_else(|| call("null", []));
            bind(or_null(from), KEY, bind(or_null(to), END, slice))
        }
    }
}

/// jq goes on with the last result of an update, or with null. jaq would go on with each.
fn rewrite_fold<'a>(
    kind: &'a str,
    source: Box<Filter<'a>>,
    pattern: Pattern<&'a str>,
    steps: Vec<Filter<'a>>,
) -> Filter<'a> {
    let mut steps = steps.into_iter();
    let mut rewritten = Vec::new();
    match (kind, steps.next(), steps.next()) {
        ("reduce", Some(first), Some(update)) => {
            rewritten.extend([call("_only", [first]), call("_last", [update])])
        }
        // The state is the list of the update's results.
        (_, Some(first), Some(update)) => rewritten.extend([
            pipe(call("_only", [first]), Term::Arr(Some(Term::Id.into()))),
            pipe(
                index(Term::Id, Part::Index(Term::Num("-1")), Opt::Essential),
                call("_all", [update]),
            ),
            pipe(
                index(Term::Id, Part::Range(None, None), Opt::Essential),
                steps.next().unwrap_or(Term::Id),
            ),
        ]),
        _ => {}
    }
    rewritten.extend(steps);
    Term::Fold(kind, source, pattern, rewritten)
}

/// In jq a parameter `$a` is also the filter `a`.
fn rewrite_definition(
    Def {
        name,
        mut args,
        mut body,
    }: Def<&str>,
) -> Def<&str> {
    for parameter in args.iter_mut().rev() {
        if let Some(bare) = parameter.strip_prefix('$')
            && calls(&mut body, bare)
        {
            body = bind(call(bare, []), mem::replace(parameter, bare), body);
        }
    }
    Def { name, args, body }
}

fn calls(filter: &mut Filter, name: &str) -> bool {
    matches!(filter, Term::Call(called, args) if *called == name && args.is_empty())
        || child_filters(filter)
            .into_iter()
            .any(|part| calls(part, name))
}

/// Whether it breaks to a label that lies outside it. jq's `try` catches that, and jaq's does not.
fn breaks_out<'a>(filter: &mut Filter<'a>, labels: &[&'a str]) -> bool {
    match filter {
        Term::Break(label) => !labels.contains(label),
        Term::Label(label, body) => breaks_out(body, &[labels, &[*label]].concat()),
        _ => child_filters(filter)
            .into_iter()
            .any(|part| breaks_out(part, labels)),
    }
}

fn call<'a, const N: usize>(name: &'a str, args: [Filter<'a>; N]) -> Filter<'a> {
    Term::Call(name, args.into())
}

fn pipe<'a>(left: Filter<'a>, right: Filter<'a>) -> Filter<'a> {
    binary_op(left, BinaryOp::Pipe(None), right)
}

fn bind<'a>(value: Filter<'a>, variable: &'a str, body: Filter<'a>) -> Filter<'a> {
    binary_op(value, BinaryOp::Pipe(Some(Pattern::Var(variable))), body)
}

fn index<'a>(start: Filter<'a>, part: Part<Filter<'a>>, optional: Opt) -> Filter<'a> {
    Term::Path(start.into(), Path(vec![(part, optional)]))
}

/// The filters directly inside `filter`.
fn child_filters<'f, 'a>(filter: &'f mut Filter<'a>) -> Vec<&'f mut Filter<'a>> {
    match filter {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) => Vec::new(),
        Term::Str(_, pieces) => pieces
            .iter_mut()
            .filter_map(|piece| {
                if let StrPart::Term(inner) = piece {
                    Some(inner)
                } else {
                    None
                }
            })
            .collect(),
        Term::Arr(items) => items.as_deref_mut().into_iter().collect(),
        Term::Obj(fields) => fields
            .iter_mut()
            .flat_map(|(key, value)| [key].into_iter().chain(value))
            .collect(),
        Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::BinOp(left, BinaryOp::Pipe(Some(pattern)), right) => pattern_key_filters(pattern)
            .into_iter()
            .chain([&mut **left, right])
            .collect(),
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Fold(_, source, pattern, steps) => steps
            .iter_mut()
            .chain([&mut **source])
            .chain(pattern_key_filters(pattern))
            .collect(),
        Term::TryCatch(body, handler) => handler
            .as_deref_mut()
            .into_iter()
            .chain([&mut **body])
            .collect(),
        Term::IfThenElse(branches, otherwise) => branches
            .iter_mut()
            .flat_map(|(test, then)| [test, then])
            .chain(otherwise.as_deref_mut())
            .collect(),
        Term::Def(definitions, rest) => definitions
            .iter_mut()
            .map(|definition| &mut definition.body)
            .chain([&mut **rest])
            .collect(),
        Term::Call(_, args) => args.iter_mut().collect(),
        Term::Path(start, path) => {
            let steps = path.0.iter_mut().flat_map(|(step, _)| match step {
                Part::Index(index) => [Some(index), None],
                Part::Range(from, to) => [from.as_mut(), to.as_mut()],
            });
            steps.flatten().chain([&mut **start]).collect()
        }
    }
}

/// The filters that compute the keys of a pattern.
fn pattern_key_filters<'f, 'a>(pattern: &'f mut Pattern<&'a str>) -> Vec<&'f mut Filter<'a>> {
    match pattern {
        Pattern::Var(_) => Vec::new(),
        Pattern::Arr(items) => items.iter_mut().flat_map(pattern_key_filters).collect(),
        Pattern::Obj(fields) => fields
            .iter_mut()
            .flat_map(|(key, inner)| [key].into_iter().chain(pattern_key_filters(inner)))
            .collect(),
    }
}
