//! The files with Windows line ends that a hook may use, beyond those that its commands could be resolved to.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use memchr::memmem;

use super::here_document::is_only_in_here_documents;
use crate::analysis::Argument;
use crate::fs::{Files, ReadError};
use crate::model::Owner;
use crate::rules::context::{AnalysedHook, AnalysedStep};

/// How many files and folders are looked at below one folder.
const MAX_ENTRIES: usize = 50_000;
/// How much is converted in one folder. Old and new bytes are all held until they are written.
const MAX_BYTES: usize = 16 << 20;
const SKIPPED_FOLDERS: [&str; 4] = [".git", "node_modules", ".venv", "venv"];
const SHELL_EXTENSIONS: [&str; 4] = ["sh", "bash", "zsh", "ksh"];
/// Files that are scripts if their first line says so.
const SCRIPT_EXTENSIONS: [&str; 10] =
    ["", "py", "js", "mjs", "cjs", "ts", "pl", "rb", "php", "awk"];
/// Files whose readers take either kind of line end, or need Windows' own.
const CRLF_SAFE_EXTENSIONS: [&str; 13] = [
    "json", "md", "toml", "cmd", "bat", "ps1", "psm1", "py", "js", "mjs", "cjs", "ts", "html",
];

/// What Python and JavaScript use to start another program.
const SUBPROCESS_MARKERS: [&str; 4] = ["subprocess", "os.system", "child_process", "Bun.spawn"];

/// Remembers each folder's scripts, since the hooks of one plugin share them.
#[derive(Default)]
pub(super) struct CrlfFileCache(HashMap<PathBuf, Option<Rc<[PathBuf]>>>);

impl CrlfFileCache {
    /// What to convert beside the resolved scripts. `None` when there is no telling.
    pub fn extra_files_to_convert(&mut self, analysed_hook: AnalysedHook) -> Option<Vec<PathBuf>> {
        let mut folders = Vec::from_iter(installed_plugin_root(analysed_hook));
        for analysed in analysed_hook
            .steps()
            .filter(|analysed| unresolved_script_name(*analysed).is_some())
        {
            match folder_to_search(analysed) {
                Some(folder) if !folders.contains(&folder) => folders.push(folder),
                None if analysed.step.text.is_in_script_file()
                    && analysed.step.script.is_none() =>
                {
                    return None;
                }
                _ => {}
            }
        }
        let mut found = Vec::new();
        for script in analysed_hook.steps().flat_map(spelt_out_scripts) {
            // It was not read, so it may use whatever lies beside it.
            let folder = script.parent().filter(|it| !is_wide(analysed_hook, it))?;
            found.extend_from_slice(&self.crlf_files_in(analysed_hook.context.files, folder)?);
        }
        for folder in folders {
            found.extend_from_slice(&self.crlf_files_in(analysed_hook.context.files, folder)?);
        }
        Some(found)
    }

    /// The script with Windows line ends that this step most likely runs, although it could not be resolved.
    pub fn likely_script_run_by(&mut self, analysed: AnalysedStep) -> Option<PathBuf> {
        let files = analysed.context.files;
        let is_shell_script =
            |file: &&PathBuf| SHELL_EXTENSIONS.contains(&&*lowercase_extension(file));
        if let Some(name) = unresolved_script_name(analysed) {
            let candidates = self.crlf_files_in(files, folder_to_search(analysed)?)?;
            return match name {
                Some(name) => candidates.iter().find(|file| file.ends_with(name)).cloned(),
                None => candidates.iter().find(is_shell_script).cloned(),
            };
        }
        if let Some(file) = spelt_out_scripts(analysed).into_iter().next() {
            return Some(file);
        }
        // What Python and JavaScript start is often computed. Code that came through the same checkout and names a
        // script may start it.
        let root = installed_plugin_root(analysed.analysed_hook)?;
        for file in code_given_to(analysed, root) {
            let source = files.read_whole_or_head(&file).unwrap_or_default();
            let starts_programs = SUBPROCESS_MARKERS
                .iter()
                .any(|word| memmem::find(&source, word.as_bytes()).is_some());
            if !has_windows_line_ends(&source) || !(starts_programs || is_shell_script(&&file)) {
                continue;
            }
            let candidates = self.crlf_files_in(files, root)?;
            let mut scripts = candidates.iter().filter(is_shell_script);
            if let Some(script) = scripts.find(|it| **it == file || is_named_in(&source, it)) {
                return Some(script.clone());
            }
        }
        None
    }

    fn crlf_files_in(&mut self, files: &Files, folder: &Path) -> Option<Rc<[PathBuf]>> {
        self.0
            .entry(folder.to_owned())
            .or_insert_with(|| find_files_to_convert(files, folder).map(Rc::from))
            .clone()
    }
}

fn installed_plugin_root(analysed_hook: AnalysedHook<'_>) -> Option<&Path> {
    analysed_hook
        .hook
        .plugin()
        .filter(|plugin| plugin.owner == Owner::Machine)
        .map(|plugin| plugin.root.as_path())
}

/// The plugin, or else the folder of the script in which the step stands, unless that holds much else.
fn folder_to_search(analysed: AnalysedStep<'_>) -> Option<&Path> {
    installed_plugin_root(analysed.analysed_hook).or_else(|| {
        analysed
            .step
            .text
            .file()?
            .parent()
            .filter(|folder| !is_wide(analysed.analysed_hook, folder))
    })
}

fn is_wide(analysed_hook: AnalysedHook, folder: &Path) -> bool {
    let inventory = analysed_hook.context.inventory;
    [&inventory.home, &inventory.project, &inventory.config_dir]
        .iter()
        .any(|wide| wide.starts_with(folder))
}

/// The step's script, unless that is a shell's, and the plugin's files that a runner such as `node run.js hook.js` is
/// given.
fn code_given_to(analysed: AnalysedStep, root: &Path) -> Vec<PathBuf> {
    let step = analysed.step;
    let script = step.script.as_ref();
    let is_code = script.map_or(step.runtime().is_some(), |script| script.text.is_none());
    if !is_code || step.inline_code.is_some() {
        return Vec::new();
    }
    let words = step.arguments.iter().skip(1).filter_map(Argument::text);
    let given = words
        .filter(|word| word.contains('/') && !word.contains(['\n', '(']))
        .map(|word| root.join(word))
        .filter(|file| file.starts_with(root) && analysed.context.files.is_file(file));
    let own = script.map(|script| script.path.clone());
    own.into_iter().chain(given).collect()
}

/// For `sh "$SCRIPT"`, where the command chooses among several paths: those of them that have Windows line ends.
fn spelt_out_scripts(analysed: AnalysedStep) -> Vec<PathBuf> {
    let step = analysed.step;
    let is_shell = matches!(step.name(), "sh" | "bash");
    if !is_shell || step.unresolved_argument.is_none() || unresolved_script_name(analysed).is_some()
    {
        return Vec::new();
    }
    let searches = analysed.analysis.steps[..analysed.index()]
        .iter()
        .filter(|other| Rc::ptr_eq(&other.text, &step.text))
        .filter(|other| matches!(other.name(), "ls" | "[" | "[[" | "test"));
    let words = searches.flat_map(|other| other.arguments.iter().filter_map(Argument::text));
    let has_crlf = |file: &PathBuf| {
        let bytes = analysed.context.files.read(file).unwrap_or_default();
        has_windows_line_ends(&bytes) && !is_only_in_here_documents(&bytes)
    };
    words
        .filter(|word| word.starts_with('/'))
        .filter_map(|word| analysed.context.target.local_path(word))
        .filter(|file| SHELL_EXTENSIONS.contains(&&*lowercase_extension(file)))
        .filter(has_crlf)
        .collect()
}

/// For a step whose script could not be resolved: that script's file name, if its word ends in one.
fn unresolved_script_name(analysed: AnalysedStep<'_>) -> Option<Option<&str>> {
    let word = &analysed.step.arguments[analysed.step.unresolved_argument?].word;
    let name = word
        .parts
        .last()?
        .literal()
        .and_then(|end| Some(end.rsplit_once('/')?.1));
    // A variable alone, as a program or as an interpreter's script, is seldom one of the hook's own files.
    (name.is_some() || matches!(analysed.step.name(), "." | "source")).then_some(name)
}

/// The scripts with Windows line ends, and the lists and settings that those scripts name.
fn find_files_to_convert(files: &Files, folder: &Path) -> Option<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut others = Vec::new();
    let mut sources = Vec::new();
    let mut size = 0;
    for file in all_files(files, folder)? {
        let extension = lowercase_extension(&file);
        let is_shell = SHELL_EXTENSIONS.contains(&&*extension);
        let bytes = if is_shell || SCRIPT_EXTENSIONS.contains(&&*extension) {
            read_within_budget(files, &file)?
        } else {
            Rc::default()
        };
        if !is_shell && !bytes.starts_with(b"#!") {
            if !CRLF_SAFE_EXTENSIONS.contains(&&*extension) {
                others.push(file);
            }
        } else if has_windows_line_ends(&bytes) && !is_only_in_here_documents(&bytes) {
            size += bytes.len();
            found.push(file);
            if is_shell || extension.is_empty() {
                sources.push(bytes);
            }
        }
        if size > MAX_BYTES {
            return None;
        }
    }
    for file in others
        .into_iter()
        .filter(|file| sources.iter().any(|source| is_named_in(source, file)))
    {
        let bytes = read_within_budget(files, &file)?;
        if has_windows_line_ends(&bytes) {
            size += bytes.len();
            found.push(file);
        }
    }
    (size <= MAX_BYTES).then_some(found)
}

/// Empty for what is no script, being huge or unreadable. `None` when there is no memory left to tell.
fn read_within_budget(files: &Files, file: &Path) -> Option<Rc<[u8]>> {
    match files.read(file) {
        Err(ReadError::PastLimit(_)) => None,
        read => Some(read.unwrap_or_default()),
    }
}

/// Links are left out: they may lead out of the folder.
fn all_files(files: &Files, folder: &Path) -> Option<Vec<PathBuf>> {
    let mut found = Vec::new();
    let mut folders = vec![folder.to_owned()];
    let mut entries = 0;
    while let Some(folder) = folders.pop() {
        for entry in files.entries(&folder).unwrap_or_default() {
            entries += 1;
            let path = folder.join(&entry.name);
            if entries > MAX_ENTRIES {
                return None;
            } else if !entry.is_folder {
                if !path.is_symlink() {
                    found.push(path);
                }
            } else if !SKIPPED_FOLDERS.iter().any(|name| entry.name == *name) {
                folders.push(path);
            }
        }
    }
    Some(found)
}

fn lowercase_extension(file: &Path) -> String {
    file.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase()
}

fn has_windows_line_ends(bytes: &[u8]) -> bool {
    memmem::find(bytes, b"\r\n").is_some() && !bytes.contains(&0)
}

/// Whether the file's name stands in the source as the end of a path.
fn is_named_in(source: &[u8], file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().as_encoded_bytes();
    let continues_a_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    memmem::find_iter(source, name).any(|start| {
        let before = start.checked_sub(1).map(|index| source[index]);
        before.is_some_and(|byte| b"/'\"`".contains(&byte))
            && !source.get(start + name.len()).is_some_and(continues_a_name)
    })
}
