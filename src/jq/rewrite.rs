//! Rewrites the operators of a parsed filter that jaq evaluates differently from jq.

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern, Term};
use jaq_core::ops::Math;
use jaq_core::path::{Part, Path};

type Filter<'a> = Term<&'a str>;

/// Holds the right side of an assignment, which must see the input as it was.
const VALUE: &str = "$_assigned";
/// Holds the input of a path, which the bounds of a slice must see.
const INPUT: &str = "$_sliced";
const PIPE: BinaryOp<&str> = BinaryOp::Pipe(None);

/// Makes assignments build the objects on their way, as in `{} | .a.b = 1`, and a division by zero an error.
pub(super) fn like_jq(filter: &mut Filter) {
    parts(filter).into_iter().for_each(like_jq);
    *filter = match std::mem::take(filter) {
        Term::BinOp(left, BinaryOp::Math(Math::Div), right) => Term::Call("_divide", vec![*left, *right]),
        Term::BinOp(place, BinaryOp::Update, update) => reaching(*place, BinaryOp::Update, *update),
        Term::BinOp(
            place,
            how @ (BinaryOp::Assign | BinaryOp::UpdateMath(_) | BinaryOp::UpdateAlt),
            value,
        ) => join(*value, bind(VALUE), reaching(*place, how, Term::Var(VALUE))),
        Term::Path(start, path) => sparing_null(*start, path),
        other => other,
    };
}

/// A final slice of null is null, as in `.tool_input.command[:80]` for a tool that has no command.
fn sparing_null<'a>(start: Filter<'a>, Path(mut steps): Path<Filter<'a>>) -> Filter<'a> {
    let (from, to, optional) = match steps.pop() {
        Some((Part::Range(from, to), optional)) if from.is_some() || to.is_some() => (from, to, optional),
        other => {
            steps.extend(other);
            return Term::Path(start.into(), Path(steps));
        }
    };
    let of_input = |bound| join(Term::Var(INPUT), PIPE, bound);
    let slice = Path(vec![(Part::Range(from.map(of_input), to.map(of_input)), optional)]);
    let sliced = Term::Call("_unless_null", vec![Term::Path(Term::Id.into(), slice)]);
    join(Term::Id, bind(INPUT), join(Term::Path(start.into(), Path(steps)), PIPE, sliced))
}

fn reaching<'a>(place: Filter<'a>, how: BinaryOp<&'a str>, value: Filter<'a>) -> Filter<'a> {
    join(Term::Call("_reach", vec![place.clone()]), PIPE, join(place, how, value))
}

fn bind(variable: &str) -> BinaryOp<&str> {
    BinaryOp::Pipe(Some(Pattern::Var(variable)))
}

fn join<'a>(left: Filter<'a>, operator: BinaryOp<&'a str>, right: Filter<'a>) -> Filter<'a> {
    Term::BinOp(left.into(), operator, right.into())
}

/// The filters directly inside `filter`.
fn parts<'f, 'a>(filter: &'f mut Filter<'a>) -> Vec<&'f mut Filter<'a>> {
    match filter {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) => Vec::new(),
        Term::Str(_, pieces) => pieces
            .iter_mut()
            .filter_map(|piece| if let StrPart::Term(inner) = piece { Some(inner) } else { None })
            .collect(),
        Term::Arr(items) => items.as_deref_mut().into_iter().collect(),
        Term::Obj(fields) => {
            fields.iter_mut().flat_map(|(key, value)| [key].into_iter().chain(value)).collect()
        }
        Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Fold(_, source, _, steps) => steps.iter_mut().chain([&mut **source]).collect(),
        Term::TryCatch(body, handler) => handler.as_deref_mut().into_iter().chain([&mut **body]).collect(),
        Term::IfThenElse(branches, otherwise) => branches
            .iter_mut()
            .flat_map(|(test, then)| [test, then])
            .chain(otherwise.as_deref_mut())
            .collect(),
        Term::Def(definitions, rest) => {
            definitions.iter_mut().map(|definition| &mut definition.body).chain([&mut **rest]).collect()
        }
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
