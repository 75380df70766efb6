//! Translates statements.

use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};

use super::expression::arithmetic;
use super::translator::{Translator, last_name, span_of};
use crate::code::{Catch, Import, Kind, Name, Node, Operator, ParseError, Try};
use crate::document::Span;

fn import(module: &str, member: Option<&str>, span: &Span) -> Node {
    Kind::Import(Box::new(Import {
        module: module.into(),
        member: member.map(Name::from),
    }))
    .at(span)
}

fn bind(name: &str, value: Node) -> Node {
    let span = value.span.clone();
    Kind::assign(Kind::name(name).at(&span), value).at(&span)
}

fn error_names(errors: &[Expr]) -> Vec<Name> {
    errors
        .iter()
        .map(|error| last_name(error).unwrap_or("Exception").into())
        .collect()
}

impl Translator {
    pub fn statements(&mut self, statements: &[Stmt]) -> Node {
        let nodes: Vec<_> = statements
            .iter()
            .map(|statement| self.nested(statement, |this, span| this.statement(statement, span)))
            .collect();
        let span = nodes.first().map_or(0..0, |first| first.span.clone());
        Kind::Sequence(nodes).at(&span)
    }

    fn optional(&mut self, value: Option<&Expr>, span: &Span) -> Box<Node> {
        Box::new(value.map_or(Kind::Null.at(span), |value| self.expression(value)))
    }

    fn statement(&mut self, statement: &Stmt, span: &Span) -> Kind {
        match statement {
            Stmt::Expr(inner) => self.expression(&inner.value).kind,
            Stmt::FunctionDef(function) => bind(&function.name, self.function(function)).kind,
            Stmt::ClassDef(class) => bind(&class.name, self.class(class)).kind,
            Stmt::Return(_) if !self.is_in_function => {
                let error =
                    ParseError::Syntax(span.clone(), "`return` stands outside a function".into());
                self.error.get_or_insert(error);
                Kind::Null
            }
            Stmt::Return(inner) => Kind::Return(self.optional(inner.value.as_deref(), span)),
            Stmt::Raise(inner) => Kind::Throw(self.optional(inner.exc.as_deref(), span)),
            Stmt::Assert(claim) => Kind::Unknown(vec![self.expression(&claim.test)]),
            Stmt::Break(_) => Kind::Break,
            Stmt::Continue(_) => Kind::Continue,
            Stmt::Assign(assignment) => self.assignment(assignment, span),
            Stmt::AugAssign(update) => {
                let value = arithmetic(
                    update.op,
                    self.expression(&update.target),
                    self.expression(&update.value),
                );
                Kind::assign(self.expression(&update.target), value.at(span))
            }
            Stmt::AnnAssign(variable) => {
                // The annotation of a function's own variable is never evaluated.
                let mut steps = Vec::new();
                if !self.is_in_function {
                    steps.extend(self.annotation(&variable.annotation));
                }
                if let Some(value) = &variable.value {
                    steps.push(
                        Kind::assign(self.expression(&variable.target), self.expression(value))
                            .at(span),
                    );
                }
                Kind::Sequence(steps)
            }
            Stmt::Delete(removal) => {
                let steps = removal.targets.iter().map(|target| {
                    Kind::assign(self.expression(target), Kind::Builtin("absent").at(span)).at(span)
                });
                Kind::Sequence(steps.collect())
            }
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.outer_names
                    .extend(names.iter().map(|name| name.as_str().into()));
                Kind::Null
            }
            Stmt::If(branch) => self.branch(branch, span),
            Stmt::Match(choice) => self.choice(choice, span),
            Stmt::For(head) => {
                let parts = [
                    self.expression(&head.target),
                    self.expression(&head.iter),
                    self.statements(&head.body),
                ];
                self.with_else(Kind::Loop(Box::new(parts)), &head.orelse, span)
            }
            Stmt::While(head) => {
                let body = Kind::Sequence(vec![
                    self.expression(&head.test),
                    self.statements(&head.body),
                ]);
                self.with_else(Kind::repeat(body.at(span)), &head.orelse, span)
            }
            Stmt::With(block) => self.with(block, span),
            Stmt::Try(attempt) => self.attempt(attempt, span),
            Stmt::Import(imports) => {
                Kind::Sequence(imports.names.iter().flat_map(import_module).collect())
            }
            Stmt::ImportFrom(imports) => self.import_from(imports, span),
            _ => Kind::Null,
        }
    }

    fn assignment(&mut self, assignment: &ast::StmtAssign, span: &Span) -> Kind {
        let value = self.expression(&assignment.value);
        if let [target] = &assignment.targets[..] {
            return Kind::assign(self.expression(target), value);
        }
        let mut steps = vec![bind("=", value)];
        for target in &assignment.targets {
            steps.push(Kind::assign(self.expression(target), Kind::name("=").at(span)).at(span));
        }
        Kind::Sequence(steps)
    }

    /// A loop's `else` runs unless the loop was left early, which is not followed.
    fn with_else(&mut self, the_loop: Kind, otherwise: &[Stmt], span: &Span) -> Kind {
        if otherwise.is_empty() {
            return the_loop;
        }
        let otherwise = Kind::branch(
            Kind::unknown().at(span),
            self.statements(otherwise),
            Kind::Null.at(span),
        );
        Kind::Sequence(vec![the_loop.at(span), otherwise.at(span)])
    }

    fn branch(&mut self, branch: &ast::StmtIf, span: &Span) -> Kind {
        let mut clauses = vec![(self.expression(&branch.test), self.statements(&branch.body))];
        let mut otherwise = Kind::Null.at(span);
        for clause in &branch.elif_else_clauses {
            match &clause.test {
                Some(test) => clauses.push((self.expression(test), self.statements(&clause.body))),
                None => otherwise = self.statements(&clause.body),
            }
        }
        Node::first_of(clauses, otherwise).kind
    }

    fn choice(&mut self, choice: &ast::StmtMatch, span: &Span) -> Kind {
        let subject = bind("match", self.expression(&choice.subject));
        let mut clauses = Vec::new();
        for case in &choice.cases {
            let patterns = match &case.pattern {
                Pattern::MatchOr(any) => &any.patterns[..],
                one => std::slice::from_ref(one),
            };
            let values: Option<Vec<_>> = patterns
                .iter()
                .map(|pattern| Some(self.expression(&pattern.as_match_value()?.value)))
                .collect();
            let condition = match values {
                _ if case.guard.is_some() => {
                    Kind::Unknown(vec![*self.optional(case.guard.as_deref(), span)])
                }
                _ if case.pattern.is_irrefutable() => Kind::Bool(true),
                Some(values) => Kind::binary(
                    Operator::In,
                    Kind::name("match").at(span),
                    Kind::List(values).at(span),
                ),
                None => Kind::unknown(),
            };
            clauses.push((
                condition.at(&span_of(&case.pattern)),
                self.statements(&case.body),
            ));
        }
        Kind::Sequence(vec![subject, Node::first_of(clauses, Kind::Null.at(span))])
    }

    fn with(&mut self, block: &ast::StmtWith, span: &Span) -> Kind {
        let mut steps = Vec::new();
        let mut catches = Vec::new();
        for item in &block.items {
            if let Expr::Call(call) = &item.context_expr
                && last_name(&call.func) == Some("suppress")
            {
                catches.push(Catch {
                    errors: error_names(&call.arguments.args),
                    target: None,
                    body: Kind::Null.at(span),
                });
            }
            let value = self.expression(&item.context_expr);
            steps.push(match &item.optional_vars {
                Some(target) => Kind::assign(self.expression(target), value).at(span),
                None => value,
            });
        }
        steps.push(self.statements(&block.body));
        if catches.is_empty() {
            return Kind::Sequence(steps);
        }
        Kind::Try(Box::new(Try {
            body: Kind::Sequence(steps).at(span),
            catches,
            finally: None,
        }))
    }

    fn attempt(&mut self, attempt: &ast::StmtTry, span: &Span) -> Kind {
        let body = Kind::Sequence(vec![
            self.statements(&attempt.body),
            self.statements(&attempt.orelse),
        ])
        .at(span);
        let mut catches = Vec::new();
        for ast::ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            catches.push(Catch {
                errors: match handler.type_.as_deref() {
                    Some(Expr::Tuple(several)) => error_names(&several.elts),
                    Some(one) => error_names(std::slice::from_ref(one)),
                    None => Vec::new(),
                },
                target: handler.name.as_ref().map(|name| Kind::name(name).at(span)),
                body: self.statements(&handler.body),
            });
        }
        let finally = (!attempt.finalbody.is_empty()).then(|| self.statements(&attempt.finalbody));
        Kind::Try(Box::new(Try {
            body,
            catches,
            finally,
        }))
    }

    fn import_from(&mut self, imports: &ast::StmtImportFrom, span: &Span) -> Kind {
        let module =
            ".".repeat(imports.level as usize) + imports.module.as_deref().unwrap_or_default();
        let module_span = imports.module.as_ref().map_or(span.clone(), span_of);
        if module == "__future__" {
            self.defers_annotations |= imports
                .names
                .iter()
                .any(|alias| alias.name.as_str() == "annotations");
            return Kind::Null;
        }
        let steps = imports.names.iter().map(|alias| {
            let value = import(&module, Some(&alias.name), &module_span);
            bind(alias.asname.as_ref().unwrap_or(&alias.name), value)
        });
        Kind::Sequence(steps.collect())
    }
}

/// `import a.b` loads `a.b`, and gives the name `a` its value.
fn import_module(alias: &ast::Alias) -> Vec<Node> {
    let span = span_of(&alias.name);
    let module = import(&alias.name, None, &span);
    match (&alias.asname, alias.name.split_once('.')) {
        (Some(name), _) => vec![bind(name, module)],
        (None, Some((top, _))) => vec![module, bind(top, import(top, None, &span))],
        (None, None) => vec![bind(&alias.name, module)],
    }
}
