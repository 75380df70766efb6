//! The state of one hook's analysis while it is being made. The other files of this folder add its methods.

use foldhash::HashSet;

use super::result::Analysis;
use crate::fs::Files;
use crate::target::Target;

/// How many statements are followed for one hook.
pub(super) const MAX_STATEMENTS: usize = 5_000;

pub(super) struct Analyser<'a> {
    pub target: &'a dyn Target,
    pub files: &'a Files,
    pub analysis: Analysis,
    /// The programs and paths that a test has looked for. `None` is one whose name is not known.
    pub checked_for: HashSet<Option<String>>,
    /// The functions and scripts being followed, so that one that calls itself ends.
    pub call_stack: Vec<String>,
    /// The analysis has used up the memory that one hook may take.
    pub is_over_budget: bool,
    /// The sum of the analysis's `script_sizes`.
    pub script_bytes: usize,
    /// How many statements have been visited.
    pub statements: usize,
    /// How many statements enclose the current one.
    pub depth: usize,
}

impl<'a> Analyser<'a> {
    pub fn new(analysis: Analysis, target: &'a dyn Target, files: &'a Files) -> Self {
        Self {
            target,
            files,
            analysis,
            checked_for: HashSet::default(),
            call_stack: Vec::new(),
            is_over_budget: false,
            script_bytes: 0,
            statements: 0,
            depth: 0,
        }
    }

    /// The user's home on the target.
    pub fn home(&self) -> Option<String> {
        self.target
            .variable("HOME")
            .or_else(|| self.target.variable("USERPROFILE"))
    }

    /// Whether a path starts with one of the folders that the host gives the hook, such as its plugin's.
    pub fn starts_with_root(&self, path: &str) -> bool {
        self.analysis
            .invocation
            .roots
            .iter()
            .any(|(_, root)| path.starts_with(root))
    }
}
