//! The corpus of real hook files.

use crate::pinned::{assert_matches, origin, short_hash};
use crate::support::{Value, json_lines, shared};

/// One object per file, with its `repo`, `commit`, `path`, `licence`, `text` and `scripts`.
pub fn configs() -> Vec<Value> {
    json_lines(&shared().read("corpus/configs.jsonl"))
}

/// When this fails, the corpus has changed, and the other snapshots will differ for that reason.
#[test]
fn every_file_is_read() {
    let line = |config: &Value| {
        format!(
            "{} {}\n",
            origin(config),
            short_hash(config["text"].as_str().unwrap())
        )
    };
    assert_matches("files", &configs().iter().map(line).collect::<String>());
}
