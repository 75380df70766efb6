//! Keeps texts from the parser, which recurses and backtracks, if they would overwhelm it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use brush_parser::Token;

use crate::memory::STACK_BYTES;

/// Real scripts stay under 100 KB, and nest less than ten deep.
pub(super) const MAX_BYTES: usize = 256 << 10;
const MAX_DEPTH: usize = 64;
/// A quoted bracket can hide how deep the others nest, so their number is bounded too, to what the stack holds.
const MAX_OPENERS: usize = 8_000;
/// The parser needs about a kilobyte for each word or operator.
const MAX_TOKENS: usize = 40_000;
/// Backtracking doubles with each open parenthesis, and up to this many it is no matter.
const HARMLESS_PARENTHESES: usize = 10;
const PATIENCE: Duration = Duration::from_secs(2);

fn deepest(steps: impl Iterator<Item = isize>) -> usize {
    let depths = steps.scan(0_usize, |depth, step| {
        *depth = depth.saturating_add_signed(step);
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

pub(super) fn is_too_much(text: &str) -> bool {
    let brackets = text.bytes().map(|byte| match byte {
        b'(' | b'{' => 1,
        b')' | b'}' => -1,
        _ => 0,
    });
    text.len() > MAX_BYTES || deepest(brackets) > MAX_DEPTH || text.matches(['(', '{']).count() > MAX_OPENERS
}

pub(super) fn are_too_many(tokens: &[Token]) -> bool {
    let keywords = tokens.iter().map(|token| match token.to_str() {
        "if" | "do" | "case" => 1,
        "fi" | "done" | "esac" => -1,
        _ => 0,
    });
    let openers =
        tokens.iter().filter(|token| matches!(token.to_str(), "if" | "do" | "case" | "!" | "&&" | "||"));
    tokens.len() > MAX_TOKENS || deepest(keywords) > MAX_DEPTH || openers.count() > MAX_OPENERS
}

/// Parses against the clock where that could take for ever. After one such text, others like it are not tried.
pub(super) fn in_time<T: Send + 'static>(tokens: Vec<Token>, parse: fn(&[Token]) -> T) -> Option<T> {
    static HAS_STALLED: AtomicBool = AtomicBool::new(false);
    if tokens.iter().filter(|token| token.to_str() == "(").count() <= HARMLESS_PARENTHESES {
        return Some(parse(&tokens));
    }
    if HAS_STALLED.load(Ordering::Relaxed) {
        return None;
    }
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || sender.send(parse(&tokens)).is_ok()).ok()?;
    receiver.recv_timeout(PATIENCE).inspect_err(|_| HAS_STALLED.store(true, Ordering::Relaxed)).ok()
}
