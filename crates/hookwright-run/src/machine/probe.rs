//! Asks a file to prove that it is a working runtime, and says how long the answer holds.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::process::{Ending, Finished, Start, run_briefly};
use super::shortage::may_be_shortage;
use super::{
    Environment, Identity, Os, Runtime, Version, base_name, is_shortage, is_unsafe, powershell,
};

/// Each probe builds this from two halves, so a program that repeats its arguments does not pass.
const MARKER: &str = "hookwright-ok";
/// Holds the file that the runtime must see. WSL's launcher passes no variable on.
const SIGHT: &str = "HOOKWRIGHT_SEE";

const PYTHON: &str = "import sys;print('hookwright'+'-ok '+sys.version.split()[0])";
const PYTHON_SIGHT: &str = "import os;os.stat(os.environ['HOOKWRIGHT_SEE']);";
const BASH: &str = "test -e \"$HOOKWRIGHT_SEE\" && echo hookwright-'ok' $BASH_VERSION";
const PWSH: &str = "'hookwright' + '-ok ' + $PSVersionTable.PSVersion";

pub(super) const TOO_SLOW: &str = "did not answer in the time that there was";

/// What is asked: whether this file works as this runtime and, if there is a script, can see it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Question {
    pub runtime: String,
    pub program: PathBuf,
    pub script: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Answer {
    Works(Version),
    Fails(String),
    Hangs,
    /// The machine was short of something, so nothing was learnt. This is never stored.
    #[serde(skip)]
    Inconclusive(String),
}

/// The conditions under which a file is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// Away from the project and the user's settings, so that the answer holds for every hook.
    Isolated,
    /// In the working directory and with the variables that the hook gets.
    LikeTheHook,
}

/// One answer, tied to the file that gave it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Probe {
    pub(super) question: Question,
    pub(super) identity: Identity,
    pub(super) answer: Answer,
    asked: u64,
}

impl Probe {
    pub(super) fn new(question: Question, identity: Identity, answer: Answer) -> Probe {
        Probe {
            question,
            identity,
            answer,
            asked: now(),
        }
    }

    pub(crate) fn asks_the_same_as(&self, other: &Probe) -> bool {
        self.question == other.question
    }

    /// Whether this is a time-out of a file that worked when it was asked `earlier`. It is then only slow.
    pub(crate) fn is_slow_repeat_of(&self, earlier: &Probe) -> bool {
        self.answer == Answer::Hangs
            && matches!(earlier.answer, Answer::Works(_))
            && (&self.question, self.identity) == (&earlier.question, earlier.identity)
    }

    /// Even a success expires: `py` and a version manager's shim outlive the Python behind them.
    pub(crate) fn is_current(&self) -> bool {
        let seconds = match self.answer {
            Answer::Works(_) => 24 * 60 * 60,
            Answer::Fails(_) => 5 * 60,
            Answer::Hangs => 60,
            Answer::Inconclusive(_) => 0,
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
    if base_name(&program.to_string_lossy()) == "py" {
        vec!["-3".to_owned()]
    } else {
        Vec::new()
    }
}

pub(super) fn ask(
    environment: &Environment,
    runtime: Runtime,
    program: &Path,
    script: Option<&Path>,
    limit: Duration,
    setting: Setting,
) -> Answer {
    if opens_a_dialog(environment, program, Path::exists) {
        return Answer::Fails("only offers to install Apple's developer tools".to_owned());
    }
    let mut start = Start::new(program, environment.clone());
    start.environment.set(SIGHT, script.unwrap_or(program));
    // These would run the user's own code ahead of the probe.
    start.environment.unset("BASH_ENV");
    start.environment.unset("NODE_OPTIONS");
    // Python's launcher and its install manager would download a Python when they have none.
    start
        .environment
        .set("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false");
    start.environment.unset("PYLAUNCHER_ALLOW_INSTALL");
    start.environment.unset("PYLAUNCHER_ALWAYS_INSTALL");
    start.push(leading_args(program));
    match runtime {
        Runtime::Python => {
            if setting == Setting::Isolated {
                start.push(["-E"]);
            }
            start.push([
                "-S",
                "-c",
                &[script.map_or("", |_| PYTHON_SIGHT), PYTHON].concat(),
            ])
        }
        // Evaluating anything costs node ten times as much as this.
        Runtime::Node => start.push(["--version"]),
        Runtime::Bash => start.push(["-c", BASH]),
        Runtime::Pwsh => start.push(powershell::FLAGS.iter().chain([&PWSH])),
    }
    let mut command = start.command();
    if setting == Setting::Isolated {
        // A version manager's shim obeys the configuration in the working directory, which is the project's.
        command.current_dir(program.parent().unwrap_or(program));
    }
    match run_briefly(command, limit, 4096) {
        Ok(finished) => judge(runtime, &finished),
        Err(error) if is_shortage(&error) => {
            Answer::Inconclusive(format!("could not be tried: {error}"))
        }
        Err(error) => Answer::Fails(format!("cannot be started: {error}")),
    }
}

fn judge(runtime: Runtime, finished: &Finished) -> Answer {
    let stdout = String::from_utf8_lossy(&finished.stdout.bytes);
    let version = stdout.lines().find_map(|line| match runtime {
        Runtime::Node => line
            .strip_prefix('v')
            .map(Version::within)
            .filter(|version| version.major().is_some()),
        _ => line
            .trim_start_matches('\u{feff}')
            .strip_prefix(MARKER)
            .map(Version::within),
    });
    let answer = match (finished.ending, version) {
        (Ending::Exited(0), Some(version)) => Answer::Works(version),
        // PowerShell can take this long to start cold, and nothing that hangs goes by its name.
        (Ending::TimedOut, _) if runtime == Runtime::Pwsh => Answer::Works(Version::default()),
        (Ending::TimedOut, _) => Answer::Hangs,
        (Ending::Exited(0), None) => Answer::Fails("exits with code 0 but runs nothing".to_owned()),
        (Ending::Exited(code), _) => Answer::Fails(format!(
            "exits with code {code} and {}",
            last_words(finished)
        )),
        (Ending::Signalled(signal), _) => Answer::Fails(format!("crashes with signal {signal}")),
    };
    match answer {
        Answer::Fails(how) if may_be_shortage(finished) => Answer::Inconclusive(format!(
            "{how}, perhaps because the machine is short of resources"
        )),
        Answer::Hangs if may_be_shortage(finished) => Answer::Inconclusive(TOO_SLOW.to_owned()),
        answer => answer,
    }
}

fn last_words(finished: &Finished) -> String {
    let output = [finished.stderr.bytes.as_slice(), &finished.stdout.bytes].join(&b'\n');
    let output = String::from_utf8_lossy(&output);
    match output.lines().map(str::trim).find(|line| !line.is_empty()) {
        Some(line) => {
            format!(
                "says \"{}\"",
                line.chars()
                    .filter(|c| !is_unsafe(*c))
                    .take(120)
                    .collect::<String>()
            )
        }
        None => "prints nothing".to_owned(),
    }
}

/// Without the developer tools, macOS answers `/usr/bin/python3` with an installer's dialog.
fn opens_a_dialog(
    environment: &Environment,
    program: &Path,
    exists: impl Fn(&Path) -> bool,
) -> bool {
    let usual = [
        "/var/db/xcode_select_link",
        "/Library/Developer/CommandLineTools",
        "/Applications/Xcode.app/Contents/Developer",
    ];
    let mut tools = environment.text("DEVELOPER_DIR").into_iter().chain(usual);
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
        assert!(opens_a_dialog(&mac, python, |_| false));
        assert!(!opens_a_dialog(&mac, python, |file| file.starts_with("/Library/Developer")));
        assert!(!opens_a_dialog(
            &mac,
            Path::new("/opt/homebrew/bin/python3"),
            |_| false
        ));
        assert!(!opens_a_dialog(
            &Environment::new(Os::Linux, &[]),
            python,
            |_| false
        ));
    }

    #[test]
    fn a_time_out_expires_first_and_a_success_last() {
        let holds_after = |answer, seconds| {
            let program = std::env::current_exe().unwrap();
            let identity = Identity::of(&program).unwrap();
            let question = Question {
                runtime: "node".to_owned(),
                program,
                script: None,
            };
            Probe {
                question,
                identity,
                answer,
                asked: now() - seconds,
            }
            .is_current()
        };
        assert!(holds_after(Answer::Hangs, 0) && !holds_after(Answer::Hangs, 61));
        assert!(
            holds_after(Answer::Fails(String::new()), 61)
                && !holds_after(Answer::Fails(String::new()), 301)
        );
        assert!(holds_after(Answer::Works(Version::default()), 3600));
    }
}
