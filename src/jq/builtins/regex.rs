//! Regular expressions. ferroni is a port of Oniguruma, jq's own engine, and gets the syntax and options that jq gives that.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use ferroni::api::{Captures, Regex, SearchOptions};
use ferroni::error::RegexError;
use ferroni::oniguruma::{
    ONIG_SYN_ESC_P_WITH_ONE_CHAR_PROP, OnigOptionType as Options, OnigSyntaxType,
};
use ferroni::regsyntax::OnigSyntaxPerl_NG;

use super::native::{BuiltinError, BuiltinResult, Native, function};
use crate::jq::paths::get;
use crate::jq::value::{FilterError, JqValue};

/// As in Oniguruma 6.9.10, where `\pL` is two plain letters.
static SYNTAX: LazyLock<OnigSyntaxType> = LazyLock::new(|| OnigSyntaxType {
    behavior: OnigSyntaxPerl_NG.behavior & !ONIG_SYN_ESC_P_WITH_ONE_CHAR_PROP,
    ..OnigSyntaxPerl_NG.clone()
});

pub(super) fn natives() -> Vec<Native> {
    vec![
        function!("_test", 2, |input, args| {
            let search = RegexSearch::new(&input, args)?;
            Ok(search.captures_at(0)?.is_some().into())
        }),
        function!("_match", 2, |input, args| RegexSearch::new(&input, args)?
            .matches()),
        function!("_between", 1, |input, args| Ok(text_between_matches(
            &input, &args[0]
        )?
        .into())),
        function!("_replace", 2, replace),
    ]
}

struct RegexSearch<'a> {
    text: &'a str,
    regex: Rc<Regex>,
    is_global: bool,
}

impl<'a> RegexSearch<'a> {
    /// `args` are the pattern and the flags.
    fn new(input: &'a JqValue, args: &[JqValue]) -> Result<RegexSearch<'a>, BuiltinError> {
        let text = input
            .as_str()
            .ok_or_else(|| input.error("cannot be matched, as it is not a string"))?;
        let pattern = args[0]
            .as_str()
            .ok_or_else(|| args[0].error("is not a string"))?;
        let flags = match &args[1] {
            JqValue::Null => "",
            other => other
                .as_str()
                .ok_or_else(|| other.error("is not a string"))?,
        };
        let mut options = Options::CAPTURE_GROUP;
        for flag in flags.chars() {
            options |= match flag {
                'g' => Options::NONE,
                'i' => Options::IGNORECASE,
                'x' => Options::EXTEND,
                'm' => Options::MULTILINE,
                's' => Options::SINGLELINE,
                'p' => Options::MULTILINE | Options::SINGLELINE,
                'l' => Options::FIND_LONGEST,
                'n' => Options::FIND_NOT_EMPTY,
                _ => {
                    return Err(FilterError::str(format!(
                        "{flags} is not a valid modifier string"
                    ))
                    .into());
                }
            };
        }
        Ok(RegexSearch {
            text,
            regex: compile(pattern, options)?,
            is_global: flags.contains('g'),
        })
    }

    fn captures_at(&self, start: usize) -> Result<Option<Captures<'a>>, BuiltinError> {
        // The engine counts its steps otherwise than jq's, so jq may well have an answer.
        self.regex
            .captures_bytes_at_with(self.text.as_bytes(), start, SearchOptions::new())
            .map_err(|error| {
                BuiltinError::Unsupported(format!("a search that ends in \"{error}\""))
            })
    }

    fn matches(&self) -> BuiltinResult {
        let mut all = Vec::new();
        let mut start = 0;
        let mut counted = (0, 0);
        while start <= self.text.len()
            && let Some(groups) = self.captures_at(start)?
            && let Some(whole) = groups.get(0)
        {
            counted = (whole.start(), self.chars_before(whole.start(), counted));
            let mut captures = Vec::new();
            for (index, name) in self.regex.capture_names().enumerate().skip(1) {
                let name = ("name", name.map_or(JqValue::Null, JqValue::from));
                // In an empty match jq reports each group as empty, even one in a look-ahead.
                let group = groups.get(index).map(|group| {
                    if whole.is_empty() {
                        whole.range()
                    } else {
                        group.range()
                    }
                });
                let [offset, length, string] = self.match_fields(group, counted)?;
                let is_empty = length.1 == 0.0.into();
                captures.push(JqValue::object(if is_empty {
                    [offset, string, length, name]
                } else {
                    [offset, length, string, name]
                }));
            }
            let fields = self.match_fields(Some(whole.range()), counted)?;
            all.push(JqValue::object(
                fields.into_iter().chain([("captures", captures.into())]),
            ));
            if !self.is_global {
                break;
            }
            // After an empty match jq steps one byte, even into a character.
            let next = whole.end() + usize::from(whole.is_empty());
            if next <= start {
                return Err(BuiltinError::Unsupported(
                    "a match that ends where its search began".to_owned(),
                ));
            }
            start = next;
        }
        Ok(all.into())
    }

    /// How many characters start before the byte `position`, given that count for another byte.
    fn chars_before(&self, position: usize, (known, chars): (usize, usize)) -> usize {
        let count = |bytes: Range<usize>| {
            bytes
                .filter(|index| self.text.is_char_boundary(*index))
                .count()
        };
        chars + count(known..position) - count(position..known)
    }

    fn match_fields(
        &self,
        found: Option<Range<usize>>,
        counted: (usize, usize),
    ) -> Result<[(&'static str, JqValue); 3], BuiltinError> {
        let Some(found) = found else {
            return Ok([
                ("offset", (-1.0).into()),
                ("length", 0.0.into()),
                ("string", JqValue::Null),
            ]);
        };
        let offset = self.chars_before(found.start, counted);
        let string = if found.start == found.end {
            Some("")
        } else {
            self.text.get(found)
        };
        let string = string.ok_or_else(|| {
            BuiltinError::Unsupported("a match that starts within a letter".to_owned())
        })?;
        Ok([
            ("offset", offset.into()),
            ("length", string.chars().count().into()),
            ("string", string.into()),
        ])
    }
}

/// Compiles a pattern. The latest are cached, since a filter often tries the same few on every line of a transcript.
fn compile(pattern: &str, options: Options) -> Result<Rc<Regex>, BuiltinError> {
    const CACHE_SIZE: usize = 32;
    thread_local!(static CACHE: RefCell<Vec<(Options, Rc<Regex>)>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if let Some((_, regex)) = cache.iter().find(|(cached_options, regex)| {
            *cached_options == options && regex.as_str() == Some(pattern)
        }) {
            return Ok(regex.clone());
        }
        // ferroni reads this as NUL, and jq's Oniguruma as the letter.
        if pattern.replace(r"\\", "__").ends_with(r"\x") {
            return Err(BuiltinError::Unsupported(r"\x with no digits".to_owned()));
        }
        let regex = match Regex::builder(pattern)
            .syntax(&SYNTAX)
            .option(options)
            .build()
        {
            Ok(regex) => Rc::new(regex),
            Err(RegexError::Syntax { message, .. }) => {
                return Err(FilterError::str(format!("Regex failure: {message}")).into());
            }
            Err(error) => {
                return Err(BuiltinError::Unsupported(format!(
                    "a pattern that ends in \"{error}\""
                )));
            }
        };
        cache.truncate(CACHE_SIZE);
        cache.insert(0, (options, regex.clone()));
        Ok(regex)
    })
}

/// The text before, between and after the results of `match`.
fn text_between_matches(input: &JqValue, matches: &JqValue) -> Result<Vec<JqValue>, FilterError> {
    let chars: Vec<char> = input.as_str().unwrap_or_default().chars().collect();
    let piece =
        |from: usize, to: usize| String::from_iter(chars.get(from..to).unwrap_or_default()).into();
    let mut pieces = Vec::new();
    let mut from = 0;
    for found in matches.children()? {
        let count = |key: &str| {
            get(&found, &key.into()).map(|count| count.as_f64().unwrap_or_default() as usize)
        };
        pieces.push(piece(from, count("offset")?));
        from = count("offset")? + count("length")?;
    }
    pieces.push(piece(from, chars.len()));
    Ok(pieces)
}

/// `args` are the matches, and for each the results of the replacement. The nth results make the nth text.
fn replace(input: JqValue, args: &[JqValue]) -> BuiltinResult {
    let mut gaps = text_between_matches(&input, &args[0])?;
    let tail = gaps.pop().unwrap_or_default().to_text();
    let mut texts: Vec<String> = Vec::new();
    for (gap, results) in gaps.iter().zip(args[1].children()?) {
        for (index, result) in results.children()?.into_iter().enumerate() {
            texts.resize(texts.len().max(index + 1), String::new());
            texts[index].push_str(&(gap.clone() + result)?.to_text());
        }
    }
    if texts.is_empty() {
        return Ok(vec![input].into());
    }
    Ok(texts
        .into_iter()
        .map(|text| (text + &tail).into())
        .collect())
}
