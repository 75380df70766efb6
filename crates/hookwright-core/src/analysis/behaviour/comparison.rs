//! What is kept of a reading so that it can be compared with another, in which a missing program is there.

use super::facts::Reach;
use super::place::{Place, SourceLanguage};

/// What a reading takes the programs to be that this machine lacks.
#[derive(Debug, Default)]
pub(super) enum Assumption {
    /// Whatever lets the most code be read. The rules get this reading.
    #[default]
    Usual,
    /// They are as they are.
    AsIs,
    /// They work, except for these.
    SuppliedExcept(Vec<String>),
}

/// The first place at which the hook looks for a program that this machine lacks, or starts it.
#[derive(Debug, Clone)]
pub(super) struct Miss {
    pub program: String,
    pub place: Place,
    pub language: SourceLanguage,
    pub reach: Reach,
    /// The hook has read its payload by then, so the program could not use it up.
    pub is_payload_read: bool,
    /// It has done something by then, to which the program may only add.
    pub is_after_work: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum WorkKind {
    /// It searches or tests the payload.
    Inspects,
    /// It starts a program that is not one of the system's small tools.
    Runs,
    /// It gives the host something to show or to use.
    Answers,
    Writes,
    Refuses,
    /// It says that a program is missing.
    Complains,
}

#[derive(Debug, Clone)]
pub(super) struct Work {
    pub kind: WorkKind,
    pub place: Place,
    pub reach: Reach,
    /// On the way here the hook has missed a program.
    pub is_past_miss: bool,
}

impl Work {
    /// Whether a verdict may come of it.
    pub fn can_decide(&self) -> bool {
        matches!(self.kind, WorkKind::Inspects | WorkKind::Runs)
    }

    /// Whether it is the same work, in this reading or another.
    pub fn is_same(&self, other: &Work) -> bool {
        self.kind == other.kind
            && self.place.span == other.place.span
            && self.place.file() == other.place.file()
    }

    pub fn is_among(&self, others: &[Work]) -> bool {
        others.iter().any(|other| self.is_same(other))
    }
}
