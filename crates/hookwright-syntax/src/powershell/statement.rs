//! Translates statements. One that has a value outputs it.

use std::rc::Rc;

use poshtree::v2::{Node as Source, NodeKind};

use super::translator::{Translator, output, span_of};
use crate::code::{Catch, Function, Kind, Node, Operator, Parameter, Try};
use crate::document::Span;

fn statements_of(body: &Source) -> &[Source] {
    match &body.kind {
        NodeKind::Script(statements) => statements,
        NodeKind::ScriptBlockExpression(inner) => statements_of(inner),
        _ => std::slice::from_ref(body),
    }
}

impl Translator<'_> {
    /// A script is a function of its parameters, so that its caller can hand it arguments.
    pub fn script(&mut self, script: &Source) -> Node {
        self.function(&[], script).at(&span_of(script))
    }

    pub fn function(&mut self, listed: &[Source], body: &Source) -> Kind {
        let in_block = statements_of(body)
            .iter()
            .find_map(|statement| match &statement.kind {
                NodeKind::ParamBlock(parameters) => Some(&parameters[..]),
                _ => None,
            });
        let mut parameters = Vec::new();
        for parameter in in_block.unwrap_or(listed) {
            if let NodeKind::Parameter { name, default, .. } = &parameter.kind {
                let span = span_of(parameter);
                let default = default.as_ref().map(|value| self.expression(value));
                parameters.push(Parameter {
                    target: self.variable(name, &span).at(&span),
                    default,
                });
            }
        }
        let names_of_outer = std::mem::take(&mut self.outer_names);
        let body = self.block(body);
        let outer_names = std::mem::replace(&mut self.outer_names, names_of_outer);
        Kind::Function(Rc::new(Function {
            outer_names,
            ..Function::new(parameters, move || body)
        }))
    }

    fn block(&mut self, body: &Source) -> Node {
        self.nested(body, |this, _| {
            Kind::Sequence(
                statements_of(body)
                    .iter()
                    .map(|statement| this.statement(statement))
                    .collect(),
            )
        })
    }

    pub fn statement(&mut self, source: &Source) -> Node {
        self.nested(source, |this, span| this.statement_kind(source, span))
    }

    fn statement_kind(&mut self, source: &Source, span: &Span) -> Kind {
        match &source.kind {
            NodeKind::Script(_) => self.block(source).kind,
            NodeKind::ParamBlock(_)
            | NodeKind::Using { .. }
            | NodeKind::ClassDefinition { .. }
            | NodeKind::EnumDefinition { .. } => Kind::Null,
            NodeKind::Labeled { statement, .. } => self.statement(statement).kind,
            NodeKind::Assignment { target, op, value } => self.assignment(target, op, value, span),
            NodeKind::Function {
                name,
                parameters,
                body,
                ..
            } => Kind::assign(
                Kind::name(&name.to_lowercase()).at(span),
                self.function(parameters, body).at(span),
            ),
            NodeKind::If {
                conditions,
                blocks,
                else_block,
            } => {
                let clauses = conditions
                    .iter()
                    .zip(blocks)
                    .map(|(condition, body)| (self.expression(condition), self.block(body)));
                let clauses = clauses.collect();
                let otherwise = else_block
                    .as_ref()
                    .map_or(Kind::Null.at(span), |body| self.block(body));
                Node::first_of(clauses, otherwise).kind
            }
            NodeKind::PipelineChain { left, op, right } => {
                self.needs_version_7(op, span);
                let first = self.statement(left);
                let second = Kind::branch(
                    Kind::unknown().at(span),
                    self.statement(right),
                    Kind::Null.at(span),
                );
                Kind::Sequence(vec![first, second.at(span)])
            }
            NodeKind::While { condition, body }
            | NodeKind::DoWhile {
                body, condition, ..
            } => Kind::repeat(
                Kind::Sequence(vec![self.expression(condition), self.block(body)]).at(span),
            ),
            NodeKind::For { body, .. } => Kind::repeat(self.block(body)),
            NodeKind::ForEach {
                variable,
                iterable,
                body,
            } => Kind::Loop(Box::new([
                self.expression(variable),
                self.expression(iterable),
                self.block(body),
            ])),
            NodeKind::Switch {
                flags,
                input,
                cases,
            } => self.switch(flags.is_empty(), input, cases, span),
            NodeKind::Try {
                body,
                catches,
                finally_block,
            } => self.attempt(body, catches, finally_block.as_deref()),
            NodeKind::Flow { keyword, value } => self.flow(keyword, value.as_deref(), span),
            NodeKind::Command { .. } | NodeKind::Pipeline(_) => output(self.pipeline(source)),
            // The parser drops a redirection after an expression.
            _ if self
                .text
                .get(span.end..)
                .is_some_and(|rest| rest.trim_start().starts_with('>')) =>
            {
                Kind::Sequence(vec![self.expression(source), Kind::Null.at(span)])
            }
            _ => output(self.expression(source)),
        }
    }

    fn flow(&mut self, keyword: &str, value: Option<&Source>, span: &Span) -> Kind {
        let value = value.map_or(Kind::Null.at(span), |value| self.expression(value));
        match &*keyword.to_lowercase() {
            "exit" => Kind::call(Kind::Builtin("exit").at(span), [value]),
            "throw" => Kind::Throw(Box::new(value)),
            "break" => Kind::Break,
            "continue" => Kind::Continue,
            _ => Kind::Sequence(vec![
                output(value).at(span),
                Kind::Return(Box::new(Kind::Null.at(span))).at(span),
            ]),
        }
    }

    fn attempt(&mut self, body: &Source, catches: &[Source], finally: Option<&Source>) -> Kind {
        let body = self.block(body);
        let mut all = Vec::new();
        for catch in catches {
            if let NodeKind::Catch { body } = &catch.kind {
                all.push(Catch {
                    errors: Vec::new(),
                    target: None,
                    body: self.block(body),
                });
            }
        }
        Kind::Try(Box::new(Try {
            body,
            catches: all,
            finally: finally.map(|block| self.block(block)),
        }))
    }

    /// The parser leaves the cases as statements: a label and then a block, or a command with a block.
    fn switch(&mut self, is_exact: bool, input: &Source, cases: &[Source], span: &Span) -> Kind {
        let mut items = Vec::new();
        for item in cases.iter().flat_map(statements_of) {
            match &item.kind {
                NodeKind::Command { name, elements, .. } => {
                    items.extend(std::iter::once(&**name).chain(elements))
                }
                _ => items.push(item),
            }
        }
        let subject = Kind::name("$_").at(span);
        let declared = Kind::assign(subject.clone(), self.expression(input)).at(span);
        let mut clauses = Vec::new();
        let mut otherwise = Kind::Null.at(span);
        for pair in items.chunks_exact(2) {
            let body = self.block(pair[1]);
            let condition = match &pair[0].kind {
                NodeKind::BareWord(word) if word.eq_ignore_ascii_case("default") => {
                    otherwise = body;
                    continue;
                }
                NodeKind::BareWord(_) | NodeKind::StringLiteral { .. } if is_exact => {
                    Kind::binary(Operator::Equal, subject.clone(), self.expression(pair[0]))
                }
                _ => Kind::Unknown(vec![subject.clone()]),
            };
            clauses.push((condition.at(span), body));
        }
        Kind::Switch(Box::new(
            Kind::Sequence(vec![declared, Node::first_of(clauses, otherwise)]).at(span),
        ))
    }
}
