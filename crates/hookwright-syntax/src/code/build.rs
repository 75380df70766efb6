//! Short ways to make nodes.

use std::cell::LazyCell;
use std::rc::Rc;

use super::tree::{Argument, Call, Function, Kind, Node, Operator, Parameter};
use crate::document::Span;

/// How deep a translated tree may nest. What lies deeper becomes [`Kind::TooDeep`].
pub(crate) const MAX_DEPTH: usize = 200;

impl Kind {
    pub fn at(self, span: &Span) -> Node {
        Node {
            span: span.clone(),
            kind: self,
        }
    }

    pub(crate) fn unknown() -> Self {
        Self::Unknown(Vec::new())
    }

    pub(crate) fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub(crate) fn name(name: &str) -> Self {
        Self::Name(name.into())
    }

    pub(crate) fn binary(operator: Operator, left: Node, right: Node) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    pub(crate) fn not(self, span: &Span) -> Self {
        Self::Not(Box::new(self.at(span)))
    }

    pub(crate) fn branch(condition: Node, then: Node, otherwise: Node) -> Self {
        Self::If(Box::new([condition, then, otherwise]))
    }

    pub(crate) fn assign(target: Node, value: Node) -> Self {
        Self::Assign(Box::new(target), Box::new(value))
    }

    pub(crate) fn declare(target: Node, value: Node) -> Self {
        Self::Declare(Box::new(target), Box::new(value))
    }

    pub(crate) fn member(object: Node, key: &str, key_span: &Span) -> Self {
        Self::Member(Box::new(object), Box::new(Self::text(key).at(key_span)))
    }

    pub(crate) fn call(callee: Node, values: impl IntoIterator<Item = Node>) -> Self {
        let arguments = values
            .into_iter()
            .map(|value| Argument { name: None, value });
        Self::Call(Box::new(Call {
            callee,
            arguments: arguments.collect(),
        }))
    }

    /// A loop that runs an unknown number of times.
    pub(crate) fn repeat(body: Node) -> Self {
        let unknown = Self::unknown().at(&body.span);
        Self::Loop(Box::new([unknown.clone(), unknown, body]))
    }

    pub(crate) fn function(parameters: Vec<Parameter>, body: Node) -> Self {
        Self::Function(Rc::new(Function::new(parameters, move || body)))
    }
}

impl Function {
    pub(crate) fn new(parameters: Vec<Parameter>, body: impl FnOnce() -> Node + 'static) -> Self {
        Self {
            parameters,
            body: LazyCell::new(Box::new(body)),
            outer_names: Vec::new(),
            has_this: false,
        }
    }
}

impl Node {
    /// Tries each condition in turn, and runs the body of the first that holds, or else `otherwise`.
    pub(crate) fn first_of(clauses: Vec<(Node, Node)>, otherwise: Node) -> Node {
        if clauses.len() > MAX_DEPTH {
            return Kind::TooDeep.at(&otherwise.span);
        }
        clauses
            .into_iter()
            .rfold(otherwise, |rest, (condition, body)| {
                let span = condition.span.clone();
                Kind::branch(condition, body, rest).at(&span)
            })
    }
}
