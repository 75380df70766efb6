//! Lists the files that might be a runtime, best first.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};

use hookwright_protocol::{Os, Runtime};

use super::{RuntimeFinder, powershell};

/// Why a file was considered.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum CandidateOrigin {
    /// The hook asks for it by name.
    Name,
    Variable,
    Git,
    Path,
    InstallFolder,
}

impl CandidateOrigin {
    pub fn as_str(self) -> &'static str {
        match self {
            CandidateOrigin::Name => "name",
            CandidateOrigin::Variable => "variable",
            CandidateOrigin::Git => "git",
            CandidateOrigin::Path => "path",
            CandidateOrigin::InstallFolder => "install-folder",
        }
    }
}

/// A file that might be a runtime.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Candidate {
    pub program: PathBuf,
    pub origin: CandidateOrigin,
}

/// The minor versions of Python 3 that are tried by name, as in `python3.12`.
const PYTHON_MINORS: std::ops::RangeInclusive<u32> = 8..=20;

impl RuntimeFinder {
    /// Lazy, so that the usual launch looks no further than the first hit on PATH.
    pub fn candidates(&self, runtime: Runtime) -> impl Iterator<Item = Candidate> {
        let origins = [
            CandidateOrigin::Variable,
            CandidateOrigin::Git,
            CandidateOrigin::Path,
            CandidateOrigin::InstallFolder,
        ];
        let powershells = iter::once(runtime)
            .filter(|runtime| *runtime == Runtime::Pwsh)
            .flat_map(|_| {
                let places = powershell::candidate_paths(self.environment()).into_iter();
                let present = places.filter(|(place, _)| {
                    powershell::exists(place) && self.is_trusted(place.as_ref())
                });
                present.map(|(place, origin)| Candidate {
                    program: place.into(),
                    origin,
                })
            });
        let from = move |origin| {
            self.files_from(origin, runtime)
                .map(move |program| Candidate { program, origin })
        };
        let all = from(origins[0])
            .chain(powershells)
            .chain(origins.into_iter().skip(1).flat_map(from));
        let mut seen = HashSet::new();
        all.filter(move |candidate| seen.insert(candidate.program.clone()))
    }

    /// The file that a hook means by `name`. If it works it is kept, ahead of every candidate.
    pub(super) fn resolve_name(&self, runtime: Runtime, name: &str) -> Option<PathBuf> {
        match runtime {
            _ if name.contains(['/', '\\']) => self.program_at(&std::path::absolute(name).ok()?),
            _ if self.configured(runtime).is_some() => None,
            // On Windows a hook's `bash` means Git's, whatever comes first on PATH.
            Runtime::Bash if self.environment().os() == Os::Windows => None,
            _ => self
                .on_path(name)
                .or_else(|| name.contains('.').then(|| self.locate(name))?),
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
        let minors = PYTHON_MINORS
            .rev()
            .filter(move |_| runtime == Runtime::Python);
        let names = runtime.program_names().iter().map(|name| name.to_string());
        let names = names.chain(minors.map(|minor| format!("python3.{minor}")));
        names.flat_map(move |name| self.search(&folders, &name).collect::<Vec<_>>())
    }

    /// Also the per-user installs that Claude Code overlooks.
    fn git_bashes(&self) -> Vec<PathBuf> {
        let environment = self.environment();
        let per_user = [
            ("LOCALAPPDATA", "Programs/Git/bin"),
            ("USERPROFILE", "scoop/apps/git/current/bin"),
        ];
        let folders = per_user
            .iter()
            .filter(|_| environment.os() == Os::Windows)
            .filter_map(|(variable, rest)| {
                Some(
                    rest.split('/')
                        .fold(PathBuf::from(environment.var(variable)?), |path, part| {
                            path.join(part)
                        }),
                )
            });
        self.git_bash()
            .into_iter()
            .chain(self.search(&folders.collect::<Vec<_>>(), "bash"))
            .collect()
    }
}

fn is_windows_store_folder(folder: &Path) -> bool {
    folder
        .iter()
        .any(|part| part.eq_ignore_ascii_case("WindowsApps"))
}
