//! A hook that does not end in time. Only a run shows that, so `fire` and `test` report it.

use super::declaration::rule;

rule! {
    id: "hangs",
    severity: Error,
    summary: "The hook, or a child that holds its output, does not end in time",
}
