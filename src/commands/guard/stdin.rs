//! Reads a guard's standard input.

use std::io::{self, Read};

use hookwright_syntax::encoding::Encoding;

/// All of stdin, in whichever encoding it comes. After a read error, what had come until then.
pub(super) fn read_stdin() -> String {
    let mut bytes = Vec::new();
    let _ = io::stdin().lock().read_to_end(&mut bytes);
    Encoding::detect(&bytes).decode(&bytes).0
}
