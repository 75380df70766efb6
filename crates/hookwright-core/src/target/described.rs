//! A target that is described and not probed: a fresh install of a system, with node and git, and a space in the home's name.

use std::path::PathBuf;

use hookwright_protocol::{Dialect, Os, Runtime, Version, program_name};

use super::interface::{LauncherHealth, ProgramStatus, Target};
use super::sh::ShImplementation;
use super::system::System;

const EVERYWHERE: &[&str] = &["git", "node", "npm", "npx"];
/// On macOS, on a small Linux and in Git for Windows.
#[rustfmt::skip]
const UNIX: &[&str] = &[
    "awk", "base64", "basename", "bash", "cat", "chmod", "chown", "cksum", "cmp", "comm", "cp", "curl", "cut",
    "date", "dd", "df", "diff", "dirname", "du", "echo", "egrep", "env", "expand", "expr", "false", "fgrep", "file",
    "find", "fmt", "fold", "grep", "gunzip", "gzip", "head", "hostname", "id", "install", "join", "kill", "ln",
    "ls", "mkdir", "mkfifo", "mktemp", "mv", "nice", "nl", "nohup", "od", "openssl", "paste", "perl", "printenv",
    "printf", "ps", "pwd", "readlink", "realpath", "rm", "rmdir", "sed", "seq", "sh", "sleep", "sort", "split",
    "stat", "sync", "tail", "tar", "tee", "test", "touch", "tput", "tr", "true", "tty", "uname", "uniq", "unlink",
    "wc", "which", "whoami", "xargs", "yes",
];
/// On Linux and in Git for Windows.
#[rustfmt::skip]
const GNU: &[&str] = &[
    "dash", "md5sum", "nproc", "numfmt", "sha1sum", "sha256sum", "sha512sum", "shred", "shuf", "stdbuf", "tac",
    "timeout", "truncate",
];
#[rustfmt::skip]
const LINUX: &[&str] = &[
    "flock", "free", "getent", "logger", "pgrep", "pkill", "python3", "rev", "setsid", "shasum", "uptime",
];
/// Having git, a Mac has the developer tools, and with them `python3` and `make`.
#[rustfmt::skip]
const MACOS: &[&str] = &[
    "afplay", "bc", "caffeinate", "column", "dash", "defaults", "launchctl", "logger", "lsof", "make", "md5",
    "open", "osascript", "pbcopy", "pbpaste", "pgrep", "pkill", "plutil", "python3", "rev", "say", "shasum",
    "sqlite3", "sw_vers", "sysctl", "unzip", "uptime", "uuidgen", "xxd", "zsh",
];
/// macOS keeps each program in one folder only. What is in none of these three is in `/usr/bin`.
#[rustfmt::skip]
const MACOS_BIN: &[&str] = &[
    "bash", "cat", "chmod", "cp", "dash", "date", "dd", "df", "echo", "expr", "hostname", "kill", "launchctl", "ln",
    "ls", "mkdir", "mv", "ps", "pwd", "realpath", "rm", "rmdir", "sh", "sleep", "sync", "test", "unlink", "zsh",
];
const MACOS_SBIN: &[&str] = &["md5"];
const MACOS_USR_SBIN: &[&str] = &["chown", "lsof", "sysctl"];
const GIT_FOR_WINDOWS: &[&str] = &["column", "cygpath", "start", "unzip", "xxd"];
#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "clip", "cmd", "curl", "explorer", "findstr", "hostname", "powershell", "reg", "tar", "taskkill", "tasklist",
    "where", "whoami",
];
/// PowerShell's own words, and its aliases for Unix commands.
#[rustfmt::skip]
const POWERSHELL: &[&str] = &[
    "cat", "cp", "diff", "else", "foreach", "if", "ls", "mkdir", "mv", "ps", "rm", "rmdir", "sleep", "sort",
    "start", "tee", "try",
];

pub struct DescribedMachine {
    pub system: System,
    /// The user named this system, so a program that it lacks counts as missing for certain.
    pub is_explicit: bool,
}

fn is_in_any(lists: &[&[&str]], name: &str) -> bool {
    lists.iter().any(|list| list.binary_search(&name).is_ok())
}

/// Whether a program comes with some system, and runs no code of a hook's.
pub fn is_standard_tool(name: &str) -> bool {
    name == "git" || is_in_any(&[UNIX, GNU, LINUX, MACOS, GIT_FOR_WINDOWS, WINDOWS], name)
}

impl DescribedMachine {
    /// The home of the described user. It does not exist on the machine that runs the check.
    pub fn home() -> PathBuf {
        PathBuf::from("/described/Jo Doe")
    }

    /// The project in which the user of a plugin works.
    pub fn project() -> PathBuf {
        Self::home().join("project")
    }

    fn has_on_path(&self, name: &str, shell: Option<Dialect>) -> bool {
        let in_git_bash = self.has_git_bash() && shell.is_some_and(Dialect::is_posix);
        match self.os() {
            Os::Linux => is_in_any(&[EVERYWHERE, UNIX, GNU, LINUX], name),
            Os::Macos => is_in_any(&[EVERYWHERE, UNIX, MACOS], name),
            Os::Windows if in_git_bash => {
                is_in_any(&[EVERYWHERE, WINDOWS, UNIX, GNU, GIT_FOR_WINDOWS], name)
            }
            Os::Windows => is_in_any(&[EVERYWHERE, WINDOWS], name),
        }
    }

    /// Whether an absolute path names a program. Only the system's own are at the same path on every machine.
    fn has_at_path(&self, path: &str, shell: Option<Dialect>) -> bool {
        let name = program_name(path);
        let is_in = |folder: &str| path.strip_prefix(folder) == Some(&name);
        let is_system_folder = match self.os() {
            Os::Macos if is_in_any(&[MACOS_BIN], &name) => is_in("/bin/"),
            Os::Macos if is_in_any(&[MACOS_SBIN], &name) => is_in("/sbin/"),
            Os::Macos if is_in_any(&[MACOS_USR_SBIN], &name) => is_in("/usr/sbin/"),
            Os::Macos => is_in("/usr/bin/"),
            _ => is_in("/bin/") || is_in("/usr/bin/"),
        };
        let is_windows_own = self.os() == Os::Windows && path.to_lowercase().contains("system32");
        let is_unix_own = is_system_folder && !is_in_any(&[EVERYWHERE, WINDOWS], &name);
        (is_windows_own || is_unix_own) && self.has_on_path(&name, shell)
    }
}

impl Target for DescribedMachine {
    fn name(&self) -> &'static str {
        self.system.as_str()
    }

    fn os(&self) -> Os {
        self.system.os()
    }

    fn system(&self) -> Option<System> {
        Some(self.system)
    }

    fn is_approximate(&self) -> bool {
        !self.is_explicit
    }

    fn variable(&self, name: &str) -> Option<String> {
        let is_home = name == "HOME" || (name == "USERPROFILE" && self.os() == Os::Windows);
        is_home.then(|| Self::home().to_string_lossy().into_owned())
    }

    fn program_status(&self, name: &str, shell: Option<Dialect>) -> ProgramStatus {
        // With no bash a shell script never gets as far as its programs, and that is the one thing to say.
        if self.system == System::WindowsNoBash && shell.is_some_and(Dialect::is_posix) {
            return ProgramStatus::Unknown;
        }
        if name.contains(['/', '\\']) {
            return if self.has_at_path(name, shell) {
                ProgramStatus::Works
            } else {
                ProgramStatus::Absent
            };
        }
        let is_windows = self.os() == Os::Windows;
        let name = if is_windows {
            program_name(name).trim_end_matches(".cmd").into()
        } else {
            name.to_owned()
        };
        let broken = |folder: &str, reason: &str| {
            ProgramStatus::Broken(format!(r"{folder}\{name}.exe").into(), reason.into())
        };
        match name.as_str() {
            name if self.has_on_path(name, shell) => ProgramStatus::Works,
            name if shell == Some(Dialect::Pwsh)
                && (name.contains('-') || is_in_any(&[POWERSHELL], name)) =>
            {
                ProgramStatus::Unknown
            }
            "python" | "python3" if is_windows => broken(
                r"%LOCALAPPDATA%\Microsoft\WindowsApps",
                "is often only a link to the Microsoft Store",
            ),
            "bash" if is_windows => broken(
                r"C:\Windows\System32",
                "starts WSL, which cannot open Windows paths",
            ),
            _ => ProgramStatus::Absent,
        }
    }

    fn has_runtime(&self, runtime: Runtime) -> bool {
        match runtime {
            Runtime::Node | Runtime::Python => true,
            Runtime::Bash => self.system != System::WindowsNoBash,
            Runtime::Pwsh => self.os() == Os::Windows,
        }
    }

    /// The oldest that such a machine commonly has: Apple's developer tools, Ubuntu 22.04, and node's oldest LTS.
    fn runtime_version(&self, name: &str) -> Option<Version> {
        let version = match (Runtime::from_program(name)?, self.os()) {
            (Runtime::Python, _) if !matches!(name, "python" | "python3" | "/usr/bin/python3") => {
                return None;
            }
            (Runtime::Python, Os::Macos) => "3.9",
            (Runtime::Python, Os::Linux) => "3.10",
            (Runtime::Python, Os::Windows) => "3.13",
            (Runtime::Node, _) => "22.12",
            _ => return None,
        };
        Some(Version::find_in(version))
    }

    fn has_git_bash(&self) -> bool {
        self.system == System::Windows
    }

    fn sh(&self) -> ShImplementation {
        ShImplementation::default_for(self.os())
    }

    fn splits_unquoted(&self, _folder: &str) -> bool {
        true
    }

    fn local_path(&self, _absolute: &str) -> Option<PathBuf> {
        None
    }

    fn launcher_path(&self) -> Option<PathBuf> {
        None
    }

    fn launcher_health(&self) -> LauncherHealth {
        LauncherHealth::Missing
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lists_are_sorted_for_their_search() {
        for list in [
            EVERYWHERE,
            UNIX,
            GNU,
            LINUX,
            MACOS,
            GIT_FOR_WINDOWS,
            WINDOWS,
            POWERSHELL,
        ] {
            assert!(list.is_sorted(), "{list:?}");
        }
        assert!(MACOS_BIN.is_sorted() && MACOS_USR_SBIN.is_sorted());
    }

    #[test]
    fn macos_has_each_program_in_one_folder_and_linux_in_both() {
        let has = |system, path| {
            DescribedMachine {
                system,
                is_explicit: true,
            }
            .program_status(path, None)
                == ProgramStatus::Works
        };
        for (there, not_there) in [
            ("/bin/cat", "/usr/bin/cat"),
            ("/usr/bin/sed", "/bin/sed"),
            ("/usr/bin/env", "/bin/env"),
        ] {
            assert!(
                has(System::Macos, there) && !has(System::Macos, not_there),
                "{there}"
            );
            assert!(
                has(System::Linux, there) && has(System::Linux, not_there),
                "{there}"
            );
        }
    }
}
