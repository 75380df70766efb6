//! The result of analysing one hook's command.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::document::Span;

use super::behaviour::{Behaviour, Unread};
use super::shell_source::ShellSource;
use super::step::{ResolvedProgram, Step};
use crate::model::HookInvocation;

#[derive(Debug)]
pub struct Analysis {
    /// How the host starts the hook.
    pub invocation: HookInvocation,
    /// The hook's own command.
    pub command: Rc<ShellSource>,
    /// Every simple command that may run, in order.
    pub steps: Vec<Step>,
    /// The programs that `command -v` and its like look for by name.
    pub lookups: Vec<ResolvedProgram>,
    /// The variables that are read, and that nothing sets.
    pub unset_reads: Vec<VariableRead>,
    /// Some of it is past the limits on size and nesting.
    pub is_truncated: bool,
    /// What of the hook's code could not be read.
    pub unread: Vec<Unread>,
    /// What its code would do.
    pub behaviour: Behaviour,
    /// Whether its code was read as Claude Code would run it, although another host does.
    pub is_read_as_written: bool,
    /// About how much memory it takes, without its scripts.
    pub own_size: usize,
    /// About how much memory each script takes. Other analyses may share a script.
    pub script_sizes: HashMap<PathBuf, usize>,
}

impl Analysis {
    /// Every file of code that the hook reaches.
    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        let scripts = self.steps.iter().filter_map(|step| step.script.as_ref());
        scripts
            .filter(|script| script.bytes.is_some())
            .map(|script| script.path.as_path())
            .chain(
                self.behaviour
                    .texts
                    .iter()
                    .filter_map(|(path, ..)| path.as_deref()),
            )
    }
}

/// One expansion of a variable.
#[derive(Debug, Clone)]
pub struct VariableRead {
    pub text: Rc<ShellSource>,
    pub span: Span,
    pub name: String,
    pub has_default: bool,
}
