//! Asks a file to prove that it is a working runtime, and says how long the answer holds.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use hookwright_protocol::{Os, Runtime, Version, program_name};
use serde::{Deserialize, Serialize};

use super::resource_shortage::may_be_resource_shortage;
use super::{Environment, Identity, is_resource_shortage, is_unsafe_to_print, powershell};
use crate::process::{ProcessExit, ProcessOutput, ProcessSpec, run_with_timeout};

/// Each probe builds this from two halves, so a program that repeats its arguments does not pass.
const MARKER: &str = "hookwright-ok";
/// Holds the file that the runtime must see. WSL's launcher passes no variable on.
const VISIBLE_FILE_VARIABLE: &str = "HOOKWRIGHT_SEE";

const PYTHON_PROBE: &str = "import sys;print('hookwright'+'-ok '+sys.version.split()[0])";
const PYTHON_VISIBILITY_PROBE: &str = "import os;os.stat(os.environ['HOOKWRIGHT_SEE']);";
const BASH_PROBE: &str = "test -e \"$HOOKWRIGHT_SEE\" && echo hookwright-'ok' $BASH_VERSION";
const PWSH_PROBE: &str = "'hookwright' + '-ok ' + $PSVersionTable.PSVersion";

pub(super) const TOO_SLOW: &str = "did not answer in the time that there was";

/// What is asked: whether this file works as this runtime and, if there is a script, can see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ProbeKey {
    pub runtime: String,
    pub program: PathBuf,
    pub script: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ProbeResult {
    Works(Version),
    Fails(String),
    Hangs,
    /// The machine was short of something, so nothing was learnt. This is never stored.
    #[serde(skip)]
    Inconclusive(String),
}

/// The conditions under which a file is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ProbeMode {
    /// Away from the project and the user's settings, so that the answer holds for every hook.
    Isolated,
    /// In the working directory and with the variables that the hook gets.
    HookEnvironment,
}

/// One answer, tied to the file that gave it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProbeRecord {
    pub(super) question: ProbeKey,
    pub(super) identity: Identity,
    pub(super) answer: ProbeResult,
    asked: u64,
}

impl ProbeRecord {
    pub(super) fn new(question: ProbeKey, identity: Identity, answer: ProbeResult) -> ProbeRecord {
        ProbeRecord {
            question,
            identity,
            answer,
            asked: now(),
        }
    }

    pub(crate) fn has_same_key(&self, other: &ProbeRecord) -> bool {
        self.question == other.question
    }

    /// Whether this is a time-out of a file that worked when it was asked `earlier`. It is then only slow.
    pub(crate) fn is_slow_repeat_of(&self, earlier: &ProbeRecord) -> bool {
        self.answer == ProbeResult::Hangs
            && matches!(earlier.answer, ProbeResult::Works(_))
            && (&self.question, self.identity) == (&earlier.question, earlier.identity)
    }

    /// Even a success expires: `py` and a version manager's shim outlive the Python behind them.
    pub(crate) fn is_fresh(&self) -> bool {
        let seconds = match self.answer {
            ProbeResult::Works(_) => 24 * 60 * 60,
            ProbeResult::Fails(_) => 5 * 60,
            ProbeResult::Hangs => 60,
            ProbeResult::Inconclusive(_) => 0,
        };
        now().abs_diff(self.asked) < seconds
    }
}

fn now() -> u64 {
    SystemTime::now()
        .duration_since(UNIX_EPOCH)
        .map_or(0, |since| since.as_secs())
}

/// The arguments that always follow `program`: Python's Windows launcher must be told to pick Python 3.
pub(super) fn leading_args(program: &Path) -> Vec<String> {
    if program_name(&program.to_string_lossy()) == "py" {
        vec!["-3".to_owned()]
    } else {
        Vec::new()
    }
}

pub(super) fn run_probe(
    environment: &Environment,
    runtime: Runtime,
    program: &Path,
    script: Option<&Path>,
    limit: Duration,
    setting: ProbeMode,
) -> ProbeResult {
    if is_macos_installer_stub(environment, program, Path::exists) {
        return ProbeResult::Fails("only offers to install Apple's developer tools".to_owned());
    }
    let mut start = ProcessSpec::new(program, environment.clone());
    start
        .environment
        .set(VISIBLE_FILE_VARIABLE, script.unwrap_or(program));
    // These would run the user's own code ahead of the probe.
    start.environment.unset("BASH_ENV");
    start.environment.unset("NODE_OPTIONS");
    // Python's launcher and its install manager would download a Python when they have none.
    start
        .environment
        .set("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false");
    start.environment.unset("PYLAUNCHER_ALLOW_INSTALL");
    start.environment.unset("PYLAUNCHER_ALWAYS_INSTALL");
    start.push_args(leading_args(program));
    match runtime {
        Runtime::Python => {
            if setting == ProbeMode::Isolated {
                start.push_args(["-E"]);
            }
            start.push_args([
                "-S",
                "-c",
                &[script.map_or("", |_| PYTHON_VISIBILITY_PROBE), PYTHON_PROBE].concat(),
            ])
        }
        // Evaluating anything costs node ten times as much as this.
        Runtime::Node => start.push_args(["--version"]),
        Runtime::Bash => start.push_args(["-c", BASH_PROBE]),
        Runtime::Pwsh => start.push_args(powershell::FLAGS.iter().chain([&PWSH_PROBE])),
    }
    let mut command = start.to_command();
    if setting == ProbeMode::Isolated {
        // A version manager's shim obeys the configuration in the working directory, which is the project's.
        command.current_dir(program.parent().unwrap_or(program));
    }
    match run_with_timeout(command, limit, 4096) {
        Ok(finished) => interpret_output(runtime, &finished),
        Err(error) if is_resource_shortage(&error) => {
            ProbeResult::Inconclusive(format!("could not be tried: {error}"))
        }
        Err(error) => ProbeResult::Fails(format!("cannot be started: {error}")),
    }
}

fn interpret_output(runtime: Runtime, finished: &ProcessOutput) -> ProbeResult {
    let stdout = String::from_utf8_lossy(&finished.stdout.bytes);
    let version = stdout.lines().find_map(|line| match runtime {
        Runtime::Node => line
            .strip_prefix('v')
            .map(Version::find_in)
            .filter(|version| version.major().is_some()),
        _ => line
            .trim_start_matches('\u{feff}')
            .strip_prefix(MARKER)
            .map(Version::find_in),
    });
    let answer = match (finished.exit, version) {
        (ProcessExit::Exited(0), Some(version)) => ProbeResult::Works(version),
        // PowerShell can take this long to start cold, and nothing that hangs goes by its name.
        (ProcessExit::TimedOut, _) if runtime == Runtime::Pwsh => {
            ProbeResult::Works(Version::default())
        }
        (ProcessExit::TimedOut, _) => ProbeResult::Hangs,
        (ProcessExit::Exited(0), None) => {
            ProbeResult::Fails("exits with code 0 but runs nothing".to_owned())
        }
        (ProcessExit::Exited(code), _) => ProbeResult::Fails(format!(
            "exits with code {code} and {}",
            describe_output(finished)
        )),
        (ProcessExit::Signalled(signal), _) => {
            ProbeResult::Fails(format!("crashes with signal {signal}"))
        }
    };
    match answer {
        ProbeResult::Fails(how) if may_be_resource_shortage(finished) => ProbeResult::Inconclusive(
            format!("{how}, perhaps because the machine is short of resources"),
        ),
        ProbeResult::Hangs if may_be_resource_shortage(finished) => {
            ProbeResult::Inconclusive(TOO_SLOW.to_owned())
        }
        answer => answer,
    }
}

fn describe_output(finished: &ProcessOutput) -> String {
    let output = [finished.stderr.bytes.as_slice(), &finished.stdout.bytes].join(&b'\n');
    let output = String::from_utf8_lossy(&output);
    match output.lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(line) => {
            format!(
                "says \"{}\"",
                line.chars()
                    .filter(|c| !is_unsafe_to_print(*c))
                    .take(120)
                    .collect::<String>()
            )
        }
        None => "prints nothing".to_owned(),
    }
}

/// Without the developer tools, macOS answers `/usr/bin/python3` with an installer's dialog.
fn is_macos_installer_stub(
    environment: &Environment,
    program: &Path,
    exists: impl Fn(&Path) -> bool,
) -> bool {
    let usual = [
        "/var/db/xcode_select_link",
        "/Library/Developer/CommandLineTools",
        "/Applications/Xcode.app/Contents/Developer",
    ];
    let mut tools = environment
        .var_str("DEVELOPER_DIR")
        .into_iter()
        .chain(usual);
    environment.os() == Os::Macos
        && program == Path::new("/usr/bin/python3")
        && !tools.any(|folder| exists(&Path::new(folder).join("usr/bin/python3")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn apples_python_is_started_only_with_the_developer_tools() {
        let (mac, python) = (
            Environment::new(Os::Macos, &[]),
            Path::new("/usr/bin/python3"),
        );
        assert!(is_macos_installer_stub(&mac, python, |_| false));
        assert!(
            !is_macos_installer_stub(&mac, python, |file| file.starts_with("/Library/Developer"))
        );
        assert!(!is_macos_installer_stub(
            &mac,
            Path::new("/opt/homebrew/bin/python3"),
            |_| false
        ));
        assert!(!is_macos_installer_stub(
            &Environment::new(Os::Linux, &[]),
            python,
            |_| false
        ));
    }

    #[test]
    fn a_time_out_expires_first_and_a_success_last() {
        let holds_after = |answer, seconds| {
            let program = std::env::current_exe().unwrap();
            let identity = Identity::read(&program).unwrap();
            let question = ProbeKey {
                runtime: "node".to_owned(),
                program,
                script: None,
            };
            ProbeRecord {
                question,
                identity,
                answer,
                asked: now() - seconds,
            }
            .is_fresh()
        };
        assert!(holds_after(ProbeResult::Hangs, 0) && !holds_after(ProbeResult::Hangs, 61));
        assert!(
            holds_after(ProbeResult::Fails(String::new()), 61)
                && !holds_after(ProbeResult::Fails(String::new()), 301)
        );
        assert!(holds_after(ProbeResult::Works(Version::default()), 3600));
    }
}
