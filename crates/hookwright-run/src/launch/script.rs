//! Starts a file that a hook names directly: by its shebang, else by its extension.

use std::ffi::OsString;
use std::path::Path;

use super::plan::Planner;
use crate::machine::process::Start;
use crate::machine::{Dialect, Runtime, Shebang, base_name, read_head};

const POWERSHELL_FILE: [&str; 6] =
    ["-NoLogo", "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File"];

impl Planner<'_> {
    pub(super) fn file(&mut self, file: &Path, args: &[OsString]) -> Result<Start, String> {
        if file.is_dir() {
            return Err(format!("{} is a folder", file.display()));
        }
        let extension = file.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let is_batch = matches!(extension.as_str(), "cmd" | "bat");
        let head = read_head(file)
            .ok()
            .filter(|head| is_script(head, &extension) && !(is_batch && self.on_windows()));
        let Some(head) = head else {
            // cmd.exe reads a forward slash as the start of an option.
            let file = if self.on_windows() {
                std::path::absolute(file).unwrap_or(file.to_owned())
            } else {
                file.to_owned()
            };
            return Ok(Start { args: args.to_vec(), ..Start::new(file, self.environment().clone()) });
        };
        let (interpreter, mut words) = match Shebang::parse_with_variables(&head) {
            Some((shebang, variables)) => {
                variables.iter().for_each(|(name, value)| self.finder.environment_mut().set(name, value));
                (shebang.program, shebang.args.into_iter().map(OsString::from).collect())
            }
            // A file that is both a batch file and a shell script starts with a label.
            None if is_batch && !head.starts_with(b":") => {
                return Err(format!("{} runs only on Windows", file.display()));
            }
            None => (self.by_extension(&extension).to_owned(), Vec::new()),
        };
        let is_shell = matches!(&*base_name(&interpreter), "sh" | "bash" | "dash" | "zsh");
        if is_shell
            && !self.on_windows()
            && head.split(|byte| *byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r"))
        {
            // The shell would stumble over them with exit 2, which blocks.
            return Err(format!(
                "{} has Windows line ends, which `hookwright patch` repairs",
                file.display()
            ));
        }
        if extension == "ps1" && Runtime::of_program(&interpreter) == Some(Runtime::Pwsh) {
            words = POWERSHELL_FILE.map(OsString::from).into();
        }
        words.push(file.into());
        words.extend_from_slice(args);
        self.interpreter(&interpreter, words, Some(file))
    }

    fn by_extension(&self, extension: &str) -> &'static str {
        match extension {
            // `py -3` is also the first candidate, so this leaves the usual order as it is.
            "py" | "pyw" | "pyz" => "py",
            "js" | "mjs" | "cjs" | "ts" | "mts" => "node",
            "ps1" => "pwsh",
            "pl" => "perl",
            "rb" => "ruby",
            "bash" => "bash",
            _ if self.hook.dialect == Some(Dialect::Sh) && !matches!(extension, "sh" | "cmd") => "sh",
            _ if self.has_bash() => "bash",
            _ => "sh",
        }
    }
}

/// PowerShell's scripts are often UTF-16 and Python's can be archives, so a zero byte does not rule those out.
fn is_script(head: &[u8], extension: &str) -> bool {
    head.starts_with(b"#!") || !head.contains(&0) || matches!(extension, "ps1" | "pyz")
}
