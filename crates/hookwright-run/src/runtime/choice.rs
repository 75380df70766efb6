//! Chooses one runtime among the candidates, by what their probes showed.

use std::path::Path;

use hookwright_protocol::Runtime;

use super::candidate::{Candidate, CandidateOrigin};
use super::finder::RuntimeFinder;
use super::outcome::{ProbeFailure, ResolvedRuntime, RuntimeRequirements};

/// A candidate, and what came of probing it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProbedCandidate {
    pub candidate: Candidate,
    pub outcome: Result<ResolvedRuntime, ProbeFailure>,
}

/// Every candidate for a runtime, in the order in which the launcher tries them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RuntimeChoice {
    pub runtime: Runtime,
    pub candidates: Vec<ProbedCandidate>,
}

impl RuntimeChoice {
    /// What the launcher starts.
    pub fn chosen(&self) -> Option<ResolvedRuntime> {
        choose(self.candidates.iter().cloned())
    }
}

/// The first that works. Only a certain failure rules a file out: one that the hook or the user asks for is kept
/// when its probe says nothing, and any doubtful one is better than none.
pub(crate) fn choose(candidates: impl Iterator<Item = ProbedCandidate>) -> Option<ResolvedRuntime> {
    let mut doubtful = None;
    for ProbedCandidate { candidate, outcome } in candidates {
        let is_asked_for = matches!(
            candidate.origin,
            CandidateOrigin::Name | CandidateOrigin::Variable | CandidateOrigin::Git
        );
        match outcome {
            Ok(resolved) => return Some(resolved),
            Err(ProbeFailure::Unknown(_)) if is_asked_for => {
                return Some(ResolvedRuntime::unverified(&candidate.program));
            }
            Err(ProbeFailure::Unknown(_) | ProbeFailure::Hangs) => {
                doubtful = doubtful.or(Some(candidate.program))
            }
            Err(ProbeFailure::Fails(_)) => {}
        }
    }
    doubtful.as_deref().map(ResolvedRuntime::unverified)
}

impl RuntimeFinder {
    /// Tries the file that a hook means by `name`, and then each other candidate, each only when the iterator reaches it.
    pub fn probe_candidates(
        &self,
        runtime: Runtime,
        name: Option<&str>,
        requirements: RuntimeRequirements,
    ) -> impl Iterator<Item = ProbedCandidate> {
        let named = name.and_then(|name| self.resolve_name(runtime, name));
        let is_pinned = name.is_some_and(|name| name.contains(['/', '\\']));
        let first = named.clone().into_iter().map(move |program| {
            let outcome = match self.check_requirements(runtime, &program, requirements) {
                // No other interpreter has the packages of one that was picked for them.
                Err(ProbeFailure::Hangs) if is_pinned || is_in_virtual_environment(&program) => {
                    Err(ProbeFailure::Unknown(ProbeFailure::Hangs.to_string()))
                }
                outcome => outcome,
            };
            ProbedCandidate {
                outcome,
                candidate: Candidate {
                    program,
                    origin: CandidateOrigin::Name,
                },
            }
        });
        let others = self
            .candidates(runtime)
            .filter(move |other| Some(&other.program) != named.as_ref());
        first.chain(others.map(move |candidate| ProbedCandidate {
            outcome: self.check_substitute(runtime, &candidate.program, requirements),
            candidate,
        }))
    }

    /// What to start for `name`, trying no more files than it takes.
    pub fn choose_runtime(
        &self,
        runtime: Runtime,
        name: Option<&str>,
        requirements: RuntimeRequirements,
    ) -> Option<ResolvedRuntime> {
        choose(self.probe_candidates(runtime, name, requirements))
    }

    /// Probes every candidate, even after one has worked.
    pub fn probe_all(
        &self,
        runtime: Runtime,
        name: Option<&str>,
        requirements: RuntimeRequirements,
    ) -> RuntimeChoice {
        RuntimeChoice {
            runtime,
            candidates: self.probe_candidates(runtime, name, requirements).collect(),
        }
    }
}

fn is_in_virtual_environment(program: &Path) -> bool {
    let is_root =
        |folder: &Path| folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists();
    program.ancestors().skip(1).take(2).any(is_root)
}
