//! Runs Ruff's parser on a whole script.

use std::cmp::Reverse;
use std::rc::Rc;

use ruff_python_ast::{PythonVersion, Stmt};
use ruff_python_parser::{Mode, ParseOptions, UnsupportedSyntaxError, parse_unchecked};

use super::metadata::dependencies;
use super::nesting::exceeded_limit;
use super::translator::{Translator, span_of};
use crate::code::{NewerSyntax, ParseError, Program, TREE_TO_TEXT, cached};

pub fn parse(text: &str) -> Rc<Program> {
    cached("python", text, || parse_uncached(text))
}

fn parse_uncached(text: &str) -> Program {
    if let Some(limit) = exceeded_limit(text) {
        return Program::failed(ParseError::Limit(limit));
    }
    let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::PY37);
    let parsed = parse_unchecked(text, options);
    if let Some(error) = parsed.errors().first() {
        let span = span_of(&error.location);
        let is_python_2 = text
            .get(..span.start)
            .is_some_and(|before| before.ends_with("print "));
        let message = if is_python_2 {
            "`print` without brackets is Python 2".into()
        } else {
            error.error.to_string()
        };
        let syntax = ParseError::Syntax(span, message);
        return Program::failed(ParseError::merge_marker(text).unwrap_or(syntax));
    }
    let mut newer_syntax: Vec<_> = parsed
        .unsupported_syntax_errors()
        .iter()
        .filter_map(newer_syntax)
        .collect();
    newer_syntax.sort_by_key(|syntax| Reverse(syntax.minor));
    let statements = parsed
        .syntax()
        .as_module()
        .map_or(&[][..], |module| &module.body);
    let mut translator = Translator::default();
    let body = translator.statements(statements);
    if let Some(error) = late_future_import(statements).or(translator.error) {
        return Program::failed(error);
    }
    Program {
        newer_syntax,
        dependencies: dependencies(text),
        size: text.len() * TREE_TO_TEXT,
        ..Program::of_node(body)
    }
}

fn late_future_import(statements: &[Stmt]) -> Option<ParseError> {
    let is_future = |statement: &&Stmt| matches!(statement, Stmt::ImportFrom(import) if import.module.as_deref() == Some("__future__"));
    let has_docstring = statements.first().is_some_and(Stmt::is_expr_stmt);
    let late = statements
        .iter()
        .skip(usize::from(has_docstring))
        .skip_while(is_future)
        .find(is_future)?;
    Some(ParseError::Syntax(
        span_of(late),
        "an import from `__future__` must come first".into(),
    ))
}

/// The parser tells the version only in its message: "Cannot use X on Python 3.7 (syntax was added in Python 3.10)".
fn newer_syntax(error: &UnsupportedSyntaxError) -> Option<NewerSyntax> {
    let message = error.to_string();
    let (what, rest) = message.split_once(" on Python ")?;
    let minor = rest
        .split_once("added in Python 3.")?
        .1
        .trim_end_matches(')');
    let what = match what.strip_prefix("Cannot use ") {
        Some(used) if used.ends_with(" statement") => format!("the {used}"),
        Some(used) => used.to_owned(),
        None => format!("newer syntax ({})", what.to_lowercase()),
    };
    Some(NewerSyntax {
        span: span_of(&error.range),
        minor: minor.parse().ok()?,
        what,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn newer_syntax_is_named_with_its_version() {
        let program = parse("match a:\n    case 1: pass\nf'{a['b']}'\n");
        let found: Vec<_> = program
            .newer_syntax
            .iter()
            .map(|syntax| syntax.minor)
            .collect();
        assert_eq!(found, [12, 10]);
        assert_eq!(program.newer_syntax[1].what, "the `match` statement");
    }
}
