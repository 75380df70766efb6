//! A process to start, as a value.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use hookwright_protocol::{Os, posix_quote, program_name};

use super::system;
use crate::environment::Environment;

/// Git Bash parses its command line by rules of its own, which damage quotes, globs and backslashes.
/// A variable arrives whole.
const TEXT_VARIABLE: &str = "HOOKWRIGHT_TEXT";
const EVAL_ARGS: [&str; 2] = ["-c", "eval \"unset HOOKWRIGHT_TEXT; $HOOKWRIGHT_TEXT\""];

/// A program with its arguments and all of its variables.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProcessSpec {
    pub program: PathBuf,
    /// What the program is told that it was called, where that is not its path. Some print it, or go by it.
    pub arg0: Option<OsString>,
    pub args: Vec<OsString>,
    /// The end of the command line, which cmd.exe must get without quoting.
    pub raw_args: Option<String>,
    pub environment: Environment,
}

impl ProcessSpec {
    pub fn new(program: impl Into<PathBuf>, mut environment: Environment) -> ProcessSpec {
        let program = program.into();
        if environment.os() == Os::Windows
            && program_name(&program.to_string_lossy()) == "powershell"
        {
            drop_powershell_7_modules(&mut environment);
        }
        ProcessSpec {
            program,
            arg0: None,
            args: Vec::new(),
            raw_args: None,
            environment,
        }
    }

    pub fn push_args(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) {
        self.args
            .extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
    }

    /// Makes Git Bash run `text`.
    pub(crate) fn eval_through_variable(&mut self, text: &str) {
        self.environment.set(TEXT_VARIABLE, text);
        self.args = EVAL_ARGS.map(OsString::from).into();
    }

    /// Sends arguments that Git Bash would damage through a variable. Other programs are left as they are.
    pub fn protect_args_from_git_bash(&mut self) {
        let is_bash = matches!(
            &*program_name(&self.program.to_string_lossy()),
            "bash" | "sh"
        );
        if self.environment.os() != Os::Windows || !is_bash {
            return;
        }
        let args: Vec<_> = self.args.iter().map(|arg| arg.to_string_lossy()).collect();
        let is_safe = |c: char| c.is_alphanumeric() || " /\\:._-=,+".contains(c);
        if args
            .iter()
            .any(|arg| !arg.chars().all(is_safe) || arg.contains(r"\\") || arg.ends_with('\\'))
        {
            // Its parser drops a bare carriage return, even between quotes.
            let words: Vec<_> = args
                .iter()
                .map(|arg| posix_quote(arg).replace('\r', r"'$'\r''"))
                .collect();
            self.eval_through_variable(&format!("exec \"$BASH\" {}", words.join(" ")));
        }
    }

    pub fn to_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .args(&self.args)
            .env_clear()
            .envs(self.environment.variables());
        #[cfg(unix)]
        if let Some(name) = &self.arg0 {
            std::os::unix::process::CommandExt::arg0(&mut command, name);
        }
        if let Some(text) = &self.raw_args {
            system::append_verbatim(&mut command, text);
        }
        command
    }
}

/// Takes PowerShell 7's folders off `PSModulePath`, as version 7 does when it starts 5.1 itself. With them, 5.1
/// finds modules that it cannot load, and loses commands such as `Get-FileHash`.
fn drop_powershell_7_modules(environment: &mut Environment) {
    let Some(path) = environment.var_str("PSModulePath") else {
        return;
    };
    let is_of_version_7 = |entry: &str| {
        let lower = entry.to_lowercase().replace('/', "\\");
        let Some(owner) = lower.trim_end_matches('\\').strip_suffix(r"\modules") else {
            return false;
        };
        owner.ends_with(r"\powershell")
            || owner.contains(r"\powershell\7")
            || owner.contains(r"\microsoft.powershell")
            || Path::new(entry).with_file_name("pwsh.exe").exists()
    };
    let kept: Vec<_> = path
        .split(';')
        .filter(|entry| !is_of_version_7(entry))
        .collect();
    if kept.is_empty() {
        environment.unset("PSModulePath");
    } else {
        environment.set("PSModulePath", kept.join(";"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_version_5_loses_the_modules_of_version_7() {
        let seven = r"C:\Jo\Documents\PowerShell\Modules;c:\program files\powershell\7\Modules";
        let others = r"D:\Mine;C:\Program Files\WindowsPowerShell\Modules;C:\Win\WindowsPowerShell\v1.0\Modules";
        let all = format!("{seven};{others}");
        let environment = Environment::new(Os::Windows, &[("PSMODULEPATH", &all)]);
        for (program, expected) in [(r"C:\Win\PowerShell.exe", others), (r"C:\7\pwsh.exe", &all)] {
            let spec = ProcessSpec::new(program, environment.clone());
            assert_eq!(spec.environment.var_str("PSModulePath"), Some(expected));
        }
    }
}
