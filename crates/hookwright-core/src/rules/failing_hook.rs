//! A hook that the records show to be failing, where no other rule explains that.

use super::declaration::rule;

rule! {
    id: "failing-hook",
    severity: Error,
    summary: "The records show the hook failing since it last changed",
}
