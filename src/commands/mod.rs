//! The command line: one file per verb, with arguments in, a call below, and output out.

mod args;
pub mod changes;
pub mod check;
mod completions;
mod exit;
mod explain;
mod fire;
pub mod forecast;
mod guard;
pub mod heal;
pub mod install;
mod list;
pub mod local_hooks;
mod parity;
pub mod patch;
pub mod port;
mod report;
pub mod restore;
mod shell;
mod stack;
mod status;
pub mod switch;
mod test;
pub mod trace;
pub mod triage;
pub mod uninstall;
pub mod vendor;
mod welcome;
mod which;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::args::{HostArgs, print_clap_error};
use self::exit::Exit;
use self::stack::on_large_stack;
use crate::output;
use crate::trace::recorder;

#[derive(Parser)]
#[command(name = "hookwright", bin_name = "hookwright", version, about)]
struct Cli {
    #[command(subcommand)]
    verb: Option<Verb>,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Verb {
    /// Show what is wrong with this machine's hooks. Changes nothing
    Status(status::StatusArgs),
    /// Repair this machine's hooks
    Patch(patch::PatchArgs),
    /// Undo every repair
    Restore(HostArgs),
    /// Show every hook, with its id and where it comes from
    List(HostArgs),
    /// Switch one hook off, also after its plugin's updates
    Disable(switch::SwitchArgs),
    /// Switch a disabled hook on again
    Enable(switch::SwitchArgs),
    /// Repair now, and again whenever a plugin's update breaks a hook
    Install(install::InstallArgs),
    /// Remove what `install` added, and undo every repair
    Uninstall(HostArgs),
    /// Make your Claude Code hooks run in Codex, Gemini CLI or Copilot CLI too
    Port(port::PortArgs),
    /// Show a rule's page, or list the rules
    Explain(explain::ExplainArgs),
    /// Show what went wrong in past sessions: failing and slow hooks, and turns that died
    Report(report::ReportArgs),
    /// Record every run of a hook, and show which one was slow or refused
    Trace(trace::TraceArgs),
    /// Show the hooks that were added, changed or removed since you last looked
    Changes(changes::ChangesArgs),
    /// Find what will break in your hooks on other people's machines
    Check(check::CheckArgs),
    /// Run the hooks of one event as their host would, and say what the host would do
    Fire(fire::FireArgs),
    /// Run a plugin's or project's hook cases, and the hook contract
    Test(test::TestArgs),
    /// Show that two commands behave alike, as when porting a hook
    Parity(parity::ParityArgs),
    /// Put the launcher into a plugin, so that its users install nothing
    Vendor(vendor::VendorArgs),
    /// Start a hook on whatever this machine has
    #[command(override_help = hookwright_run::launch::HELP)]
    Run,
    /// Repair without asking anything, as the hooks of `install` do
    Heal(heal::HealArgs),
    /// The built-in hooks: rescue dead turns, and fence subagents
    #[command(subcommand)]
    Guard(guard::GuardCommand),
    /// Run a command in this platform's shell, or say which one that is
    Shell(shell::ShellArgs),
    /// Show the runtime that `run` would pick, and why the other candidates were passed over
    Which(which::WhichArgs),
    /// Print the script that completes hookwright's verbs and flags in a shell
    Completions(completions::CompletionsArgs),
}

pub fn main(mut args: Vec<OsString>) -> ExitCode {
    // Hosts and hooks start these verbs. Each has a parser of its own, because a mistyped flag must not fail the hook.
    let verb = args.get(1).and_then(|verb| verb.to_str());
    if matches!(verb, Some("run" | "guard" | "heal"))
        && let Some(exit) = recorder::run_recorded(&args[1..])
    {
        return exit;
    }
    match verb {
        Some(recorder::COPY_VERB) => recorder::copy_stream(&args[2..]),
        Some("run") => hookwright_run::launch::main(args.split_off(2)),
        Some("guard") => guard::main(&args[1..]).into(),
        Some("heal") => heal::main(&args[1..]).into(),
        Some("jq") => crate::jq::main(&args[2..]),
        _ if args.len() < 2 && !welcome::is_interactive() => {
            hookwright_run::launch::report_missing_args()
        }
        _ => {
            let exit = parse_and_dispatch(&args);
            #[cfg(windows)]
            if args.len() < 2 {
                welcome::wait_if_window_would_close();
            }
            exit.into()
        }
    }
}

fn parse_and_dispatch(args: &[OsString]) -> Exit {
    let work = || match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli.verb),
        Err(error) => Ok(print_clap_error(&error)),
    };
    on_large_stack(work).unwrap_or_else(|error| {
        output::print_error(&output::with_command_name(&format!("{error:#}")));
        Exit::Error
    })
}

fn dispatch(verb: Option<Verb>) -> anyhow::Result<Exit> {
    match verb {
        None => welcome::run(),
        Some(Verb::Status(args)) => status::run(&args),
        Some(Verb::Patch(args)) => patch::run(args),
        Some(Verb::Restore(args)) => restore::run(&args),
        Some(Verb::List(args)) => list::run(&args),
        Some(Verb::Disable(args)) => switch::run(&args, false),
        Some(Verb::Enable(args)) => switch::run(&args, true),
        Some(Verb::Install(args)) => install::run(&args),
        Some(Verb::Uninstall(args)) => uninstall::run(&args),
        Some(Verb::Port(args)) => port::run(&args),
        Some(Verb::Explain(args)) => explain::run(&args),
        Some(Verb::Report(args)) => report::run(args),
        Some(Verb::Trace(args)) => trace::run(args),
        Some(Verb::Changes(args)) => changes::run(&args),
        Some(Verb::Check(args)) => check::run(args),
        Some(Verb::Fire(args)) => fire::run(args),
        Some(Verb::Test(args)) => test::run(args),
        Some(Verb::Parity(args)) => parity::run(args),
        Some(Verb::Vendor(args)) => vendor::run(&args),
        Some(Verb::Shell(args)) => shell::run(args),
        Some(Verb::Which(args)) => which::run(args),
        Some(Verb::Completions(args)) => completions::run(args, Cli::command()),
        Some(Verb::Run | Verb::Heal(_) | Verb::Guard(_)) => {
            anyhow::bail!("this verb must be the first argument")
        }
    }
}
