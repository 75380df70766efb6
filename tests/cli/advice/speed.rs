//! Advice about speed.

use super::Scenario;

pub const SCENARIOS: &[Scenario] = &[];
