//! The values that jq reads, from stdin or from files.

use std::cell::Cell;
use std::iter;

use super::files::{ReadError, bytes_of};
use super::flags::Flags;
use super::json::{self, JsonError, JsonParser};
use super::value::JqValue;

pub(super) type Values<'a> = Box<dyn Iterator<Item = Result<JqValue, JsonError>> + 'a>;

/// Reads nothing until a value is asked for, since `jq -n` must leave stdin to the rest of the script. A file that
/// cannot be read ends the values, and its error is left in `failure`, where no filter can catch it.
pub(super) fn values<'a>(flags: &'a Flags, failure: &'a Cell<Option<ReadError>>) -> Values<'a> {
    let mut files: Vec<_> = flags.files.iter().map(String::as_str).collect();
    if files.is_empty() {
        files.push("-");
    }
    let mut bytes = files
        .into_iter()
        .flat_map(bytes_of)
        .map_while(|byte| byte.map_err(|error| failure.set(Some(error))).ok())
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
