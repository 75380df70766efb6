//! The shell to which a host gives a shell-form command.

use crate::{Dialect, Os};

#[derive(Debug)]
pub struct ShellSpec {
    pub unix: UnixShell,
    pub windows: WindowsShell,
    /// PowerShell's arguments before the command.
    pub powershell_flags: &'static [&'static str],
    /// What the host adds to a PowerShell command on Windows, so that its exit code is kept.
    pub powershell_suffix_on_windows: &'static str,
    /// The same on other systems. Without one, PowerShell turns exit code 2 into 1.
    pub powershell_suffix_elsewhere: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum UnixShell {
    /// `/bin/sh`, even for an entry that asks for bash.
    Sh,
    /// The `bash` on PATH.
    Bash,
    /// The account's own shell: see [`login_shell_name`].
    Login,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WindowsShell {
    /// Git Bash, or PowerShell where there is none. `bash` is put before a first word that ends in `.sh`.
    GitBash,
    PowerShell,
}

/// What the choice of a shell depends on.
#[derive(Debug, Clone, Copy)]
pub struct ShellContext<'a> {
    pub os: Os,
    /// The shell that the entry asks for.
    pub requested: Option<Dialect>,
    pub has_git_bash: bool,
    /// The program name of the account's shell.
    pub account_shell: Option<&'a str>,
}

impl ShellSpec {
    /// The language in which the command is read. There is none for zsh, whose commands are read as bash's.
    pub fn dialect(&self, context: ShellContext<'_>) -> Dialect {
        if context.requested == Some(Dialect::Pwsh) {
            return Dialect::Pwsh;
        }
        if context.os == Os::Windows {
            let wants_bash = context.has_git_bash || context.requested.is_some();
            return match self.windows {
                WindowsShell::GitBash if wants_bash => Dialect::Bash,
                _ => Dialect::Pwsh,
            };
        }
        match self.unix {
            UnixShell::Sh => Dialect::Sh,
            UnixShell::Bash => Dialect::Bash,
            UnixShell::Login => match login_shell_name(context.os, context.account_shell) {
                "pwsh" => Dialect::Pwsh,
                "sh" => Dialect::Sh,
                _ => Dialect::Bash,
            },
        }
    }

    /// The dialect on a usual machine, for an entry that asks for none.
    pub fn default_dialect(&self, os: Os) -> Dialect {
        self.dialect(ShellContext {
            os,
            requested: None,
            has_git_bash: true,
            account_shell: None,
        })
    }

    pub fn is_zsh(&self, os: Os, account_shell: Option<&str>) -> bool {
        self.unix == UnixShell::Login
            && os != Os::Windows
            && login_shell_name(os, account_shell) == "zsh"
    }

    pub fn powershell_suffix(&self, os: Os) -> &'static str {
        match os {
            Os::Windows => self.powershell_suffix_on_windows,
            Os::Linux | Os::Macos => self.powershell_suffix_elsewhere,
        }
    }
}

/// The shell that [`UnixShell::Login`] stands for: the account's if the host knows it, and else the system's usual one.
pub fn login_shell_name(os: Os, account_shell: Option<&str>) -> &'static str {
    let known = ["bash", "zsh", "sh", "pwsh"]
        .into_iter()
        .find(|name| account_shell == Some(name));
    known.unwrap_or(if os == Os::Macos { "zsh" } else { "bash" })
}
