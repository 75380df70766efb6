//! Reads the name of a tool or of an input as words, and tells from its verbs what the tool does.

/// What a tool does to the paths that it is given. Of two verbs in one name, the later kind here counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum FileAction {
    Reads,
    /// It reads a source and writes a destination.
    Copies,
    Writes,
    Deletes,
    Moves,
}

const VERBS: [(FileAction, &str); 5] = [
    (
        FileAction::Reads,
        "read get list view show preview describe check validate count search find stat can is has",
    ),
    (
        FileAction::Copies,
        "copy cp duplicate download export unzip symlink",
    ),
    (
        FileAction::Writes,
        "write overwrite rewrite edit create append prepend insert replace patch update save modify touch mkdir \
         mkdirs truncate chmod",
    ),
    (
        FileAction::Deletes,
        "delete remove rm rmdir del unlink trash erase",
    ),
    (FileAction::Moves, "move mv rename"),
];
/// These say that a tool writes only where no verb says otherwise, as one does in `editor_read_file`.
const WRITING_NOUNS: [&str; 4] = ["editor", "writer", "edits", "writes"];
pub(super) const FILE_NOUNS: [&str; 9] = [
    "file",
    "dir",
    "directory",
    "directorie",
    "folder",
    "path",
    "notebook",
    "fs",
    "filesystem",
];
/// Further words that are run together with others, as in `multiedit` and `newpath`.
const OTHER_WORDS: &str = "files paths dirs directories multi multiple batch bulk text str string line lines \
    block content cell diff name to in and or new old source src dest dst destination target output out input \
    apply make put add link";

/// The words of `name` in lower case, whether it is `write_file`, `WriteFile`, `WRITE-FILE` or `writefile`.
pub(super) fn split_words(name: &str) -> Vec<String> {
    let letters: Vec<char> = name.chars().collect();
    let mut spaced = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let follows_small = at > 0 && letters[at - 1].is_lowercase();
        let leads_small = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        if letter.is_uppercase() && (follows_small || leads_small) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphabetic() {
            letter.to_ascii_lowercase()
        } else {
            ' '
        });
    }
    let parts = spaced
        .split_whitespace()
        .flat_map(|run| split_known_words(run).unwrap_or_else(|| vec![run]));
    parts.map(str::to_owned).collect()
}

/// `run` as a row of known words, the longest first. `credit` and `dispatch` are none.
fn split_known_words(run: &str) -> Option<Vec<&str>> {
    const LONGEST_RUN: usize = 32;
    if run.is_empty() {
        return Some(Vec::new());
    }
    if run.len() > LONGEST_RUN {
        return None;
    }
    (1..=run.len()).rev().find_map(|end| {
        let (word, rest) = run.split_at(end);
        let is_known = action_for_verb(word).is_some()
            || WRITING_NOUNS.contains(&word)
            || FILE_NOUNS.contains(&word)
            || OTHER_WORDS.split(' ').any(|other| other == word);
        if is_known {
            Some([vec![word], split_known_words(rest)?].concat())
        } else {
            None
        }
    })
}

fn action_for_verb(word: &str) -> Option<FileAction> {
    VERBS
        .iter()
        .find(|(_, verbs)| verbs.split(' ').any(|verb| verb == word))
        .map(|(action, _)| *action)
}

/// What a tool with these words in its name does, if they tell.
pub(super) fn action_for_words(words: &[String]) -> Option<FileAction> {
    let mut found = None;
    // After a verb that reads, others are nouns, as in `get_edit_history`, until a new clause starts.
    let mut is_reading = false;
    let mut previous = "";
    for word in words.iter().map(String::as_str) {
        let is_pair = matches!(
            (previous, word),
            ("search" | "find", _) | ("read", "write" | "modify")
        );
        if is_pair || ["and", "or", "then"].contains(&previous) {
            is_reading = false;
        }
        if !is_reading {
            is_reading = action_for_verb(word) == Some(FileAction::Reads);
            found = found.max(action_for_verb(word));
        }
        previous = word;
    }
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
    match found {
        None if has(&WRITING_NOUNS) => Some(FileAction::Writes),
        // Alone, these verbs are as often about something else: `kubectl_apply`, `put_object`.
        None if has(&["apply"]) && has(&["diff", "changes"]) => Some(FileAction::Writes),
        None if has(&["add", "new", "set", "make", "put"]) && has(&FILE_NOUNS) => {
            Some(FileAction::Writes)
        }
        // `create_symlink` and `save_copy` do not write their source.
        Some(FileAction::Writes)
            if has(&["copy", "link", "symlink"]) && has(&["create", "save"]) =>
        {
            Some(FileAction::Copies)
        }
        other => other,
    }
}
