//! Finds the file that a path really names, however the model spelt it.

use std::fs;
use std::path::{Component, Path, PathBuf};

use hookwright_protocol::Os;
use hookwright_run::runtime::git_bash_to_windows_path;

/// As many links as Linux follows.
const MAX_SYMLINKS: u32 = 40;

/// The folders that paths are relative to.
pub(super) struct PathContext {
    pub os: Os,
    pub home: PathBuf,
    pub project: PathBuf,
    pub worktree: Option<PathBuf>,
    /// The agent's working directory.
    pub working_dir: PathBuf,
}

/// Every file that a host could take a path for. One host drops `link/..` as text, and another asks the system.
pub(super) struct WriteTarget {
    /// With links left as they are.
    pub lexical: Vec<PathBuf>,
    pub canonical: Vec<PathBuf>,
}

impl PathContext {
    /// The folders to which the policy's patterns apply.
    pub(super) fn roots(&self) -> Vec<PathBuf> {
        [&self.project]
            .into_iter()
            .chain(&self.worktree)
            .map(|root| resolve_symlinks(root))
            .collect()
    }

    pub(super) fn absolute(&self, path: &str, from: &Path) -> PathBuf {
        let path = if self.os == Os::Windows {
            normalise_windows_path(path)
        } else {
            path.to_owned()
        };
        match path.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                self.home.join(rest.trim_start_matches('/'))
            }
            _ => {
                let joined = from.join(&path);
                if joined.is_absolute() {
                    joined
                } else {
                    // On Windows, a path such as `C:a` is still relative after the join.
                    std::path::absolute(&path).unwrap_or_default()
                }
            }
        }
    }

    pub(super) fn resolve(&self, path: &str) -> WriteTarget {
        let mut candidates = vec![
            self.absolute(path, &self.working_dir),
            self.absolute(path.trim(), &self.working_dir),
        ];
        candidates.dedup();
        // Not every host expands `~`, and for one that does not, `~/../a` is `a`.
        if path.starts_with('~') && path.contains("..") {
            candidates.push(self.working_dir.join(path));
        }
        let in_real_project = |path: PathBuf| match path.strip_prefix(&self.project) {
            Ok(rest) => resolve_symlinks(&self.project).join(rest),
            Err(_) => path,
        };
        let lexical: Vec<_> = candidates
            .iter()
            .map(|path| in_real_project(normalise_lexically(path)))
            .collect();
        let mut canonical: Vec<_> = lexical
            .iter()
            .chain(&candidates)
            .map(|path| resolve_symlinks(path))
            .collect();
        canonical.dedup();
        WriteTarget { lexical, canonical }
    }

    /// The target for a message: relative to the project, and with where it leads if that is elsewhere.
    pub(super) fn display_target(&self, target: &WriteTarget) -> String {
        let project = resolve_symlinks(&self.project);
        let short = |path: &PathBuf| {
            path.strip_prefix(&project)
                .unwrap_or(path)
                .display()
                .to_string()
        };
        let lexical = target.lexical.first().map(short).unwrap_or_default();
        match target
            .canonical
            .iter()
            .map(short)
            .find(|canonical| *canonical != lexical)
        {
            Some(canonical) => format!("`{lexical}` (really `{canonical}`)"),
            None => format!("`{lexical}`"),
        }
    }
}

impl WriteTarget {
    pub(super) fn is_within(&self, other: &WriteTarget, os: Os) -> bool {
        self.canonical.iter().any(|own| {
            other
                .canonical
                .iter()
                .any(|other| relative_to(own, other, os).is_some())
        })
    }
}

/// `path` with `.` and `..` taken out as text.
pub(super) fn normalise_lexically(path: &Path) -> PathBuf {
    let mut normalised = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normalised.pop()),
            other => normalised.push(other),
        }
    }
    normalised
}

/// `path` with links and short names resolved, even if it does not exist yet or ends in a dangling link.
pub(super) fn resolve_symlinks(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| follow_symlinks(path, &mut { MAX_SYMLINKS }))
}

fn follow_symlinks(path: &Path, links_left: &mut u32) -> PathBuf {
    let mut reached = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(reached.pop()),
            Component::Normal(name) => {
                let next = reached.join(name);
                reached =
                    dunce::canonicalize(&next).unwrap_or_else(|_| match fs::read_link(&next) {
                        Ok(target) if *links_left > 0 => {
                            *links_left -= 1;
                            follow_symlinks(&reached.join(target), links_left)
                        }
                        _ => next,
                    });
            }
            other => reached.push(other),
        }
    }
    reached
}

/// The part of `path` below `folder`, in comparable form: empty if they are the same, `None` if it is elsewhere.
pub(super) fn relative_to(path: &Path, folder: &Path, os: Os) -> Option<String> {
    let text = |path: &Path| {
        let path = path.to_string_lossy();
        fold_case(
            &if os == Os::Windows {
                normalise_windows_path(&path)
            } else {
                path.into_owned()
            },
            os,
        )
    };
    let path = text(path);
    let rest = path.strip_prefix(text(folder).trim_end_matches('/'))?;
    if rest.is_empty() {
        Some(String::new())
    } else {
        rest.strip_prefix('/').map(str::to_owned)
    }
}

/// Windows ignores case, and so does macOS unless the disk was formatted otherwise.
pub(super) fn fold_case(text: &str, os: Os) -> String {
    if os == Os::Linux {
        text.to_owned()
    } else {
        text.to_lowercase()
    }
}

/// With forward slashes, and without what Windows ignores: a device prefix, a stream, and final dots and spaces.
fn normalise_windows_path(path: &str) -> String {
    let slashed = path.replace('\\', "/");
    let plain = match slashed
        .strip_prefix("//?/")
        .or_else(|| slashed.strip_prefix("//./"))
    {
        Some(rest) => rest
            .strip_prefix("UNC/")
            .map_or_else(|| rest.to_owned(), |share| format!("//{share}")),
        None => git_bash_to_windows_path(&slashed).unwrap_or(slashed),
    };
    let (drive, rest) = plain.split_at(if plain.get(1..2) == Some(":") { 2 } else { 0 });
    let names = rest.split('/').map(|name| match name {
        "." | ".." => name,
        _ => name
            .split(':')
            .next()
            .unwrap_or(name)
            .trim_end_matches(['.', ' ']),
    });
    format!("{drive}{}", names.collect::<Vec<_>>().join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_windows_form_of_a_path_names_the_same_file() {
        for path in [
            r"C:\Work\hooks\a.sh",
            "c:/work/HOOKS/A.SH",
            r"\\?\C:\Work\hooks\a.sh",
            "/c/Work/hooks/a.sh",
            r"C:\Work\hooks.\a.sh. ",
            r"C:\Work\hooks\a.sh::$DATA",
        ] {
            let rest = relative_to(Path::new(path), Path::new(r"C:\Work\"), Os::Windows);
            assert_eq!(rest.as_deref(), Some("hooks/a.sh"), "{path}");
        }
        assert_eq!(
            relative_to(
                Path::new(r"C:\Workshop\a"),
                Path::new(r"C:\Work"),
                Os::Windows
            ),
            None
        );
        assert_eq!(
            relative_to(
                Path::new(r"\\?\UNC\s\w\a"),
                Path::new(r"\\s\w"),
                Os::Windows
            )
            .as_deref(),
            Some("a")
        );
    }

    #[test]
    fn case_counts_on_linux_only() {
        assert_eq!(
            relative_to(Path::new("/Work/A"), Path::new("/work"), Os::Linux),
            None
        );
        assert_eq!(
            relative_to(Path::new("/Work/A"), Path::new("/work"), Os::Macos).as_deref(),
            Some("a")
        );
    }
}
