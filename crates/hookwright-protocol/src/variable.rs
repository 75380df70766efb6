//! The variables that a host gives to a hook, and how each gets into the hook's command.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Variable {
    pub name: &'static str,
    pub meaning: Meaning,
    pub pasting: Pasting,
}

impl Variable {
    pub(crate) const fn new(name: &'static str, meaning: Meaning, pasting: Pasting) -> Self {
        Self {
            name,
            meaning,
            pasting,
        }
    }

    /// Whether it is in the hook's environment.
    pub fn is_exported(&self) -> bool {
        self.pasting != Pasting::AtLoad
    }

    /// Whether it is in the hook's environment, and the host also pastes it into some commands.
    pub fn is_exported_and_pasted(&self) -> bool {
        self.is_exported() && self.pasting != Pasting::Never
    }
}

/// What a variable holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    PluginRoot,
    /// The folder in which a plugin may keep its own files.
    PluginData,
    Project,
    SessionId,
    /// The folder of the session's plans.
    Plans,
    PathSeparator,
}

/// Where the host itself replaces a variable's name with its value. All else is left to the shell.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pasting {
    Never,
    /// `${NAME}` in the words of an exec-form command. For PowerShell the host writes `${env:NAME}`.
    InExecForm,
    /// `${NAME}` as raw text, whatever quotes stand around it.
    Raw,
    /// The same, but only in a plugin's hooks.
    RawInPlugin,
    /// `$NAME` in quotes of the host's choosing, even at the start of a longer name.
    Quoted,
    /// `${NAME}` as raw text, as a plugin's hooks are loaded. It is not in the environment.
    AtLoad,
}
