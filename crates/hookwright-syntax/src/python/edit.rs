//! Inserts code into a script, in the script's own style.

use ruff_python_ast::Stmt;
use ruff_python_ast::statement_visitor::{StatementVisitor, walk_stmt};
use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use super::nesting::exceeded_limit;
use super::translator::span_of;
use crate::document::TextEdit;

/// Finds the innermost statement that holds an offset.
struct Innermost<'a> {
    offset: usize,
    found: Option<&'a Stmt>,
}

impl<'a> StatementVisitor<'a> for Innermost<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if span_of(statement).contains(&self.offset) {
            self.found = Some(statement);
            walk_stmt(self, statement);
        }
    }
}

/// Puts `if CONDITION: BODY`, on two lines, before the statement at `offset`. `None` where the code at that offset
/// does not run right after those lines.
pub fn insert_if_before(
    text: &str,
    offset: usize,
    condition: &str,
    body: &str,
) -> Option<TextEdit> {
    if exceeded_limit(text).is_some() {
        return None;
    }
    let parsed = ruff_python_parser::parse_module(text).ok()?;
    let mut innermost = Innermost {
        offset,
        found: None,
    };
    innermost.visit_body(parsed.suite());
    let statement = innermost.found?;
    let start = statement.start().to_usize();
    let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
    let indent = &text[line_start..start];
    let is_between = |token: &&ruff_python_ast::token::Token| {
        (start..offset).contains(&token.start().to_usize())
    };
    let mut between = parsed.tokens().iter().filter(is_between);
    let runs_later = matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_))
        || between.any(|token| matches!(token.kind(), TokenKind::Lambda | TokenKind::Newline));
    if runs_later || !indent.trim().is_empty() {
        return None;
    }
    let first_indent = parsed
        .tokens()
        .iter()
        .find(|token| token.kind() == TokenKind::Indent);
    let unit = first_indent.map_or("    ", |token| &text[span_of(token)]);
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    Some(TextEdit::insert(
        line_start,
        format!("{indent}if {condition}:{end}{indent}{unit}{body}{end}"),
    ))
}
