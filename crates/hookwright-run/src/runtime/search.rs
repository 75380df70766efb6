//! Finds programs by name without starting any.

use std::path::{Path, PathBuf};

use hookwright_protocol::Os;
use hookwright_protocol::keys::variable::GIT_BASH_PATH;

use super::finder::RuntimeFinder;
use super::install_folders;
use crate::files::{git_bash_to_windows_path, is_program, real_path};
use crate::state::StateDir;

/// Each build of Git for Windows keeps its native programs in one of these.
pub const GIT_FOR_WINDOWS_PREFIXES: [&str; 4] = ["ucrt64", "mingw64", "clangarm64", "mingw32"];

impl RuntimeFinder {
    /// What a shell would find for `name` in the absolute entries of PATH.
    pub fn on_path(&self, name: &str) -> Option<PathBuf> {
        self.search(&self.environment().path_entries(), name).next()
    }

    /// Every program of this name in the absolute entries of PATH, in their order.
    pub fn all_on_path(&self, name: &str) -> std::vec::IntoIter<PathBuf> {
        let found: Vec<_> = self
            .search(&self.environment().path_entries(), name)
            .collect();
        found.into_iter()
    }

    /// The folders of PATH that belong to the user, and not to a project, a plugin or a virtual environment.
    pub fn lasting_path_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for entry in self.environment().path_entries() {
            // fnm gives each terminal a link of its own, which does not outlast it.
            let folder = real_path(&entry);
            let is_virtual = folder.with_file_name("pyvenv.cfg").exists();
            let is_lasting = entry.is_absolute() && folder.is_dir() && !is_virtual;
            if is_lasting && self.is_trusted(&entry.join("program")) && !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders
    }

    /// `name` on PATH, or else under a version manager, in a known install folder or among Git's tools.
    pub fn locate(&self, name: &str) -> Option<PathBuf> {
        self.on_path(name)
            .or_else(|| self.search(self.install_folders(), name).next())
            .or_else(|| self.search(&self.git_bash_path(), name).next())
    }

    /// Git Bash as Claude Code finds it: by its variable, in Program Files, or beside a `git.exe` on PATH.
    pub fn git_bash(&self) -> Option<PathBuf> {
        let environment = self.environment();
        if environment.os() != Os::Windows {
            return None;
        }
        let bash_of = |git: &Path| git.join("bin").join("bash.exe");
        let configured = environment.var(GIT_BASH_PATH).map(PathBuf::from);
        let installed = [
            ("ProgramFiles", r"C:\Program Files"),
            ("ProgramFiles(x86)", r"C:\Program Files (x86)"),
        ]
        .map(|(name, default)| {
            bash_of(&Path::new(environment.var_str(name).unwrap_or(default)).join("Git"))
        });
        let usable = |bash: &PathBuf| is_program(bash) && self.is_trusted(bash);
        configured
            .into_iter()
            .chain(installed)
            .find(usable)
            .or_else(|| {
                // git.exe lies in Git\cmd, Git\bin or a folder such as Git\mingw64\bin.
                self.on_path("git")?
                    .ancestors()
                    .skip(2)
                    .take(2)
                    .map(bash_of)
                    .find(usable)
            })
    }

    /// Git's own folders, which Git Bash puts ahead of PATH, with `grep`, `sed` and the like.
    pub fn git_tool_folders(&self) -> Vec<PathBuf> {
        let bash = self.git_bash();
        let Some(git) = bash.as_deref().and_then(|bash| bash.ancestors().nth(2)) else {
            return Vec::new();
        };
        let folders = GIT_FOR_WINDOWS_PREFIXES
            .iter()
            .chain(&["usr"])
            .map(|part| git.join(part).join("bin"));
        folders.filter(|folder| folder.is_dir()).collect()
    }

    /// All that Git Bash puts ahead of PATH: Git's own folders, and then `~/bin`.
    pub fn git_bash_path(&self) -> Vec<PathBuf> {
        let mut folders = self.git_tool_folders();
        if !folders.is_empty()
            && let Some(home) = self.environment().shell_home()
        {
            let home = home
                .to_str()
                .and_then(git_bash_to_windows_path)
                .map_or(home, PathBuf::from);
            let own_bin = home.join("bin");
            if own_bin.is_dir() {
                folders.push(own_bin);
            }
        }
        folders
    }

    /// The program that `path` names: on Windows, with the extension that it may have left out.
    pub fn program_at(&self, path: &Path) -> Option<PathBuf> {
        if self.environment().os() != Os::Windows {
            return is_program(path).then(|| path.to_owned());
        }
        let listed = self
            .environment()
            .var_str("PATHEXT")
            .unwrap_or(".COM;.EXE;.BAT;.CMD")
            .to_ascii_lowercase();
        let extensions = listed
            .split(';')
            .filter_map(|extension| extension.strip_prefix('.'));
        let completed = extensions.map(|extension| path.with_added_extension(extension));
        // A name with an extension is tried as it is first, and a script that has none comes last.
        let exact = path.extension().map(|_| path.to_owned());
        exact
            .into_iter()
            .chain(completed)
            .chain([path.to_owned()])
            .find(|file| is_program(file))
    }

    /// The program that `path` names to a Unix shell. Git Bash tries the exact name first, then `.exe`, and knows no PATHEXT.
    pub fn program_for_unix_shell(&self, path: &Path) -> Option<PathBuf> {
        if self.environment().os() != Os::Windows {
            return self.program_at(path);
        }
        let names = [path.to_owned(), path.with_added_extension("exe")];
        names
            .into_iter()
            .find(|file| is_program(file))
            .or_else(|| self.program_at(path))
    }

    pub(super) fn search(&self, folders: &[PathBuf], name: &str) -> impl Iterator<Item = PathBuf> {
        let is_bare = !name.is_empty() && !name.contains(['/', '\\']);
        let folders = folders
            .iter()
            .filter(move |folder| is_bare && folder.is_absolute());
        folders
            .filter_map(move |folder| self.program_at(&folder.join(name)))
            .filter(|file| self.is_trusted(file))
    }

    pub(super) fn install_folders(&self) -> &[PathBuf] {
        self.install_folders.get_or_init(|| {
            let mut folders = install_folders::install_folders(self.environment());
            let state = StateDir::locate(self.environment());
            for folder in state.iter().flat_map(StateDir::terminal_folders) {
                if !folders.contains(&folder) {
                    folders.push(folder);
                }
            }
            folders
        })
    }

    /// Whether `file` lies outside the project and the plugins, by its name and by where it leads.
    pub fn is_trusted(&self, file: &Path) -> bool {
        if self.untrusted.is_empty() {
            return file.is_absolute();
        }
        let home = self.environment().home();
        let holds = |folder: &PathBuf, file: &Path| {
            if file.as_os_str().len() < folder.as_os_str().len() {
                return false;
            }
            // A session started in the user's folder does not make every version manager part of the project.
            let holds_home = home.as_ref().is_some_and(|home| home.starts_with(folder));
            if holds_home {
                file.parent() == Some(folder)
            } else {
                file.starts_with(folder)
            }
        };
        let real = real_path(file);
        file.is_absolute()
            && !self
                .untrusted
                .iter()
                .any(|folder| holds(folder, file) || holds(folder, &real))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::environment::Environment;
    use crate::files::set_mode;

    #[test]
    fn git_bash_takes_the_exact_name_where_windows_takes_pathext() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str| folder.path().join(name);
        for name in [
            "guard",
            "guard.cmd",
            "tool.com",
            "tool.exe",
            "a.sh",
            "a.sh.cmd",
        ] {
            std::fs::write(file(name), "")
                .and_then(|()| set_mode(&file(name), 0o755))
                .unwrap();
        }
        let finder = RuntimeFinder::uncached(Environment::new(Os::Windows, &[]), Vec::new());
        for (name, in_git_bash, in_windows) in [
            ("guard", "guard", "guard.cmd"),
            ("tool", "tool.exe", "tool.com"),
            ("a.sh", "a.sh", "a.sh"),
        ] {
            assert_eq!(
                finder.program_for_unix_shell(&file(name)),
                Some(file(in_git_bash))
            );
            assert_eq!(finder.program_at(&file(name)), Some(file(in_windows)));
        }
    }
}
