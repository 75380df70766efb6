//! Translates statements and declarations.

use std::rc::Rc;

use oxc_ast::ast::{self, Declaration, Statement};

use super::translator::Translator;
use crate::code::{Catch, Kind, Node, Operator, Try};
use crate::document::Span;

impl Translator {
    /// Functions come first, since they can be called before their declaration.
    pub fn statements(&mut self, statements: &[Statement]) -> Vec<Node> {
        let is_function =
            |statement: &&Statement| matches!(statement, Statement::FunctionDeclaration(_));
        let (functions, rest): (Vec<_>, Vec<_>) = statements.iter().partition(is_function);
        let mut nodes = Vec::new();
        for statement in functions.into_iter().chain(rest) {
            if self.is_full() {
                nodes.push(Kind::TooDeep.at(&self.span(statement)));
                break;
            }
            nodes.push(self.statement(statement));
        }
        nodes
    }

    pub fn statement(&mut self, statement: &Statement) -> Node {
        self.nested(statement, |this, span| this.statement_kind(statement, span))
    }

    fn statement_kind(&mut self, statement: &Statement, span: &Span) -> Kind {
        match statement {
            Statement::ExpressionStatement(inner) => self.expression(&inner.expression).kind,
            Statement::BlockStatement(block) => self.block(block).kind,
            Statement::LabeledStatement(inner) => {
                Kind::Switch(Box::new(self.statement(&inner.body)))
            }
            Statement::IfStatement(branch) => Kind::branch(
                self.expression(&branch.test),
                self.statement(&branch.consequent),
                branch
                    .alternate
                    .as_ref()
                    .map_or(Kind::Null.at(span), |other| self.statement(other)),
            ),
            Statement::ReturnStatement(inner) => {
                let value = inner.argument.as_ref().map(|value| self.expression(value));
                Kind::Return(Box::new(value.unwrap_or(Kind::Null.at(span))))
            }
            Statement::ThrowStatement(inner) => {
                Kind::Throw(Box::new(self.expression(&inner.argument)))
            }
            Statement::BreakStatement(_) => Kind::Break,
            Statement::ContinueStatement(_) => Kind::Continue,
            Statement::WhileStatement(head) => {
                self.repeat_while(Some(&head.test), &head.body, span)
            }
            Statement::DoWhileStatement(head) => self.repeat_while(None, &head.body, span),
            Statement::ForStatement(head) => self.counting_loop(head, span),
            Statement::ForOfStatement(head) => {
                let list = self.expression(&head.right);
                self.each(&head.left, list, &head.body)
            }
            Statement::ForInStatement(head) => {
                let keys = Kind::Unknown(vec![self.expression(&head.right)]).at(span);
                self.each(&head.left, keys, &head.body)
            }
            Statement::SwitchStatement(switch) => self.switch(switch, span),
            Statement::TryStatement(attempt) => {
                let body = self.block(&attempt.block);
                let catches = attempt.handler.iter().map(|handler| Catch {
                    errors: Vec::new(),
                    target: handler
                        .param
                        .as_ref()
                        .map(|error| self.pattern(&error.pattern)),
                    body: self.block(&handler.body),
                });
                let catches = catches.collect();
                let finally = attempt.finalizer.as_ref().map(|block| self.block(block));
                Kind::Try(Box::new(Try {
                    body,
                    catches,
                    finally,
                }))
            }
            other => other.as_declaration().map_or(Kind::Null, |declaration| {
                self.declaration(declaration, span)
            }),
        }
    }

    fn block(&mut self, block: &ast::BlockStatement) -> Node {
        self.nested(block, |this, _| {
            // `var` belongs to the function, so a block that has one is given no scope.
            let is_var = |statement: &Statement| matches!(statement, Statement::VariableDeclaration(inner) if inner.kind.is_var());
            let statements = this.statements(&block.body);
            if block.body.iter().any(is_var) { Kind::Sequence(statements) } else { Kind::Block(statements) }
        })
    }

    pub fn declaration(&mut self, declaration: &Declaration, span: &Span) -> Kind {
        let (name, value) = match declaration {
            Declaration::VariableDeclaration(variables) => return self.variables(variables),
            Declaration::FunctionDeclaration(function) if function.body.is_some() => {
                (function.id.as_ref(), self.function(function))
            }
            Declaration::ClassDeclaration(class) => (class.id.as_ref(), self.class(class)),
            Declaration::TSEnumDeclaration(choices) => {
                (Some(&choices.id), self.enumeration(choices))
            }
            _ => return Kind::Null,
        };
        name.map_or(Kind::Null, |name| {
            Kind::declare(Kind::name(&name.name).at(span), value.at(span))
        })
    }

    fn enumeration(&mut self, choices: &ast::TSEnumDeclaration) -> Kind {
        let members = &choices.body.members;
        let counts = members.iter().all(|member| member.initializer.is_none());
        let entries = members.iter().zip(0..).map(|(member, number)| {
            let span = self.span(member);
            let value = member
                .initializer
                .as_ref()
                .map(|value| self.expression(value));
            (
                Some(Kind::text(&member.id.static_name()).at(&span)),
                value.unwrap_or(
                    if counts {
                        Kind::Number(number)
                    } else {
                        Kind::unknown()
                    }
                    .at(&span),
                ),
            )
        });
        Kind::Object(entries.collect())
    }

    fn variables(&mut self, variables: &ast::VariableDeclaration) -> Kind {
        if variables.declare {
            return Kind::Null;
        }
        let mut declarations = Vec::new();
        for variable in &variables.declarations {
            let span = self.span(variable);
            let value = match &variable.init {
                Some(value) if self.can_wait(variable, value) => {
                    Kind::Lazy(Rc::new(self.returning(Vec::new(), value))).at(&span)
                }
                Some(value) => self.expression(value),
                // One function may set it, in a call that is not followed, for another to read.
                None if self.function_depth == 0 => Kind::unknown().at(&span),
                None => Kind::Null.at(&span),
            };
            declarations.push(Kind::declare(self.pattern(&variable.id), value).at(&span));
        }
        Kind::Sequence(declarations)
    }

    /// Whether it is one of the thousands of values that a bundle's libraries set up, and no import.
    fn can_wait(&self, variable: &ast::VariableDeclarator, value: &ast::Expression) -> bool {
        const MAX_IMPORT_BYTES: usize = 120;
        let source = self.source(&self.span(value));
        let is_import = source.len() < MAX_IMPORT_BYTES && source.contains("require(");
        let is_computed = matches!(
            value,
            ast::Expression::CallExpression(_)
                | ast::Expression::NewExpression(_)
                | ast::Expression::ObjectExpression(_)
                | ast::Expression::ArrayExpression(_)
                | ast::Expression::ClassExpression(_)
                | ast::Expression::StaticMemberExpression(_)
        );
        self.is_bundle
            && self.function_depth == 0
            && variable.id.is_binding_identifier()
            && is_computed
            && !is_import
    }

    fn repeat_while(
        &mut self,
        test: Option<&ast::Expression>,
        body: &Statement,
        span: &Span,
    ) -> Kind {
        let mut steps: Vec<_> = test.map(|test| self.expression(test)).into_iter().collect();
        steps.push(self.statement(body));
        Kind::repeat(Kind::Sequence(steps).at(span))
    }

    /// The update comes before the body, so that the counter is unknown there.
    fn counting_loop(&mut self, head: &ast::ForStatement, span: &Span) -> Kind {
        let mut steps = Vec::new();
        match &head.init {
            Some(ast::ForStatementInit::VariableDeclaration(variables)) => {
                steps.push(self.variables(variables).at(span))
            }
            Some(value) => steps.push(self.expression(value.to_expression())),
            None => {}
        }
        steps.extend(head.update.iter().map(|update| self.expression(update)));
        steps.push(
            self.repeat_while(head.test.as_ref(), &head.body, span)
                .at(span),
        );
        Kind::Sequence(steps)
    }

    fn each(&mut self, item: &ast::ForStatementLeft, list: Node, body: &Statement) -> Kind {
        let item = match item {
            ast::ForStatementLeft::VariableDeclaration(variables) => {
                match variables.declarations.first() {
                    Some(variable) => self.pattern(&variable.id),
                    None => Kind::Null.at(&list.span),
                }
            }
            target => self.target(target.to_assignment_target()),
        };
        Kind::Loop(Box::new([item, list, self.statement(body)]))
    }

    /// A case with no statements shares the next one's. No other fall-through is followed.
    fn switch(&mut self, switch: &ast::SwitchStatement, span: &Span) -> Kind {
        let subject = Kind::name("switch").at(span);
        let declared =
            Kind::declare(subject.clone(), self.expression(&switch.discriminant)).at(span);
        let mut clauses = Vec::new();
        let mut otherwise = Kind::Null.at(span);
        let mut labels = Vec::new();
        let mut is_default = false;
        for case in &switch.cases {
            labels.extend(case.test.iter().map(|test| self.expression(test)));
            is_default |= case.test.is_none();
            if case.consequent.is_empty() {
                continue;
            }
            let span = self.span(case);
            let body = Kind::Sequence(self.statements(&case.consequent)).at(&span);
            let labels = Kind::List(std::mem::take(&mut labels)).at(&span);
            if std::mem::take(&mut is_default) {
                otherwise = body;
            } else {
                clauses.push((
                    Kind::binary(Operator::In, subject.clone(), labels).at(&span),
                    body,
                ));
            }
        }
        Kind::Switch(Box::new(
            Kind::Block(vec![declared, Node::first_of(clauses, otherwise)]).at(span),
        ))
    }
}
