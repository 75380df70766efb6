//! What the rules are given: a host's hooks, and an analysis of each command.

mod analysed;
mod batch;

pub use self::analysed::{AnalysedHook, AnalysedStep};
pub use self::batch::RuleContext;
