//! Snapshots of what is found in other people's files. They hold hashes in place of those files' text.
//!
//! Read each new error in its file before you record it:
//! `INSTA_UPDATE=always cargo test --test corpus`

use sha2::{Digest, Sha256};

use crate::support::{Sandbox, Value};

pub fn short_hash(text: impl AsRef<[u8]>) -> String {
    Sha256::digest(text)[..4]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

/// The repository and the path of a file of the corpus.
pub fn origin(config: &Value) -> String {
    format!(
        "{} {}",
        config["repo"].as_str().unwrap(),
        config["path"].as_str().unwrap()
    )
}

/// One line for a finding or a repair in `config`, or in a script that it names.
pub fn finding_line(sandbox: &Sandbox, config: &Value, finding: &Value) -> String {
    let text = |key: &str| finding[key].as_str().unwrap_or("-");
    let systems: Vec<_> = finding["os"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect();
    format!(
        "{} {}:{} {} {} {} {} {} {}\n",
        origin(config),
        text("file").rsplit(['/', '\\']).next().unwrap(),
        finding["line"],
        text("rule"),
        text("severity"),
        text("host"),
        if systems.is_empty() {
            "-".to_owned()
        } else {
            systems.join(",")
        },
        if finding["repairable"] == true {
            "repairable"
        } else {
            "by-hand"
        },
        short_hash(text("message").replace(sandbox.root.as_str(), "[ROOT]")),
    )
}

/// Compares `text` with `recorded/NAME.snap`.
#[track_caller]
pub fn assert_matches(name: &str, text: &str) {
    insta::with_settings!(
        {snapshot_path => "recorded", prepend_module_to_snapshot => false, omit_expression => true},
        { insta::assert_snapshot!(name, text) }
    );
}
