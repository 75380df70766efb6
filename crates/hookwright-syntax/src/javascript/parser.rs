//! Runs oxc on a whole script.

use std::collections::HashSet;
use std::rc::Rc;

use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_parser::ParserReturn;
use oxc_span::SourceType;

use super::nesting::nests_too_deep;
use super::translator::{BUNDLE_BYTES, Translator, run_parser};
use crate::code::{ParseError, Program, cached};

/// oxc's tree takes up to about 100 bytes for each of these characters, and real code has one in seven bytes.
const MAX_PUNCTUATION: usize = 1_600_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    JavaScript,
    TypeScript,
    /// TypeScript with JSX.
    Tsx,
}

pub fn parse(text: &Rc<str>, flavour: Flavour) -> Rc<Program> {
    let (mode, source_type) = match flavour {
        Flavour::JavaScript => ("js", SourceType::unambiguous()),
        Flavour::TypeScript => ("ts", SourceType::ts().with_unambiguous(true)),
        Flavour::Tsx => ("tsx", SourceType::tsx().with_unambiguous(true)),
    };
    cached(mode, text, || parse_uncached(text, source_type))
}

fn parse_uncached(text: &Rc<str>, source_type: SourceType) -> Program {
    if text.len() > MAX_PUNCTUATION / 2 && count_operators(text) > MAX_PUNCTUATION {
        return Program::failed(Program::TOO_LARGE);
    }
    if nests_too_deep(text) {
        return Program::failed(Program::TOO_DEEP);
    }
    let mut allocator = Allocator::default();
    let error = match translate(run_parser(&allocator, text, source_type), text) {
        Ok(program) => return program,
        Err(error) => error,
    };
    // A top-level `await` makes a module too, which the parser does not always infer.
    allocator.reset();
    match translate(
        run_parser(&allocator, text, source_type.with_module(true)),
        text,
    ) {
        Ok(program) => program,
        Err(_) => Program::failed(ParseError::merge_marker(text).unwrap_or(error)),
    }
}

/// What may end a statement counts twice.
fn count_operators(text: &str) -> usize {
    let mut counts = [0; 256];
    for byte in text.as_bytes() {
        counts[usize::from(*byte)] += 1;
    }
    b";;\n\n([{,.=+-*/%!~?&|<^`"
        .iter()
        .map(|byte| counts[usize::from(*byte)])
        .sum()
}

/// The second of two `const`, `let`, `class` or `import` declarations of one name, as a merge often leaves them.
fn find_redeclaration(statements: &[Statement]) -> Option<ParseError> {
    let mut names = HashSet::new();
    for statement in statements {
        let declared: Vec<_> = match statement {
            Statement::VariableDeclaration(variables) if !variables.kind.is_var() => {
                let variables = variables.declarations.iter();
                variables
                    .flat_map(|variable| variable.id.get_binding_identifiers())
                    .collect()
            }
            Statement::ClassDeclaration(class) => class.id.iter().collect(),
            Statement::ImportDeclaration(import) => {
                let specifiers = import.specifiers.iter().flatten();
                specifiers.map(|specifier| specifier.local()).collect()
            }
            _ => continue,
        };
        if let Some(again) = declared
            .iter()
            .find(|name| !names.insert(name.name.as_str()))
        {
            let span = again.span.start as usize..again.span.end as usize;
            return Some(ParseError::Syntax(
                span,
                format!("`{}` is declared twice", again.name),
            ));
        }
    }
    None
}

fn translate(parsed: ParserReturn, text: &Rc<str>) -> Result<Program, ParseError> {
    if let Some(error) = parsed.diagnostics.errors().next() {
        let offsets = error.labels.iter().map(|label| label.offset() as usize);
        let start = text.floor_char_boundary(offsets.max().unwrap_or_default());
        let span = start..text.ceil_char_boundary(start + 1);
        let message = error.message.to_string();
        // Runtimes strip types without checking them, so they accept much that TypeScript's compiler refuses.
        return Err(
            if error.code.scope.as_deref() == Some("TS")
                && parsed.program.source_type.is_typescript()
            {
                ParseError::Unsupported(span, message)
            } else {
                ParseError::Syntax(span, message)
            },
        );
    }
    // In TypeScript a type and a value may share a name.
    if !parsed.program.source_type.is_typescript()
        && let Some(error) = find_redeclaration(&parsed.program.body)
    {
        return Ok(Program::failed(error));
    }
    let mut translator = Translator::new(text, 0..text.len(), parsed.program.source_type);
    let body = translator.top_level(&parsed.program.body);
    if translator.is_full() {
        return Ok(Program::failed(Program::TOO_LARGE));
    }
    Ok(Program {
        body,
        size: translator.size() + text.len(),
        module_syntax: translator.module_syntax,
        is_bundle: text.len() > BUNDLE_BYTES,
        ..Program::default()
    })
}
