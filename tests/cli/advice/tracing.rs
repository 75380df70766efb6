//! Advice about tracing.

use super::Scenario;

pub const SCENARIOS: &[Scenario] = &[];
