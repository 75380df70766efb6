//! The shell behind each dialect: which program it is, and how it is handed a text.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, Os, Runtime, program_name};

use super::finder::RuntimeFinder;
use super::outcome::RuntimeRequirements;
use super::powershell;
use crate::environment::Environment;
use crate::process::ProcessSpec;

/// A dialect and the program that will run it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shell {
    pub dialect: Dialect,
    pub program: PathBuf,
}

/// Why this machine has no shell for a dialect.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ShellError {
    #[error("no working bash was found on this machine")]
    NoBash,
    #[error("cmd.exe exists only on Windows")]
    CmdOutsideWindows,
}

impl Shell {
    /// The shell that runs `dialect` on this machine.
    pub fn find(dialect: Dialect, finder: &RuntimeFinder) -> Result<Shell, ShellError> {
        let environment = finder.environment();
        let windows = environment.os() == Os::Windows;
        let program = match dialect {
            Dialect::Sh if !windows => "/bin/sh".into(),
            Dialect::Sh | Dialect::Bash => {
                finder
                    .choose_runtime(Runtime::Bash, Some("bash"), RuntimeRequirements::default())
                    .ok_or(ShellError::NoBash)?
                    .program
            }
            Dialect::Pwsh => powershell::choose(environment, powershell::exists).into(),
            Dialect::Cmd if windows => {
                Path::new(environment.var_str("SystemRoot").unwrap_or(r"C:\Windows"))
                    .join(r"System32\cmd.exe")
            }
            Dialect::Cmd => return Err(ShellError::CmdOutsideWindows),
        };
        Ok(Shell { dialect, program })
    }

    /// How to run `text` in this shell.
    pub fn process_spec(&self, text: &str, environment: Environment) -> ProcessSpec {
        let mut spec = ProcessSpec::new(&self.program, environment);
        match self.dialect {
            Dialect::Sh | Dialect::Bash if spec.environment.os() == Os::Windows => {
                spec.eval_through_variable(text)
            }
            // Without `--`, a text that starts with a dash would be read as an option, with exit 2.
            Dialect::Sh | Dialect::Bash if text.starts_with(['-', '+']) => {
                spec.push_args(["-c", "--", text])
            }
            Dialect::Sh | Dialect::Bash => spec.push_args(["-c", text]),
            Dialect::Pwsh => {
                spec.push_args(powershell::FLAGS);
                spec.push_args([powershell::command_argument(text)]);
            }
            Dialect::Cmd => {
                spec.push_args(["/d", "/s", "/c"]);
                spec.raw_args = Some(format!("\"{text}\""));
            }
        }
        spec
    }

    /// Like [`Shell::process_spec`], for a reader that is a program: no colour and no pager.
    pub fn unattended_process_spec(&self, text: &str, mut environment: Environment) -> ProcessSpec {
        environment.set("NO_COLOR", "1");
        environment.set("PAGER", "cat");
        environment.set("GIT_PAGER", "cat");
        if self.dialect == Dialect::Bash {
            environment.set("TERM", "dumb");
        }
        self.process_spec(text, environment)
    }

    /// Says, in words fit for a model's prompt, what runs a command and how to write for it.
    pub fn describe(&self, os: Os) -> String {
        let is_legacy = program_name(&self.program.to_string_lossy()) == "powershell";
        let (name, advice) = match self.dialect {
            Dialect::Sh => (
                "a POSIX shell",
                "Write portable sh syntax: no arrays and no [[ ]].",
            ),
            Dialect::Bash if os == Os::Windows => {
                ("bash", "Write bash syntax, and paths with forward slashes.")
            }
            Dialect::Bash => ("bash", "Write bash syntax."),
            Dialect::Pwsh if is_legacy => (
                "Windows PowerShell 5.1",
                "Write PowerShell syntax: read variables as $env:NAME, and join commands with ; because && and || \
                 do not exist.",
            ),
            Dialect::Pwsh => (
                "PowerShell",
                "Write PowerShell syntax: read variables as $env:NAME, and start a quoted path with &.",
            ),
            Dialect::Cmd => (
                "cmd.exe",
                "Write batch syntax on one line: read variables as %NAME%.",
            ),
        };
        let system = match os {
            Os::Linux => "Linux",
            Os::Macos => "macOS",
            Os::Windows => "Windows",
        };
        format!(
            "Commands run in {name} ({}) on {system}. {advice}",
            self.program.display()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(dialect: Dialect, program: &str) -> Shell {
        Shell {
            dialect,
            program: program.into(),
        }
    }

    #[test]
    fn powershell_gets_four_flags_and_one_argument() {
        let spec = shell(Dialect::Pwsh, "pwsh")
            .process_spec("echo \"a b\"", Environment::new(Os::Windows, &[]));
        assert_eq!(
            spec.args[..4],
            ["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"]
        );
        let [script] = &spec.args[4..] else {
            panic!("{:?}", spec.args)
        };
        let (preamble, _) = script
            .to_str()
            .unwrap()
            .split_once("echo \"a b\"\n")
            .unwrap();
        assert!(preamble.contains("UTF8Encoding"));
    }

    #[test]
    fn only_bash_gets_term() {
        for &dialect in Dialect::ALL {
            let spec =
                shell(dialect, "x").unattended_process_spec("", Environment::new(Os::Windows, &[]));
            let values = ["NO_COLOR", "PAGER", "GIT_PAGER", "TERM"]
                .map(|name| spec.environment.var_str(name));
            let term = (dialect == Dialect::Bash).then_some("dumb");
            assert_eq!(
                values,
                [Some("1"), Some("cat"), Some("cat"), term],
                "{dialect}"
            );
        }
    }

    #[test]
    fn the_description_names_what_really_runs() {
        let seven = shell(Dialect::Pwsh, r"C:\7\pwsh.exe").describe(Os::Windows);
        assert!(
            seven.starts_with(r"Commands run in PowerShell (C:\7\pwsh.exe) on Windows.")
                && !seven.contains("bash")
        );
        assert!(
            shell(Dialect::Pwsh, r"C:\powershell.exe")
                .describe(Os::Windows)
                .contains("5.1")
        );
        assert!(
            shell(Dialect::Bash, "/bin/bash")
                .describe(Os::Macos)
                .contains("bash (/bin/bash) on macOS")
        );
    }
}
