//! A hook that never lets the turn end. Only a run shows that, so `test` reports it.

super::rule! {
    id: "stop-loop",
    severity: Error,
    summary: "A Stop hook blocks again and again, so the turn cannot end",
}
