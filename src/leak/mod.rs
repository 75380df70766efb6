//! Finds a leak: a tool call that a model wrote as text, as the last meaningful content of its message.
//!
//! A wrong alarm is worse than a miss, so whatever could be an example is not a leak. Time is linear in the text.

mod calls;
mod markdown;
mod tag;
#[cfg(test)]
mod tests;
mod tokens;

use memchr::memchr;

use self::calls::{CallSequence, CallsEnding};
use self::markdown::{MarkdownContext, MarkdownRanges};
use self::tag::{Element, Tag, is_blank};

pub use tokens::StrayTokens;

/// How often the Markdown is parsed anew because an earlier call's values upset it. A limit keeps time linear.
const MAX_PARSES: usize = 8;
const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Leak {
    /// The listed stray word before the call, in lower case.
    pub token: Option<String>,
}

impl Leak {
    /// The name that stop-guard has for this kind of leak.
    pub fn signature(&self) -> &'static str {
        if self.token.is_some() {
            "stray-token+invoke"
        } else {
            "bare-invoke-element"
        }
    }
}

/// The leak that `message` ends with, if it ends with one.
pub fn find(message: &str, tokens: &StrayTokens) -> Option<Leak> {
    let text = message
        .trim_start_matches('\u{feff}')
        .trim_end_matches(is_blank);
    let mut offset = next_opening_tag(text, 0)?;
    let mut markdown = MarkdownRanges::parse(text, 0);
    let mut parses = 1;
    loop {
        let mut resume = offset + 1;
        let context = markdown.context_at(offset);
        if let Some(start) = CallStart::detect(&text[..offset], &text[offset..], context, tokens) {
            let calls = calls::read(&text[offset..], tokens);
            let CallsEnding::FollowedBy(rest) = calls.ending else {
                return start.is_leak(&calls, context).then(|| Leak {
                    token: start.token.map(str::to_owned),
                });
            };
            resume = resume.max(text.len() - rest.len());
            if context == MarkdownContext::Prose
                && markdown.context_at(resume - 1) != MarkdownContext::Prose
            {
                parses += 1;
                if parses > MAX_PARSES {
                    return None;
                }
                markdown = MarkdownRanges::parse(text, resume);
            }
        }
        offset = next_opening_tag(text, resume)?;
    }
}

fn next_opening_tag(text: &str, mut from: usize) -> Option<usize> {
    loop {
        let offset = from + memchr(b'<', &text.as_bytes()[from..])?;
        if matches!(
            tag::opened_element(&text[offset..]),
            Some(Element::Wrapper | Element::Invoke)
        ) {
            return Some(offset);
        }
        from = offset + 1;
    }
}

/// A place where a real call could begin.
struct CallStart<'a> {
    token: Option<&'a str>,
    is_wrapped: bool,
    begins_line: bool,
}

impl<'a> CallStart<'a> {
    fn detect(
        before: &str,
        markup: &str,
        context: MarkdownContext,
        tokens: &'a StrayTokens,
    ) -> Option<CallStart<'a>> {
        let lead = before.trim_end_matches([' ', '\t']);
        let indent = &before[lead.len()..];
        let begins_line = is_line_start(lead);
        let is_placed_like_a_call = match context {
            MarkdownContext::CodeBlockOrQuote => false,
            // A line at the margin is in these only as a lazy continuation line, or through a backtick in a value.
            MarkdownContext::ListItem | MarkdownContext::CodeSpan => {
                begins_line && indent.is_empty()
            }
            MarkdownContext::Prose if begins_line => indent.len() < 4 && !indent.contains('\t'),
            MarkdownContext::Prose => follows_a_sentence(lead, markup, tokens),
        };
        if !is_placed_like_a_call {
            return None;
        }
        let token = tokens.split_from_end(lead.trim_end());
        let token = token
            .filter(|(rest, _)| !begins_line || is_line_start(rest.trim_end_matches([' ', '\t'])));
        let is_wrapped = matches!(tag::read(markup), Ok((Tag::Open(Element::Wrapper), _)));
        Some(CallStart {
            token: token.map(|(_, token)| token),
            is_wrapped,
            begins_line,
        })
    }

    /// Whether calls that begin here and reach the end of the message are meant as calls.
    fn is_leak(&self, calls: &CallSequence, context: MarkdownContext) -> bool {
        let is_announced = self.token.is_some() || self.is_wrapped;
        let is_sure = is_announced || calls.closed > 0 || calls.values > 0;
        if calls.opened == 0 || (calls.values > 0 && calls.values == calls.ellipsis_values) {
            return false;
        }
        match calls.ending {
            CallsEnding::Complete => true,
            _ if context == MarkdownContext::CodeSpan => false,
            CallsEnding::TruncatedInValue(value) => {
                (is_sure || self.begins_line) && !reads_as_prose(value, is_sure)
            }
            CallsEnding::Truncated | CallsEnding::FollowedBy(_) => is_sure,
        }
    }
}

fn is_line_start(before: &str) -> bool {
    before.is_empty() || before.ends_with(['\n', '\r'])
}

/// Whether markup in the middle of a line stands after a sentence, and not in one. A real call breaks the line
/// after its first tag; one that does not needs a full stop before it.
fn follows_a_sentence(lead: &str, markup: &str, tokens: &StrayTokens) -> bool {
    let is_over = |text: &str| {
        let text = text.trim_end_matches([' ', '\t']);
        is_line_start(text) || (text.ends_with(SENTENCE_ENDS) && !is_abbreviation(text))
    };
    let before_token = tokens.split_from_end(lead).map(|(rest, _)| rest);
    if is_over(before_token.unwrap_or(lead)) {
        return true;
    }
    let breaks_line = tag::read(markup).is_ok_and(|(_, after)| after.starts_with(['\n', '\r']));
    let before_word = lead.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    breaks_line && (before_token.is_some() || lead.ends_with([':', '：']) || is_over(before_word))
}

fn is_abbreviation(text: &str) -> bool {
    ["e.g.", "i.e.", "E.g.", "I.e.", "cf.", "vs."]
        .iter()
        .any(|short| text.ends_with(short))
}

/// Whether an unclosed value is more likely an example that breaks off, with the explanation after it.
fn reads_as_prose(value: &str, is_sure: bool) -> bool {
    let value = value.trim_start();
    let has_paragraphs = value.lines().any(|line| line.trim().is_empty());
    value.ends_with("...")
        || value.ends_with('…')
        || (value.contains('\n')
            && value
                .trim_end_matches(['*', '_', ')', '"', '”'])
                .ends_with(SENTENCE_ENDS))
        || (has_paragraphs && !is_sure)
}
