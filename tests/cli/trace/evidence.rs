//! What `status` and `report` make of traced runs.

use super::{call_tool, tracing};
use crate::support::{Sandbox, labels};

/// No reading of it shows a fault.
const MOODY: &str = "read -r payload; case $payload in *odd*) exit $((1 + 2));; esac";

fn evidence(sandbox: &Sandbox) -> String {
    sandbox.listed()[0]["evidence"].as_str().unwrap().into()
}

#[test]
fn a_traced_failure_counts_until_a_sound_run() {
    let sandbox = tracing(&[MOODY], &[]);
    sandbox.run(&["fire", "PreToolUse", "--yes"]).exits(0);
    assert_eq!(evidence(&sandbox), "read");

    call_tool(&sandbox, "odd");
    assert_eq!(labels(&sandbox.status()), ["error failing-hook"]);
    sandbox
        .run(&["status", "--verbose"])
        .exits(1)
        .prints("Tracing recorded that this hook failed with exit code 3");
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("failed 1 time")
        .prints("still failing");

    call_tool(&sandbox, "ls");
    assert_eq!(
        (labels(&sandbox.status()), evidence(&sandbox)),
        (vec![], "seen".into())
    );
    let report = sandbox.run(&["report", "--format", "json"]).json();
    assert_eq!(
        [&report["hooks"][0]["runs"], &report["hooks"][0]["failed"]],
        [2, 1]
    );

    // From now on a sound run leaves no record, so the failure may be over.
    call_tool(&sandbox, "odd");
    sandbox.run(&["trace", "off"]).exits(0);
    assert_eq!(labels(&sandbox.status()), ["warning failing-hook"]);
}

#[test]
fn a_run_of_an_older_script_or_a_crash_with_exit_2_proves_nothing() {
    let sandbox = tracing(&["sh \"$HOME/guard.sh\""], &[]);
    sandbox.home.write("guard.sh", "exit 0\n");
    call_tool(&sandbox, "ls");
    assert_eq!(evidence(&sandbox), "seen");

    let script = sandbox
        .home
        .write("guard.sh", "echo 'grep: rules: No such file' >&2; exit 2\n");
    // A file's own time is coarser than the clock of the records.
    std::fs::File::options()
        .write(true)
        .open(script)
        .unwrap()
        .set_modified(std::time::SystemTime::now())
        .unwrap();
    assert_eq!(evidence(&sandbox), "read");
    call_tool(&sandbox, "ls");
    assert_eq!(labels(&sandbox.status()), ["error failing-hook"]);
}
