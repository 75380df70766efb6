//! Translates what stands on the left of a declaration or an assignment.

use oxc_ast::ast::{self, AssignmentTarget, AssignmentTargetProperty, BindingPattern};

use super::translator::Translator;
use crate::code::{Kind, Node, Operator};

impl Translator {
    pub fn pattern(&mut self, pattern: &BindingPattern) -> Node {
        self.nested(pattern, |this, span| match pattern {
            BindingPattern::BindingIdentifier(name) => Kind::name(&name.name),
            BindingPattern::AssignmentPattern(with_default) => Kind::binary(
                Operator::OrIfNull,
                this.pattern(&with_default.left),
                this.expression(&with_default.right),
            ),
            BindingPattern::ObjectPattern(object) => {
                let mut entries = Vec::new();
                for property in &object.properties {
                    entries.push((Some(this.key(&property.key)), this.pattern(&property.value)));
                }
                entries.extend(
                    object
                        .rest
                        .iter()
                        .map(|rest| (None, this.pattern(&rest.argument))),
                );
                Kind::Object(entries)
            }
            BindingPattern::ArrayPattern(array) => {
                let mut items = Vec::new();
                for item in &array.elements {
                    items.push(
                        item.as_ref()
                            .map_or(Kind::Null.at(span), |item| this.pattern(item)),
                    );
                }
                items.extend(array.rest.iter().map(|rest| this.rest(rest)));
                Kind::List(items)
            }
        })
    }

    pub fn rest(&mut self, rest: &ast::BindingRestElement) -> Node {
        Kind::Spread(Box::new(self.pattern(&rest.argument))).at(&self.span(rest))
    }

    pub fn simple_target(&mut self, target: &ast::SimpleAssignmentTarget) -> Node {
        self.nested(target, |this, _| {
            if let Some(member) = target.as_member_expression() {
                return this.member(member);
            }
            match (target.get_expression(), target.get_identifier_name()) {
                (Some(inner), _) => this.expression(inner).kind,
                (None, Some(name)) => Kind::name(name),
                (None, None) => Kind::unknown(),
            }
        })
    }

    pub fn target(&mut self, target: &AssignmentTarget) -> Node {
        self.nested(target, |this, span| match target {
            AssignmentTarget::ArrayAssignmentTarget(array) => {
                let items = array.elements.iter().map(|item| match item {
                    Some(item) => this.target_with_default(item),
                    None => Kind::Null.at(span),
                });
                Kind::List(items.collect())
            }
            AssignmentTarget::ObjectAssignmentTarget(object) => {
                let entries = object.properties.iter().map(|property| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(short) => {
                        let (name, span) = (&short.binding.name, this.span(&short.binding));
                        (Some(Kind::text(name).at(&span)), Kind::name(name).at(&span))
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(long) => (
                        Some(this.key(&long.name)),
                        this.target_with_default(&long.binding),
                    ),
                });
                Kind::Object(entries.collect())
            }
            simple => {
                this.simple_target(simple.to_simple_assignment_target())
                    .kind
            }
        })
    }

    fn target_with_default(&mut self, target: &ast::AssignmentTargetMaybeDefault) -> Node {
        match target {
            ast::AssignmentTargetMaybeDefault::AssignmentTargetWithDefault(pair) => {
                let kind = Kind::binary(
                    Operator::OrIfNull,
                    self.target(&pair.binding),
                    self.expression(&pair.init),
                );
                kind.at(&self.span(target))
            }
            plain => self.target(plain.to_assignment_target()),
        }
    }
}
