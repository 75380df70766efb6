//! Tells what becomes of a file when somebody else checks its repository out: `.gitignore` and `.gitattributes`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use hookwright_syntax::encoding::Encoding;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::ReadError;
use super::files::Files;
use super::memory_budget::{Cached, fits_in_budget};

pub const GITATTRIBUTES: &str = ".gitattributes";
pub const GITIGNORE: &str = ".gitignore";
const MAX_PATTERN_BYTES: usize = 4 << 10;
/// For one list once it is compiled. The longest real ones take a tenth of this.
const MAX_COMPILED_BYTES: usize = 24 << 20;

impl Files {
    /// The top of the git work tree that holds a file.
    pub fn repository_root(&self, file: &Path) -> Option<PathBuf> {
        Some(
            self.git_index_above(&self.cached_real_path(file))?
                .root()
                .to_owned(),
        )
    }

    /// The mode that git has for a file that it tracks.
    pub fn tracked_mode(&self, file: &Path) -> Option<u32> {
        let real = self.real_path(file);
        self.git_index_above(&real)?.mode(&real)
    }

    /// The `.gitignore` that keeps a file out of its repository.
    pub fn ignored_by(&self, file: &Path) -> Option<PathBuf> {
        let real = self.cached_real_path(file);
        let folders = self.folders_from_repository_root(&real);
        if folders.is_empty() || self.is_tracked(file) {
            return None;
        }
        let lists: Vec<_> = folders
            .iter()
            .map(|folder| self.read_gitignore(folder).ok())
            .collect();
        // Nothing inside an ignored folder can be taken back, so the outermost path decides first.
        let paths = folders
            .iter()
            .skip(1)
            .map(|folder| (folder.as_path(), true))
            .chain([(&*real, false)]);
        paths.enumerate().find_map(|(depth, (path, is_folder))| {
            let mut matches = lists
                .iter()
                .take(depth + 1)
                .flatten()
                .rev()
                .map(|list| (list, list.matched(path, is_folder)));
            let (list, matched) = matches.find(|(_, matched)| !matched.is_none())?;
            matched.is_ignore().then(|| list.path().join(GITIGNORE))
        })
    }

    /// The patterns in a folder's `.gitignore`.
    pub fn read_gitignore(&self, folder: &Path) -> Result<Rc<Gitignore>, ReadError> {
        if let Some(cached) = self
            .gitignores
            .borrow()
            .get(folder.as_os_str())
            .and_then(Cached::get)
        {
            return Ok(cached);
        }
        let bytes = self.read(&folder.join(GITIGNORE))?;
        let text = Encoding::detect(&bytes).decode(&bytes).0;
        let size = text.lines().map(compiled_size).sum();
        if size > MAX_COMPILED_BYTES {
            return Err(ReadError::TooManyPatterns);
        }
        if !fits_in_budget(size) {
            return Err(ReadError::OverBudget);
        }
        let list = Rc::new(build_matcher(folder, text.lines()));
        self.gitignores
            .borrow_mut()
            .insert(folder.into(), Cached::new(&list, size));
        Ok(list)
    }

    /// Whether `.gitattributes` keeps git on Windows from giving a file CRLF line ends.
    pub fn has_pinned_line_ends(&self, file: &Path) -> bool {
        let real = self.real_path(file);
        let mut is_binary = false;
        let mut has_lf = false;
        for folder in self.folders_from_repository_root(&real) {
            for line in self
                .read_text_or_empty(&folder, GITATTRIBUTES)
                .lines()
                .map(str::trim)
            {
                let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
                let Some((pattern, attributes)) = quoted.or_else(|| line.split_once([' ', '\t']))
                else {
                    continue;
                };
                let affects_line_ends = ["text", "eol", "binary", "crlf"]
                    .iter()
                    .any(|word| attributes.contains(word));
                if !affects_line_ends
                    || pattern.len() > MAX_PATTERN_BYTES
                    || !build_matcher(&folder, [pattern])
                        .matched(&real, false)
                        .is_ignore()
                {
                    continue;
                }
                for attribute in attributes.split_whitespace() {
                    match attribute {
                        "-text" | "binary" | "-crlf" => is_binary = true,
                        "text" | "text=auto" | "!text" => is_binary = false,
                        "eol=lf" | "crlf=input" => has_lf = true,
                        "eol=crlf" | "-eol" | "!eol" => has_lf = false,
                        _ => {}
                    }
                }
            }
        }
        is_binary || has_lf
    }

    /// From the top of the repository down to the file's own folder.
    fn folders_from_repository_root(&self, real: &Path) -> Vec<PathBuf> {
        let Some(top) = self.repository_root(real) else {
            return Vec::new();
        };
        let mut folders: Vec<_> = real
            .ancestors()
            .skip(1)
            .take_while(|ancestor| ancestor.starts_with(&top))
            .map(Path::to_owned)
            .collect();
        folders.reverse();
        folders
    }

    fn read_text_or_empty(&self, folder: &Path, name: &str) -> String {
        self.read(&folder.join(name))
            .map(|bytes| Encoding::detect(&bytes).decode(&bytes).0)
            .unwrap_or_default()
    }
}

/// git passes over a pattern that it cannot read, and so does this.
fn build_matcher<'a>(folder: &Path, patterns: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for pattern in patterns {
        let _ = builder.add_line(None, &with_literal_braces(pattern));
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// About how many bytes a compiled pattern takes. A pattern with a wildcard may become a regular expression.
fn compiled_size(pattern: &str) -> usize {
    match pattern {
        _ if pattern.is_empty() || pattern.starts_with('#') => 0,
        _ if pattern.contains(['*', '?', '[']) => 2_000 + 400 * pattern.len(),
        _ => 500 + 40 * pattern.len(),
    }
}

/// To git a brace is a character like any other. The matcher would read `{a,b}` as a choice.
fn with_literal_braces(pattern: &str) -> String {
    let mut escaped = String::new();
    let mut is_escaped = false;
    let mut is_in_class = false;
    for c in pattern.chars() {
        match c {
            _ if is_escaped => {}
            '[' => is_in_class = true,
            ']' => is_in_class = false,
            '{' | '}' if !is_in_class => escaped.push('\\'),
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
        escaped.push(c);
    }
    escaped
}
