//! Lists the files that might be a runtime, best first.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};

use hookwright_protocol::{Os, Runtime};

use super::candidate::{Candidate, CandidateOrigin};
use super::finder::RuntimeFinder;
use super::powershell;

/// The minor versions of Python 3 that are tried by name, as in `python3.12`.
const PYTHON_MINORS: std::ops::RangeInclusive<u32> = 8..=20;

impl RuntimeFinder {
    /// The files that might be `runtime`, best first. Lazy, so that the usual launch looks no further than the first hit on PATH.
    pub fn candidates(&self, runtime: Runtime) -> impl Iterator<Item = Candidate> {
        let from = move |origin| {
            self.files_from(origin, runtime)
                .map(move |program| Candidate { program, origin })
        };
        let powershells = iter::once_with(move || self.powershell_candidates(runtime)).flatten();
        let later_origins = [
            CandidateOrigin::Git,
            CandidateOrigin::Path,
            CandidateOrigin::InstallFolder,
        ];
        let all = from(CandidateOrigin::Variable)
            .chain(powershells)
            .chain(later_origins.into_iter().flat_map(from));
        let mut seen = HashSet::new();
        all.filter(move |candidate| seen.insert(candidate.program.clone()))
    }

    /// PowerShell has an order of its own, in which its install folder comes before PATH.
    fn powershell_candidates(&self, runtime: Runtime) -> Vec<Candidate> {
        if runtime != Runtime::Pwsh {
            return Vec::new();
        }
        powershell::candidate_paths(self.environment())
            .into_iter()
            .filter(|(path, _)| powershell::exists(path) && self.is_trusted(path.as_ref()))
            .map(|(path, origin)| Candidate {
                program: path.into(),
                origin,
            })
            .collect()
    }

    /// The file that a hook means by `name`. If it works it is kept, ahead of every candidate.
    pub(super) fn resolve_name(&self, runtime: Runtime, name: &str) -> Option<PathBuf> {
        match runtime {
            _ if name.contains(['/', '\\']) => self.program_at(&std::path::absolute(name).ok()?),
            _ if self.configured(runtime).is_some() => None,
            // On Windows a hook's `bash` means Git's, whatever comes first on PATH.
            Runtime::Bash if self.environment().os() == Os::Windows => None,
            // A versioned name such as `python3.12` is also looked for off PATH.
            _ if name.contains('.') => self.locate(name),
            _ => self.on_path(name),
        }
    }

    /// The file that the runtime's variable names.
    pub fn configured(&self, runtime: Runtime) -> Option<PathBuf> {
        let value = self.environment().var(runtime.override_variable())?;
        let found = value
            .to_str()
            .and_then(|name| self.on_path(name))
            .or_else(|| self.program_at(value.as_ref()));
        Some(found.unwrap_or_else(|| value.into()))
    }

    fn files_from(
        &self,
        origin: CandidateOrigin,
        runtime: Runtime,
    ) -> Box<dyn Iterator<Item = PathBuf> + '_> {
        match origin {
            CandidateOrigin::Variable => Box::new(self.configured(runtime).into_iter()),
            CandidateOrigin::Git if runtime == Runtime::Bash => {
                Box::new(self.git_bashes().into_iter())
            }
            CandidateOrigin::Git | CandidateOrigin::Name => Box::new(iter::empty()),
            CandidateOrigin::Path => {
                // Starting a Store alias is slow and can open the Store, so those come last.
                let (aliases, others) = self
                    .environment()
                    .path_entries()
                    .into_iter()
                    .partition(|entry| is_windows_store_folder(entry));
                Box::new(
                    self.find_runtime_in(others, runtime)
                        .chain(self.find_runtime_in(aliases, runtime)),
                )
            }
            CandidateOrigin::InstallFolder => {
                Box::new(self.find_runtime_in(self.install_folders().to_vec(), runtime))
            }
        }
    }

    fn find_runtime_in(
        &self,
        folders: Vec<PathBuf>,
        runtime: Runtime,
    ) -> impl Iterator<Item = PathBuf> {
        let mut names: Vec<_> = runtime
            .program_names()
            .iter()
            .map(ToString::to_string)
            .collect();
        if runtime == Runtime::Python {
            names.extend(PYTHON_MINORS.rev().map(|minor| format!("python3.{minor}")));
        }
        names
            .into_iter()
            .flat_map(move |name| self.search(&folders, &name).collect::<Vec<_>>())
    }

    /// The Git Bash that Claude Code would find, and then the per-user installs that it overlooks.
    fn git_bashes(&self) -> Vec<PathBuf> {
        let environment = self.environment();
        if environment.os() != Os::Windows {
            return Vec::new();
        }
        let per_user = [
            ("LOCALAPPDATA", "Programs/Git/bin"),
            ("USERPROFILE", "scoop/apps/git/current/bin"),
        ];
        let folders: Vec<_> = per_user
            .iter()
            .filter_map(|(variable, rest)| {
                let root = PathBuf::from(environment.var(variable)?);
                Some(rest.split('/').fold(root, |path, part| path.join(part)))
            })
            .collect();
        self.git_bash()
            .into_iter()
            .chain(self.search(&folders, "bash"))
            .collect()
    }
}

fn is_windows_store_folder(folder: &Path) -> bool {
    folder
        .iter()
        .any(|part| part.eq_ignore_ascii_case("WindowsApps"))
}
