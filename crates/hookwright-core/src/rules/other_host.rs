//! The hook file of an agent that hookwright does not know. `check` reports it while it looks for packages.

use super::declaration::rule;

rule! {
    id: "other-host",
    severity: Note,
    summary: "The file is for another agent, and is not checked",
}
