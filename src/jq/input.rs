//! The values that jq reads, from stdin or from files.

use std::io::{self, Read};
use std::iter;

use jaq_json::{Val, read};

use super::flags::Flags;

type Values = Vec<Result<Val, String>>;

/// Reads nothing until the first value is asked for, since `jq -n` must leave stdin to the rest of the script.
pub(super) fn values(flags: &Flags) -> impl Iterator<Item = Result<Val, String>> {
    iter::once_with(|| read_all(flags).map_or_else(|error| vec![Err(error)], |bytes| split(bytes, flags)))
        .flatten()
}

pub(super) fn read_file(file: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = match file {
        "-" | "/dev/stdin" => io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(file).and_then(|mut opened| opened.read_to_end(&mut bytes)),
    };
    read.map(|_| bytes).map_err(|error| format!("could not open {file}: {error}"))
}

fn read_all(flags: &Flags) -> Result<Vec<u8>, String> {
    if flags.files.is_empty() {
        return read_file("-");
    }
    Ok(flags.files.iter().map(|file| read_file(file)).collect::<Result<Vec<_>, _>>()?.concat())
}

fn split(bytes: Vec<u8>, flags: &Flags) -> Values {
    match (flags.raw_input, flags.slurp) {
        (true, true) => vec![Ok(Val::utf8_str(bytes))],
        (true, false) => {
            let lines = bytes.split_inclusive(|byte| *byte == b'\n');
            lines.map(|line| Ok(Val::utf8_str(line.strip_suffix(b"\n").unwrap_or(line).to_vec()))).collect()
        }
        (false, true) => vec![parse(&bytes).into_iter().collect()],
        (false, false) => parse(&bytes),
    }
}

/// Every value up to the first that does not parse.
fn parse(bytes: &[u8]) -> Values {
    let mut values = Values::new();
    for value in read::parse_many(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)) {
        values.push(value.map_err(|error| format!("the input is not JSON: {error}")));
        if values.last().is_some_and(Result::is_err) {
            break;
        }
    }
    values
}
