//! Reads the files that jq's command line names.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::iter;

#[derive(Debug, thiserror::Error)]
#[error("could not open {file}: {error}")]
pub(super) struct ReadError {
    file: String,
    error: io::Error,
}

pub(super) fn read_file(file: &str) -> Result<Vec<u8>, ReadError> {
    bytes_of(file).collect()
}

pub(super) fn bytes_of(file: &str) -> Box<dyn Iterator<Item = Result<u8, ReadError>> + '_> {
    let read_error = move |error| ReadError {
        file: file.to_owned(),
        error,
    };
    match open(file) {
        Ok(opened) => Box::new(
            BufReader::new(opened)
                .bytes()
                .map(move |byte| byte.map_err(read_error)),
        ),
        Err(error) => Box::new(iter::once(Err(read_error(error)))),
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
