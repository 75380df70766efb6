//! Starts one hook, and answers in its place when it cannot.

mod answer;
mod as_is;
mod debug;
mod error;
mod exec;
pub mod fast_start;
mod hook;
mod interpreter;
mod lookup;
mod monitor;
mod needs;
mod no_args;
mod payload;
mod placeholders;
mod plan;
mod powershell;
mod python_package;
mod roots;
mod script;
mod script_argument;
mod shell;
mod shims;
mod simple;
mod slashes;
mod tmp;
mod translate;

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use hookwright_protocol::payload::PayloadFields;

use self::answer::LaunchFailure;
use self::debug::debug_log;
use self::exec::exec_hook;
use self::hook::{PreparedHook, parse_args};
use self::payload::PendingPayload;
use self::plan::{BinaryKind, Planner};
use self::translate::TranslatedEvent;
use crate::runtime::{Environment, RuntimeFinder};
use crate::state::{FailureKind, StateDir};

pub use as_is::{process_as_is, shell_process_as_host};
pub use no_args::report_missing_args;
pub use placeholders::{DeclaredIn, PlaceholderExpander};
pub use shims::run_if_shim;
pub use simple::is_simple;

/// What `run --help` prints.
pub const HELP: &str = "\
Start a hook on whatever this machine has

Usage: hookwright run [OPTIONS] (-c TEXT | -e ESCAPED | [--] PROGRAM [ARGS]...)

Options:
      --host HOST          The host that calls: claude, codex, gemini or copilot
      --written-for HOST   claude: translate the payload for the hook, and its answer for the host that calls
      --only NAMES         With --written-for, the tools or sources of a session for which the hook is started
      --keep-native        With --written-for, also keep the calling host's own fields, answers and folder
      --plugin-root DIR    The folder of the hook's plugin, where the host does not name it
      --plugin-data DIR    Likewise the folder for the plugin's own files
      --dialect NAME       The shell that TEXT is written for
      --supervise          Never let a crash, a hang or bad output of the hook reach the host
      --timeout SECONDS    End the hook, and all that it started, after this long
      --on-failure ACTION  pass (the default) or block, when the hook cannot start or is stopped
      --needs PROGRAM      A program or file without which the hook cannot start; repeatable
      --find PROGRAM       Make this name work if it can, and start the hook either way; repeatable
      --supply LIST        Make python3, jq or both work for the hook and its scripts
      --python RANGE       The versions of Python that will do, such as '>=3.10'
      --python-package NAME
                           Let Python import the plugin's folder under this name; repeatable
      --block-as-json      Turn the hook's exit 2 into the host's JSON block
      --add-event-name     Add a missing hookEventName to an answer that refuses, asks or informs
      --python-utf8        Make Python read and write text files as UTF-8
      --forward-slashes    On Windows, write the paths in the hook's input with / for \\
      --make-tmp           On Windows, make the folder that node and Python take /tmp for
      --fast-start         Skip npx, uvx, a version manager's shim and the like, where it is certain what they start
      --as-is              Start the command as the host would, with none of the launcher's help
      --off                Run nothing and give the neutral answer

Set HOOKWRIGHT_DEBUG=1 to see each decision.
";

/// `hookwright run`, given the arguments after `run`. It exits 2 only to pass a hook's own 2 on, or under
/// `--on-failure block`.
pub fn main(args: Vec<OsString>) -> ExitCode {
    run(&args, BinaryKind::Full)
}

/// [`main`] for a binary that has no `jq` verb.
pub fn slim_main(args: Vec<OsString>) -> ExitCode {
    run(&args, BinaryKind::Slim)
}

fn run(args: &[OsString], build: BinaryKind) -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        debug_log(&Environment::current(), || panic.to_string())
    }));
    let launched = panic::catch_unwind(|| {
        let parsed = parse_args(args);
        if parsed.command.is_none() && args.iter().any(|arg| arg == "--help" || arg == "-h") {
            answer::write_streams(HELP.as_bytes(), b"");
            return ExitCode::SUCCESS;
        }
        let mut environment = Environment::current();
        // Its payload gives a translated hook some of its variables, so it is read before they are pasted.
        let translated = TranslatedEvent::receive(&parsed, &mut environment);
        let hook = PreparedHook::new(args, parsed, environment);
        let launched = panic::catch_unwind(AssertUnwindSafe(|| {
            launch(&hook, translated.as_ref(), build)
        }));
        let failure = match launched {
            Ok(Ok(exit)) => return exit,
            Ok(Err(failure)) => failure,
            Err(_) => LaunchFailure::could_not_start("hookwright met an error of its own"),
        };
        answer::report_failure(&hook, &failure, &payload_fields(translated.as_ref()))
    });
    launched.unwrap_or(ExitCode::SUCCESS)
}

fn payload_fields(translated: Option<&TranslatedEvent>) -> PayloadFields {
    match translated {
        Some(event) => event.fields.clone(),
        None => PendingPayload::read_fields_from_stdin(),
    }
}

fn launch(
    hook: &PreparedHook,
    translated: Option<&TranslatedEvent>,
    build: BinaryKind,
) -> Result<ExitCode, LaunchFailure> {
    if hook.options.off || translated.is_some_and(TranslatedEvent::starts_nothing) {
        return Ok(answer::print_neutral(
            hook,
            &payload_fields(translated),
            None,
        ));
    }
    if hook.options.as_is {
        return Ok(as_is::exec(hook));
    }
    let mut planner = Planner::new(hook, RuntimeFinder::cached(hook.environment.clone()), build);
    let planned = planner.plan();
    planner.finder.save_if_changed();
    let process = planned?;
    debug_log(&hook.environment, || {
        format!(
            "starting {} with {:?}",
            process.program.display(),
            process.args
        )
    });
    if let Some(state) = StateDir::locate(&hook.environment) {
        state.clear_failure(
            FailureKind::CouldNotStart,
            &hook.label,
            hook.plugin_root.as_deref(),
        );
        if hook.argument_errors.is_empty() {
            state.clear_failure(
                FailureKind::BadArguments,
                &hook.label,
                hook.plugin_root.as_deref(),
            );
        }
    }
    tmp::make_if_asked(hook);
    match translated {
        Some(event) => event.run(hook, &process),
        None if hook.needs_monitoring() => Ok(monitor::run(hook, &process)),
        None => Ok(exec_hook(hook, &process)),
    }
}
