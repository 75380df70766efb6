//! A waiver that covers nothing. `check` reports it once every other rule has spoken.

use super::declaration::rule;

rule! {
    id: "unused-waiver",
    severity: Warning,
    summary: "A waiver in hookwright.toml is no longer needed",
}
