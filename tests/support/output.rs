//! Running a program to its end, and what it left on its streams.

use std::fmt;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

#[derive(Clone)]
pub struct Output {
    /// 128 plus the signal, if one ended the program.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    /// Stdout before invalid UTF-8 was replaced.
    pub stdout_bytes: Vec<u8>,
}

/// Runs `command` with this stdin, of any size, whether or not the program reads it.
pub fn feed(command: &mut Command, stdin: impl AsRef<[u8]>) -> Output {
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .unwrap_or_else(|error| panic!("{:?}: {error}", command.get_program()));
    let (mut pipe, stdin) = (child.stdin.take().expect("stdin is piped"), stdin.as_ref());
    std::thread::scope(|scope| {
        scope.spawn(move || pipe.write_all(stdin));
        child
            .wait_with_output()
            .expect("the program can be waited for")
            .into()
    })
}

/// The lines of `text` that are JSON.
pub fn json_lines(text: &str) -> Vec<Value> {
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

impl Output {
    /// Panics, showing both streams, unless the program exited with `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert!(self.code == code, "expected exit code {code}, got {self:?}");
        self
    }

    /// Panics, showing both streams, unless stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "expected {text:?} on stdout, got {self:?}"
        );
        self
    }

    /// Panics, showing both streams, unless stderr holds `text`.
    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "expected {text:?} on stderr, got {self:?}"
        );
        self
    }

    /// Stdout, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(value) => value,
            Err(error) => panic!("stdout is not JSON ({error}): {self:?}"),
        }
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        #[cfg(unix)]
        let signal =
            std::os::unix::process::ExitStatusExt::signal(&output.status).unwrap_or_default();
        #[cfg(not(unix))]
        let signal = 0;
        Self {
            code: output.status.code().unwrap_or(128 + signal),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            stdout_bytes: output.stdout,
        }
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            out,
            "exit code {}\n--- stdout\n{}\n--- stderr\n{}",
            self.code, self.stdout, self.stderr
        )
    }
}
