//! Measures how deep a text nests before the parser, which recurses, is given it.

use brush_parser::Token;

pub(super) const LIMIT: usize = 64;

fn deepest(steps: impl Iterator<Item = isize>) -> usize {
    let depths = steps.scan(0_usize, |depth, step| {
        *depth = depth.saturating_add_signed(step);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub(super) fn of_brackets(text: &str) -> usize {
    deepest(text.bytes().map(|byte| match byte {
        b'(' | b'{' => 1,
        b')' | b'}' => -1,
        _ => 0,
    }))
}

pub(super) fn of_keywords(tokens: &[Token]) -> usize {
    deepest(tokens.iter().map(|token| match token.to_str() {
        "if" | "do" | "case" => 1,
        "fi" | "done" | "esac" => -1,
        _ => 0,
    }))
}
