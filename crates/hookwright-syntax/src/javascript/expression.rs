//! Translates expressions.

use oxc_ast::ast::{
    self, AssignmentOperator, BinaryOperator, Expression, LogicalOperator, MemberExpression,
    UnaryOperator,
};

use super::translator::Translator;
use crate::code::{Kind, Node, Operator};
use crate::document::Span;

/// A longer list or object is data, whose entries are not looked at.
const MAX_ENTRIES: usize = 2_000;

impl Translator {
    pub fn expression(&mut self, expression: &Expression) -> Node {
        self.nested(expression, |this, span| {
            this.expression_kind(expression.get_inner_expression(), span)
        })
    }

    fn expression_kind(&mut self, expression: &Expression, span: &Span) -> Kind {
        match expression {
            Expression::NullLiteral(_) => Kind::Null,
            Expression::BooleanLiteral(literal) => Kind::Bool(literal.value),
            Expression::NumericLiteral(literal) if literal.value.fract() == 0.0 => {
                Kind::Number(literal.value as i64)
            }
            Expression::StringLiteral(literal) => Kind::text(&literal.value),
            Expression::RegExpLiteral(literal) => {
                Kind::Pattern(literal.regex.pattern.text.as_str().into())
            }
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::TaggedTemplateExpression(tagged) => Kind::Unknown(vec![
                self.expression(&tagged.tag),
                self.template(&tagged.quasi).at(span),
            ]),
            Expression::Identifier(name) if name.name == "undefined" => Kind::Null,
            Expression::Identifier(name) => Kind::name(&name.name),
            Expression::ThisExpression(_) => Kind::name("this"),
            Expression::ImportMeta(_) => {
                self.module_syntax.get_or_insert(span.clone());
                Kind::Builtin("import.meta")
            }
            Expression::ArrayExpression(array) if array.elements.len() <= MAX_ENTRIES => {
                self.list(array)
            }
            Expression::ObjectExpression(object) if object.properties.len() <= MAX_ENTRIES => {
                self.object(object)
            }
            Expression::FunctionExpression(function) => self.function(function),
            Expression::ArrowFunctionExpression(arrow) => self.arrow(arrow),
            Expression::ClassExpression(class) => self.class(class),
            Expression::CallExpression(call) => self.call(&call.callee, &call.arguments),
            Expression::NewExpression(call) => self.call(&call.callee, &call.arguments),
            Expression::ImportExpression(import) => Kind::call(
                Kind::Builtin("import").at(span),
                [self.expression(&import.source)],
            ),
            Expression::ChainExpression(chain) => match &chain.expression {
                ast::ChainElement::CallExpression(call) => self.call(&call.callee, &call.arguments),
                ast::ChainElement::TSNonNullExpression(inner) => {
                    self.expression(&inner.expression).kind
                }
                member => self.member(member.to_member_expression()),
            },
            Expression::AwaitExpression(inner) => {
                if self.function_depth == 0 {
                    self.module_syntax
                        .get_or_insert(span.start..span.start + "await".len());
                }
                self.expression(&inner.argument).kind
            }
            Expression::ConditionalExpression(choice) => Kind::branch(
                self.expression(&choice.test),
                self.expression(&choice.consequent),
                self.expression(&choice.alternate),
            ),
            Expression::SequenceExpression(sequence) => Kind::Sequence(
                sequence
                    .expressions
                    .iter()
                    .map(|item| self.expression(item))
                    .collect(),
            ),
            Expression::LogicalExpression(logical) => {
                let operator = match logical.operator {
                    LogicalOperator::And => Operator::And,
                    LogicalOperator::Or => Operator::Or,
                    LogicalOperator::Coalesce => Operator::OrIfNull,
                };
                Kind::binary(
                    operator,
                    self.expression(&logical.left),
                    self.expression(&logical.right),
                )
            }
            Expression::BinaryExpression(binary) => self.binary(binary, span),
            Expression::UnaryExpression(unary) => self.unary(unary, span),
            Expression::AssignmentExpression(assignment) => self.assignment(assignment, span),
            Expression::UpdateExpression(update) => Kind::assign(
                self.simple_target(&update.argument),
                Kind::unknown().at(span),
            ),
            Expression::YieldExpression(inner) => Kind::Unknown(
                inner
                    .argument
                    .iter()
                    .map(|value| self.expression(value))
                    .collect(),
            ),
            other => other
                .as_member_expression()
                .map_or(Kind::unknown(), |member| self.member(member)),
        }
    }

    pub fn member(&mut self, member: &MemberExpression) -> Kind {
        let object = self.expression(member.object());
        match member {
            MemberExpression::StaticMemberExpression(named) => {
                Kind::member(object, &named.property.name, &self.span(&named.property))
            }
            MemberExpression::PrivateFieldExpression(private) => {
                Kind::member(object, &private.field.name, &self.span(&private.field))
            }
            MemberExpression::ComputedMemberExpression(computed) => Kind::Member(
                Box::new(object),
                Box::new(self.expression(&computed.expression)),
            ),
        }
    }

    pub fn key(&mut self, key: &ast::PropertyKey) -> Node {
        match key.as_expression() {
            Some(computed) => self.expression(computed),
            None => Kind::text(&key.name().unwrap_or_default()).at(&self.span(key)),
        }
    }

    fn spread(&mut self, spread: &ast::SpreadElement) -> Node {
        Kind::Spread(Box::new(self.expression(&spread.argument))).at(&self.span(spread))
    }

    fn call(&mut self, callee: &Expression, arguments: &[ast::Argument]) -> Kind {
        let callee = self.expression(callee);
        let values = arguments.iter().map(|argument| match argument {
            ast::Argument::SpreadElement(spread) => self.spread(spread),
            value => self.expression(value.to_expression()),
        });
        Kind::call(callee, values)
    }

    fn list(&mut self, array: &ast::ArrayExpression) -> Kind {
        let items = array.elements.iter().map(|element| match element {
            ast::ArrayExpressionElement::SpreadElement(spread) => self.spread(spread),
            ast::ArrayExpressionElement::Elision(gap) => Kind::Null.at(&self.span(&**gap)),
            value => self.expression(value.to_expression()),
        });
        Kind::List(items.collect())
    }

    fn object(&mut self, object: &ast::ObjectExpression) -> Kind {
        let entries = object.properties.iter().map(|property| match property {
            ast::ObjectPropertyKind::SpreadProperty(spread) => {
                (None, self.expression(&spread.argument))
            }
            ast::ObjectPropertyKind::ObjectProperty(entry)
                if entry.kind == ast::PropertyKind::Init =>
            {
                (Some(self.key(&entry.key)), self.expression(&entry.value))
            }
            ast::ObjectPropertyKind::ObjectProperty(accessor) => (
                Some(self.key(&accessor.key)),
                Kind::Unknown(vec![self.expression(&accessor.value)]).at(&self.span(property)),
            ),
        });
        Kind::Object(entries.collect())
    }

    fn template(&mut self, template: &ast::TemplateLiteral) -> Kind {
        let mut parts = Vec::new();
        for (index, text) in template.quasis.iter().enumerate() {
            let cooked = text.value.cooked.as_ref().unwrap_or(&text.value.raw);
            parts.push(Kind::text(cooked).at(&self.span(text)));
            parts.extend(
                template
                    .expressions
                    .get(index)
                    .map(|value| self.expression(value)),
            );
        }
        Kind::Template(parts)
    }

    fn binary(&mut self, binary: &ast::BinaryExpression, span: &Span) -> Kind {
        use BinaryOperator as Js;
        let (left, right) = (
            self.expression(&binary.left),
            self.expression(&binary.right),
        );
        match binary.operator {
            Js::Addition => Kind::binary(Operator::Add, left, right),
            Js::Equality | Js::StrictEquality => Kind::binary(Operator::Equal, left, right),
            Js::Inequality | Js::StrictInequality => {
                Kind::binary(Operator::Equal, left, right).not(span)
            }
            Js::LessThan => Kind::binary(Operator::Less, left, right),
            Js::GreaterThan => Kind::binary(Operator::Less, right, left),
            Js::GreaterEqualThan => Kind::binary(Operator::Less, left, right).not(span),
            Js::LessEqualThan => Kind::binary(Operator::Less, right, left).not(span),
            Js::In => Kind::binary(Operator::In, left, right),
            _ => Kind::Unknown(vec![left, right]),
        }
    }

    fn unary(&mut self, unary: &ast::UnaryExpression, span: &Span) -> Kind {
        let operand = self.expression(&unary.argument);
        match (unary.operator, &operand.kind) {
            (UnaryOperator::LogicalNot, _) => Kind::Not(Box::new(operand)),
            (UnaryOperator::UnaryNegation, Kind::Number(number)) => {
                Kind::Number(number.saturating_neg())
            }
            (UnaryOperator::Void, _) => Kind::Sequence(vec![operand, Kind::Null.at(span)]),
            (UnaryOperator::Delete, _) => Kind::assign(operand, Kind::Null.at(span)),
            // Asking for the type of a name that does not exist is no error.
            (UnaryOperator::Typeof, Kind::Name(name))
                if ["require", "module", "exports"].contains(&&**name)
                    || name.starts_with("__") =>
            {
                Kind::call(Kind::Builtin("typeof-global").at(span), [])
            }
            (UnaryOperator::Typeof, _) => Kind::call(Kind::Builtin("typeof").at(span), [operand]),
            _ => Kind::Unknown(vec![operand]),
        }
    }

    fn assignment(&mut self, assignment: &ast::AssignmentExpression, span: &Span) -> Kind {
        let (target, value) = (
            self.target(&assignment.left),
            self.expression(&assignment.right),
        );
        let operator = match assignment.operator {
            AssignmentOperator::Assign => return Kind::assign(target, value),
            // The target is copied, so with assignments inside it the tree would double at each level.
            _ if self.source(&target.span).contains('=') => None,
            AssignmentOperator::Addition => Some(Operator::Add),
            AssignmentOperator::LogicalOr => Some(Operator::Or),
            AssignmentOperator::LogicalNullish => Some(Operator::OrIfNull),
            _ => None,
        };
        let value = match operator {
            Some(operator) => Kind::binary(operator, target.clone(), value),
            None => Kind::Unknown(vec![value]),
        };
        Kind::assign(target, value.at(span))
    }
}
