//! jq's command line.

use std::ffi::OsString;

use super::error::JqError;
use super::files::read_file;
use super::json::{self, JsonParser};
use super::print::PrintStyle;
use super::value::JqValue;

const USAGE: &str = "Usage: jq [OPTIONS] FILTER [FILES...]\n\nThis is hookwright's built-in jq. It takes -n -r -j -a -s -R -c \
    -e -S -f -C -M, --tab, --indent, --raw-output0,\n--arg, --argjson, --slurpfile, --rawfile, --args and --jsonargs.\n";

const SHORT_FLAGS: [(char, &str); 15] = [
    ('n', "--null-input"),
    ('r', "--raw-output"),
    ('j', "--join-output"),
    ('a', "--ascii-output"),
    ('s', "--slurp"),
    ('R', "--raw-input"),
    ('c', "--compact-output"),
    ('e', "--exit-status"),
    ('S', "--sort-keys"),
    ('f', "--from-file"),
    ('M', "--monochrome-output"),
    ('C', "--color-output"),
    ('b', "--binary"),
    ('h', "--help"),
    ('V', "--version"),
];

pub(super) enum Invocation {
    PrintText(&'static str),
    Filter(Box<Flags>),
}

/// What the words after the filter are.
#[derive(Clone, Copy, Default)]
enum OperandKind {
    #[default]
    Files,
    Strings,
    Json,
}

#[derive(Default)]
pub(super) struct Flags {
    pub filter: Option<String>,
    pub files: Vec<String>,
    pub named: Vec<(String, JqValue)>,
    pub positional: Vec<JqValue>,
    pub null_input: bool,
    pub raw_input: bool,
    pub slurp: bool,
    pub exit_status: bool,
    pub style: PrintStyle,
    pub unbuffered: bool,
    monochrome: bool,
    from_file: bool,
    operands: OperandKind,
}

impl Invocation {
    pub(super) fn parse(args: &[OsString]) -> Result<Invocation, JqError> {
        let mut words = args.iter().map(|arg| arg.to_string_lossy().into_owned());
        let mut flags = Flags::default();
        while let Some(word) = words.next() {
            let names = match word.strip_prefix('-') {
                Some("-") => break,
                Some(long) if long.starts_with('-') => vec![word.as_str()],
                Some(letters) if letters.starts_with(char::is_alphabetic) => {
                    let long = |letter| {
                        SHORT_FLAGS
                            .iter()
                            .find(|(short, _)| *short == letter)
                            .map_or(&*word, |flag| flag.1)
                    };
                    letters.chars().map(long).collect()
                }
                _ => {
                    flags.take_operand(word)?;
                    continue;
                }
            };
            for name in names {
                match name {
                    "--help" => return Ok(Invocation::PrintText(USAGE)),
                    "--version" => return Ok(Invocation::PrintText("jq-1.7 (hookwright)\n")),
                    _ => flags.take_flag(name, &mut words)?,
                }
            }
        }
        for word in words {
            flags.take_operand(word)?;
        }
        if flags.from_file {
            let file = flags
                .filter
                .ok_or_else(|| JqError::Unsupported("-f lacks a file".to_owned()))?;
            flags.filter = Some(text_file(&file)?);
        }
        flags.style.colour &= !flags.monochrome;
        if flags.style.colour && std::env::var_os("JQ_COLORS").is_some() {
            return Err(JqError::unsupported("JQ_COLORS"));
        }
        Ok(Invocation::Filter(Box::new(flags)))
    }
}

impl Flags {
    fn take_operand(&mut self, word: String) -> Result<(), JqError> {
        match self.operands {
            _ if self.filter.is_none() => self.filter = Some(word),
            OperandKind::Files => self.files.push(word),
            OperandKind::Strings => self.positional.push(word.into()),
            OperandKind::Json => self.positional.push(json_argument(&word)?),
        }
        Ok(())
    }

    fn take_flag(
        &mut self,
        flag: &str,
        words: &mut impl Iterator<Item = String>,
    ) -> Result<(), JqError> {
        let mut value = || {
            words
                .next()
                .ok_or_else(|| JqError::Unsupported(format!("{flag} lacks a value")))
        };
        match flag {
            "--null-input" => self.null_input = true,
            "--raw-input" => self.raw_input = true,
            "--slurp" => self.slurp = true,
            "--exit-status" => self.exit_status = true,
            "--from-file" => self.from_file = true,
            "--args" => self.operands = OperandKind::Strings,
            "--jsonargs" => self.operands = OperandKind::Json,
            "--raw-output" => self.style.raw = true,
            "--join-output" if self.style.terminator == "\0" => {}
            "--join-output" => {
                self.style.raw = true;
                self.style.terminator = "";
            }
            "--raw-output0" => {
                self.style.raw = true;
                self.style.terminator = "\0";
            }
            "--ascii-output" => self.style.ascii = true,
            "--sort-keys" => self.style.sort_keys = true,
            "--compact-output" => self.style.indent = None,
            "--tab" => self.style.indent = Some("\t".to_owned()),
            "--indent" => {
                let width = value()?.parse().ok().filter(|width| *width <= 7);
                let width = width
                    .ok_or_else(|| JqError::Unsupported("--indent takes 0 to 7".to_owned()))?;
                self.style.indent = (width > 0).then(|| " ".repeat(width));
            }
            "--arg" => self.named.push((value()?, value()?.into())),
            "--argjson" => self.named.push((value()?, json_argument(&value()?)?)),
            "--rawfile" => self.named.push((value()?, text_file(&value()?)?.into())),
            "--slurpfile" => self.named.push((value()?, json_file(&value()?)?)),
            "--color-output" => self.style.colour = true,
            "--monochrome-output" => self.monochrome = true,
            "--unbuffered" => self.unbuffered = true,
            "--binary" => {}
            _ => return Err(JqError::unsupported(flag)),
        }
        Ok(())
    }
}

fn json_argument(text: &str) -> Result<JqValue, JqError> {
    json::parse(text).map_err(JqError::InvalidArgument)
}

fn text_file(file: &str) -> Result<String, JqError> {
    Ok(json::decode_utf8_lossy(&read_file(file)?))
}

fn json_file(file: &str) -> Result<JqValue, JqError> {
    let values = JsonParser::new(read_file(file)?.into_iter());
    values
        .collect::<Result<_, _>>()
        .map_err(|error| JqError::InvalidFile {
            file: file.to_owned(),
            error,
        })
}
