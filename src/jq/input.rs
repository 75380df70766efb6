//! The values that jq reads, from stdin or from files.

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::iter;

use super::flags::Flags;
use super::json::{self, JsonParser};
use super::value::JqValue;

pub(super) type Values<'a> = Box<dyn Iterator<Item = Result<JqValue, String>> + 'a>;

/// Reads nothing until a value is asked for, since `jq -n` must leave stdin to the rest of the script. A file that
/// cannot be read ends the values, and its error is left in `failure`, where no filter can catch it.
pub(super) fn values<'a>(flags: &'a Flags, failure: &'a Cell<Option<String>>) -> Values<'a> {
    let files = flags
        .files
        .iter()
        .map(String::as_str)
        .chain(flags.files.is_empty().then_some("-"));
    let mut bytes = files
        .flat_map(bytes_of)
        .map_while(|byte| byte.map_err(|cause| failure.set(Some(cause))).ok())
        .fuse();
    match (flags.raw_input, flags.slurp) {
        (true, true) => Box::new(iter::once_with(|| {
            Ok(json::decode_utf8_lossy(&Vec::from_iter(bytes)).into())
        })),
        (true, false) => Box::new(iter::from_fn(move || {
            let first = bytes.next()?;
            let line: Vec<u8> = iter::once(first)
                .chain(&mut bytes)
                .take_while(|byte| *byte != b'\n')
                .collect();
            Some(Ok(json::decode_utf8_lossy(&line).into()))
        })),
        (false, true) => Box::new(iter::once_with(|| JsonParser::new(bytes).collect())),
        (false, false) => {
            let mut has_failed = false;
            Box::new(
                JsonParser::new(bytes)
                    .take_while(move |value| !std::mem::replace(&mut has_failed, value.is_err())),
            )
        }
    }
}

pub(super) fn read_file(file: &str) -> Result<Vec<u8>, String> {
    bytes_of(file).collect()
}

fn bytes_of(file: &str) -> Box<dyn Iterator<Item = Result<u8, String>> + '_> {
    let explain = move |error| format!("could not open {file}: {error}");
    match open(file) {
        Ok(opened) => Box::new(
            BufReader::new(opened)
                .bytes()
                .map(move |byte| byte.map_err(explain)),
        ),
        Err(error) => Box::new(iter::once(Err(explain(error)))),
    }
}

fn open(file: &str) -> io::Result<Box<dyn Read>> {
    Ok(match file {
        "-" | "/dev/stdin" => Box::new(io::stdin()),
        // Git Bash has this name, and Windows does not.
        "/dev/null" => Box::new(io::empty()),
        _ => Box::new(File::open(file)?),
    })
}
