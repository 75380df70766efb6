//! Describes whether a step always runs, and what its failure does to the hook.

use hookwright_syntax::shell::{Redirect, RedirectKind};

/// Where a step stands in the flow of control.
#[derive(Debug, Clone, Copy)]
pub struct ControlFlow {
    /// It runs each time that the hook does.
    pub always_runs: bool,
    pub on_failure: FailureEffect,
    /// Its stdin is the hook's own, and not a pipe or a file.
    pub has_payload: bool,
}

/// What becomes of a step's failure.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FailureEffect {
    /// The hook fails with it.
    Fatal,
    /// The next command runs regardless.
    Ignored,
    /// A condition or an `||` looks at it.
    Handled,
    /// `|| true` hides it.
    Masked,
}

impl ControlFlow {
    /// The same, for a step that may not run.
    pub(super) fn uncertain(self) -> Self {
        Self {
            always_runs: false,
            ..self
        }
    }

    pub(super) fn redirected(self, redirects: &[Redirect]) -> Self {
        let replaces_stdin =
            |redirect: &Redirect| matches!(redirect.kind, RedirectKind::Read | RedirectKind::Here);
        Self {
            has_payload: self.has_payload && !redirects.iter().any(replaces_stdin),
            ..self
        }
    }

    /// The same with another effect, except that a masked failure stays masked.
    pub(super) fn with_failure_effect(self, effect: FailureEffect) -> Self {
        if self.on_failure == FailureEffect::Masked {
            self
        } else {
            Self {
                on_failure: effect,
                ..self
            }
        }
    }
}
