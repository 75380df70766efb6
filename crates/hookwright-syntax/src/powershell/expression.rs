//! Translates expressions.

use poshtree::v2::{Node as Source, NodeKind};

use super::strings::{StringPart, string_parts};
use super::translator::{Translator, output};
use crate::code::{Kind, MAX_DEPTH, Node, Operator};
use crate::document::Span;

/// The parser gives `a.b.c` after a value as one member.
fn members(mut object: Node, dotted: &str, span: &Span) -> Node {
    for name in dotted.split('.').take(MAX_DEPTH) {
        object = Kind::member(object, name.trim_matches(['\'', '"']), span).at(span);
    }
    object
}

impl Translator<'_> {
    pub fn expression(&mut self, source: &Source) -> Node {
        self.nested(source, |this, span| this.expression_kind(source, span))
    }

    fn expression_kind(&mut self, source: &Source, span: &Span) -> Kind {
        match &source.kind {
            NodeKind::Variable(name) => self.variable(name, span),
            NodeKind::Number(digits) => digits.parse().map_or(Kind::unknown(), Kind::Number),
            NodeKind::BareWord(word) => word.parse().map_or(Kind::text(word), Kind::Number),
            NodeKind::TypeExpression(name) => Kind::name(&format!(
                "[{}]",
                name.to_lowercase().trim_start_matches("system.")
            )),
            NodeKind::StringLiteral { kind, value, parts } => {
                let parts = string_parts(*kind, value, span.start, parts)
                    .into_iter()
                    .map(|part| match part {
                        StringPart::Text(span, text) => Kind::text(&text).at(&span),
                        StringPart::Expansion(inner) => self.expression(inner),
                    });
                Kind::Template(parts.collect())
            }
            NodeKind::Paren(inner) => self.expression(inner).kind,
            NodeKind::SubExpression(inner) => Kind::Capture(Box::new(self.statement(inner))),
            NodeKind::Cast { type_name, operand } if type_name.eq_ignore_ascii_case("void") => {
                Kind::Sequence(vec![self.expression(operand), Kind::Null.at(span)])
            }
            NodeKind::Cast { operand, .. } => self.expression(operand).kind,
            NodeKind::ArrayLiteral(items) => {
                Kind::List(items.iter().map(|item| self.expression(item)).collect())
            }
            NodeKind::Array(items) => match &items[..] {
                [
                    list @ Source {
                        kind: NodeKind::ArrayLiteral(_),
                        ..
                    },
                ] => self.expression(list).kind,
                _ => Kind::Unknown(items.iter().map(|item| self.expression(item)).collect()),
            },
            NodeKind::Hashtable(entries) => Kind::Object(
                entries
                    .iter()
                    .map(|(key, value)| (Some(self.expression(key)), self.expression(value)))
                    .collect(),
            ),
            NodeKind::MemberAccess { target, member, .. } => {
                let start = span.end.saturating_sub(member.len());
                members(self.expression(target), member, &(start..span.end)).kind
            }
            NodeKind::InvokeMember {
                target,
                member,
                args,
                ..
            } => {
                let callee = members(self.expression(target), &member.to_lowercase(), span);
                Kind::call(
                    callee,
                    args.iter().map(|argument| self.expression(argument)),
                )
            }
            NodeKind::Index { target, index } => Kind::Member(
                Box::new(self.expression(target)),
                Box::new(self.expression(index)),
            ),
            NodeKind::Ternary {
                condition,
                if_true,
                if_false,
            } => {
                self.needs_version_7("? :", span);
                Kind::branch(
                    self.expression(condition),
                    self.expression(if_true),
                    self.expression(if_false),
                )
            }
            NodeKind::Unary { op, operand } if op == "!" || op.eq_ignore_ascii_case("-not") => {
                Kind::Not(Box::new(self.expression(operand)))
            }
            NodeKind::Unary { op, operand } | NodeKind::PostfixUnary { op, operand }
                if op == "++" || op == "--" =>
            {
                let update = Kind::assign(self.expression(operand), Kind::unknown().at(span));
                Kind::Sequence(vec![update.at(span), Kind::Null.at(span)])
            }
            NodeKind::Unary { operand, .. } => Kind::Unknown(vec![self.expression(operand)]),
            NodeKind::Binary { op, left, right } => self.binary(op, left, right, span),
            NodeKind::ScriptBlockExpression(body) => self.function(&[], body),
            NodeKind::Assignment { target, op, value } => self.assignment(target, op, value, span),
            NodeKind::Command { .. } | NodeKind::Pipeline(_) => {
                Kind::Capture(Box::new(output(self.pipeline(source)).at(span)))
            }
            NodeKind::Script(_)
            | NodeKind::If { .. }
            | NodeKind::Switch { .. }
            | NodeKind::Try { .. }
            | NodeKind::ForEach { .. }
            | NodeKind::PipelineChain { .. } => Kind::Capture(Box::new(self.statement(source))),
            _ => Kind::unknown(),
        }
    }

    pub fn variable(&mut self, written: &str, span: &Span) -> Kind {
        let name = written
            .trim_start_matches(['$', '@', '{'])
            .trim_end_matches('}');
        match name.to_lowercase().split_once(':') {
            Some(("env", _)) => Kind::member(
                Kind::Builtin("process.env").at(span),
                &name["env:".len()..].to_uppercase(),
                span,
            ),
            Some((_, name)) => {
                self.outer_names.push(format!("${name}").into());
                Kind::name(&format!("${name}"))
            }
            None => match &*name.to_lowercase() {
                "true" => Kind::Bool(true),
                "false" => Kind::Bool(false),
                "null" => Kind::Null,
                name => Kind::name(&format!("${name}")),
            },
        }
    }

    pub fn assignment(
        &mut self,
        target: &Source,
        operator: &str,
        value: &Source,
        span: &Span,
    ) -> Kind {
        let (target, value) = (self.expression(target), self.expression(value));
        let value = match (operator, &target.kind) {
            ("=", _) => value,
            ("+=", Kind::Name(_)) => Kind::binary(Operator::Add, target.clone(), value).at(span),
            _ => Kind::Unknown(vec![value]).at(span),
        };
        Kind::assign(target, value)
    }

    fn binary(&mut self, operator: &str, left: &Source, right: &Source, span: &Span) -> Kind {
        let (left, right) = (self.expression(left), self.expression(right));
        match &*operator.to_lowercase() {
            "+" => Kind::binary(Operator::Add, left, right),
            "-and" => Kind::binary(Operator::And, left, right),
            "-or" => Kind::binary(Operator::Or, left, right),
            "??" => {
                self.needs_version_7(operator, span);
                Kind::binary(Operator::OrIfNull, left, right)
            }
            "-eq" | "-ceq" => Kind::binary(Operator::Equal, left, right),
            "-ne" | "-cne" => Kind::binary(Operator::Equal, left, right).not(span),
            "-in" => Kind::binary(Operator::In, left, right),
            "-notin" => Kind::binary(Operator::In, left, right).not(span),
            "-contains" => Kind::binary(Operator::In, right, left),
            "-notcontains" => Kind::binary(Operator::In, right, left).not(span),
            "-f" => Kind::call(Kind::member(left, "format", span).at(span), [right]),
            _ => Kind::Unknown(vec![left, right]),
        }
    }
}
