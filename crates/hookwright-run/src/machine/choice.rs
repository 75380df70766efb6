//! The whole story of how a runtime is chosen: every candidate, and what came of trying it.

use super::{Candidate, Finder, Found, Origin, Runtime, Wanted};

/// A candidate, and why it will not do if it will not.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Trial {
    pub candidate: Candidate,
    pub outcome: Result<Found, String>,
}

/// Every candidate for a runtime, in the order in which the launcher tries them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    pub runtime: Runtime,
    pub trials: Vec<Trial>,
}

impl Choice {
    /// What the launcher starts: the first that works.
    pub fn chosen(&self) -> Option<&Found> {
        self.trials.iter().find_map(|trial| trial.outcome.as_ref().ok())
    }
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
        let first = named.clone().into_iter().map(move |program| Trial {
            outcome: self.examine(runtime, &program, wanted),
            candidate: Candidate { program, origin: Origin::Name },
        });
        let others = self.candidates(runtime).filter(move |other| Some(&other.program) != named.as_ref());
        first.chain(others.map(move |candidate| Trial {
            outcome: self.consider(runtime, &candidate.program, wanted),
            candidate,
        }))
    }

    /// Tries them all.
    pub fn choice(&self, runtime: Runtime, name: Option<&str>, wanted: Wanted) -> Choice {
        Choice { runtime, trials: self.trials(runtime, name, wanted).collect() }
    }
}
