//! Finds the script that a call names, and tells its language.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::{Dialect, Os};
use hookwright_run::runtime::Shebang;

use super::call::is_absolute;
use super::shell_state::{ShellState, WorkingDir};
use super::walk::Analyser;
use super::{Argument, Language, Script, ScriptInvocation, ShellSource};
use crate::fs::{Files, ReadError};
use crate::model::HookInvocation;

/// Whether git has the file as a link, and has checked it out as text that holds the link's target. Git for Windows
/// does that by default.
pub fn is_link_as_text(files: &Files, path: &Path) -> bool {
    const LINK_MODE: u32 = 0o120000;
    files
        .read_whole_or_head(path)
        .is_ok_and(|bytes| !bytes.contains(&b'\n'))
        && files.tracked_mode(path) == Some(LINK_MODE)
}

impl Analyser<'_> {
    /// Where a path, as this shell would read it, can be looked at.
    pub fn resolve_path(&self, path: &str, shell: &ShellState) -> Option<PathBuf> {
        if self
            .analysis
            .launch
            .roots
            .iter()
            .any(|(_, root)| path.starts_with(root))
        {
            return Some(path.into());
        }
        if is_absolute(path) {
            return self.machine.local_path(path);
        }
        Some(Path::new(&*self.working_folder(shell)?.text).join(path))
    }

    pub fn resolve_script(
        &self,
        arguments: &[Argument],
        at: usize,
        start: ScriptInvocation,
        language: Option<Language>,
        shell: &ShellState,
    ) -> Option<Script> {
        let argument = arguments.get(at)?;
        let is_pattern = |path: &&str| {
            path.contains(['*', '?'])
                || path.contains("{}")
                || path.is_empty()
                || path.starts_with("/dev/")
        };
        let guess = if start == ScriptInvocation::Sourced {
            self.guess_sibling_script(argument, shell)
        } else {
            None
        };
        let meant = argument
            .intended_value
            .as_deref()
            .or(guess.as_deref())
            .filter(|path| !is_pattern(path))?;
        let as_given = argument
            .text()
            .and_then(|text| self.resolve_path(text, shell))
            .filter(|path| self.files.exists(path));
        let mut path = as_given.or_else(|| self.resolve_path(meant, shell))?;
        if !self.files.exists(&path) {
            let implied = match (start, language) {
                (ScriptInvocation::Direct, _) if self.machine.os() == Os::Windows => {
                    [".exe"].as_slice()
                }
                (_, Some(Language::Node)) => &[".js"],
                _ => &[],
            };
            let mut with_ending = implied
                .iter()
                .map(|ending| PathBuf::from(format!("{}{ending}", path.display())));
            path = with_ending
                .find(|path| self.files.exists(path))
                .unwrap_or(path);
        }
        // With no shell, Windows takes `tool.exe` even where `tool` exists.
        let program = || path.with_added_extension("exe");
        if start == ScriptInvocation::Direct
            && self.machine.os() == Os::Windows
            && !shell.text.is_posix()
            && self.files.is_file(&program())
        {
            path = program();
        }
        let bytes = match self.files.read_whole_or_head(&path) {
            Ok(bytes) => Some(bytes),
            Err(ReadError::Missing) => None,
            Err(_) if path.is_symlink() && !self.files.exists(&path) => None,
            Err(_) => return None,
        };
        let shebang = bytes.as_deref().and_then(Shebang::parse);
        let language = language.unwrap_or_else(|| {
            self.detect_language(&path, bytes.as_deref(), shebang.as_ref(), shell)
        });
        let is_link_as_text = is_link_as_text(self.files, &path);
        let text = match language {
            _ if is_link_as_text => None,
            Language::Shell(dialect) if language.is_posix() => self
                .files
                .read(&path)
                .ok()
                .map(|whole| Rc::new(ShellSource::from_file(&path, &whole, dialect))),
            _ => None,
        };
        let is_tested = self.checked_for.iter().flatten().any(|tested| {
            meant.strip_prefix(tested.as_str()).is_some_and(|rest| {
                rest.is_empty() || (rest.starts_with('/') && !self.files.exists(Path::new(tested)))
            })
        });
        let relative = (!is_absolute(meant) && shell.working_dir == WorkingDir::Session)
            .then(|| meant.to_owned());
        Some(Script {
            argument_index: at,
            path,
            relative_path: relative,
            invocation: start,
            language,
            bytes,
            shebang,
            is_checked_for: is_tested,
            is_link_as_text,
            text,
        })
    }

    /// `. "$HERE/lib.sh"` with an unknown `HERE` nearly always means the file beside the script, if there is one.
    fn guess_sibling_script(&self, argument: &Argument, shell: &ShellState) -> Option<String> {
        let [_, rest] = &argument.word.parts[..] else {
            return None;
        };
        let path = shell
            .text
            .file()?
            .parent()?
            .join(rest.literal()?.strip_prefix('/')?);
        self.files
            .is_file(&path)
            .then(|| HookInvocation::with_forward_slashes(&path, self.machine.os()))
    }

    /// A file with no shebang is read by the shell that starts it.
    fn detect_language(
        &self,
        path: &Path,
        bytes: Option<&[u8]>,
        shebang: Option<&Shebang>,
        shell: &ShellState,
    ) -> Language {
        let is_binary = |bytes: &[u8]| {
            hookwright_syntax::encoding::Encoding::detect(bytes)
                == hookwright_syntax::encoding::Encoding::Utf8
                && bytes.iter().take(512).any(|byte| *byte == 0)
        };
        match (shebang, Language::from_extension(path)) {
            (Some(shebang), _) => {
                Language::from_program(&shebang.program).unwrap_or(Language::Other)
            }
            _ if bytes.is_some_and(is_binary) => Language::Binary,
            (_, Some(Language::Shell(Dialect::Cmd))) if self.machine.os() == Os::Windows => {
                Language::Shell(Dialect::Cmd)
            }
            (_, None | Some(Language::Shell(Dialect::Bash | Dialect::Cmd))) => Language::Shell(
                shell
                    .text
                    .dialect
                    .filter(|_| shell.text.is_posix())
                    .unwrap_or(Dialect::Bash),
            ),
            (_, Some(language)) => language,
        }
    }
}
