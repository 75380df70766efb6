//! What becomes of a file when somebody else checks its repository out.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::{Encoding, Files, remember};

pub const ATTRIBUTES: &str = ".gitattributes";
pub const IGNORED: &str = ".gitignore";

impl Files {
    /// The top of the git work tree that holds a file.
    pub fn repository(&self, file: &Path) -> Option<PathBuf> {
        Some(self.git_index(self.resolved(file).parent()?)?.root().to_owned())
    }

    /// The mode that git has for a file that it tracks.
    pub fn tracked_mode(&self, file: &Path) -> Option<u32> {
        let real = self.real(file);
        self.git_index(real.parent()?)?.mode(&real)
    }

    /// The `.gitignore` that keeps a file out of its repository.
    pub fn ignored_by(&self, file: &Path) -> Option<PathBuf> {
        let real = self.resolved(file);
        let folders = Some(self.folders_above(&real))
            .filter(|folders| !folders.is_empty() && !self.is_tracked(file))?;
        let lists: Vec<_> = folders.iter().map(|folder| self.ignore_list(folder)).collect();
        // Nothing inside an ignored folder can be taken back, so the outermost path decides first.
        let paths = folders.iter().skip(1).map(|folder| (folder.as_path(), true)).chain([(&*real, false)]);
        paths.enumerate().find_map(|(depth, (path, is_folder))| {
            let mut verdicts = lists
                .iter()
                .take(depth + 1)
                .flatten()
                .rev()
                .map(|list| (list, list.matched(path, is_folder)));
            let (list, verdict) = verdicts.find(|(_, verdict)| !verdict.is_none())?;
            verdict.is_ignore().then(|| list.path().join(IGNORED))
        })
    }

    /// The patterns in a folder's `.gitignore`, if there are any.
    pub fn ignore_list(&self, folder: &Path) -> Option<Rc<Gitignore>> {
        remember(&self.ignore_lists, folder, || {
            Some(self.text(folder, IGNORED))
                .filter(|text| !text.is_empty())
                .map(|text| matcher(folder, text.lines()).into())
        })
    }

    /// Whether `.gitattributes` keeps git on Windows from giving a file CRLF line ends.
    pub fn keeps_line_feeds(&self, file: &Path) -> bool {
        let real = self.real(file);
        let (mut is_binary, mut has_lf) = (false, false);
        for folder in self.folders_above(&real) {
            for line in self.text(&folder, ATTRIBUTES).lines().map(str::trim) {
                let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
                let Some((pattern, attributes)) = quoted.or_else(|| line.split_once([' ', '\t'])) else {
                    continue;
                };
                let is_about_ends =
                    ["text", "eol", "binary", "crlf"].iter().any(|word| attributes.contains(word));
                if !is_about_ends || !matcher(&folder, [pattern]).matched(&real, false).is_ignore() {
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
    fn folders_above(&self, real: &Path) -> Vec<PathBuf> {
        let Some(top) = self.repository(real) else { return Vec::new() };
        let mut folders: Vec<_> =
            real.ancestors().skip(1).take_while(|up| up.starts_with(&top)).map(Path::to_owned).collect();
        folders.reverse();
        folders
    }

    fn text(&self, folder: &Path, name: &str) -> String {
        self.read(&folder.join(name)).map(|bytes| Encoding::of(&bytes).decode(&bytes).0).unwrap_or_default()
    }
}

/// git passes over a pattern that it cannot read, and so does this.
fn matcher<'a>(folder: &Path, patterns: impl IntoIterator<Item = &'a str>) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for pattern in patterns {
        let _ = builder.add_line(None, pattern);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
