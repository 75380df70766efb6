//! `check` and `heal` stay under 200 MB, and name what they leave unread for it.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::time::{Duration, Instant};

use super::{plugin, rooted};
use crate::support::{PRODUCT, Sandbox, Value, feed, hooks, json};

const ALMOST_8_MB: usize = (8 << 20) - 1_000;
const X: &str = r#"bash "R/x.sh""#;

/// What it prints. The kernel's mark of the highest use is read until the process ends.
#[track_caller]
pub(super) fn within_200_mb(sandbox: &Sandbox, args: &[&str]) -> String {
    let mut command = sandbox.hookwright(&[args, &["--format", "json"]].concat());
    let mut child = command
        .stdout(File::create(sandbox.root.join("out")).unwrap())
        .spawn()
        .unwrap();
    let started = Instant::now();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let mark = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak = peak.max(mark.map_or(0, |mark| mark.trim().parse::<usize>().unwrap() >> 10));
        // The mark never falls, so only growth in the last thousandth of a long run can be missed.
        std::thread::sleep((started.elapsed() / 1_000).max(Duration::from_millis(1)));
    }
    assert!(
        matches!(child.wait().unwrap().code(), Some(0 | 1)),
        "{args:?}"
    );
    assert!((1..200).contains(&peak), "{args:?} took {peak} MB");
    sandbox.root.read("out")
}

/// Both verbs say `expected` about this many copies of a plugin, and `heal` still repairs a small one after them.
#[track_caller]
fn assert_bounded(copies: usize, file: &str, script: &str, expected: &str) {
    let sandbox = Sandbox::new();
    for copy in 0..copies {
        let plugin = sandbox.claude_plugin(&format!("large{copy}"), &json!({}));
        plugin.write("hooks/hooks.json", file);
        plugin.write("x.sh", format!("#{copy}\n{script}"));
    }
    let small = sandbox.claude_plugin("small", &hooks("Stop", &[&rooted(X)]));
    small.write("x.sh", "exit 0\r\n");
    for args in [
        &["check", "--os", "linux", sandbox.claude.as_str()][..],
        &["heal"],
    ] {
        assert!(within_200_mb(&sandbox, args).contains(expected), "{args:?}");
    }
    assert_eq!(small.read("x.sh"), "exit 0\n");
}

/// A file with one faulty hook, and `value` beside it.
fn padded(value: &str) -> String {
    format!(
        r#"{{"x": {value}, "hooks": {}}}"#,
        hooks("Stop", &[&rooted("cat R/x.sh")])["hooks"]
    )
}

fn running(commands: impl Iterator<Item = String>) -> String {
    let commands: Vec<_> = commands.map(|command| rooted(&command)).collect();
    hooks(
        "Stop",
        &commands.iter().map(String::as_str).collect::<Vec<_>>(),
    )
    .to_string()
}

#[test]
fn a_hooks_file_just_under_the_size_limit() {
    assert_bounded(
        1,
        &padded(&format!("[{}0]", "0,".repeat(ALMOST_8_MB / 2))),
        "",
        "more than 200,000 values",
    );
    assert_bounded(
        1,
        &padded(&format!("\"{}\"", "\\q".repeat(ALMOST_8_MB / 2))),
        "",
        "invalid-json",
    );
}

#[test]
fn many_large_hooks_files() {
    let values = padded(&format!("[{}0]", r#"{"a":"b"},"#.repeat(95_000)));
    assert_bounded(10, &values, "", "more than hookwright holds in memory");
}

#[test]
fn many_large_scripts() {
    let script = format!("nosuch\n#{}", "x".repeat(ALMOST_8_MB));
    assert_bounded(
        14,
        &running([X.to_owned()].into_iter()),
        &script,
        "unread-file",
    );
}

#[test]
fn a_small_script_whose_words_grow() {
    let calls: String = (0..10)
        .map(|at| format!("f{at}() {{ f{} {}; }}\n", at + 1, r#""$@" "#.repeat(50)))
        .collect();
    let long_value = format!("a={}\necho {}", "x".repeat(60_000), "y$a ".repeat(10_000));
    for script in [calls + "f0 a", long_value] {
        assert_bounded(
            1,
            &running([X.to_owned()].into_iter()),
            &script,
            "not checked to its end",
        );
    }
}

#[test]
fn many_findings_in_one_large_script() {
    let file = running((0..500).map(|at| format!("{X} {at}")));
    assert_bounded(
        1,
        &file,
        &format!("nosuch\r\n#{}", "x".repeat(250_000)),
        "missing-tool",
    );
}

#[test]
fn many_large_scripts_that_need_a_repair() {
    let script = format!("true\r\n#{}", "x".repeat(ALMOST_8_MB / 4));
    assert_bounded(50, &running([X.to_owned()].into_iter()), &script, "crlf");
}

#[test]
fn a_scripts_findings_are_the_same_beside_hostile_and_huge_scripts() {
    let sandbox = Sandbox::new();
    let file = hooks("Stop", &[&rooted(X)]);
    let functions: String = (0..20)
        .map(|at| format!("f{at}() {{ (true); }}\n"))
        .collect();
    let faulty = format!(
        "{functions}nosuch\ncat $CLAUDE_PLUGIN_ROOT/x.sh\n#{}",
        "x".repeat(200_000)
    );
    sandbox.claude_plugin("victim", &file).write("x.sh", faulty);
    let findings = || findings_with(&sandbox, "victim");
    let alone = findings();
    assert!(
        alone
            .iter()
            .all(|found| found.iter().any(|finding| finding.contains("nosuch"))),
        "{alone:?}"
    );

    let growing = format!("a={}\necho {}", "x".repeat(60_000), "y$a ".repeat(300));
    let huge = [ALMOST_8_MB, 1 << 20, 100_000].map(|size| format!("#{}", "x".repeat(size)));
    let kinds = ["(".repeat(60), growing].into_iter().chain(huge);
    for (kind, script) in kinds.enumerate() {
        for copy in 0..4 {
            sandbox
                .claude_plugin(&format!("a{kind}{copy}"), &file)
                .write("x.sh", format!("#{copy}\n{script}"));
        }
    }
    assert_eq!(findings(), alone);
}

/// The findings of `check` and of `status` whose JSON holds `text`.
fn findings_with(sandbox: &Sandbox, text: &str) -> [Vec<String>; 2] {
    [
        &["check", "--os", "linux", sandbox.claude.as_str()][..],
        &["status"],
    ]
    .map(|args| {
        let printed: Value = serde_json::from_str(&within_200_mb(sandbox, args)).unwrap();
        let all = printed["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(Value::to_string);
        all.filter(|finding| finding.contains(text)).collect()
    })
}

#[test]
fn a_small_script_keeps_its_findings_beside_thousands_of_others() {
    let sandbox = Sandbox::new();
    let file = hooks("Stop", &[&rooted(X)]);
    sandbox
        .claude_plugin("victim", &file)
        .write("x.sh", "nosuch1\nnosuch2\nnosuch3\n");
    let alone = findings_with(&sandbox, "victim");
    assert!(alone.iter().all(|found| found.len() >= 3), "{alone:?}");

    let noisy: String = (0..2_500)
        .map(|number| format!("absent{number}\n"))
        .collect();
    sandbox.claude_plugin("a-noisy", &file).write("x.sh", noisy);
    assert_eq!(findings_with(&sandbox, "victim"), alone);
}

#[test]
fn a_finding_keeps_its_line_beside_others_in_huge_scripts() {
    let sandbox = Sandbox::new();
    let file = hooks("Stop", &[&rooted(X)]);
    let script = |name: &str, size: usize| format!("#{name}\ntrue\r\n#{}", "x".repeat(size));
    sandbox
        .claude_plugin("victim", &file)
        .write("x.sh", script("victim", 6 << 20));
    let alone = findings_with(&sandbox, "victim");
    let has_line = |finding: &String| finding.contains(r#""line":2,"#) && finding.contains("crlf");
    assert!(
        alone.iter().all(|found| found.iter().any(has_line)),
        "{alone:?}"
    );

    for name in ["a", "b", "x", "y"] {
        sandbox
            .claude_plugin(name, &file)
            .write("x.sh", script(name, 5 << 20));
    }
    assert_eq!(findings_with(&sandbox, "victim"), alone);
}

#[test]
fn a_script_is_known_to_serve_two_events_with_huge_scripts_between_them() {
    let sandbox = Sandbox::new();
    let huge = ["a", "b", "c", "d"].map(|name| rooted(&format!(r#"bash "R/{name}.sh""#)));
    let groups = |commands: &[&str]| hooks("Stop", commands)["hooks"]["Stop"].clone();
    let file = json!({"hooks": {
        "PermissionRequest": groups(&[&rooted(X)]),
        "PostToolUse": groups(&huge.each_ref().map(String::as_str)),
        "PreToolUse": groups(&[&rooted(X)]),
    }});
    let plugin = sandbox.claude_plugin("guard", &file);
    plugin.write("x.sh", "exit 2\n");
    let alone = findings_with(&sandbox, "lost-exit-code");
    assert!(alone.iter().all(|found| found.len() == 1), "{alone:?}");

    for name in ["a", "b", "c", "d"] {
        plugin.write(
            format!("{name}.sh"),
            format!("#{name}{}", "x".repeat(6 << 20)),
        );
    }
    assert_eq!(findings_with(&sandbox, "lost-exit-code"), alone);
}

#[test]
fn the_verbs_work_in_512_mb_of_address_space() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.claude_plugin("small", &hooks("Stop", &[&rooted(X)]));
    let limited_command = |args: &[&str]| {
        let mut command = sandbox.command("/bin/sh");
        let script = r#"ulimit -v 524288 && exec "$0" "$@""#;
        command.args(["-c", script, PRODUCT]).args(args);
        command
    };
    let limited = |args: &[&str]| feed(&mut limited_command(args), "{}");
    limited(&["--help"]).exits(0).prints("Usage");
    for repair in [&["patch"][..], &["heal", "--announce"]] {
        plugin.write("x.sh", "exit 0\r\n");
        limited(&["status", "--verbose"]).exits(1).prints("crlf");
        limited(&["check", plugin.as_str()]).exits(1).prints("crlf");
        limited(repair).exits(0);
        assert_eq!(plugin.read("x.sh"), "exit 0\n");
        limited(&["restore"]).exits(0);
        assert_eq!(plugin.read("x.sh"), "exit 0\r\n");
    }
    plugin.write("x.sh", "exit 2\n");
    assert_eq!(
        limited(&["fire", "Stop", "--yes", "--format", "json"])
            .exits(0)
            .json()["verdict"],
        "block"
    );
    plugin.write("x.sh", "exit 0\n");
    limited(&["jq", "-n", "1 + 1"]).exits(0).prints("2");

    // glibc reserves 64 MB for each thread until none is left, and `test` has threads enough for that.
    let mut test = limited_command(&["test", plugin.as_str(), "--contract"]);
    feed(test.env("MALLOC_ARENA_MAX", "2"), "").exits(0);
}

#[test]
fn thousands_of_findings() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, &[]).write(
        "hooks/hooks.json",
        running((0..300).map(|at| format!("cat {at} {}", "R/a ".repeat(20)))),
    );
    assert!(
        within_200_mb(&sandbox, &["check", "--os", "linux"])
            .contains("more findings, from here on")
    );
}

#[test]
fn data_files_are_looked_at_and_not_kept() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, &["true"]);
    let data = format!(r#"{{"hooks": [{}0]}}"#, r#"{"a":"b"},"#.repeat(95_000));
    for copy in 0..12 {
        plugin.write(format!("data/{copy}.json"), &data);
    }
    assert!(within_200_mb(&sandbox, &["check"]).contains(r#""findings": []"#));
}

#[test]
fn a_git_index_whose_names_swell() {
    // Version 4 stores what each name adds to the one before.
    let mut index = [&b"DIRC"[..], &4_u32.to_be_bytes(), &4_000_u32.to_be_bytes()].concat();
    for _ in 0..4_000 {
        index.extend([&[0; 60][..], &[0x0F, 0xFF, 0], &[b'a'; 4_095], &[0]].concat());
    }
    let sandbox = Sandbox::new();
    plugin(&sandbox, &["true"]).write(".git/index", index);
    assert!(within_200_mb(&sandbox, &["check"]).contains("index, which has the exec bits"));
}
