//! Turns valid JSON into a tree with spans, by way of `jsonc-parser`.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, ast, parse_to_ast};

use super::json_faults;
use super::node::{Member, Node, NodeValue};
use super::syntax::SyntaxError;
use super::text_edit::Span;

/// The text must have passed `serde_json`, since this parser accepts more than JSON allows.
///
/// Fails only on half a surrogate pair, which is valid JSON and no character.
pub(super) fn build_tree(valid: &str) -> Result<Node, SyntaxError> {
    let parsed = parse_to_ast(valid, &CollectOptions::default(), &ParseOptions::default());
    match parsed.ok().and_then(|parsed| parsed.value) {
        Some(root) => Ok(node(root)),
        None => Err(SyntaxError::new(
            refused_string(valid),
            "a \\u escape in it is half a character",
        )),
    }
}

/// The whole string at which the parser stops. Its own error covers only the escape.
fn refused_string(text: &str) -> Span {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    while let Ok(Some(_)) = scanner.scan() {}
    let start = scanner.token_start();
    start..json_faults::string_end(text.as_bytes(), start)
}

fn node(value: ast::Value<'_>) -> Node {
    let span = span(&value);
    let value = match value {
        ast::Value::NullKeyword(_) => NodeValue::Null,
        ast::Value::BooleanLit(literal) => NodeValue::Bool(literal.value),
        ast::Value::NumberLit(literal) => literal
            .value
            .parse()
            .map_or(NodeValue::Null, NodeValue::Number),
        ast::Value::StringLit(literal) => NodeValue::String(literal.value.into()),
        ast::Value::Array(array) => {
            NodeValue::Array(array.elements.into_iter().map(node).collect())
        }
        ast::Value::Object(object) => {
            NodeValue::Object(object.properties.into_iter().map(member).collect())
        }
    };
    Node { span, value }
}

fn member(property: ast::ObjectProp<'_>) -> Member {
    Member {
        key_span: span(&property.name),
        key: property.name.into_string(),
        node: node(property.value),
    }
}

fn span(ranged: &impl Ranged) -> Span {
    ranged.start()..ranged.end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_is_read_and_its_span_holds_just_that_value() {
        fn check(text: &str, node: &Node) {
            let spanned = &text[node.span.clone()];
            assert_eq!(spanned.trim(), spanned);
            assert_eq!(
                serde_json::from_str::<serde_json::Value>(spanned).unwrap(),
                node.to_json()
            );
            for item in node.items() {
                check(text, item);
            }
            for member in node.members() {
                assert_eq!(
                    serde_json::from_str::<String>(&text[member.key_span.clone()]).unwrap(),
                    member.key
                );
                check(text, &member.node);
            }
        }
        let text = "\r\n{\t\"é\\\\\" :[ ],\"\":{},\"a\\\"]\":[null,true ,false,-1.5E-1,0,[[\"}, \\ud83d\\ude42\"]]] }\n";
        for text in [text, "7", " \"\" "] {
            let root = build_tree(text).unwrap();
            assert_eq!(&text[root.span.clone()], text.trim());
            check(text, &root);
        }
    }

    #[test]
    fn half_a_character_is_an_error_at_its_string() {
        assert_eq!(build_tree(r#"["\ud83d"]"#).unwrap_err().span, 1..9);
        assert_eq!(
            build_tree(r#"{"a": 1, "\"\ude42\"": 2}"#).unwrap_err().span,
            9..21
        );
    }
}
