//! Reads JSON: `serde_json` judges it as strictly as the hosts do, and `jsonc-parser` gives the spans.

use std::cell::LazyCell;

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde::de::IgnoredAny;

use super::{Flaw, MAX_DEPTH, Member, Node, Span, Value, apply, mend};

pub(super) fn parse(text: &str) -> (Option<Node>, Option<Flaw>) {
    let survey = LazyCell::new(|| mend::survey(text));
    let may_be_deep = memchr::memchr2_iter(b'{', b'[', text.as_bytes()).nth(MAX_DEPTH).is_some();
    if let Some(at) = may_be_deep.then(|| survey.too_deep_at).flatten() {
        let cause = format!("it is nested more than {MAX_DEPTH} levels deep");
        return (None, Some(Flaw { span: at..at + 1, cause, mends: Vec::new() }));
    }
    let Err(error) = serde_json::from_str::<IgnoredAny>(text) else {
        return match tree(text) {
            Ok(root) => (root, None),
            Err(flaw) => (None, Some(flaw)),
        };
    };
    let (mends, blanks): (Vec<_>, Vec<_>) = survey.slips.iter().map(|s| (s.mend.clone(), s.blank())).unzip();
    let is_valid = |text: &String| serde_json::from_str::<IgnoredAny>(text).is_ok();
    // Blanking the slips keeps every offset, so the tree's spans fit the text as it is on disk.
    let blanked = apply(text, &blanks).unwrap_or_default();
    match survey.slips.first().filter(|_| apply(text, &mends).is_some_and(|mended| is_valid(&mended))) {
        Some(first) => {
            let flaw = Flaw { span: first.span.clone(), cause: first.cause.into(), mends };
            (tree(&blanked).ok().flatten(), Some(flaw))
        }
        None => {
            let error = serde_json::from_str::<IgnoredAny>(&blanked).err().unwrap_or(error);
            (None, Some(unmendable(text, &error)))
        }
    }
}

fn unmendable(text: &str, error: &serde_json::Error) -> Flaw {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ") {
        _ if text.trim().is_empty() => "it is empty".into(),
        _ if error.is_eof() => "it ends too early, as if it was cut off".into(),
        Some((cause, _)) => cause.into(),
        None => message,
    };
    Flaw { span: at..text.ceil_char_boundary(at + 1), cause, mends: Vec::new() }
}

fn tree(text: &str) -> Result<Option<Node>, Flaw> {
    match parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default()) {
        Ok(parsed) => Ok(parsed.value.map(node)),
        Err(error) => Err(Flaw {
            span: error.range().start..error.range().end,
            cause: error.kind().to_string(),
            mends: Vec::new(),
        }),
    }
}

fn span(ranged: &impl Ranged) -> Span {
    ranged.start()..ranged.end()
}

fn node(value: ast::Value<'_>) -> Node {
    let span = span(&value);
    let value = match value {
        ast::Value::NullKeyword(_) => Value::Null,
        ast::Value::BooleanLit(literal) => Value::Bool(literal.value),
        ast::Value::NumberLit(literal) => literal.value.parse().map_or(Value::Null, Value::Number),
        ast::Value::StringLit(literal) => Value::String(literal.value.into()),
        ast::Value::Array(array) => Value::Array(array.elements.into_iter().map(node).collect()),
        ast::Value::Object(object) => Value::Object(object.properties.into_iter().map(member).collect()),
    };
    Node { span, value }
}

fn member(property: ast::ObjectProp<'_>) -> Member {
    Member { key_span: span(&property.name), key: property.name.into_string(), node: node(property.value) }
}
