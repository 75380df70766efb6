//! `report`: which transcripts it reads, and what it prints.

mod bad_input;
mod evidence;
mod hooks;
mod rows;
mod turns;

use rows::*;

use crate::support::{Sandbox, json};

fn three_days() -> Sandbox {
    let sandbox = Sandbox::new();
    let leak_beside_call = message(
        json!([{"type": "text", "text": BARE_LEAK}, {"type": "tool_use"}]),
        "tool_use",
    );
    let first = [
        prompt(),
        says(LEAK),
        prompt(),
        leak_beside_call,
        result("ok"),
        says(" "),
    ];
    sandbox.claude.write(
        "projects/p/aaa-1.jsonl",
        lines(&first.map(|row| on("2024-03-01", row))),
    );
    let second = [
        on("2024-03-02", prompt()),
        on("2024-03-04", malformed_retry()),
        on("2024-03-04", api_error()),
    ];
    sandbox
        .claude
        .write("projects/q/bbb-2.jsonl", lines(&second));
    sandbox.claude.write(
        "projects/q/bbb-2/subagents/agent-x.jsonl",
        lines(&[on("2024-03-04", says(LEAK))]),
    );
    sandbox
        .claude
        .write("projects/q/notes.txt", lines(&[says(LEAK)]));
    sandbox
}

#[test]
fn json_opens_with_the_keys_of_stop_guards_report() {
    let sandbox = three_days();
    let before = sandbox.root.snapshot();
    let report = report(&sandbox, &["--report"]);
    let (first, last) = (
        json!({"invoke_leak": 2, "empty_end_turn": 1}),
        json!({"malformed_retry_injected": 1, "invoke_leak": 1, "api_error": 1}),
    );
    let third = 1.0 / 3.0;
    let expected = json!({
        "scanned_files": 3,
        "skipped_files": 0,
        "unparseable_lines": 0,
        "distinct_days": 3,
        "date_span": ["2024-03-01", "2024-03-04"],
        "categories": {"malformed_retry_injected": 1, "invoke_leak": 3, "empty_end_turn": 1, "api_error": 1},
        "invoke_leak_by_stop_reason": {"end_turn": 2, "tool_use": 1},
        "sessions_affected": {"malformed_retry_injected": 1, "invoke_leak": 2, "empty_end_turn": 1, "api_error": 1},
        "per_day_rate": {"malformed_retry_injected": third, "invoke_leak": 1.0, "empty_end_turn": third, "api_error": third},
        "by_day": {"2024-03-01": first, "2024-03-04": last},
        "recent_days": [["2024-03-01", first], ["2024-03-04", last]],
    });
    for (found, expected) in report
        .as_object()
        .unwrap()
        .iter()
        .zip(expected.as_object().unwrap())
    {
        assert_eq!(found, expected);
    }
    assert_eq!(
        report["by_token"],
        json!({"call": 2, "(bare-invoke-element)": 1})
    );
    assert_eq!(sandbox.run(&["report", "--format", "json"]).json(), report);
    before.assert_unchanged();
}

#[test]
fn text_has_the_counts_the_days_and_what_to_do() {
    let output = three_days().run(&["report", "--list"]).exits(0);
    let words = output
        .stdout
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    for expected in [
        "Read 3 transcripts",
        "tool call written as text 3 2 1.00",
        "by stray token: call 2, (bare-invoke-element) 1",
        "2024-03-01 2 1 0 0 2024-03-04 1 0 1 1",
        "aaa-1.jsonl:2: tool call written as text [stray-token+invoke/call] stop=end_turn; the turn died",
        "5 turns stalled, and 4 died",
        "hookwright install --guard on",
    ] {
        assert!(
            words.contains(expected),
            "{expected:?} is not in {output:?}"
        );
    }
    assert!(
        output.stdout.is_ascii() && output.stderr.is_empty(),
        "bars are for terminals: {output:?}"
    );
}

#[test]
fn recent_days_are_the_last_fourteen_with_incidents() {
    let rows: Vec<_> = (10..30)
        .map(|day| on(&format!("2024-03-{day}"), api_error()))
        .collect();
    let days = report(&machine_with(lines(&rows)), &[])["recent_days"].clone();
    assert_eq!(
        (days.as_array().unwrap().len(), &days[0][0]),
        (14, &json!("2024-03-16"))
    );
}

#[test]
fn a_session_brings_its_subagents_and_an_unknown_one_is_an_error() {
    let sandbox = three_days();
    sandbox.codex.write(
        "sessions/2024/03/01/rollout-2024-03-01T10-00-00-ccc-3.jsonl",
        "",
    );
    for (id, files) in [("aaa-1", 1), ("bbb", 2), ("ccc-3", 1)] {
        assert_eq!(
            report(&sandbox, &["--session", id])["scanned_files"],
            files,
            "{id}"
        );
    }
    sandbox
        .run(&["report", "--strict", "--session", "ddd"])
        .exits(3)
        .complains("no transcript of session ddd");
    sandbox
        .run(&["report", "--strict", "--session", ""])
        .exits(3);
}

#[test]
fn since_cuts_within_a_file() {
    let ago = |hours: i64, row| {
        with(
            row,
            "timestamp",
            (jiff::Timestamp::now() - jiff::SignedDuration::from_hours(hours)).to_string(),
        )
    };
    let rows = [
        ago(50, says(LEAK)),
        ago(50, failure("Stop", "old", "x")),
        ago(20, prompt()),
        ago(20, says("")),
        ago(1, prompt()),
        ago(1, says("Done.")),
    ];
    let sandbox = machine_with(lines(&rows));
    for (since, died, hooks) in [
        ("12h", 0, 0),
        ("1d", 1, 0),
        ("1 week", 2, 1),
        ("2024-01-01", 2, 1),
        ("2999-01-01T00:00:00Z", 0, 0),
    ] {
        let report = report(&sandbox, &["--since", since]);
        assert_eq!(
            (
                &report["turns"]["died"],
                report["hooks"].as_array().unwrap().len()
            ),
            (&json!(died), hooks),
            "{since}"
        );
    }
    sandbox
        .run(&["report", "--strict", "--since", "12h"])
        .exits(0);
    sandbox
        .run(&["report", "--since", "lately"])
        .exits(3)
        .complains("12h");
}

#[test]
fn a_root_may_be_a_file_and_no_file_counts_twice() {
    let sandbox = three_days();
    let file = sandbox.claude.join("projects/p/aaa-1.jsonl");
    let file = file.to_str().unwrap();
    #[cfg(unix)] // Symlinks.
    sandbox
        .claude
        .symlink("projects/p/circle", sandbox.claude.join("projects"));
    assert_eq!(report(&sandbox, &["--root", file])["scanned_files"], 1);
    assert_eq!(
        report(&sandbox, &["--root", file, "--root", sandbox.home.as_str()])["scanned_files"],
        3
    );
}

#[test]
fn a_huge_file_reads_the_same_in_stretches() {
    let turn = |size: usize| {
        [
            prompt(),
            call(),
            result(&"x".repeat(size)),
            says(LEAK),
            feedback(),
            says("Done."),
        ]
    };
    let rows: Vec<_> = (0..40)
        .flat_map(|number| {
            turn(if number == 7 {
                4_500_000
            } else {
                997 * number * 5
            })
        })
        .collect();
    let report = report(&machine_with(lines(&rows)), &["--list"]);
    let found: Vec<_> = report["incidents"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["line"].as_u64().unwrap())
        .collect();
    assert_eq!(found, (0..40).map(|turn| turn * 6 + 4).collect::<Vec<_>>());
    assert_eq!(
        [
            &report["lines"],
            &report["unparseable_lines"],
            &report["turns"]["rescued_by_guard"]
        ],
        [240, 0, 40]
    );
}
