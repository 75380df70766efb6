//! `strftime` and `strptime` as glibc has them in the C locale.

use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::native::BuiltinError;

const MONTHS: &str =
    "january february march april may june july august september october november december";
const WEEKDAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";

/// What a directive for several fields stands for.
fn expansion(directive: char) -> Option<&'static str> {
    Some(match directive {
        'c' => "%a %b %e %H:%M:%S %Y",
        'D' | 'x' => "%m/%d/%y",
        'F' => "%Y-%m-%d",
        'r' => "%I:%M:%S %p",
        'R' => "%H:%M",
        'T' | 'X' => "%H:%M:%S",
        _ => return None,
    })
}

fn unsupported_directive(directive: &str) -> BuiltinError {
    BuiltinError::Unsupported(format!("{directive} in a date's format"))
}

/// Formats `time`. `seconds` is what `%s` stands for.
pub(super) fn strftime(
    time: &ZonedDateTime,
    seconds: i64,
    format: &str,
) -> Result<String, BuiltinError> {
    let mut text = String::new();
    let mut chars = format.chars().peekable();
    while let Some(c) = chars.next() {
        if c != '%' {
            text.push(c);
            continue;
        }
        let flag = String::from_iter(chars.next_if(|flag| "-_0^".contains(*flag)));
        let directive = chars.next();
        let whole = format!("%{flag}{}", String::from_iter(directive));
        let unsupported = || unsupported_directive(&whole);
        let directive = directive.ok_or_else(unsupported)?;
        let is_shared_with_jiff = match flag.as_str() {
            "" => {
                "aAbBhdeHIjklmMnpPStuUVwWzZ%".contains(directive)
                    || (directive == 'C' && time.year() >= 1000)
            }
            "^" => "aAbBh".contains(directive),
            _ => "deHIjklmMSUVW".contains(directive),
        };
        text += &match (flag.as_str(), directive, expansion(directive)) {
            ("", _, Some(parts)) => strftime(time, seconds, parts)?,
            ("", 's', _) => seconds.to_string(),
            ("" | "-", 'Y', _) => time.year().to_string(),
            ("", 'G', _) => time.date().iso_week_date().year().to_string(),
            ("", 'y', _) => format!("{:02}", time.year().rem_euclid(100)),
            ("", 'g', _) => format!("{:02}", time.date().iso_week_date().year().rem_euclid(100)),
            // glibc leaves these as they are, though hooks use them in the hope of a fraction of a second.
            ("", 'f' | 'L' | 'N', _) => whole.clone(),
            _ if is_shared_with_jiff => strtime::format(&whole, time).map_err(|_| unsupported())?,
            _ => return Err(unsupported()),
        };
    }
    Ok(text)
}

/// What a text says of a time.
pub(super) struct ParsedTime {
    /// The year, the month from 0, the day, the hour, the minute and the second.
    pub time: [i32; 6],
    pub has_date: bool,
    pub weekday: Option<i32>,
    is_twelve_hour: bool,
    is_afternoon: bool,
}

pub(super) fn is_space(c: char) -> bool {
    c.is_ascii_whitespace() || c == '\x0b'
}

/// What `text` says and what is left of it, or nothing if it does not fit `format`.
pub(super) fn strptime<'a>(
    text: &'a str,
    format: &str,
) -> Result<Option<(ParsedTime, &'a str)>, BuiltinError> {
    let parsed = ParsedTime {
        time: [1900, 0, 0, 0, 0, 0],
        has_date: false,
        weekday: None,
        is_twelve_hour: false,
        is_afternoon: false,
    };
    let mut parser = TimeParser { rest: text, parsed };
    if !parser.parse_format(format)? {
        return Ok(None);
    }
    if parser.parsed.is_twelve_hour && parser.parsed.is_afternoon {
        parser.parsed.time[3] += 12;
    }
    Ok(Some((parser.parsed, parser.rest)))
}

struct TimeParser<'a> {
    rest: &'a str,
    parsed: ParsedTime,
}

impl TimeParser<'_> {
    fn parse_format(&mut self, format: &str) -> Result<bool, BuiltinError> {
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            let fits = match c {
                '%' => match chars.find(|c| !"-_0^".contains(*c)) {
                    Some(directive) => self.directive(directive)?,
                    None => false,
                },
                _ if is_space(c) => self.directive('n')?,
                _ => self.eat(c),
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn directive(&mut self, directive: char) -> Result<bool, BuiltinError> {
        if let Some(parts) = expansion(directive) {
            return self.parse_format(parts);
        }
        let read = match directive {
            'Y' => self.number(0, 9999).map(|year| self.set(0, year)),
            'y' => self
                .number(0, 99)
                .map(|year| self.set(0, year + if year < 69 { 2000 } else { 1900 })),
            'm' => self.number(1, 12).map(|month| self.set(1, month - 1)),
            'b' | 'B' | 'h' => self.parse_name(MONTHS).map(|month| self.set(1, month)),
            'd' | 'e' => self.number(1, 31).map(|day| self.set(2, day)),
            'H' | 'k' => self.number(0, 23).map(|hour| self.set_hour(hour, false)),
            'I' | 'l' => self
                .number(1, 12)
                .map(|hour| self.set_hour(hour % 12, true)),
            'M' => self.number(0, 59).map(|minute| self.set(4, minute)),
            'S' => self.number(0, 61).map(|second| self.set(5, second)),
            'p' => self
                .parse_name("am pm")
                .map(|half| self.parsed.is_afternoon = half == 1),
            'a' | 'A' => self
                .parse_name(WEEKDAYS)
                .map(|day| self.parsed.weekday = Some(day)),
            's' => self.seconds(),
            'z' => self.offset(),
            'Z' | 'n' | 't' => {
                self.skip(is_space);
                if directive == 'Z' {
                    self.skip(|c| !is_space(c));
                }
                Some(())
            }
            '%' => return Ok(self.eat('%')),
            // glibc knows no fraction of a second, so no text fits.
            'f' | 'L' | 'N' => None,
            _ => return Err(unsupported_directive(&format!("%{directive}"))),
        };
        Ok(read.is_some())
    }

    fn set(&mut self, field: usize, number: i32) {
        self.parsed.time[field] = number;
        self.parsed.has_date |= field < 3;
    }

    fn set_hour(&mut self, hour: i32, is_twelve_hour: bool) {
        self.parsed.time[3] = hour;
        self.parsed.is_twelve_hour = is_twelve_hour;
    }

    fn skip(&mut self, is_skipped: fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(is_skipped);
    }

    fn eat(&mut self, c: char) -> bool {
        let Some(rest) = self.rest.strip_prefix(c) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn digit(&mut self) -> Option<i32> {
        let digit = self.rest.chars().next()?.to_digit(10)?;
        self.rest = &self.rest[1..];
        Some(digit as i32)
    }

    /// Takes no more digits than `max` has, and none that would surely pass it.
    fn number(&mut self, min: i32, max: i32) -> Option<i32> {
        self.skip(is_space);
        let mut number = self.digit()?;
        for _ in 0..max.ilog10() {
            if number * 10 > max {
                break;
            }
            let Some(digit) = self.digit() else { break };
            number = number * 10 + digit;
        }
        (min..=max).contains(&number).then_some(number)
    }

    /// The index among `names` of the one that comes next, whole or as three letters.
    fn parse_name(&mut self, names: &str) -> Option<i32> {
        for (index, name) in (0..).zip(names.split(' ')) {
            for name in [name, name.get(..3).unwrap_or(name)] {
                if self
                    .rest
                    .get(..name.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(name))
                {
                    self.rest = &self.rest[name.len()..];
                    return Some(index);
                }
            }
        }
        None
    }

    fn seconds(&mut self) -> Option<()> {
        let before = self.rest;
        self.skip(|c| c.is_ascii_digit());
        let seconds = before[..before.len() - self.rest.len()].parse().ok()?;
        let time = Timestamp::from_second(seconds)
            .ok()?
            .to_zoned_datetime(TimeZone::system());
        self.set(0, time.year().into());
        let others = [
            time.month() - 1,
            time.day(),
            time.hour(),
            time.minute(),
            time.second(),
        ];
        self.parsed.time[1..].copy_from_slice(&others.map(i32::from));
        Some(())
    }

    /// jq reads an offset from UTC, and then takes no account of it.
    fn offset(&mut self) -> Option<()> {
        self.skip(is_space);
        if self.eat('Z') {
            return Some(());
        }
        if !self.eat('+') && !self.eat('-') {
            return None;
        }
        self.digit().and(self.digit())?;
        self.eat(':');
        match self.digit() {
            Some(0..6) => self.digit().map(drop),
            Some(_) => None,
            None => Some(()),
        }
    }
}
