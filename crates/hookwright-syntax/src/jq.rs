//! Parses a jq filter with jaq, and translates it into the common tree. The filter's input is the variable `.`.

use std::rc::Rc;

use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Pattern, Term};
use jaq_core::ops::{Cmp, Math};
use jaq_core::path::Part;

use crate::code::{Kind, Node, Operator, ParseError, Program, cached};
use crate::document::Span;

/// The parser recurses, and at most once for each byte.
const MAX_BYTES: usize = 2_000;

pub fn parse(filter: &str) -> Rc<Program> {
    cached("jq", filter, || {
        if filter.len() > MAX_BYTES {
            return Program::failed(ParseError::Limit("is too long"));
        }
        match jaq_core::load::parse(filter, |parser| parser.term()) {
            Some(term) => Program::of_node(Translator { filter }.term(&term)),
            None => Program::failed(ParseError::Unsupported(
                0..filter.len(),
                "it is no filter".into(),
            )),
        }
    })
}

struct Translator<'a> {
    filter: &'a str,
}

impl Translator<'_> {
    fn whole(&self) -> Span {
        0..self.filter.len()
    }

    fn input(&self) -> Node {
        Kind::name(".").at(&self.whole())
    }

    fn term(&self, term: &Term<&str>) -> Node {
        let span = &self.whole();
        let kind = match term {
            Term::Id => return self.input(),
            Term::Var(name) => Kind::name(name),
            Term::Num(digits) => digits.parse().map_or(Kind::unknown(), Kind::Number),
            Term::Str(None, parts) => return self.text(parts),
            Term::Obj(entries) => Kind::Object(
                entries
                    .iter()
                    .map(|(key, value)| self.entry(key, value.as_ref()))
                    .collect(),
            ),
            Term::Arr(Some(inner)) | Term::Neg(inner) => Kind::Unknown(vec![self.term(inner)]),
            Term::TryCatch(inner, _) => return self.term(inner),
            Term::Path(start, path) => {
                return path
                    .0
                    .iter()
                    .fold(self.term(start), |object, (part, _)| match part {
                        Part::Index(key) => {
                            Kind::Member(Box::new(object), Box::new(self.term(key))).at(span)
                        }
                        Part::Range(..) => Kind::Unknown(vec![object]).at(span),
                    });
            }
            Term::IfThenElse(clauses, otherwise) => {
                let clauses = clauses
                    .iter()
                    .map(|(condition, body)| (self.term(condition), self.term(body)));
                let otherwise = otherwise
                    .as_ref()
                    .map_or(self.input(), |body| self.term(body));
                return Node::first_of(clauses.collect(), otherwise);
            }
            Term::BinOp(left, operator, right) => {
                self.binary(self.term(left), operator, self.term(right))
            }
            Term::Call("true", _) => Kind::Bool(true),
            Term::Call("false", _) => Kind::Bool(false),
            Term::Call("null", _) => Kind::Null,
            Term::Call("empty", _) => Kind::text(""),
            Term::Call("tostring" | "objects" | "strings", _) => return self.input(),
            // The argument of any other function may be run on something other than the input.
            Term::Call("select", arguments) => Kind::Sequence(
                arguments
                    .iter()
                    .map(|argument| self.term(argument))
                    .chain([self.input()])
                    .collect(),
            ),
            _ => Kind::Unknown(vec![self.input()]),
        };
        kind.at(span)
    }

    fn text(&self, parts: &[StrPart<&str, Term<&str>>]) -> Node {
        let span = &self.whole();
        if let [StrPart::Str(text)] = parts {
            return Kind::text(text).at(&jaq_core::load::span(self.filter, text));
        }
        let parts = parts.iter().map(|part| match part {
            StrPart::Str(text) => Kind::text(text).at(span),
            StrPart::Char(character) => Kind::text(&character.to_string()).at(span),
            StrPart::Term(term) => self.term(term),
        });
        Kind::Template(parts.collect()).at(span)
    }

    /// `{a}` stands for `{a: .a}`, and `{$a}` for `{a: $a}`.
    fn entry(&self, key: &Term<&str>, value: Option<&Term<&str>>) -> (Option<Node>, Node) {
        let span = &self.whole();
        match (key, value) {
            (_, Some(value)) => (Some(self.term(key)), self.term(value)),
            (Term::Var(name), None) => (Some(Kind::text(&name[1..]).at(span)), self.term(key)),
            (_, None) => (
                Some(self.term(key)),
                Kind::Unknown(vec![self.input()]).at(span),
            ),
        }
    }

    fn binary(&self, left: Node, operator: &BinaryOp<&str>, right: Node) -> Kind {
        let span = &self.whole();
        let with = |name: &str, value: Node, body: Node| {
            Kind::Block(vec![
                Kind::declare(Kind::name(name).at(span), value).at(span),
                body,
            ])
        };
        match operator {
            BinaryOp::Pipe(None) => with(".", left, right),
            BinaryOp::Pipe(Some(Pattern::Var(name))) => with(name, left, right),
            BinaryOp::Alt | BinaryOp::Or => Kind::binary(Operator::Or, left, right),
            BinaryOp::And => Kind::binary(Operator::And, left, right),
            BinaryOp::Math(Math::Add) => Kind::binary(Operator::Add, left, right),
            BinaryOp::Cmp(Cmp::Eq) => Kind::binary(Operator::Equal, left, right),
            BinaryOp::Cmp(Cmp::Ne) => Kind::binary(Operator::Equal, left, right).not(span),
            BinaryOp::Comma | BinaryOp::Math(_) | BinaryOp::Cmp(_) => {
                Kind::Unknown(vec![left, right])
            }
            // The left of an assignment is written, not read.
            _ => Kind::Unknown(vec![self.input()]),
        }
    }
}
