//! What the rules are given: a host's hooks, and an analysis of each command.

mod analysed;
mod batch;
mod install_advice;

pub use self::analysed::{AnalysedHook, AnalysedStep};
pub use self::batch::RuleContext;
