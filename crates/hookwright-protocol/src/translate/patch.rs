//! Reads a patch as the writes and edits with which Claude Code would have made the same changes.

/// What a patch does to one file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct FileChange {
    pub path: String,
    /// Whether all of the file is written. A file that is deleted is written empty.
    pub is_whole: bool,
    /// The lines of all its hunks before the change, with their context.
    pub old: String,
    pub new: String,
}

impl FileChange {
    pub(super) fn new(path: &str, is_whole: bool) -> Self {
        Self {
            path: path.trim().to_owned(),
            is_whole,
            old: String::new(),
            new: String::new(),
        }
    }

    /// Takes in one line of a hunk. A line that starts a hunk or ends the file adds nothing.
    pub(super) fn add_line(&mut self, line: &str) {
        let (is_old, is_new) = match line.chars().next() {
            Some('-') => (true, false),
            Some('+') => (false, true),
            Some(' ') | None => (!self.is_whole, !self.is_whole),
            Some(_) => return,
        };
        let text = line.get(1..).unwrap_or_default();
        if is_old {
            self.old.extend([text, "\n"]);
        }
        if is_new {
            self.new.extend([text, "\n"]);
        }
    }
}

/// The files of a patch in the format of `apply_patch`. One that is moved counts under both of its paths.
pub(super) fn read_patch(patch: &str) -> Vec<FileChange> {
    let mut changes: Vec<FileChange> = Vec::new();
    // An indented header inside a hunk may be a line of context. It counts as both, so that a guard misses neither.
    let mut doubtful = Vec::new();
    let mut moves = Vec::new();
    for line in patch.lines() {
        if let Some(path) = line.trim().strip_prefix("*** Move to:") {
            moves.push((changes.len().checked_sub(1), path));
            continue;
        }
        match (read_header(line.trim()), changes.last_mut()) {
            (Some(change), Some(current)) if line.starts_with(' ') && !current.is_whole => {
                current.add_line(line);
                doubtful.push(change);
            }
            (Some(change), _) => changes.push(change),
            (None, Some(current)) => current.add_line(line),
            (None, None) => {}
        }
    }
    for (source, path) in moves {
        let mut moved = FileChange::new(path, true);
        if let Some(source) = source {
            moved.new.clone_from(&changes[source].new);
        }
        changes.push(moved);
    }
    changes.extend(doubtful);
    changes
}

fn read_header(line: &str) -> Option<FileChange> {
    let (action, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    match action {
        "Add" | "Delete" => Some(FileChange::new(path, true)),
        "Update" => Some(FileChange::new(path, false)),
        _ => None,
    }
}

/// The change that a unified diff makes to one file.
pub(super) fn read_diff(path: &str, diff: &str) -> FileChange {
    let (header, hunks) = diff.split_once("\n@@").unwrap_or((diff, ""));
    let mut change = FileChange::new(path, header.contains("dev/null"));
    for line in hunks.lines().skip(1) {
        change.add_line(line);
    }
    change
}
