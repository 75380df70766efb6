//! The result of analysing one hook's command.

use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use hookwright_syntax::document::Span;

use super::shell_source::ShellSource;
use super::step::Step;
use crate::model::HookInvocation;

#[derive(Debug)]
pub struct Analysis {
    /// How the host starts the hook.
    pub invocation: HookInvocation,
    /// The hook's own command.
    pub command: Rc<ShellSource>,
    /// Every simple command that may run, in order.
    pub steps: Vec<Step>,
    /// The variables that are read, and that nothing sets.
    pub unset_reads: Vec<VariableRead>,
    /// Some of it is past the limits on size and nesting.
    pub is_truncated: bool,
    /// About how much memory it takes, without its scripts.
    pub own_size: usize,
    /// About how much memory each script takes. Other analyses may share a script.
    pub script_sizes: HashMap<PathBuf, usize>,
}

/// One expansion of a variable.
#[derive(Debug, Clone)]
pub struct VariableRead {
    pub text: Rc<ShellSource>,
    pub span: Span,
    pub name: String,
    pub has_default: bool,
}
