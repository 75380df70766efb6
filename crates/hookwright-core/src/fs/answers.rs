//! Records what the disk was asked and what it answered, so that a later run can tell whether it still answers the same.
//!
//! Answers are compared, and never times. So an edit shows however soon it follows, and a file may grow or a folder
//! fill without effect as long as nobody has looked inside.

use std::cell::RefCell;
use std::ffi::OsString;
use std::hash::{BuildHasher, Hash};
use std::path::Path;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use serde::{Deserialize, Serialize};

/// A recording whose paths are longer than this together is given up.
const MAX_PATH_BYTES: usize = 4 << 20;

/// A number that stands for a value. It is the same in every run of one build, and not in another build.
pub fn digest(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// What can be asked about a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum FileQuestion {
    /// What is there, and its permissions.
    Kind,
    Length,
    Contents,
    Head,
    RealPath,
    /// The names in a folder.
    Names,
    /// The names in a folder, and what each is.
    Entries,
    /// Which repository holds it, and what that repository's index has for it.
    Git,
}

/// Each question, its path, and the digest of its answer.
#[derive(Debug, Serialize, Deserialize)]
pub struct FileAnswers(pub(super) Vec<(FileQuestion, String, u64)>);

impl FileAnswers {
    /// The files that were read, in an order that does not change.
    pub fn read_files(&self) -> impl Iterator<Item = &Path> {
        self.0
            .iter()
            .filter(|(question, ..)| {
                matches!(question, FileQuestion::Contents | FileQuestion::Head)
            })
            .map(|(_, path, _)| Path::new(path))
    }
}

#[derive(Default)]
struct Recording {
    answers: HashMap<(FileQuestion, OsString), u64>,
    path_bytes: usize,
}

/// It is off until it is started, and again once it has given up.
#[derive(Default)]
pub(super) struct FileRecorder(RefCell<Option<Recording>>);

impl FileRecorder {
    pub fn start(&self) {
        self.0.replace(Some(Recording::default()));
    }

    /// For when the answers would not tell all that the run has seen.
    pub fn give_up(&self) {
        self.0.take();
    }

    /// Calls `answer` only while recording. A question that gets two different answers ends the recording.
    pub fn note(&self, question: FileQuestion, path: &Path, answer: impl FnOnce() -> u64) {
        let mut active = self.0.borrow_mut();
        let Some(recording) = active.as_mut() else {
            return;
        };
        let answer = answer();
        let earlier = recording.answers.insert((question, path.into()), answer);
        if earlier.is_none() {
            recording.path_bytes += path.as_os_str().len();
        }
        if earlier.is_some_and(|earlier| earlier != answer) || recording.path_bytes > MAX_PATH_BYTES
        {
            *active = None;
        }
    }

    pub fn paused<T>(&self, work: impl FnOnce() -> T) -> T {
        let recording = self.0.take();
        let result = work();
        self.0.replace(recording);
        result
    }

    pub fn answer(&self, question: FileQuestion, path: &Path) -> Option<u64> {
        let active = self.0.borrow();
        active
            .as_ref()?
            .answers
            .get(&(question, path.into()))
            .copied()
    }

    /// `None` if it has given up, or if a path is not Unicode.
    pub fn finish(&self) -> Option<FileAnswers> {
        let mut answers = Vec::new();
        for ((question, path), answer) in self.0.take()?.answers {
            answers.push((question, path.into_string().ok()?, answer));
        }
        Some(FileAnswers(answers))
    }
}
