//! A hook that never lets the turn end. Only a run shows that, so `test` reports it.

use super::declaration::rule;

rule! {
    id: "stop-loop",
    severity: Error,
    summary: "A Stop hook blocks again and again, so the turn cannot end",
}
