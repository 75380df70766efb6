//! The state of a translation, and the translation of functions and classes. The other files add the rest.

use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::{GetSpan, SourceType};

use crate::code::{Function, Kind, MAX_DEPTH, Node, Parameter};
use crate::document::Span;

/// In a larger text, each function is parsed again and translated only when it is first called.
pub(super) const BUNDLE_BYTES: usize = 100 << 10;
/// A shorter part of a bundle is cheaper to translate at once.
const MIN_DEFERRED_BYTES: usize = 40;
/// The nodes of one translation. A bundle of 8 MB has about 100,000 outside its functions.
const MAX_NODES: usize = 300_000;
/// What one node takes, with its name and its share of a list.
const NODE_BYTES: usize = 100;

pub(super) fn run_parser<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    source_type: SourceType,
) -> ParserReturn<'a> {
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };
    Parser::new(allocator, text, source_type)
        .with_options(options)
        .parse()
}

pub(super) struct Translator {
    text: Rc<str>,
    /// Where in `text` the parser's offsets start.
    base: usize,
    source_type: SourceType,
    pub is_bundle: bool,
    depth: usize,
    nodes: usize,
    pub function_depth: usize,
    pub module_syntax: Option<Span>,
}

impl Translator {
    /// For the tree of this part of `text`.
    pub fn new(text: &Rc<str>, part: Span, source_type: SourceType) -> Self {
        Self {
            text: text.clone(),
            base: part.start,
            source_type,
            is_bundle: part.len() > BUNDLE_BYTES,
            depth: 0,
            nodes: 0,
            function_depth: 0,
            module_syntax: None,
        }
    }

    pub fn span(&self, node: &impl GetSpan) -> Span {
        let span = node.span();
        self.base + span.start as usize..self.base + span.end as usize
    }

    /// Whether it has made as many nodes as it may. Further statements are left out.
    pub fn is_full(&self) -> bool {
        self.nodes > MAX_NODES
    }

    /// About how much memory the nodes take.
    pub fn size(&self) -> usize {
        self.nodes * NODE_BYTES
    }

    pub fn is_typescript(&self) -> bool {
        self.source_type.is_typescript()
    }

    pub fn whole_text(&self) -> &str {
        &self.text
    }

    pub fn source(&self, span: &Span) -> &str {
        self.text.get(span.clone()).unwrap_or_default()
    }

    /// Calls `translate` one level deeper, unless that is too deep.
    pub fn nested(
        &mut self,
        node: &impl GetSpan,
        translate: impl FnOnce(&mut Self, &Span) -> Kind,
    ) -> Node {
        let span = self.span(node);
        if self.depth > MAX_DEPTH {
            return Kind::TooDeep.at(&span);
        }
        self.nodes += 1;
        self.depth += 1;
        let kind = translate(self, &span);
        self.depth -= 1;
        Node { span, kind }
    }

    pub fn function(&mut self, function: &ast::Function) -> Kind {
        let Some(body) = &function.body else {
            return Kind::unknown();
        };
        let parameters = self.parameters(&function.params);
        let function = self.with_body(parameters, body);
        Kind::Function(Rc::new(Function {
            has_this: true,
            ..function
        }))
    }

    pub fn arrow(&mut self, arrow: &ast::ArrowFunctionExpression) -> Kind {
        let parameters = self.parameters(&arrow.params);
        let function = match &arrow.body {
            ast::ArrowFunctionBody::FunctionBody(body) => self.with_body(parameters, body),
            body => self.returning(parameters, body.to_expression()),
        };
        Kind::Function(Rc::new(function))
    }

    fn with_body(&mut self, parameters: Vec<Parameter>, body: &ast::FunctionBody) -> Function {
        let span = self.span(body);
        if self.is_bundle && span.len() > MIN_DEFERRED_BYTES {
            let (text, source_type) = (self.text.clone(), self.source_type);
            return Function::new(parameters, move || translate_body(&text, span, source_type));
        }
        self.function_depth += 1;
        let body = Kind::Sequence(self.statements(&body.statements)).at(&span);
        self.function_depth -= 1;
        Function::new(parameters, move || body)
    }

    /// A function that returns the value of an expression.
    pub fn returning(&mut self, parameters: Vec<Parameter>, value: &ast::Expression) -> Function {
        let span = self.span(value);
        let returned = |value: Node| {
            let span = value.span.clone();
            Kind::Return(Box::new(value)).at(&span)
        };
        if self.is_bundle && span.len() > MIN_DEFERRED_BYTES {
            let (text, source_type) = (self.text.clone(), self.source_type);
            return Function::new(parameters, move || {
                returned(translate_expression(&text, span, source_type))
            });
        }
        self.function_depth += 1;
        let value = self.expression(value);
        self.function_depth -= 1;
        Function::new(parameters, move || returned(value))
    }

    fn parameters(&mut self, parameters: &ast::FormalParameters) -> Vec<Parameter> {
        let mut all = Vec::new();
        for item in &parameters.items {
            all.push(Parameter {
                target: self.pattern(&item.pattern),
                default: item
                    .initializer
                    .as_ref()
                    .map(|value| self.expression(value)),
            });
        }
        if let Some(rest) = &parameters.rest {
            all.push(Parameter {
                target: self.rest(&rest.rest),
                default: None,
            });
        }
        all
    }

    pub fn class(&mut self, class: &ast::Class) -> Kind {
        let bases = class
            .heritage
            .iter()
            .map(|base| self.expression(&base.expression))
            .collect();
        let mut members = Vec::new();
        for element in &class.body.body {
            let span = self.span(element);
            let (key, value) = match element {
                ast::ClassElement::MethodDefinition(method) if method.kind.is_accessor() => (
                    &method.key,
                    Kind::Unknown(vec![self.function(&method.value).at(&span)]),
                ),
                ast::ClassElement::StaticBlock(block) => {
                    members.push((
                        "static".into(),
                        Kind::Block(self.statements(&block.body)).at(&span),
                    ));
                    continue;
                }
                ast::ClassElement::MethodDefinition(method) => {
                    (&method.key, self.function(&method.value))
                }
                ast::ClassElement::PropertyDefinition(field) => match &field.value {
                    Some(value) => (&field.key, self.expression(value).kind),
                    None => continue,
                },
                _ => continue,
            };
            if let Some(name) = key.name() {
                members.push((name.into(), value.at(&span)));
            }
        }
        Kind::Class(bases, members)
    }
}

/// Out of its function, a body may hold what the parser objects to, such as `super`. It mostly recovers.
fn translate_body(text: &Rc<str>, span: Span, source_type: SourceType) -> Node {
    let allocator = Allocator::default();
    let parsed = run_parser(
        &allocator,
        &text[span.clone()],
        source_type.with_module(true),
    );
    let mut translator = Translator::new(text, span.clone(), source_type);
    translator.function_depth = 1;
    match parsed.program.body.first() {
        Some(ast::Statement::BlockStatement(block)) => {
            Kind::Sequence(translator.statements(&block.body)).at(&span)
        }
        _ => Kind::Return(Box::new(Kind::unknown().at(&span))).at(&span),
    }
}

fn translate_expression(text: &Rc<str>, span: Span, source_type: SourceType) -> Node {
    let allocator = Allocator::default();
    let parser = Parser::new(
        &allocator,
        &text[span.clone()],
        source_type.with_module(true),
    );
    let mut translator = Translator::new(text, span.clone(), source_type);
    translator.function_depth = 1;
    match parser.parse_expression() {
        Ok(expression) => translator.expression(&expression),
        Err(_) => Kind::unknown().at(&span),
    }
}
