//! `report` on damaged transcripts and wrong roots.

use super::rows::*;
use crate::support::{Sandbox, json};

#[test]
fn a_bad_line_costs_only_itself_and_is_counted() {
    let leak = lines(&[says(LEAK)]);
    let overlong = format!(
        "{{\"type\":\"user\",\"a\":\"{}\"}}",
        "x".repeat(100_000_000)
    );
    let bad: [&[u8]; 8] = [
        &leak.as_bytes()[..60],
        &[
            &leak.as_bytes()[..60],
            lines(&[prompt()]).trim_end().as_bytes(),
        ]
        .concat(),
        b"{\"type\":\"user\",\"a\":\"\xff\"}",
        b"null",
        b"\0\0\0\0",
        overlong.as_bytes(),
        b"{\"type\":\"from-the-future\"}",
        b"",
    ];
    let mut transcript = "\u{feff}".as_bytes().to_vec();
    for line in bad {
        let (before, after) = (lines(&[says(LEAK), feedback()]), lines(&[says("Done.")]));
        [before.as_bytes(), line, b"\n", after.as_bytes()]
            .iter()
            .for_each(|part| transcript.extend_from_slice(part));
    }
    transcript.extend(&leak.as_bytes()[..60]);
    let report = report(&machine_with(transcript), &["--strict"]);
    let counts = [
        "unparseable_lines",
        "overlong_lines",
        "unknown_rows",
        "skipped_files",
    ]
    .map(|key| &report[key]);
    assert_eq!(counts, [7, 1, 1, 0]);
    assert_eq!(
        [
            &report["categories"]["invoke_leak"],
            &report["turns"]["rescued_by_guard"]
        ],
        [8, 8]
    );
    machine_with("null\n{}\n")
        .run(&["report"])
        .exits(0)
        .prints("Passed over 1 damaged line, 1 unknown row.");
}

#[test]
fn a_transcript_reads_the_same_however_it_was_saved() {
    let clean = lines(&[
        on("2024-03-01", says(&format!("Né 🙂. {LEAK}"))),
        prompt(),
        says(""),
    ]);
    let wide = |unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    };
    let sandbox = machine_with(&clean);
    let expected = report(&sandbox, &["--list"]);
    assert_eq!(expected["turns"]["died"], 2);
    let variants: [Vec<u8>; 6] = [
        format!("\u{feff}{clean}").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace("\":", "\": ").replace(",\"", ", \"").into(),
        clean.trim_end().into(),
        wide(u16::to_le_bytes),
        wide(u16::to_be_bytes),
    ];
    for variant in variants {
        sandbox.claude.write("projects/p/session.jsonl", variant);
        assert_eq!(report(&sandbox, &["--list"]), expected);
    }
}

#[test]
fn a_root_that_does_not_exist_is_an_error() {
    let sandbox = Sandbox::new();
    let output = sandbox
        .run(&["report", "--json", "--root", "nowhere"])
        .exits(3)
        .complains("nowhere");
    assert_eq!(output.stdout, "");
    sandbox
        .run(&["report"])
        .exits(3)
        .complains("projects")
        .complains("--root");
    let empty = report(&sandbox, &["--root", "."]);
    assert_eq!(
        [&empty["scanned_files"], &empty["date_span"]],
        [&json!(0), &json!(null)]
    );
}

#[test]
#[cfg(unix)] // Symlinks.
fn an_unreadable_file_is_named_and_strict_does_not_vouch_for_it() {
    let sandbox = machine_with(lines(&[prompt(), says("Done.")]));
    sandbox.claude.symlink("projects/p/gone.jsonl", "nowhere");
    assert_eq!(report(&sandbox, &[])["skipped_files"], 1);
    sandbox
        .run(&["report"])
        .exits(0)
        .prints("Could not read")
        .prints("gone.jsonl");
    sandbox
        .run(&["report", "--strict"])
        .exits(3)
        .complains("gone.jsonl");
    sandbox
        .run(&["report", "--strict", "--session", "session"])
        .exits(0);
    sandbox
        .run(&["report", "--strict", "--session", "gone"])
        .exits(3);
}

#[test]
fn a_transcript_cannot_steer_the_terminal() {
    let sly = "a\u{1b}]0;title\u{7}\u{202e}\rb";
    let sandbox = machine_with(lines(&[
        failure("Stop", sly, sly),
        message(json!([LEAK]), sly),
    ]));
    let output = sandbox.run(&["report", "--list"]).exits(0).prints("title");
    assert!(
        output
            .stdout
            .chars()
            .all(|c| c == '\n' || (c.is_ascii() && !c.is_control())),
        "{output:?}"
    );
}
