//! Lists the programs and scripts that PowerShell code starts, in the tree that Unix shells have.
//!
//! Cmdlets start nothing, and are left out. Those that look for a file or a program, or change the folder, become the
//! commands with which a Unix shell does that.

use std::rc::Rc;

use poshtree::v2::{Node as Source, NodeKind, StringKind};

use super::parser::parse_tree;
use super::recognise::is_cmdlet;
use super::strings::{StringPart, string_parts};
use super::translator::span_of;
use crate::code::MAX_DEPTH;
use crate::shell::{
    BranchKind, ChainOperator, Expansion, ParsedScript, Quoting, SimpleCommand, Statement, Word,
    WordPart, WordPartKind,
};

/// Stands for `env:` in a variable's name. It has the same length.
pub const ENV_PREFIX: &str = "____";

/// `None` if PowerShell would not take the text, or it nests too deep.
pub fn parse_calls(text: &str) -> Option<ParsedScript> {
    let script = parse_tree(text).ok()?;
    let root = match &script.children()[..] {
        // PowerShell only prints a text that stands alone, but its author meant a script by it.
        [path] if matches!(path.kind, NodeKind::StringLiteral { .. }) => {
            call(path, vec![word(text, path, 0)?])
        }
        _ => statement(text, &script, 0)?,
    };
    Some(ParsedScript {
        root: Ok(root),
        bashisms: Vec::new(),
    })
}

fn call(source: &Source, words: Vec<Word>) -> Statement {
    Statement::Call(SimpleCommand {
        span: span_of(source),
        words,
        ..SimpleCommand::default()
    })
}

fn statement(text: &str, source: &Source, depth: usize) -> Option<Statement> {
    if depth > MAX_DEPTH {
        return None;
    }
    let inner = |source: &Source| statement(text, source, depth + 1);
    let children = || {
        source
            .children()
            .into_iter()
            .map(inner)
            .collect::<Option<Vec<_>>>()
    };
    Some(match &source.kind {
        NodeKind::Command { name, elements, .. } => command(text, source, name, elements, depth)?,
        NodeKind::Pipeline(_) => Statement::Pipeline(children()?),
        NodeKind::PipelineChain { left, op, right } => {
            let operator = if op == "&&" {
                ChainOperator::And
            } else {
                ChainOperator::Or
            };
            Statement::Chain(Box::new(inner(left)?), vec![(operator, inner(right)?)])
        }
        NodeKind::Assignment { target, op, value } => {
            let NodeKind::Variable(name) = &target.kind else {
                return inner(value);
            };
            let value = word(text, value, depth + 1)?;
            let name = variable_name(name)
                .trim_start_matches(ENV_PREFIX)
                .to_owned();
            Statement::Call(SimpleCommand {
                span: span_of(source),
                assignments: vec![(name, (op == "=").then_some(value))],
                ..SimpleCommand::default()
            })
        }
        NodeKind::Flow { keyword, .. } => {
            let mut statements = children()?;
            // `exit $LASTEXITCODE` leaves the last program's failure as it is.
            if keyword == "exit"
                && text[span_of(source)]
                    .to_lowercase()
                    .ends_with("$lastexitcode")
            {
                return Some(Statement::Sequence(Vec::new()));
            }
            statements.push(call(source, vec![Word::from_text(span_of(source), "exit")]));
            Statement::Sequence(statements)
        }
        NodeKind::If {
            conditions,
            blocks,
            else_block,
        } => {
            let conditions = conditions.iter().map(inner).collect::<Option<_>>()?;
            let bodies = blocks.iter().chain(else_block.as_deref()).map(inner);
            branch(
                Statement::Sequence(conditions),
                bodies.collect::<Option<_>>()?,
            )
        }
        NodeKind::Try { body, .. } => branch(inner(body)?, children()?.split_off(1)),
        NodeKind::Function { name, body, .. } => {
            Statement::Function(name.clone(), Rc::new(inner(body)?))
        }
        NodeKind::Script(_) | NodeKind::Paren(_) | NodeKind::SubExpression(_) => {
            let mut statements = children()?;
            statements.retain(|one| !matches!(one, Statement::Sequence(all) if all.is_empty()));
            Statement::Sequence(statements)
        }
        _ if source.children().is_empty() => Statement::Sequence(Vec::new()),
        _ => branch(Statement::Sequence(Vec::new()), children()?),
    })
}

/// Code that may or may not run.
fn branch(condition: Statement, bodies: Vec<Statement>) -> Statement {
    Statement::Branch(Box::new(condition), bodies, BranchKind::While)
}

fn command(
    text: &str,
    source: &Source,
    name: &Source,
    elements: &[Source],
    depth: usize,
) -> Option<Statement> {
    let mut words = vec![word(text, name, depth + 1)?];
    for element in elements {
        let mut span = span_of(element);
        match &element.kind {
            NodeKind::CommandParameter { argument, .. } => {
                let end = argument
                    .as_ref()
                    .map_or(span.end, |argument| argument.span.start);
                span.end = span.start + text.get(span.start..end)?.trim_end().len();
                words.push(Word::from_text(span.clone(), text.get(span)?));
                if let Some(argument) = argument {
                    words.push(word(text, argument, depth + 1)?);
                }
            }
            _ => words.push(word(text, element, depth + 1)?),
        }
    }
    // The parser ends a word after a variable, where PowerShell goes on to the next blank.
    words.dedup_by(|next, before| {
        let is_joined = before.span.end == next.span.start;
        if is_joined {
            before.parts = [&*before.parts, &*next.parts].concat().into();
            before.span.end = next.span.end;
        }
        is_joined
    });
    let written = words[0].literal().unwrap_or_default().to_lowercase();
    let unix_words: &[&str] = match &*written {
        "get-command" => &["command", "-v"],
        "test-path" => &["test", "-e"],
        "set-location" => &["cd"],
        _ if is_cmdlet(&written) => &[":"],
        _ => return Some(call(source, words)),
    };
    let span = words.remove(0).span;
    words.retain(|word| !word.literal().is_some_and(|word| word.starts_with('-')));
    words.splice(
        ..0,
        unix_words
            .iter()
            .map(|word| Word::from_text(span.clone(), word)),
    );
    Some(call(source, words))
}

fn variable_name(written: &str) -> String {
    let name = written.trim_start_matches(['$', '{']).trim_end_matches('}');
    match name.split_once(':') {
        Some((scope, name)) if scope.eq_ignore_ascii_case("env") => format!("{ENV_PREFIX}{name}"),
        _ => name.into(),
    }
}

fn word(text: &str, source: &Source, depth: usize) -> Option<Word> {
    Some(Word {
        span: span_of(source),
        parts: word_parts(text, source, depth)?.into(),
    })
}

/// PowerShell never splits a variable's value, so each counts as quoted.
fn word_parts(text: &str, source: &Source, depth: usize) -> Option<Vec<WordPart>> {
    if depth > MAX_DEPTH {
        return None;
    }
    let span = span_of(source);
    let part = |span, quoting, kind| WordPart {
        span,
        quoting,
        kind,
    };
    let (quoting, kind) = match &source.kind {
        NodeKind::BareWord(word) | NodeKind::Number(word) => {
            (Quoting::Bare, WordPartKind::Text(word.as_str().into()))
        }
        NodeKind::Variable(name) => (
            Quoting::Double,
            WordPartKind::Variable(variable_name(name), Expansion::Plain),
        ),
        NodeKind::StringLiteral { kind, value, parts } => {
            let expands = matches!(kind, StringKind::Double | StringKind::HereDouble);
            let quoting = if expands {
                Quoting::Double
            } else {
                Quoting::Single
            };
            let mut all = Vec::new();
            for piece in string_parts(*kind, value, span.start, parts) {
                match piece {
                    StringPart::Text(_, text) if text.is_empty() => {}
                    StringPart::Text(span, text) => {
                        all.push(part(span, quoting, WordPartKind::Text(text.into())))
                    }
                    StringPart::Expansion(inner) => all.extend(word_parts(text, inner, depth + 1)?),
                }
            }
            return Some(all);
        }
        NodeKind::Paren(inner) => return word_parts(text, inner, depth + 1),
        NodeKind::Command { name, elements, .. } if is_plain_join(name, elements) => {
            let mut all = word_parts(text, &elements[0], depth + 1)?;
            for element in &elements[1..] {
                let start = element.span.start;
                all.push(part(
                    start..start,
                    Quoting::Double,
                    WordPartKind::Text("/".into()),
                ));
                all.extend(word_parts(text, element, depth + 1)?);
            }
            return Some(all);
        }
        _ => {
            // A branch leaves no output that could be taken for the value.
            let calls = branch(statement(text, source, depth + 1)?, Vec::new());
            let calls = Statement::Pipeline(vec![calls]);
            (
                Quoting::Double,
                WordPartKind::CommandSubstitution(Rc::new(calls)),
            )
        }
    };
    Some(vec![part(span, quoting, kind)])
}

/// `Join-Path` with nothing but the parts.
fn is_plain_join(name: &Source, elements: &[Source]) -> bool {
    let is_parameter = |element: &Source| matches!(element.kind, NodeKind::CommandParameter { .. });
    matches!(&name.kind, NodeKind::BareWord(name) if name.eq_ignore_ascii_case("join-path"))
        && !elements.is_empty()
        && !elements.iter().any(is_parameter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_calls_in_powershell() {
        let rows: [(&str, &[&str]); 9] = [
            (
                r#"& "$env:ROOT/a.ps1" -Mode x"#,
                &["<____ROOT>/a.ps1 -Mode x"],
            ),
            (r#"& $env:ROOT/a.ps1"#, &["<____ROOT>/a.ps1"]),
            (
                r#"node ${env:ROOT}/a.js --mode=x"#,
                &["node <____ROOT>/a.js --mode=x"],
            ),
            (r#". "$env:ROOT/a.ps1""#, &["<____ROOT>/a.ps1"]),
            (r#""$env:ROOT/a.ps1""#, &["<____ROOT>/a.ps1"]),
            (
                "if (Get-Command node -ea 0) { node a.js }",
                &["command -v node 0", "node a.js"],
            ),
            (
                "python (Join-Path $env:ROOT 'a.py'); exit $LASTEXITCODE",
                &["python <____ROOT>/a.py"],
            ),
            (
                "try { $input | node a.js } catch { Write-Host no }",
                &["node a.js", ": no"],
            ),
            (
                "pwsh -NoProfile -File ./a.ps1 2>$null",
                &["pwsh -NoProfile -File ./a.ps1"],
            ),
        ];
        let show_part = |part: &WordPart| match &part.kind {
            WordPartKind::Variable(name, _) => format!("<{name}>"),
            _ => part.literal().unwrap_or("?").to_owned(),
        };
        for (text, expected) in rows {
            let root = parse_calls(text)
                .and_then(|script| script.root.ok())
                .expect(text);
            let show_word = |word: &Word| word.parts.iter().map(show_part).collect::<String>();
            let show_call = |call: &&SimpleCommand| {
                call.words
                    .iter()
                    .map(show_word)
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let calls: Vec<_> = root.calls().iter().map(show_call).collect();
            assert_eq!(calls, expected, "{text}");
        }
    }
}
