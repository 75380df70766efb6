//! A traced hook as a process: its signals, its streams and its children. These exist in this form only on Unix.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use super::recording::results;
use super::{call_tool, column, runs, tracing, user_handlers, wait_until};
use crate::support::{Sandbox, feed, handlers, hooks, json};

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
