//! The list of the contract's clauses, each with its id and level.

use hookwright_core::model::Finding;
use hookwright_core::rules::{BAD_OUTPUT, HANGS, LOST_REFUSAL};

use super::names::closest_name;
use crate::config::ContractLevel;

macro_rules! clauses {
    ($($name:ident $id:literal $level:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Clause { $($name,)* }

        impl Clause {
            pub const ALL: [Self; [$($id),*].len()] = [$(Self::$name),*];

            /// As reports and waivers name it.
            pub fn id(self) -> &'static str {
                match self { $(Self::$name => $id,)* }
            }

            pub fn level(self) -> ContractLevel {
                match self { $(Self::$name => ContractLevel::$level,)* }
            }
        }
    };
}

clauses! {
    Runs "runs" Basic,
    EmptyInput "empty-input" Basic,
    MalformedInput "malformed-input" Basic,
    MissingFields "missing-fields" Basic,
    MultilineInput "multiline-input" Basic,
    NonAsciiInput "non-ascii-input" Basic,
    Utf8Output "utf8-output" Basic,
    BadOutput "bad-output" Basic,
    BlockReason "block-reason" Basic,
    StopLoop "stop-loop" Basic,
    Hangs "hangs" Basic,
    QuietOnEmpty "quiet-on-empty" Strict,
    NoColour "no-colour" Strict,
    NoTrailingSpace "no-trailing-space" Strict,
    AdvisoryForm "advisory-form" Strict,
    BlockForm "block-form" Strict,
    StderrAlone "stderr-alone" Strict,
    ExitCodes "exit-codes" Strict,
    DeclaredVariables "declared-variables" Strict,
    PythonImports "python-imports" Strict,
    PythonVersion "python-version" Strict,
    PythonShell "python-shell" Strict,
    Sigterm "sigterm" Strict,
    StoresPayload "stores-payload" Strict,
}

#[derive(Debug, thiserror::Error)]
#[error("`{id}` is not a clause; did you mean `{nearest}`?")]
pub struct UnknownClause {
    id: String,
    nearest: &'static str,
}

impl Clause {
    /// The clause that a finding about a run breaks if it is an error, and whose waiver covers it.
    pub fn of_finding(finding: &Finding) -> Option<Self> {
        let clauses = [
            (BAD_OUTPUT, Self::BadOutput),
            (LOST_REFUSAL, Self::BadOutput),
            (HANGS, Self::Hangs),
        ];
        let (_, clause) = clauses
            .into_iter()
            .find(|(rule, _)| rule.id == finding.rule.id)?;
        Some(clause)
    }

    pub fn from_id(id: &str) -> Result<Self, UnknownClause> {
        Self::ALL
            .into_iter()
            .find(|clause| clause.id() == id)
            .ok_or_else(|| UnknownClause {
                id: id.to_owned(),
                nearest: closest_name(id, Self::ALL.map(Self::id)),
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guide_has_a_row_for_every_clause() {
        let guide = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/testing.md"));
        for clause in Clause::ALL {
            assert!(
                guide.contains(&format!("\n| `{}` |", clause.id())),
                "{}",
                clause.id()
            );
        }
    }
}
