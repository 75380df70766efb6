//! Translates expressions.

use ruff_python_ast::{self as ast, CmpOp, Expr};

use super::translator::{Translator, span_of};
use crate::code::{Argument, Call, Kind, MAX_DEPTH, Node, Operator};
use crate::document::Span;

impl Translator {
    pub fn expression(&mut self, expression: &Expr) -> Node {
        self.nested(expression, |this, span| {
            this.expression_kind(expression, span)
        })
    }

    fn all(&mut self, expressions: &[Expr]) -> Vec<Node> {
        expressions
            .iter()
            .map(|item| self.expression(item))
            .collect()
    }

    fn expression_kind(&mut self, expression: &Expr, span: &Span) -> Kind {
        match expression {
            Expr::NoneLiteral(_) => Kind::Null,
            Expr::BooleanLiteral(literal) => Kind::Bool(literal.value),
            Expr::NumberLiteral(literal) => literal
                .value
                .as_int()
                .and_then(|number| number.as_i64())
                .map_or(Kind::unknown(), Kind::Number),
            Expr::StringLiteral(literal) => Kind::text(literal.value.to_str()),
            Expr::FString(template) => self.template(template),
            Expr::Name(name) => Kind::name(&name.id),
            Expr::Attribute(member) => Kind::member(
                self.expression(&member.value),
                &member.attr,
                &span_of(&member.attr),
            ),
            Expr::Subscript(item) => self.subscript(item, span),
            Expr::Call(call) => self.call(call),
            Expr::List(list) => Kind::List(self.all(&list.elts)),
            Expr::Tuple(list) => Kind::List(self.all(&list.elts)),
            Expr::Set(list) => Kind::List(self.all(&list.elts)),
            Expr::Starred(inner) => Kind::Spread(Box::new(self.expression(&inner.value))),
            Expr::Dict(object) => {
                let entries = object.items.iter().map(|item| {
                    (
                        item.key.as_ref().map(|key| self.expression(key)),
                        self.expression(&item.value),
                    )
                });
                Kind::Object(entries.collect())
            }
            Expr::Yield(inner) => Kind::Unknown(
                inner
                    .value
                    .iter()
                    .map(|value| self.expression(value))
                    .collect(),
            ),
            Expr::YieldFrom(inner) => Kind::Unknown(vec![self.expression(&inner.value)]),
            Expr::Await(inner) => self.expression(&inner.value).kind,
            Expr::Named(named) => Kind::assign(
                self.expression(&named.target),
                self.expression(&named.value),
            ),
            Expr::If(choice) => Kind::branch(
                self.expression(&choice.test),
                self.expression(&choice.body),
                self.expression(&choice.orelse),
            ),
            Expr::Lambda(lambda) => {
                let parameters = lambda
                    .parameters
                    .as_ref()
                    .map(|parameters| self.parameters(parameters));
                let body = Kind::Return(Box::new(self.expression(&lambda.body))).at(span);
                Kind::function(parameters.unwrap_or_default(), body)
            }
            Expr::UnaryOp(unary) => {
                let operand = self.expression(&unary.operand);
                match (unary.op, &operand.kind) {
                    (ast::UnaryOp::Not, _) => Kind::Not(Box::new(operand)),
                    (ast::UnaryOp::USub, Kind::Number(number)) => Kind::Number(-number),
                    _ => Kind::Unknown(vec![operand]),
                }
            }
            Expr::BinOp(binary) => arithmetic(
                binary.op,
                self.expression(&binary.left),
                self.expression(&binary.right),
            ),
            Expr::BoolOp(chain) if chain.values.len() > MAX_DEPTH => Kind::TooDeep,
            Expr::BoolOp(chain) => {
                let operator = if chain.op == ast::BoolOp::And {
                    Operator::And
                } else {
                    Operator::Or
                };
                let joined = self
                    .all(&chain.values)
                    .into_iter()
                    .reduce(|left, right| Kind::binary(operator, left, right).at(span));
                joined.map_or(Kind::Null, |node| node.kind)
            }
            Expr::Compare(comparison) => self.comparison(comparison, span),
            Expr::ListComp(list) => self.comprehension(&list.elt, &list.generators, span),
            Expr::SetComp(list) => self.comprehension(&list.elt, &list.generators, span),
            Expr::Generator(list) => self.comprehension(&list.elt, &list.generators, span),
            Expr::DictComp(object) => self.comprehension(&object.value, &object.generators, span),
            _ => Kind::unknown(),
        }
    }

    fn subscript(&mut self, item: &ast::ExprSubscript, span: &Span) -> Kind {
        let object = self.expression(&item.value);
        let Expr::Slice(slice) = &*item.slice else {
            return Kind::Member(Box::new(object), Box::new(self.expression(&item.slice)));
        };
        let bounds = [&slice.lower, &slice.upper].map(|bound| {
            bound
                .as_ref()
                .map_or(Kind::Null.at(span), |bound| self.expression(bound))
        });
        Kind::call(Kind::member(object, "slice", span).at(span), bounds)
    }

    fn call(&mut self, call: &ast::ExprCall) -> Kind {
        let callee = self.expression(&call.func);
        let mut arguments: Vec<_> = self
            .all(&call.arguments.args)
            .into_iter()
            .map(|value| Argument { name: None, value })
            .collect();
        for keyword in &call.arguments.keywords {
            let value = self.expression(&keyword.value);
            arguments.push(match &keyword.arg {
                Some(name) => Argument {
                    name: Some(name.as_str().into()),
                    value,
                },
                None => Argument {
                    name: None,
                    value: Kind::Spread(Box::new(value)).at(&span_of(keyword)),
                },
            });
        }
        Kind::Call(Box::new(Call { callee, arguments }))
    }

    fn template(&mut self, template: &ast::ExprFString) -> Kind {
        let mut parts = Vec::new();
        for part in &template.value {
            match part {
                ast::FStringPart::Literal(text) => {
                    parts.push(Kind::text(&text.value).at(&span_of(text)))
                }
                ast::FStringPart::FString(inner) => {
                    parts.extend(
                        inner
                            .elements
                            .iter()
                            .map(|element| self.template_element(element)),
                    );
                }
            }
        }
        Kind::Template(parts)
    }

    fn template_element(&mut self, element: &ast::InterpolatedStringElement) -> Node {
        match element {
            ast::InterpolatedStringElement::Literal(text) => {
                Kind::text(&text.value).at(&span_of(text))
            }
            ast::InterpolatedStringElement::Interpolation(field) => {
                let value = self.expression(&field.expression);
                if field.format_spec.is_none() && field.conversion.is_none() {
                    value
                } else {
                    Kind::Unknown(vec![value]).at(&span_of(field))
                }
            }
        }
    }

    fn comparison(&mut self, comparison: &ast::ExprCompare, span: &Span) -> Kind {
        let left = self.expression(&comparison.left);
        let ([operator], [right]) = (&*comparison.ops, &*comparison.comparators) else {
            let mut operands = self.all(&comparison.comparators);
            operands.push(left);
            return Kind::Unknown(operands);
        };
        let right = self.expression(right);
        match operator {
            CmpOp::Eq | CmpOp::Is => Kind::binary(Operator::Equal, left, right),
            CmpOp::NotEq | CmpOp::IsNot => Kind::binary(Operator::Equal, left, right).not(span),
            CmpOp::In => Kind::binary(Operator::In, left, right),
            CmpOp::NotIn => Kind::binary(Operator::In, left, right).not(span),
            CmpOp::Lt => Kind::binary(Operator::Less, left, right),
            CmpOp::Gt => Kind::binary(Operator::Less, right, left),
            CmpOp::GtE => Kind::binary(Operator::Less, left, right).not(span),
            CmpOp::LtE => Kind::binary(Operator::Less, right, left).not(span),
        }
    }

    fn comprehension(
        &mut self,
        item: &Expr,
        generators: &[ast::Comprehension],
        span: &Span,
    ) -> Kind {
        if generators.len() > MAX_DEPTH {
            return Kind::TooDeep;
        }
        let mut body = self.expression(item);
        for generator in generators.iter().rev() {
            let mut steps = self.all(&generator.ifs);
            steps.push(body);
            let parts = [
                self.expression(&generator.target),
                self.expression(&generator.iter),
                Kind::Sequence(steps).at(span),
            ];
            body = Kind::Loop(Box::new(parts)).at(span);
        }
        Kind::Unknown(vec![Kind::Block(vec![body]).at(span)])
    }
}

pub(super) fn arithmetic(operator: ast::Operator, left: Node, right: Node) -> Kind {
    match operator {
        ast::Operator::Add => Kind::binary(Operator::Add, left, right),
        ast::Operator::Div => Kind::binary(Operator::Divide, left, right),
        ast::Operator::Mod => Kind::binary(Operator::Format, left, right),
        _ => Kind::Unknown(vec![left, right]),
    }
}
