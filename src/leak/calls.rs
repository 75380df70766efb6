//! Follows a run of calls from its first tag, and says how it ends. Values are skipped, never interpreted.

use memchr::memchr_iter;

use super::tag::{self, Element, Tag, TagError, is_blank};
use super::tokens::StrayTokens;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum CallsEnding<'a> {
    /// The text ends after a whole call.
    Complete,
    /// The text ends in or between tags.
    Truncated,
    /// The text ends in this value.
    TruncatedInValue(&'a str),
    /// The text goes on with this, which is no part of a call.
    FollowedBy(&'a str),
}

/// One or more calls with nothing meaningful between them.
#[derive(Debug)]
pub(super) struct CallSequence<'a> {
    pub ending: CallsEnding<'a>,
    /// How many `invoke` tags were begun.
    pub opened: usize,
    /// How many calls were closed.
    pub closed: usize,
    /// How many values were closed, and how many of those were a mere `...`.
    pub values: usize,
    pub ellipsis_values: usize,
}

/// Reads the calls that `text` starts with.
pub(super) fn read<'a>(text: &'a str, tokens: &StrayTokens) -> CallSequence<'a> {
    let mut calls = CallSequence {
        ending: CallsEnding::Truncated,
        opened: 0,
        closed: 0,
        values: 0,
        ellipsis_values: 0,
    };
    calls.ending = calls.scan(text, tokens);
    calls
}

impl<'a> CallSequence<'a> {
    fn scan(&mut self, mut rest: &'a str, tokens: &StrayTokens) -> CallsEnding<'a> {
        loop {
            let is_inside = self.opened > self.closed;
            let mut next = rest.trim_start_matches(is_blank);
            if !is_inside {
                next = tokens.strip_from_start(next).trim_start_matches(is_blank);
            }
            if next.is_empty() && !is_inside {
                return CallsEnding::Complete;
            }
            rest = match (tag::read(next), is_inside) {
                (Err(TagError::Truncated), _) => {
                    self.opened += usize::from(tag::opened_element(next) == Some(Element::Invoke));
                    return CallsEnding::Truncated;
                }
                (Ok((Tag::Open(Element::Wrapper) | Tag::Close(Element::Wrapper), after)), _) => {
                    after
                }
                (Ok((Tag::Open(Element::Invoke), after)), false) => {
                    self.opened += 1;
                    after
                }
                (Ok((Tag::Close(Element::Invoke), after)), true) => {
                    self.closed += 1;
                    after
                }
                (Ok((Tag::Open(Element::Parameter), inside)), true) => {
                    let Some((value, after)) = split_value(inside) else {
                        return CallsEnding::TruncatedInValue(inside);
                    };
                    self.values += 1;
                    self.ellipsis_values += usize::from(matches!(value.trim(), "..." | "…"));
                    after
                }
                _ => return CallsEnding::FollowedBy(rest),
            };
        }
    }
}

/// A value and what follows its closing tag. A value may hold tags, and even whole calls, of its own.
fn split_value(text: &str) -> Option<(&str, &str)> {
    let mut depth = 0_usize;
    // Where the value ends if the `parameter` tags opened in it turn out never to be closed.
    let mut fallback = None;
    for offset in memchr_iter(b'<', text.as_bytes()) {
        match tag::read(&text[offset..]) {
            Ok((Tag::Open(Element::Parameter), _)) => depth += 1,
            Ok((Tag::Close(Element::Parameter), after)) if continues_call(after) => {
                if depth == 0 {
                    return Some((&text[..offset], after));
                }
                depth -= 1;
                fallback = Some((&text[..offset], after));
            }
            Ok((Tag::Close(Element::Parameter), after)) => {
                depth = depth.saturating_sub(1);
                fallback = Some((&text[..offset], after));
            }
            _ => {}
        }
    }
    fallback
}

fn continues_call(text: &str) -> bool {
    matches!(
        tag::read(text.trim_start_matches(is_blank)),
        Ok((
            Tag::Open(Element::Parameter) | Tag::Close(Element::Invoke),
            _
        )) | Err(TagError::Truncated)
    )
}
