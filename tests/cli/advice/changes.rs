//! Advice about changes.

use super::Scenario;

pub const SCENARIOS: &[Scenario] = &[];
