//! Starts and ends the recording of a view's answers, and asks recorded questions again.

use std::path::Path;

use super::answers::{FileAnswers, FileQuestion};
use super::files::Files;

impl Files {
    /// A fresh view that records every question and its answer.
    pub fn recording() -> Self {
        let files = Self::default();
        files.recorder.start();
        files
    }

    /// Leaves the questions of `work` out of the recording. The caller must notice in another way when its result changes.
    pub fn without_recording<T>(&self, work: impl FnOnce() -> T) -> T {
        self.recorder.paused(work)
    }

    /// Ends the recording. `None` if there is none that can be relied on, as when a file changed during the run.
    pub fn take_answers(&self) -> Option<FileAnswers> {
        self.recorder.finish()
    }

    /// Whether the disk gives each of these answers now.
    pub fn still_gives(answers: &FileAnswers) -> bool {
        let files = Self::recording();
        answers.0.iter().all(|(question, path, answer)| {
            let path = Path::new(path);
            files.ask(*question, path);
            files.recorder.answer(*question, path) == Some(*answer)
        })
    }

    /// The answer goes to the recorder.
    fn ask(&self, question: FileQuestion, path: &Path) {
        match question {
            FileQuestion::Kind => _ = self.metadata(path),
            FileQuestion::Length => _ = self.length(path),
            FileQuestion::Contents => _ = self.read_from_disk(path),
            // Opening a pipe could hang. With no answer, the question counts as changed.
            FileQuestion::Head if !self.is_file(path) => {}
            FileQuestion::Head => _ = self.read_head(path),
            FileQuestion::RealPath => _ = self.cached_real_path(path),
            FileQuestion::Names => _ = self.list(path),
            FileQuestion::Entries => _ = self.entries(path),
            FileQuestion::Git => _ = self.git_index_above(path),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Whether the answers that `ask` gets in a folder with `sub/a` outlast `change`.
    fn outlasts(ask: impl Fn(&Files, &Path), change: impl Fn(&Path)) -> bool {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("sub");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("a"), "one").unwrap();
        let files = Files::recording();
        ask(&files, &folder);
        let answers = files.take_answers().unwrap();
        assert!(Files::still_gives(&answers));
        change(&folder);
        Files::still_gives(&answers)
    }

    #[test]
    fn a_change_counts_only_against_the_questions_that_it_answers() {
        let questions: [fn(&Files, &Path); 6] = [
            |files, folder| _ = files.is_file(&folder.join("a")),
            |files, folder| _ = files.exists(&folder.join("b")),
            |files, folder| _ = files.length(&folder.join("a")),
            |files, folder| _ = files.read(&folder.join("a")),
            |files, folder| _ = files.list(folder),
            |files, folder| _ = files.entries(folder),
        ];
        let noticed_by = |change: fn(&Path)| -> Vec<usize> {
            (0..questions.len())
                .filter(|index| !outlasts(questions[*index], change))
                .collect()
        };
        assert_eq!(
            noticed_by(|it| fs::write(it.join("a"), "two").unwrap()),
            [3]
        );
        assert_eq!(
            noticed_by(|it| fs::write(it.join("a"), "three").unwrap()),
            [2, 3]
        );
        assert_eq!(
            noticed_by(|it| fs::write(it.join("b"), "").unwrap()),
            [1, 4, 5]
        );
        assert_eq!(
            noticed_by(|it| fs::remove_file(it.join("a")).unwrap()),
            [0, 2, 3, 4, 5]
        );
    }

    #[test]
    fn an_answer_from_the_cache_is_recorded_too() {
        let ask = |files: &Files, folder: &Path| {
            files.without_recording(|| files.read(&folder.join("a")).unwrap());
            files.read(&folder.join("a")).unwrap();
        };
        assert!(!outlasts(ask, |it| fs::write(it.join("a"), "two").unwrap()));
    }

    #[test]
    fn a_change_during_the_run_leaves_no_recording() {
        let root = tempfile::tempdir().unwrap();
        let files = Files::recording();
        files.entries(root.path()).unwrap();
        fs::write(root.path().join("a"), "").unwrap();
        files.entries(root.path()).unwrap();
        assert!(files.take_answers().is_none());
    }
}
