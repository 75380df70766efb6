//! Starts one hook, and answers in its place when it cannot.

mod answer;
mod bare;
mod gemini;
mod guest;
mod hook;
mod interpreter;
mod lookup;
mod needs;
mod operand;
mod payload;
mod placeholders;
mod plan;
mod powershell;
mod scanner;
mod script;
mod shell;
mod shims;
mod simple;
mod watch;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

pub use bare::started_bare;
pub use placeholders::UNNAMED_EXTENSION;
pub use shims::as_shim;
pub use simple::is_simple;

use crate::machine::process::Start;
use crate::machine::{Environment, Finder, on_one_line, process};
use crate::state::{FailureKind, State};
use answer::Trouble;
use hook::Hook;
use payload::Payload;
use plan::Planner;

/// What `run --help` prints.
pub const HELP: &str = "\
Start a hook on whatever this machine has

Usage: hookwright run [OPTIONS] (-c TEXT | -e ESCAPED | [--] PROGRAM [ARGS]...)

Options:
      --host HOST          The host that calls: claude, codex or gemini
      --dialect NAME       The shell that TEXT is written for
      --supervise          Never let a crash, a hang or bad output of the hook reach the host
      --timeout SECONDS    End the hook, and all that it started, after this long
      --on-failure ACTION  pass (the default) or block, when the hook cannot start or is stopped
      --needs PROGRAM      A program or file without which the hook cannot start; repeatable
      --find PROGRAM       Make this name work if it can, and start the hook either way; repeatable
      --supply LIST        Make python3, jq or both work for the hook and its scripts
      --python RANGE       The versions of Python that will do, such as '>=3.10'
      --block-as-json      Turn the hook's exit 2 into the host's JSON block
      --off                Run nothing and give the neutral answer

Set HOOKWRIGHT_DEBUG=1 to see each decision.
";

/// Which binary this is: only the full one has a jq built in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Build {
    Full,
    Slim,
}

/// `hookwright run`, given the arguments after `run`. It exits 2 only to pass a hook's own 2 on, or under
/// `--on-failure block`.
pub fn main(args: Vec<OsString>) -> ExitCode {
    run(&args, Build::Full)
}

/// [`main`] for a binary that has no `jq` verb.
pub fn slim_main(args: Vec<OsString>) -> ExitCode {
    run(&args, Build::Slim)
}

fn run(args: &[OsString], build: Build) -> ExitCode {
    panic::set_hook(Box::new(|panic| {
        explain(&Environment::current(), || panic.to_string())
    }));
    let launched = panic::catch_unwind(|| {
        let hook = Hook::read(args, Environment::current());
        if hook.command.is_none() && args.iter().any(|arg| arg == "--help" || arg == "-h") {
            answer::write(HELP.as_bytes(), b"");
            return ExitCode::SUCCESS;
        }
        panic::catch_unwind(AssertUnwindSafe(|| launch(&hook, build))).unwrap_or_else(|_| {
            answer::for_trouble(
                &hook,
                &Trouble::could_not_start("hookwright met an error of its own"),
                &Payload::skim(),
            )
        })
    });
    launched.unwrap_or(ExitCode::SUCCESS)
}

fn launch(hook: &Hook, build: Build) -> ExitCode {
    if hook.options.off {
        return answer::neutral(hook, &Payload::skim(), None);
    }
    let mut planner = Planner::new(hook, Finder::cached(hook.environment.clone()), build);
    let planned = planner.plan();
    planner.finder.save_news();
    let start = match planned {
        Ok(start) => start,
        Err(trouble) => return answer::for_trouble(hook, &trouble, &Payload::skim()),
    };
    explain(&hook.environment, || {
        format!("starting {} with {:?}", start.program.display(), start.args)
    });
    if let Some(state) = State::locate(&hook.environment) {
        state.forget(
            FailureKind::CouldNotStart,
            &hook.label,
            hook.plugin.as_deref(),
        );
        if hook.mistakes.is_empty() {
            state.forget(
                FailureKind::BadArguments,
                &hook.label,
                hook.plugin.as_deref(),
            );
        }
    }
    if hook.is_watched() {
        return watch::run(hook, &start);
    }
    hand_over(hook, &start)
}

fn hand_over(hook: &Hook, start: &Start) -> ExitCode {
    match process::hand_over(start.command()) {
        Ok(ending) => process::exit_like(ending),
        Err(error) => answer::for_trouble(hook, &Trouble::refused(start, &error), &Payload::skim()),
    }
}

/// Says why something was decided, under `HOOKWRIGHT_DEBUG=1`.
fn explain(environment: &Environment, decision: impl FnOnce() -> String) {
    if environment
        .var("HOOKWRIGHT_DEBUG")
        .is_some_and(|value| value != "0")
    {
        let _ = writeln!(io::stderr(), "hookwright: {}", on_one_line(&decision()));
    }
}
