//! The form in which a repair writes a command into its entry.

use hookwright_protocol::wrapped::OriginalCommand;
use hookwright_protocol::{Os, posix_quote};

use crate::model::Wrapper;

/// How a command is to be written into its entry.
pub enum CommandForm {
    Plain(OriginalCommand),
    Wrapped(Box<Wrapper>),
}

impl CommandForm {
    /// As one line for a shell, for a host that has no exec form.
    pub(super) fn to_shell_line(&self, os: Os) -> String {
        match self {
            Self::Plain(OriginalCommand::ShellForm(text)) => text.clone(),
            Self::Plain(OriginalCommand::ExecForm(words)) => words
                .iter()
                .map(|word| posix_quote(word))
                .collect::<Vec<_>>()
                .join(" "),
            Self::Wrapped(wrapper) => wrapper.wrapped.to_shell_line(&wrapper.launcher, os),
        }
    }
}
