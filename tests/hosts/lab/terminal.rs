//! A program in a real terminal: a tmux server of its own, on a socket in the sandbox.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use super::session::Session;
use super::start::{SYSTEM_PATH, model_log};
use crate::support::{Output, Sandbox, feed, find_tool};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const EXIT_CODE: &str = "run/exit-code";

pub struct Terminal<'a> {
    sandbox: &'a Sandbox,
}

impl<'a> Terminal<'a> {
    /// Starts `command`, such as `sandbox.hookwright(&[])`, with only the variables that were set on it.
    pub fn open(sandbox: &'a Sandbox, command: &Command) -> Self {
        let terminal = Self { sandbox };
        let config = sandbox
            .root
            .write("run/tmux.conf", "set -g remain-on-exit on\n");
        let pair =
            |(name, value): (&OsStr, Option<&OsStr>)| Some([name, value?].join(OsStr::new("=")));
        let variables: Vec<OsString> = command.get_envs().filter_map(pair).collect();
        let mut tmux = terminal.tmux();
        tmux.arg("-f")
            .arg(config)
            .args(["new-session", "-d", "-x", "200", "-y", "100"]);
        // tmux 3.3 sometimes never learns the exit code itself.
        sandbox.root.remove(EXIT_CODE);
        tmux.args(["sh", "-c", r#"trap : INT; "$@"; echo $? >"$0""#])
            .arg(sandbox.root.join(EXIT_CODE));
        tmux.args(["env", "-i", "TERM=xterm-256color"])
            .args(variables);
        tmux.arg(command.get_program()).args(command.get_args());
        feed(
            tmux.current_dir(command.get_current_dir().unwrap_or(&sandbox.project)),
            "",
        )
        .exits(0);
        terminal
    }

    /// Types a line, waits until it shows, and presses Enter.
    pub fn enter(&self, line: &str) {
        let before = self.screen();
        self.ask(&["send-keys", "-l", "--", line]);
        // Claude Code takes an Enter that arrives with the text for part of a paste.
        self.wait_until("the typed line", || {
            let screen = self.screen();
            screen != before && screen.contains(line)
        });
        self.press("Enter");
    }

    /// Presses a key by its tmux name, such as `Escape` or `C-c`.
    pub fn press(&self, key: &str) {
        self.ask(&["send-keys", key]);
    }

    /// The text on the screen and above it.
    pub fn screen(&self) -> String {
        self.ask(&["capture-pane", "-p", "-J", "-S", "-"])
            .stdout
            .trim_end()
            .to_owned()
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        self.wait_until(text, || self.screen().contains(text));
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut happened: impl FnMut() -> bool) {
        let started = Instant::now();
        while !happened() {
            assert!(
                started.elapsed() < PATIENCE,
                "waited in vain for {what:?}:\n{}",
                self.screen()
            );
            sleep(Duration::from_millis(100));
        }
    }

    /// Waits for the program to end, and gives its exit code.
    pub fn exit_code(&self) -> i32 {
        let code = || {
            fs::read_to_string(self.sandbox.root.join(EXIT_CODE))
                .ok()?
                .trim()
                .parse()
                .ok()
        };
        self.wait_until("the program's end", || code().is_some());
        code().unwrap()
    }

    /// What a host has sent to the model so far. A terminal UI reports no hook runs; its screen stands as stdout.
    pub fn session(&self) -> Session {
        Session::new(
            self.ask(&["capture-pane", "-p", "-J"]),
            Vec::new(),
            Vec::new(),
            &model_log(self.sandbox),
        )
    }

    fn sandbox_in_use(&self) -> bool {
        let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
        let mut folders =
            processes.filter_map(|process| fs::read_link(process.path().join("cwd")).ok());
        folders.any(|folder| folder.starts_with(&self.sandbox.root))
    }

    fn ask(&self, args: &[&str]) -> Output {
        feed(self.tmux().args(args), "").exits(0)
    }

    fn tmux(&self) -> Command {
        let mut tmux =
            Command::new(find_tool("tmux").expect("this test needs tmux: run `cargo xtask lab`"));
        tmux.env_clear()
            .env("PATH", SYSTEM_PATH)
            .env("LANG", "C.UTF-8")
            .env("HOME", &self.sandbox.home);
        tmux.arg("-S")
            .arg(self.sandbox.root.join("run/tmux.socket"));
        tmux
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        feed(self.tmux().arg("kill-server"), "");
        // A host writes its last files after the hang-up, which would bring a removed sandbox back.
        let started = Instant::now();
        while self.sandbox_in_use() && started.elapsed() < Duration::from_secs(10) {
            sleep(Duration::from_millis(20));
        }
    }
}
