//! The whole story of how a runtime is chosen: every candidate, and what came of trying it.

use std::path::Path;

use super::{Candidate, Finder, Found, Origin, Runtime, Unfit, Wanted};

/// A candidate, and why it will not do if it will not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trial {
    pub candidate: Candidate,
    pub outcome: Result<Found, Unfit>,
}

/// Every candidate for a runtime, in the order in which the launcher tries them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    pub runtime: Runtime,
    pub trials: Vec<Trial>,
}

impl Choice {
    /// What the launcher starts.
    pub fn chosen(&self) -> Option<Found> {
        choose(self.trials.iter().cloned())
    }
}

/// The first that works. Only a certain failure rules a file out: one that the hook or the user asks for is kept
/// when its probe says nothing, and any doubtful one is better than none.
pub fn choose(trials: impl Iterator<Item = Trial>) -> Option<Found> {
    let mut doubtful = None;
    for Trial { candidate, outcome } in trials {
        let is_asked_for = matches!(
            candidate.origin,
            Origin::Name | Origin::Variable | Origin::Git
        );
        match outcome {
            Ok(found) => return Some(found),
            Err(Unfit::Unknown(_)) if is_asked_for => {
                return Some(Found::unproven(&candidate.program));
            }
            Err(Unfit::Unknown(_) | Unfit::Hangs) => {
                doubtful = doubtful.or(Some(candidate.program))
            }
            Err(Unfit::Fails(_)) => {}
        }
    }
    doubtful.as_deref().map(Found::unproven)
}

impl Finder {
    /// Tries the file that a hook means by `name`, and then each other candidate, as they are asked for.
    pub fn trials(
        &self,
        runtime: Runtime,
        name: Option<&str>,
        wanted: Wanted,
    ) -> impl Iterator<Item = Trial> {
        let named = name.and_then(|name| self.named(runtime, name));
        let is_pinned = name.is_some_and(|name| name.contains(['/', '\\']));
        let first = named.clone().into_iter().map(move |program| {
            let outcome = match self.examine(runtime, &program, wanted) {
                // No other interpreter has the packages of one that was picked for them.
                Err(Unfit::Hangs) if is_pinned || is_in_virtual_environment(&program) => {
                    Err(Unfit::Unknown(Unfit::Hangs.to_string()))
                }
                outcome => outcome,
            };
            Trial {
                outcome,
                candidate: Candidate {
                    program,
                    origin: Origin::Name,
                },
            }
        });
        let others = self
            .candidates(runtime)
            .filter(move |other| Some(&other.program) != named.as_ref());
        first.chain(others.map(move |candidate| Trial {
            outcome: self.consider(runtime, &candidate.program, wanted),
            candidate,
        }))
    }

    /// What to start for `name`, trying no more files than it takes.
    pub fn to_start(&self, runtime: Runtime, name: Option<&str>, wanted: Wanted) -> Option<Found> {
        choose(self.trials(runtime, name, wanted))
    }

    /// Tries them all.
    pub fn choice(&self, runtime: Runtime, name: Option<&str>, wanted: Wanted) -> Choice {
        Choice {
            runtime,
            trials: self.trials(runtime, name, wanted).collect(),
        }
    }
}

fn is_in_virtual_environment(program: &Path) -> bool {
    let is_root =
        |folder: &Path| folder.join("pyvenv.cfg").exists() || folder.join("conda-meta").exists();
    program.ancestors().skip(1).take(2).any(is_root)
}
