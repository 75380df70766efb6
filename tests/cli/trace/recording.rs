//! The launcher while it records: the hook's result is the same, and the record is right.

use super::{DENY, call_tool, column, runs, tracing, user_handlers};
use crate::support::{Output, Sandbox, Value, handlers, hooks, json};

fn results(outputs: Vec<Output>) -> Vec<(i32, String, String)> {
    outputs
        .into_iter()
        .map(|it| (it.code, it.stdout, it.stderr))
        .collect()
}

#[test]
fn no_result_changes_and_each_verdict_is_the_hosts() {
    let table = [
        ("true", "pass", "succeeded"),
        (
            "read -r line; echo \"$line\"; echo note >&2",
            "pass",
            "succeeded",
        ),
        ("echo why >&2; exit 2", "block", "blocked"),
        (DENY, "block", "blocked"),
        (&DENY.replace("deny", "ask"), "ask", "succeeded"),
        (&format!("echo hello; {DENY}"), "pass", "bad-output"),
        ("no-such-guard", "pass", "failed"),
        (
            "echo \"python3: can't open file 'g.py'\" >&2; exit 2",
            "block",
            "blocked-by-accident",
        ),
    ];
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("PreToolUse", &table.map(|row| row.0)));
    let untraced = results(call_tool(&sandbox, "secret command"));
    sandbox.run(&["trace", "on"]).exits(0);
    assert_eq!(results(call_tool(&sandbox, "secret command")), untraced);

    let runs = runs(&sandbox);
    assert_eq!(column(&runs, "hook"), column(&sandbox.listed(), "id"));
    assert_eq!(column(&runs, "verdict"), table.map(|row| row.1));
    assert_eq!(column(&runs, "result"), table.map(|row| row.2));
    assert_eq!(
        column(&runs, "exit"),
        untraced.iter().map(|it| it.0).collect::<Vec<_>>()
    );
    assert_eq!(
        [&runs[0]["event"], &runs[0]["tool"]],
        ["PreToolUse", "Bash"]
    );
    let log = sandbox.home.read(".hookwright/trace/runs.jsonl");
    assert!(
        ["secret", "why", "hello"]
            .iter()
            .all(|word| !log.contains(word)),
        "{log}"
    );
    assert!(!sandbox.home.join(".hookwright/trace/payloads").exists());
}

#[test]
fn the_entry_decides_what_a_failure_and_a_refusal_count_for() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&handlers(
        "PreToolUse",
        [
            json!({"command": "exit 1", "onFailure": "block"}),
            json!({"command": "exit 2", "async": true}),
        ],
    ));
    sandbox.run(&["trace", "on"]).exits(0);
    call_tool(&sandbox, "ls");
    assert_eq!(column(&runs(&sandbox), "verdict"), ["block", "pass"]);
}

#[test]
fn a_repaired_hook_is_recorded_once_and_its_entry_stays() {
    let sandbox = Sandbox::new();
    sandbox.user_settings(&hooks("PreToolUse", &["no-such-guard"]));
    sandbox.run(&["patch"]);
    let repaired = sandbox.claude.snapshot();
    sandbox
        .run(&["trace", "on"])
        .exits(0)
        .prints("records 1 hook");
    repaired.assert_unchanged();
    call_tool(&sandbox, "ls").remove(0).exits(0);
    sandbox
        .run_with_stdin(&["run", "-c", "true"], "{}")
        .exits(0);
    let runs = runs(&sandbox);
    assert_eq!(column(&runs, "hook"), column(&sandbox.listed(), "id"));
    assert_eq!(runs[0]["result"], "failed");
}

#[test]
fn hooks_that_run_at_once_leave_whole_records_within_the_bound() {
    let sandbox = tracing(&["true"], &[]);
    let handler = &user_handlers(&sandbox)[0];
    sandbox
        .home
        .write(".hookwright/trace/runs.1.jsonl", "the oldest records");
    // A few records short of the limit, and ending in half a record.
    let nearly_full = "\n".repeat((2 << 20) - 1500) + "{\"version\":1,\"ru";
    sandbox
        .home
        .write(".hookwright/trace/runs.jsonl", nearly_full);
    std::thread::scope(|scope| {
        for _ in 0..12 {
            scope.spawn(|| sandbox.start_hook(handler, None, "ls").exits(0));
        }
    });
    let shown = super::shown(&sandbox);
    assert_eq!(
        column(shown["runs"].as_array().unwrap(), "exit"),
        vec![Value::from(0); 12]
    );
    let notices = shown["notices"].to_string();
    assert!(
        notices.contains("runs.1.jsonl has damaged records, which are left out: 1."),
        "{notices}"
    );
    assert!(sandbox.home.read(".hookwright/trace/runs.jsonl").len() < 100_000);
}

#[test]
fn a_state_folder_that_takes_no_record_changes_no_result() {
    let sandbox = tracing(&["echo why >&2; exit 2"], &["--payloads"]);
    let expected = results(call_tool(&sandbox, "ls"));
    let trace = sandbox.home.folder(".hookwright/trace");
    trace.remove("payloads");
    trace.write("payloads", "");
    trace.remove("runs.jsonl");
    trace.folder("runs.jsonl");
    assert_eq!(results(call_tool(&sandbox, "ls")), expected);
    #[cfg(target_os = "linux")]
    {
        trace.remove("runs.jsonl");
        trace.symlink("runs.jsonl", "/dev/full");
        assert_eq!(results(call_tool(&sandbox, "ls")), expected);
    }
    trace.write("on.json", "{\"ver");
    assert_eq!(results(call_tool(&sandbox, "ls")), expected);
    sandbox
        .run(&["trace"])
        .exits(0)
        .prints("on.json is damaged");
}

/// Signals, sockets and limits on a file's size exist only on Unix.
#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader, Read, Write};
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, Command, Stdio};

    use super::super::wait_until;
    use super::*;
    use crate::support::feed;

    const PAYLOAD: &str = r#"{"hook_event_name":"PreToolUse","tool_name":"Bash"}"#;

    fn entry(sandbox: &Sandbox) -> Command {
        let handler = &user_handlers(sandbox)[0];
        let mut command = sandbox.command(handler["command"].as_str().unwrap());
        command.args(
            handler["args"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it.as_str().unwrap()),
        );
        command
    }

    /// Gives the launcher once its hook has printed a line, and that line.
    fn start(sandbox: &Sandbox) -> (Child, String) {
        let mut child = entry(sandbox)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(PAYLOAD.as_bytes())
            .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut line)
            .unwrap();
        (child, line.trim().into())
    }

    #[test]
    fn a_hook_that_its_host_ends_is_ended_and_on_record() {
        let sandbox = Sandbox::new();
        sandbox.link_tools(&["sleep"]);
        let slow = json!({"command": "echo started; exec sleep 600", "timeout": 0.1});
        sandbox.user_settings(&handlers("PreToolUse", [slow]));
        sandbox.run(&["trace", "on"]).exits(0);
        for (index, (name, number)) in [("TERM", 15), ("KILL", 9)].into_iter().enumerate() {
            let (mut launcher, _) = start(&sandbox);
            wait_until(|| {
                runs(&sandbox)
                    .get(index)
                    .is_some_and(|run| run["state"] == "running")
            });
            feed(
                &mut sandbox.sh(&format!("kill -{name} {}", launcher.id())),
                "",
            )
            .exits(0);
            assert_eq!(launcher.wait().unwrap().signal(), Some(number));
        }
        wait_until(|| column(&runs(&sandbox), "result") == ["timed-out"; 2]);
    }

    #[test]
    fn a_hook_dies_with_a_launcher_that_is_killed() {
        let sandbox = Sandbox::new();
        sandbox.link_tools(&["sleep"]);
        sandbox.user_settings(&hooks(
            "PreToolUse",
            &["echo started; exec sleep 600 3>\"$HOME/held\""],
        ));
        sandbox.link_tools(&["mkfifo"]);
        feed(&mut sandbox.sh("mkfifo \"$HOME/held\""), "").exits(0);
        sandbox.run(&["trace", "on"]).exits(0);
        let (mut launcher, _) = start(&sandbox);
        let mut held = std::fs::File::open(sandbox.home.join("held")).unwrap();
        wait_until(|| !runs(&sandbox).is_empty());
        launcher.kill().unwrap();
        launcher.wait().unwrap();
        assert_eq!(held.read(&mut [0]).unwrap(), 0);
    }

    #[test]
    fn a_background_child_keeps_its_output_and_holds_up_no_exit() {
        let late = "(until [ -e go ]; do sleep 0.05; done; echo late) & echo early";
        let sandbox = tracing(&[late], &[]);
        sandbox.link_tools(&["sleep"]);
        let (mut launcher, line) = start(&sandbox);
        assert_eq!(
            (&*line, launcher.wait().unwrap().code()),
            ("early", Some(0))
        );
        sandbox.project.write("go", "");
        let mut rest = String::new();
        launcher.stdout.unwrap().read_to_string(&mut rest).unwrap();
        assert_eq!(rest, "late\n");
        sandbox
            .run(&["trace"])
            .prints("a child kept its output open");
    }

    #[test]
    fn every_byte_of_a_large_exchange_arrives() {
        let sandbox = tracing(&["cat"], &["--payloads"]);
        sandbox.link_tools(&["cat"]);
        let input: String = (0..400_000).map(|number| format!("{number}é\0")).collect();
        assert!(feed(&mut entry(&sandbox), &input).exits(0).stdout == input);
    }

    #[test]
    fn a_simple_command_starts_and_fails_as_under_its_shell() {
        let sandbox = Sandbox::new();
        sandbox
            .project
            .script("sound", "#!/bin/sh\necho \"$0 $* $PWD\"\n");
        sandbox.project.script("bare", "echo no shebang\n");
        sandbox.project.script("crlf", "#!/bin/sh\r\n");
        sandbox.project.write("locked", "#!/bin/sh\n");
        let commands = [
            "./sound $HOME 'a b'",
            "./bare",
            "./crlf",
            "./locked",
            "sh gone.sh",
        ];
        sandbox.user_settings(&hooks("PreToolUse", &commands));
        let untraced = results(call_tool(&sandbox, "ls"));
        sandbox.run(&["trace", "on"]).exits(0);
        assert_eq!(results(call_tool(&sandbox, "ls")), untraced);
        assert_eq!(runs(&sandbox).len(), commands.len());
    }

    #[test]
    fn a_socket_stays_a_socket() {
        let sandbox = tracing(&["[ -S /dev/fd/0 ] && [ -p /dev/fd/1 ]"], &[]);
        let (_host, hook) = UnixStream::pair().unwrap();
        let output = entry(&sandbox).stdin(OwnedFd::from(hook)).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    #[test]
    fn a_limit_on_the_size_of_files_changes_no_result() {
        let sandbox = tracing(&["exit 2"], &["--payloads"]);
        let launcher = entry(&sandbox);
        let mut limited = sandbox.sh("ulimit -f 0; exec \"$@\"");
        limited
            .arg("sh")
            .arg(launcher.get_program())
            .args(launcher.get_args());
        feed(&mut limited, PAYLOAD).exits(2);
    }
}
