//! Finds the places in the product's sources that name one of its commands.

use std::fmt;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::support::Sandbox;

/// These name a command without advising it: they say what wrote a file, what failed or how a verb is used.
const NOT_ADVICE: [&str; 12] = [
    "added by hookwright install",
    "Written by `hookwright install`, and removed by `hookwright uninstall`",
    "\"hookwright guard write-scope --policy {}\"",
    "bin_name = \"hookwright guard\"",
    "\"hookwright guard stop\".to_owned()",
    "bin_name = \"hookwright heal\"",
    "COMMAND: &str = \"hookwright heal\"",
    "\"hookwright heal result",
    "is not an option of `hookwright run`",
    "under plain `hookwright run`",
    "Usage: hookwright run",
    "reason.replace(\"`hookwright patch --yes`\"",
];

pub struct Advice {
    file: PathBuf,
    line_number: usize,
    line: String,
    /// Where the command starts in the line.
    offset: usize,
}

impl Advice {
    /// Whether the line has these words, with the command among them.
    pub fn is_within(&self, words: &str) -> bool {
        let mut places = self.line.match_indices(words);
        places.any(|(start, _)| (start..start + words.len()).contains(&self.offset))
    }
}

impl fmt::Display for Advice {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, line) = (self.file.display(), self.line.trim());
        write!(out, "{file}:{}: {line}", self.line_number)
    }
}

pub fn advice_in_sources() -> Vec<Advice> {
    let help = Sandbox::new().run(&["--help"]).stdout;
    let verbs = Regex::new(r"(?m)^  ([a-z]+)  ").unwrap();
    let verbs: Vec<_> = verbs
        .captures_iter(&help)
        .map(|it| it[1].to_owned())
        .collect();
    assert!(verbs.len() > 15, "{help}");
    // A verb with a flag is advice too, and no shell would run it without the program's name.
    let verbs = verbs.join("|");
    let command = format!(r"hookwright ({verbs}|--help|\{{\w*\}})(\b|[ `])|`({verbs}) --");
    let command = Regex::new(&command).unwrap();

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let crates = root.join("crates").read_dir().unwrap().flatten();
    let mut files = Vec::new();
    for folder in crates.map(|entry| entry.path()).chain([root.into()]) {
        add_rust_files(&folder.join("src"), &mut files);
    }
    let mut found = Vec::new();
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap();
        let product = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for (index, line) in product.lines().enumerate() {
            if !line.trim_start().starts_with("//") {
                found.extend(command.find_iter(line).map(|place| Advice {
                    file: file.strip_prefix(root).unwrap().into(),
                    line_number: index + 1,
                    line: line.into(),
                    offset: place.start(),
                }));
            }
        }
    }
    found.retain(|advice| !NOT_ADVICE.iter().any(|words| advice.is_within(words)));
    assert!(found.len() > 30, "the sources were not found");
    found
}

fn add_rust_files(folder: &Path, files: &mut Vec<PathBuf>) {
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            add_rust_files(&path, files);
        } else if path.extension() == Some("rs".as_ref()) && !path.ends_with("tests.rs") {
            files.push(path);
        }
    }
}
