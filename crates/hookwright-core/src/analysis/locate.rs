//! Finds the script or the program that a command names.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_protocol::{Dialect, Os, Runtime, program_name};
use hookwright_run::runtime::Shebang;
use hookwright_syntax::encoding::Encoding;

use super::analyser::Analyser;
use super::argument::Argument;
use super::interpreter::Language;
use super::shell_source::ShellSource;
use super::shell_state::{INHERITED_PATH, ShellState, WorkingDir};
use super::step::{ResolvedProgram, Script, ScriptInvocation};
use crate::fs::{Files, ReadError};
use crate::model::HookInvocation;
use crate::target::ProgramStatus;

/// Whether git has the file as a link, and has checked it out as text that holds the link's target. Git for Windows
/// does that by default.
pub fn is_link_as_text(files: &Files, path: &Path) -> bool {
    const LINK_MODE: u32 = 0o120000;
    files
        .read_whole_or_head(path)
        .is_ok_and(|bytes| !bytes.contains(&b'\n'))
        && files.tracked_mode(path) == Some(LINK_MODE)
}

/// Whether a path is absolute on any system, whichever one this is.
pub(super) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..])
}

impl Analyser<'_> {
    /// Where a path, as this shell would read it, can be looked at.
    pub fn resolve_path(&self, path: &str, shell: &ShellState) -> Option<PathBuf> {
        if self.starts_with_root(path) {
            return Some(path.into());
        }
        if is_absolute(path) {
            return self.target.local_path(path);
        }
        Some(Path::new(&*self.working_folder(shell)?.text).join(path))
    }

    pub fn resolve_script(
        &self,
        arguments: &[Argument],
        argument_index: usize,
        invocation: ScriptInvocation,
        language: Option<Language>,
        shell: &ShellState,
    ) -> Option<Script> {
        let argument = arguments.get(argument_index)?;
        let is_pattern = |path: &&str| {
            path.contains(['*', '?'])
                || path.contains("{}")
                || path.is_empty()
                || path.starts_with("/dev/")
        };
        let guess = if invocation == ScriptInvocation::Sourced {
            self.guess_sibling_script(argument, shell)
        } else {
            None
        };
        let intended = argument
            .intended_value
            .as_deref()
            .or(guess.as_deref())
            .filter(|path| !is_pattern(path))?;
        let as_given = argument
            .text()
            .and_then(|text| self.resolve_path(text, shell))
            .filter(|path| self.files.exists(path));
        let mut path = as_given.or_else(|| self.resolve_path(intended, shell))?;
        if !self.files.exists(&path) {
            let implied_extensions = match (invocation, language) {
                (ScriptInvocation::Direct, _) if self.target.os() == Os::Windows => {
                    [".exe"].as_slice()
                }
                (_, Some(Language::Node)) => &[".js"],
                _ => &[],
            };
            let mut with_extension = implied_extensions
                .iter()
                .map(|extension| PathBuf::from(format!("{}{extension}", path.display())));
            path = with_extension
                .find(|path| self.files.exists(path))
                .unwrap_or(path);
        }
        // With no shell, Windows takes `tool.exe` even where `tool` exists.
        let program = || path.with_added_extension("exe");
        if invocation == ScriptInvocation::Direct
            && self.target.os() == Os::Windows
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
        let is_checked_for = self.checked_for.iter().flatten().any(|tested| {
            intended.strip_prefix(tested.as_str()).is_some_and(|rest| {
                rest.is_empty() || (rest.starts_with('/') && !self.files.exists(Path::new(tested)))
            })
        });
        let relative_path = (!is_absolute(intended) && shell.working_dir == WorkingDir::Session)
            .then(|| intended.to_owned());
        Some(Script {
            argument_index,
            path,
            relative_path,
            invocation,
            language,
            bytes,
            shebang,
            is_checked_for,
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
            .then(|| HookInvocation::with_forward_slashes(&path, self.target.os()))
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
            Encoding::detect(bytes) == Encoding::Utf8
                && bytes.iter().take(512).any(|byte| *byte == 0)
        };
        match (shebang, Language::from_extension(path)) {
            (Some(shebang), _) => {
                Language::from_program(&shebang.program).unwrap_or(Language::Other)
            }
            _ if bytes.is_some_and(is_binary) => Language::Binary,
            (_, Some(Language::Shell(Dialect::Cmd))) if self.target.os() == Os::Windows => {
                Language::Shell(Dialect::Cmd)
            }
            (_, None | Some(Language::Shell(Dialect::Bash | Dialect::Cmd))) => {
                match shell.text.dialect {
                    Some(Dialect::Sh) => Language::Shell(Dialect::Sh),
                    _ => Language::Shell(Dialect::Bash),
                }
            }
            (_, Some(language)) => language,
        }
    }

    /// Looks a program up as this shell would, with the `PATH` that the hook has set so far.
    pub fn resolve_program(
        &self,
        name: &str,
        is_shebang: bool,
        shell: &ShellState,
    ) -> ResolvedProgram {
        let keys = || [Some(name.into()), Some(program_name(name).into()), None];
        let is_checked_for =
            !self.checked_for.is_empty() && keys().iter().any(|key| self.checked_for.contains(key));
        let search_path = shell
            .variables
            .get("PATH")
            .cloned()
            .flatten()
            .map(|path| path.text);
        let in_folder = |folder: &str| {
            self.resolve_path(folder, shell)
                .is_some_and(|folder| self.files.is_file(&folder.join(name)))
        };
        // A shell that the host did not start itself can hand a function down.
        let is_function = shell.text.is_posix()
            && !is_shebang
            && self
                .target
                .variable(&format!("BASH_FUNC_{name}%%"))
                .is_some();
        let is_path_unknown = search_path.is_none();
        let status = match search_path {
            _ if is_function => ProgramStatus::Unknown,
            _ if is_absolute(name) => self.target.program_status(name, shell.text.dialect),
            Some(path)
                if path
                    .split(':')
                    .filter(|folder| *folder != INHERITED_PATH)
                    .any(in_folder) =>
            {
                ProgramStatus::Works
            }
            Some(path) if path.contains(INHERITED_PATH) => {
                match self.target.program_status(name, shell.text.dialect) {
                    ProgramStatus::Absent | ProgramStatus::OffPath(_)
                        if shell.has_unknown_definitions =>
                    {
                        ProgramStatus::Unknown
                    }
                    status => status,
                }
            }
            _ => ProgramStatus::Unknown,
        };
        ResolvedProgram {
            name: name.into(),
            runtime: Runtime::from_program(name),
            status,
            is_shebang,
            is_checked_for,
            is_path_unknown,
        }
    }
}
