//! The verbs for people who write hooks.

pub mod check;
pub mod vendor;
