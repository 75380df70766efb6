//! What `shell` prints: the description of a shell, and a command's output with a note on what was cut.

use std::io::{self, Write};
use std::time::Duration;

use hookwright_run::process::{ProcessExit, ProcessOutput};
use hookwright_run::runtime::{RuntimeFinder, Shell};
use serde::Serialize;

use super::{pluralise, sanitise};

#[derive(Serialize)]
pub struct ShellDescription {
    version: u32,
    dialect: &'static str,
    program: String,
    installed: bool,
    os: &'static str,
    timeout_seconds: f64,
    max_output_bytes: usize,
    description: String,
}

impl ShellDescription {
    pub fn new(
        shell: &Shell,
        finder: &RuntimeFinder,
        time_limit: Duration,
        output_cap: usize,
    ) -> Self {
        let os = finder.environment().os();
        let program = shell.program.to_string_lossy().into_owned();
        let installed = finder
            .program_at(&shell.program)
            .or_else(|| finder.on_path(&program))
            .is_some();
        let warning = if installed {
            ""
        } else {
            " That program is not installed, so every command will fail."
        };
        Self {
            version: 1,
            dialect: shell.dialect.as_str(),
            program,
            installed,
            os: os.as_str(),
            timeout_seconds: time_limit.as_secs_f64(),
            max_output_bytes: output_cap,
            description: shell.describe(os) + warning,
        }
    }

    pub fn text(&self) -> String {
        format!("{}\n", sanitise(&self.description))
    }
}

/// Passes the command's own bytes on as they are. The notes follow on stderr.
pub fn forward_output(output: &ProcessOutput, time_limit: Duration) {
    let mut notes = Vec::new();
    for (name, stream) in [("stdout", &output.stdout), ("stderr", &output.stderr)] {
        if stream.dropped > 0 {
            notes.push(format!(
                "the last {} of {name} went over --max-output",
                pluralise(stream.dropped, "byte")
            ));
        }
    }
    if output.exit == ProcessExit::TimedOut {
        notes.push(format!(
            "the command was stopped after {} s",
            time_limit.as_secs_f64()
        ));
    }
    let mut stderr = output.stderr.bytes.clone();
    if !notes.is_empty() && stderr.last().is_some_and(|last| *last != b'\n') {
        stderr.push(b'\n');
    }
    stderr.extend(
        notes
            .iter()
            .flat_map(|note| format!("hookwright: {note}\n").into_bytes()),
    );
    let _ = io::stdout()
        .write_all(&output.stdout.bytes)
        .and_then(|()| io::stdout().flush());
    let _ = io::stderr().write_all(&stderr);
}
