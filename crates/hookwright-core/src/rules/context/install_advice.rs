//! What to tell a user whose machine lacks a program that a hook needs.

use hookwright_protocol::{Dialect, Os, Runtime, program_name};
use hookwright_syntax::document::Syntax;

use super::analysed::AnalysedHook;
use crate::model::{Finding, Owner};
use crate::target::{DescribedMachine, ProgramStatus, System, Target};

/// The programs that only some systems can have, with those systems.
#[rustfmt::skip]
const TIED_TO_SYSTEMS: [(&[&str], &[Os], &str); 4] = [
    (
        &["afplay", "caffeinate", "defaults", "launchctl", "md5", "open", "osascript", "pbcopy", "pbpaste", "plutil",
          "say", "security", "sw_vers", "terminal-notifier"],
        &[Os::Macos],
        "macOS",
    ),
    (
        &["aplay", "notify-send", "paplay", "systemctl", "wl-copy", "xclip", "xdg-open"],
        &[Os::Linux],
        "Linux",
    ),
    (
        &["cmd", "cygpath", "findstr", "start", "taskkill", "tasklist"],
        &[Os::Windows],
        "Windows",
    ),
    (
        &["flock", "lsof", "pgrep", "pkill", "setsid", "tmux", "zsh"],
        &[Os::Linux, Os::Macos],
        "Linux and macOS",
    ),
];

impl AnalysedHook<'_> {
    /// Adds the cause, the command that installs `program` if this machine can have it, and the advice to run that.
    pub fn advise_install(&self, finding: Finding, program: &str) -> Finding {
        if self.is_for_author() {
            return finding.with_advice(format!(
                "Do without it, or test for it (command -v {program}) and say that it is needed."
            ));
        }
        let (cause, advice, install_command) = self.how_to_get(program);
        Finding {
            install_cause: Some(cause),
            install_command,
            ..finding.with_advice(advice)
        }
    }

    /// The cause, the advice, and the command.
    fn how_to_get(&self, program: &str) -> (String, String, Option<String>) {
        let target = self.context.target;
        if let Some(systems) = only_for_other_systems(program, target.os()) {
            let cure = self.or_switch_off("Have its author make it optional");
            let advice = format!("Only {systems} can have {program}. {cure}");
            return (format!("{program} is only for {systems}"), advice, None);
        }
        let is_from_git = target.os() == Os::Windows && comes_with_git_for_windows(program);
        let (name, command) = if is_from_git && !target.has_git_bash() {
            ("Git for Windows", target.command_to_install("git"))
        } else {
            (product_name(program), target.command_to_install(program))
        };
        let advice = match &command {
            Some(command) if name != program => format!("Install {name}: {command}"),
            Some(command) => format!("Install it: {command}"),
            None if is_from_git => {
                let advice = format!(
                    "{program} comes with Git for Windows. Have Git Bash run this hook, or install Git for Windows again."
                );
                return ("Git Bash's tools are not found".into(), advice, None);
            }
            None => self.or_switch_off(&format!("Install {name}")),
        };
        (format!("{name} is not installed"), advice, command)
    }

    /// Ends a sentence of advice with the way to do without the hook. It names `disable` only where that is sure to work.
    pub fn or_switch_off(&self, advice: &str) -> String {
        let hook = self.hook;
        let can_disable = matches!(hook.file.owner, Owner::Machine | Owner::Local)
            && hook.document().syntax != Syntax::Toml
            && hook.host.is_measured()
            && self.context.target.launcher_path().is_some()
            && self.context.host.launcher_obstacle(hook).is_none();
        if can_disable {
            format!(
                "{advice}, or switch the hook off: hookwright disable {}",
                hook.id
            )
        } else {
            format!("{advice}, or do without the hook.")
        }
    }
}

fn only_for_other_systems(program: &str, os: Os) -> Option<&'static str> {
    let name = program_name(program);
    let (_, systems, words) = TIED_TO_SYSTEMS
        .iter()
        .find(|(programs, ..)| programs.contains(&&*name))?;
    (!systems.contains(&os)).then_some(words)
}

fn comes_with_git_for_windows(program: &str) -> bool {
    let windows = DescribedMachine {
        system: System::Windows,
        is_explicit: true,
    };
    let works_in = |shell| windows.program_status(program, shell) == ProgramStatus::Works;
    program == "git" || (works_in(Some(Dialect::Bash)) && !works_in(None))
}

/// What a person installs to get the program.
fn product_name(program: &str) -> &str {
    match Runtime::from_program(program) {
        Some(Runtime::Python) => "Python",
        Some(Runtime::Node) => "Node.js",
        Some(Runtime::Pwsh) => "PowerShell",
        _ => match program {
            "uvx" => "uv",
            "bunx" => "bun",
            "npx" => "npm",
            other => other,
        },
    }
}
