//! Starts a file that a hook names directly: by its shebang, else by its extension.

use std::ffi::OsString;
use std::path::Path;

use hookwright_protocol::{Dialect, Runtime, program_name};

use super::error::PlanError;
use super::plan::Planner;
use crate::process::ProcessSpec;
use crate::runtime::{Shebang, may_execute, read_head};

const POWERSHELL_FILE_FLAGS: [&str; 6] = [
    "-NoLogo",
    "-NoProfile",
    "-NonInteractive",
    "-ExecutionPolicy",
    "Bypass",
    "-File",
];

impl Planner<'_> {
    pub(super) fn plan_file(
        &mut self,
        file: &Path,
        args: &[OsString],
    ) -> Result<ProcessSpec, PlanError> {
        if file.is_dir() {
            return Err(PlanError::IsFolder(file.to_owned()));
        }
        let extension = file
            .extension()
            .unwrap_or_default()
            .to_string_lossy()
            .to_ascii_lowercase();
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
            return Ok(ProcessSpec {
                args: args.to_vec(),
                ..ProcessSpec::new(file, self.environment().clone())
            });
        };
        let first_line = head.split(|byte| *byte == b'\n').next().unwrap_or_default();
        let first_line = String::from_utf8_lossy(first_line);
        let is_executable = !self.on_windows() && may_execute(file);
        let mut words = vec![OsString::from(file)];
        words.extend_from_slice(args);
        let Some((shebang, variables)) = Shebang::parse_with_variables(&head) else {
            // A file that is both a batch file and a shell script starts with a label.
            if is_batch && !head.starts_with(b":") {
                return Err(PlanError::WindowsOnly(file.to_owned()));
            }
            let interpreter = self.interpreter_for_extension(&extension, is_executable);
            if !is_executable {
                self.refuse_windows_line_ends(file, interpreter, &first_line)?;
            }
            if extension == "ps1" {
                words.splice(..0, POWERSHELL_FILE_FLAGS.map(OsString::from));
            }
            return self.plan_default_interpreter(interpreter, words, file);
        };
        self.refuse_windows_line_ends(file, &shebang.program, &first_line)?;
        let is_for_powershell =
            extension == "ps1" && Runtime::from_program(&shebang.program) == Some(Runtime::Pwsh);
        let system_can_start = is_executable
            && !is_for_powershell
            && kernel_parses_shebang_alike(&first_line, &shebang);
        let direct = ProcessSpec {
            args: args.to_vec(),
            ..ProcessSpec::new(file, self.environment().clone())
        };
        // Only `env` itself can expand a variable in the line, or search the folders that `-P` names.
        if system_can_start
            && shebang.via_env
            && (first_line.contains('$') || first_line.contains(" -P"))
        {
            return Ok(direct);
        }
        for (name, value) in &variables {
            self.finder.environment_mut().set(name, value);
        }
        if is_for_powershell {
            words.splice(..0, POWERSHELL_FILE_FLAGS.map(OsString::from));
        } else {
            words.splice(..0, shebang.args.iter().map(OsString::from));
        }
        let spec = self.plan_interpreter(&shebang.program, words, Some(file))?;
        let has_own_interpreter = spec.arg0.is_some();
        Ok(if system_can_start && has_own_interpreter {
            direct
        } else {
            spec
        })
    }

    /// Refuses a shell script with CRLF line ends outside Windows. Its shell would fail with exit 2, which blocks.
    fn refuse_windows_line_ends(
        &self,
        file: &Path,
        interpreter: &str,
        first_line: &str,
    ) -> Result<(), PlanError> {
        let is_shell = matches!(&*program_name(interpreter), "sh" | "bash" | "dash" | "zsh");
        if is_shell && !self.on_windows() && first_line.ends_with('\r') {
            return Err(PlanError::WindowsLineEnds(file.to_owned()));
        }
        Ok(())
    }

    fn interpreter_for_extension(&self, extension: &str, is_executable: bool) -> &'static str {
        match extension {
            // `py -3` is also the first candidate, so this leaves the usual order as it is.
            "py" | "pyw" | "pyz" => "py",
            "js" | "mjs" | "cjs" | "ts" | "mts" => "node",
            "ps1" => "pwsh",
            "pl" => "perl",
            "rb" => "ruby",
            // A shell runs such a file itself.
            _ if is_executable && self.hook.dialect == Some(Dialect::Sh) => "/bin/sh",
            "bash" => "bash",
            _ if self.hook.dialect == Some(Dialect::Sh) && !matches!(extension, "sh" | "cmd") => {
                "sh"
            }
            _ if self.has_bash() => "bash",
            _ => "sh",
        }
    }
}

/// PowerShell's scripts are often UTF-16 and Python's can be archives, so a zero byte does not rule those out.
fn is_script(head: &[u8], extension: &str) -> bool {
    head.starts_with(b"#!") || !head.contains(&0) || matches!(extension, "ps1" | "pyz")
}

/// Whether the system makes of this first line what the launcher does. It is less forgiving: it knows no BOM or
/// carriage return, looks no name up on PATH, and passes all that follows the interpreter as one argument.
fn kernel_parses_shebang_alike(first_line: &str, shebang: &Shebang) -> bool {
    let Some(line) = first_line.strip_prefix("#!") else {
        return false;
    };
    let words: Vec<_> = line.split_ascii_whitespace().collect();
    let is_split_by_env =
        shebang.via_env && words.get(1).is_some_and(|word| word.starts_with("-S"));
    !line.contains('\r')
        && line.len() < 250
        && words
            .first()
            .is_some_and(|program| program.contains('/') && may_execute(program.as_ref()))
        && (words.len() <= 2 || is_split_by_env)
}
