//! The state of a translation, and the translation of functions and classes. The other files add the rest.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use crate::code::{Function, Kind, MAX_DEPTH, Name, Node, Parameter, ParseError};
use crate::document::Span;

pub(super) fn span_of(node: &impl Ranged) -> Span {
    node.start().to_usize()..node.end().to_usize()
}

#[derive(Default)]
pub(super) struct Translator {
    depth: usize,
    pub is_in_function: bool,
    /// `from __future__ import annotations` has been seen, so no annotation is evaluated.
    pub defers_annotations: bool,
    /// The `global` and `nonlocal` names of the current function.
    pub outer_names: Vec<Name>,
    /// What Python refuses once it has parsed the script.
    pub error: Option<ParseError>,
}

impl Translator {
    /// Calls `translate` one level deeper, unless that is too deep.
    pub fn nested(
        &mut self,
        node: &impl Ranged,
        translate: impl FnOnce(&mut Self, &Span) -> Kind,
    ) -> Node {
        let span = span_of(node);
        if self.depth > MAX_DEPTH {
            return Kind::TooDeep.at(&span);
        }
        self.depth += 1;
        let kind = translate(self, &span);
        self.depth -= 1;
        Node { span, kind }
    }

    pub fn parameters(&mut self, parameters: &ast::Parameters) -> Vec<Parameter> {
        let name = |parameter: &ast::Parameter| Kind::name(&parameter.name).at(&span_of(parameter));
        let mut plain = |parameter: &ast::ParameterWithDefault| Parameter {
            target: name(&parameter.parameter),
            default: parameter.default().map(|value| self.expression(value)),
        };
        let mut all: Vec<_> = parameters
            .posonlyargs
            .iter()
            .chain(&parameters.args)
            .map(&mut plain)
            .collect();
        all.extend(parameters.vararg.iter().map(|rest| Parameter {
            target: Kind::Spread(Box::new(name(rest))).at(&span_of(&**rest)),
            default: None,
        }));
        all.extend(parameters.kwonlyargs.iter().map(plain));
        all.extend(parameters.kwarg.iter().map(|rest| Parameter {
            target: name(rest),
            default: Some(Kind::unknown().at(&span_of(&**rest))),
        }));
        all
    }

    /// The function, after what its annotations need.
    pub fn function(&mut self, function: &ast::StmtFunctionDef) -> Node {
        let span = span_of(function);
        let annotations = function
            .parameters
            .iter()
            .filter_map(|parameter| parameter.annotation());
        let mut steps: Vec<_> = annotations
            .chain(function.returns.as_deref())
            .filter_map(|annotation| self.annotation(annotation))
            .collect();
        let parameters = self.parameters(&function.parameters);
        let was_in_function = std::mem::replace(&mut self.is_in_function, true);
        let names_of_outer = std::mem::take(&mut self.outer_names);
        let body = self.statements(&function.body);
        self.is_in_function = was_in_function;
        let outer_names = std::mem::replace(&mut self.outer_names, names_of_outer);
        let is_property = |decorator: &ast::Decorator| {
            last_name(&decorator.expression)
                .is_some_and(|name| name.ends_with("property") || name == "setter")
        };
        for decorator in &function.decorator_list {
            steps.push(self.expression(&decorator.expression));
        }
        let translated = Function {
            outer_names,
            ..Function::new(parameters, move || body)
        };
        let mut value = Kind::Function(Rc::new(translated)).at(&span);
        if function.decorator_list.iter().any(is_property) {
            value = Kind::Unknown(vec![value]).at(&span);
        }
        steps.push(value);
        Kind::Sequence(steps).at(&span)
    }

    pub fn class(&mut self, class: &ast::StmtClassDef) -> Node {
        let span = span_of(class);
        let mut steps: Vec<_> = class
            .decorator_list
            .iter()
            .map(|decorator| self.expression(&decorator.expression))
            .collect();
        let bases = class
            .bases()
            .iter()
            .map(|base| self.expression(base))
            .collect();
        let mut members = Vec::new();
        for statement in &class.body {
            let (name, value) = match statement {
                ast::Stmt::FunctionDef(method) => {
                    (Some(method.name.as_str()), self.function(method))
                }
                ast::Stmt::Assign(field) => (
                    field.targets.first().and_then(last_name),
                    self.expression(&field.value),
                ),
                ast::Stmt::AnnAssign(field) => {
                    steps.extend(self.annotation(&field.annotation));
                    let default = field.value.iter().map(|value| self.expression(value));
                    (
                        last_name(&field.target),
                        Kind::Unknown(default.collect()).at(&span),
                    )
                }
                ast::Stmt::ClassDef(inner) => (
                    Some(inner.name.as_str()),
                    self.nested(inner, |this, _| this.class(inner).kind),
                ),
                _ => continue,
            };
            members.extend(name.map(|name| (name.into(), value)));
        }
        steps.push(Kind::Class(bases, members).at(&span));
        Kind::Sequence(steps).at(&span)
    }

    /// What Python needs in order to evaluate an annotation.
    pub fn annotation(&self, annotation: &Expr) -> Option<Node> {
        if self.defers_annotations {
            return None;
        }
        let mut parts = vec![annotation];
        while let Some(part) = parts.pop() {
            match part {
                Expr::BinOp(union) if union.op == ast::Operator::BitOr => {
                    return Some(Kind::NeedsPython(10, "`|` between types").at(&span_of(union)));
                }
                Expr::Subscript(generic) => parts.push(&generic.slice),
                Expr::Tuple(tuple) => parts.extend(&tuple.elts),
                Expr::List(list) => parts.extend(&list.elts),
                _ => {}
            }
        }
        None
    }
}

/// `b` of `b`, `a.b` or `a.b(c)`.
pub(super) fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(member) => Some(&member.attr),
        Expr::Call(call) => last_name(&call.func),
        _ => None,
    }
}
