//! Starts a hook exactly as its host would have, for `--as-is`. A hook that is broken stays broken in the same way.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use hookwright_protocol::{Dialect, HostName, Os, first_word};

use super::answer::write_streams;
use super::hook::{ExpandedCommand, PreparedHook, parse_args};
use super::plan::{BinaryKind, Planner};
use super::simple;
use crate::process::{self, ProcessSpec};
use crate::runtime::{Environment, RuntimeFinder, Shell, powershell};

/// The process that `hookwright run` would start for these arguments, if they have `--as-is` and not `--off`. It may
/// leave the shell out, so if it does not start, only `hookwright run` itself can fail as the host would have.
pub fn process_as_is(args: &[OsString]) -> Option<ProcessSpec> {
    let parsed = parse_args(args);
    if !parsed.options.as_is || parsed.options.off {
        return None;
    }
    let hook = PreparedHook::new(args, parsed, Environment::current());
    plan_without_shell(&hook).or_else(|| plan(&hook))
}

/// For one simple command on Unix, the very process that its shell would have become.
fn plan_without_shell(hook: &PreparedHook) -> Option<ProcessSpec> {
    let environment = &hook.environment;
    let Some(ExpandedCommand::ShellForm(text)) = &hook.command else {
        return None;
    };
    if !hook.is_for_unix_shell() || environment.os() == Os::Windows {
        return None;
    }
    let command = simple::parse(text, hook.dialect?, environment)?;
    let finder = RuntimeFinder::uncached(environment.clone(), Vec::new());
    let mut planner = Planner::new(hook, finder, BinaryKind::Slim);
    if !command.variables.is_empty() || planner.relaunch_through_shell(text, &command).is_some() {
        return None;
    }
    let (name, args) = command.words.split_first()?;
    let program = planner.look_up(name.as_ref())?;
    planner.set_unix_shell_variables();
    let mut process = ProcessSpec::new(program, planner.environment().clone());
    process.arg0 = Some(name.into());
    process.push_args(args);
    Some(process)
}

/// The process with which `host` gives `text` to its shell.
pub fn shell_process_as_host(
    host: HostName,
    shell: Shell,
    text: &str,
    environment: Environment,
) -> ProcessSpec {
    let rules = &host.spec().shell;
    let os = environment.os();
    let mut process = ProcessSpec::new(shell.program, environment);
    if shell.dialect == Dialect::Pwsh {
        process.push_args(rules.powershell_flags);
        process.push_args([format!("{text}{}", rules.powershell_suffix(os))]);
    } else if os == Os::Windows && first_word(text).ends_with(".sh") {
        process.push_args(["-c", &format!("bash {text}")]);
    } else {
        process.push_args(["-c", text]);
    }
    process
}

/// A program that cannot start ends in exit code 1, which every host takes as it takes its own failure to start one.
pub(super) fn exec(hook: &PreparedHook) -> ExitCode {
    let cause = match plan(hook) {
        Some(process) => match process::exec_or_wait(process.to_command()) {
            Ok(exit) => return process::exit_like(exit),
            Err(error) => format!("{}: {error}", process.program.display()),
        },
        None => "its command or its shell was not found".into(),
    };
    let message = format!("hookwright: the hook could not start: {cause}\n");
    write_streams(b"", message.as_bytes());
    ExitCode::FAILURE
}

fn plan(hook: &PreparedHook) -> Option<ProcessSpec> {
    let environment = hook.environment.clone();
    match hook.command.as_ref()? {
        ExpandedCommand::ExecForm(words) => {
            let (program, args) = words.split_first()?;
            let mut process = ProcessSpec::new(program, environment);
            process.push_args(args);
            Some(process)
        }
        ExpandedCommand::ShellForm(text) => {
            let dialect = hook.dialect?;
            let shell = Shell {
                dialect,
                program: shell_program(hook, dialect)?,
            };
            let host = hook.host.unwrap_or_default();
            Some(shell_process_as_host(host, shell, text, environment))
        }
    }
}

/// The one that a host takes, whether or not it works.
fn shell_program(hook: &PreparedHook, dialect: Dialect) -> Option<PathBuf> {
    let environment = &hook.environment;
    let finder = RuntimeFinder::uncached(environment.clone(), Vec::new());
    match dialect {
        Dialect::Pwsh => Some(powershell::choose(environment, powershell::exists).into()),
        Dialect::Cmd => None,
        _ if environment.os() == Os::Windows => {
            finder.git_bash().or_else(|| finder.on_path("bash"))
        }
        Dialect::Sh => Some("/bin/sh".into()),
        Dialect::Bash => {
            let planner = Planner::new(hook, finder, BinaryKind::Slim);
            let of_account = planner.login_shell();
            of_account.or_else(|| planner.finder.on_path("bash"))
        }
    }
}
