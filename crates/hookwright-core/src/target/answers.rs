//! Records what a machine was asked and what it answered, so that a later run can tell whether it still answers the same.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::{Dialect, Runtime};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::interface::Target;

/// A call of one of [`Target`]'s methods.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum TargetQuestion {
    Variable(String),
    ProgramStatus { name: String, in_git_bash: bool },
    HasRuntime(String),
    HasPython(String),
    RuntimeVersion(String),
    PythonSearchPath(String),
    HasGitBash,
    Sh,
    PythonSearchPathWithin(String),
    IsOnlyInTerminal(String),
    SkippableDetours { words: Vec<String>, folder: String },
}

impl TargetQuestion {
    /// The answer goes to the target's recorder.
    pub fn ask(&self, target: &dyn Target) {
        match self {
            Self::Variable(name) => _ = target.variable(name),
            Self::ProgramStatus { name, in_git_bash } => {
                target.program_status(name, in_git_bash.then_some(Dialect::Bash));
            }
            Self::HasRuntime(name) => {
                if let Some(runtime) = Runtime::ALL.iter().find(|it| it.as_str() == name) {
                    target.has_runtime(*runtime);
                }
            }
            Self::HasPython(versions) => {
                if let Ok(versions) = versions.parse() {
                    target.has_python(&versions);
                }
            }
            Self::RuntimeVersion(name) => _ = target.runtime_version(name),
            Self::PythonSearchPath(name) => _ = target.python_search_path(name),
            Self::HasGitBash => _ = target.has_git_bash(),
            Self::IsOnlyInTerminal(name) => _ = target.is_only_in_terminal(name),
            Self::SkippableDetours { words, folder } => {
                target.skippable_detours(words, Path::new(folder));
            }
            Self::Sh => _ = target.sh(),
            Self::PythonSearchPathWithin(versions) => {
                if let Ok(versions) = versions.parse() {
                    target.python_search_path_within(&versions);
                }
            }
        }
    }
}

#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TargetAnswers {
    pub(super) questions: Vec<TargetQuestion>,
    /// One hash for all the answers, since a variable may hold a secret.
    sha256: [u8; 32],
}

/// Clones share one recording.
#[derive(Clone, Default)]
pub struct TargetRecorder(Rc<RefCell<BTreeMap<TargetQuestion, Vec<String>>>>);

impl TargetRecorder {
    /// A question that got two different answers keeps both, so that no later run matches it.
    pub(super) fn note(&self, question: TargetQuestion, answer: &dyn Debug) {
        let answer = format!("{answer:?}");
        let mut recording = self.0.borrow_mut();
        let answers = recording.entry(question).or_default();
        if !answers.contains(&answer) {
            answers.push(answer);
        }
    }

    pub fn answers(&self) -> TargetAnswers {
        let recording = self.0.borrow();
        let answers: Vec<_> = recording.values().collect();
        TargetAnswers {
            questions: recording.keys().cloned().collect(),
            sha256: Sha256::digest(format!("{answers:?}")).into(),
        }
    }
}
