//! The programs that whoever works on a project must have, going by its lock files.

use std::path::Path;

use hookwright_core::fs::Files;

use crate::config::Requirement;

const PROGRAMS_BY_LOCK_FILE: [(&str, &[&str]); 15] = [
    ("bun.lock", &["bun"]),
    ("bun.lockb", &["bun"]),
    ("Cargo.lock", &["cargo"]),
    ("composer.lock", &["composer", "php"]),
    ("deno.lock", &["deno"]),
    ("Gemfile.lock", &["bundle", "ruby"]),
    ("go.sum", &["go", "gofmt"]),
    ("mise.lock", &["mise"]),
    ("pdm.lock", &["pdm"]),
    ("Pipfile.lock", &["pipenv"]),
    ("pixi.lock", &["pixi"]),
    ("pnpm-lock.yaml", &["pnpm"]),
    ("poetry.lock", &["poetry"]),
    ("uv.lock", &["uv"]),
    ("yarn.lock", &["yarn"]),
];

/// Looks in the project's folder and, inside a repository, in those above it: a workspace has one lock file.
pub(super) fn locked_programs(project: &Path, files: &Files) -> Vec<Requirement> {
    let top = project
        .ancestors()
        .position(|folder| files.exists(&folder.join(".git")));
    let mut programs = Vec::new();
    for folder in project.ancestors().take(top.unwrap_or(0) + 1) {
        for (lock_file, names) in PROGRAMS_BY_LOCK_FILE {
            if files.is_file(&folder.join(lock_file)) {
                programs.extend(names.iter().flat_map(|name| name.parse::<Requirement>()));
            }
        }
    }
    programs
}
