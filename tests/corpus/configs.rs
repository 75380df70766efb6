//! The corpus of real hook files.

use crate::support::{Value, json_lines, shared};

/// One object per file, with its `repo`, `commit`, `path`, `licence`, `text` and `scripts`.
pub fn configs() -> Vec<Value> {
    json_lines(&shared().read("corpus/configs.jsonl"))
}

#[test]
fn every_file_is_read() {
    assert_eq!(configs().iter().filter(|config| config["text"].is_string()).count(), 172);
}
