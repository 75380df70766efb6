//! Asks a file to prove that it is a working runtime.

use std::path::Path;
use std::time::Duration;

use hookwright_protocol::{Os, Runtime, Version, program_name};

use super::powershell;
use super::probe_record::ProbeResult;
use super::resource_shortage::{is_resource_shortage, may_be_resource_shortage};
use super::text::is_unsafe_to_print;
use crate::environment::Environment;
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

/// The conditions under which a file is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ProbeMode {
    /// Away from the project and the user's settings, so that the answer holds for every hook.
    Isolated,
    /// In the working directory and with the variables that the hook gets.
    HookEnvironment,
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
    time_limit: Duration,
    mode: ProbeMode,
) -> ProbeResult {
    if is_macos_installer_stub(environment, program, Path::exists) {
        return ProbeResult::Fails("only offers to install Apple's developer tools".to_owned());
    }
    let mut spec = ProcessSpec::new(program, environment.clone());
    spec.environment
        .set(VISIBLE_FILE_VARIABLE, script.unwrap_or(program));
    // These would run the user's own code ahead of the probe.
    spec.environment.unset("BASH_ENV");
    spec.environment.unset("NODE_OPTIONS");
    // Python's launcher and its install manager would download a Python when they have none.
    spec.environment
        .set("PYTHON_MANAGER_AUTOMATIC_INSTALL", "false");
    spec.environment.unset("PYLAUNCHER_ALLOW_INSTALL");
    spec.environment.unset("PYLAUNCHER_ALWAYS_INSTALL");
    spec.push_args(leading_args(program));
    match runtime {
        Runtime::Python => {
            if mode == ProbeMode::Isolated {
                spec.push_args(["-E"]);
            }
            spec.push_args([
                "-S",
                "-c",
                &[script.map_or("", |_| PYTHON_VISIBILITY_PROBE), PYTHON_PROBE].concat(),
            ])
        }
        // Evaluating anything costs node ten times as much as this.
        Runtime::Node => spec.push_args(["--version"]),
        Runtime::Bash => spec.push_args(["-c", BASH_PROBE]),
        Runtime::Pwsh => spec.push_args(powershell::FLAGS.iter().chain([&PWSH_PROBE])),
    }
    let mut command = spec.to_command();
    if mode == ProbeMode::Isolated {
        // A version manager's shim obeys the configuration in the working directory, which is the project's.
        command.current_dir(program.parent().unwrap_or(program));
    }
    match run_with_timeout(command, time_limit, 4096) {
        Ok(output) => interpret_output(runtime, &output),
        Err(error) if is_resource_shortage(&error) => {
            ProbeResult::Inconclusive(format!("could not be tried: {error}"))
        }
        Err(error) => ProbeResult::Fails(format!("cannot be started: {error}")),
    }
}

fn interpret_output(runtime: Runtime, output: &ProcessOutput) -> ProbeResult {
    let stdout = String::from_utf8_lossy(&output.stdout.bytes);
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
    let result = match (output.exit, version) {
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
            describe_output(output)
        )),
        (ProcessExit::Signalled(signal), _) => {
            ProbeResult::Fails(format!("crashes with signal {signal}"))
        }
    };
    match result {
        ProbeResult::Fails(reason) if may_be_resource_shortage(output) => {
            ProbeResult::Inconclusive(format!(
                "{reason}, perhaps because the machine is short of resources"
            ))
        }
        ProbeResult::Hangs if may_be_resource_shortage(output) => {
            ProbeResult::Inconclusive(TOO_SLOW.to_owned())
        }
        result => result,
    }
}

fn describe_output(output: &ProcessOutput) -> String {
    let both = [output.stderr.bytes.as_slice(), &output.stdout.bytes].join(&b'\n');
    let text = String::from_utf8_lossy(&both);
    match text.lines().map(str::trim).find(|line| !line.is_empty()) {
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
        let mac = Environment::new(Os::Macos, &[]);
        let python = Path::new("/usr/bin/python3");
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
}
