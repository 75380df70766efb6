//! The command line: one file per verb, with arguments in, a call below, and output out.

pub mod check;
mod completions;
mod explain;
mod fire;
mod guard;
pub mod heal;
pub mod install;
mod list;
pub mod local_hooks;
mod parity;
pub mod patch;
mod report;
pub mod restore;
mod shell;
mod status;
pub mod switch;
mod test;
pub mod uninstall;
pub mod vendor;
mod welcome;
mod which;

use std::ffi::OsString;
use std::process::ExitCode;
use std::thread;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand, ValueEnum};
use hookwright_protocol::HostName;
use hookwright_run::process::{self, ProcessExit};
use hookwright_syntax::shell::STACK_BYTES;

use crate::commands::local_hooks::LocalContext;
use crate::output;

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
    Status(HostArgs),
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
    /// Show a rule's page, or list the rules
    Explain(explain::ExplainArgs),
    /// Show what went wrong in past sessions: failing and slow hooks, and turns that died
    Report(report::ReportArgs),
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
    /// Repair with nobody watching, as the hooks of `install` do
    Heal(heal::HealArgs),
    /// The built-in hooks: rescue dead turns, and fence subagents
    #[command(subcommand)]
    Guard(guard::GuardCommand),
    /// Run a command in this platform's shell, or say which one that is
    Shell(shell::ShellArgs),
    /// Show the runtime that `run` would pick, and why each other was passed over
    Which(which::WhichArgs),
    /// Print the script that completes hookwright's verbs and flags in a shell
    Completions(completions::CompletionsArgs),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum OutputFormat {
    #[default]
    Text,
    Json,
}

#[derive(Default, clap::Args)]
struct HostArgs {
    /// claude, codex or gemini. Without it, every host that is found
    host: Option<HostName>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: OutputFormat,
}

impl HostArgs {
    fn open_context(&self) -> anyhow::Result<LocalContext> {
        LocalContext::open(self.host)
    }
}

/// How a verb for people ends. There is no 2, which a host reads as "block".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Success,
    /// An error-level finding or a failed case remains.
    FaultsRemain,
    /// The job could not be done.
    Error,
    /// As the command that `shell` ran.
    SameAsChild(ProcessExit),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Success => Self::SUCCESS,
            Exit::FaultsRemain => Self::from(1),
            Exit::Error => Self::from(3),
            Exit::SameAsChild(ending) => process::exit_like(ending),
        }
    }
}

pub fn main(mut args: Vec<OsString>) -> ExitCode {
    // Hosts and hooks start these verbs. Each has a parser of its own, because a mistyped flag must not fail the hook.
    match args.get(1).and_then(|verb| verb.to_str()) {
        Some("run") => hookwright_run::launch::main(args.split_off(2)),
        Some("guard") => guard::main(&args[1..]).into(),
        Some("heal") => heal::main(&args[1..]).into(),
        Some("jq") => crate::jq::main(&args[2..]),
        _ if args.len() < 2 && !welcome::is_interactive() => {
            hookwright_run::launch::report_missing_args()
        }
        _ => parse_and_dispatch(&args).into(),
    }
}

fn parse_and_dispatch(args: &[OsString]) -> Exit {
    let work = || match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli.verb),
        Err(error) => Ok(print_clap_error(&error)),
    };
    on_large_stack(work).unwrap_or_else(|error| {
        output::print_error(&format!("{error:#}"));
        Exit::Error
    })
}

/// Runs `work` on a thread whose stack holds the deepest script that is read. A panic becomes an error.
fn on_large_stack<T: Send>(work: impl FnOnce() -> anyhow::Result<T> + Send) -> anyhow::Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)?;
        worker
            .join()
            .unwrap_or_else(|_| Err(anyhow::anyhow!("an error in hookwright itself")))
    })
}

fn dispatch(verb: Option<Verb>) -> anyhow::Result<Exit> {
    match verb {
        None => welcome::run(),
        Some(Verb::Status(scope)) => status::run(&scope),
        Some(Verb::Patch(args)) => patch::run(args),
        Some(Verb::Restore(scope)) => restore::run(&scope),
        Some(Verb::List(scope)) => list::run(&scope),
        Some(Verb::Disable(args)) => switch::run(&args, false),
        Some(Verb::Enable(args)) => switch::run(&args, true),
        Some(Verb::Install(args)) => install::run(&args),
        Some(Verb::Uninstall(scope)) => uninstall::run(&scope),
        Some(Verb::Explain(args)) => explain::run(&args),
        Some(Verb::Report(args)) => report::run(args),
        Some(Verb::Check(args)) => check::run(args),
        Some(Verb::Fire(args)) => fire::run(args),
        Some(Verb::Test(args)) => test::run(args),
        Some(Verb::Parity(args)) => parity::run(args),
        Some(Verb::Vendor(args)) => vendor::run(&args),
        Some(Verb::Shell(args)) => shell::run(args),
        Some(Verb::Which(args)) => which::run(args),
        Some(Verb::Completions(args)) => completions::run(args),
        Some(Verb::Run | Verb::Heal(_) | Verb::Guard(_)) => {
            anyhow::bail!("name a verb: see `hookwright --help`")
        }
    }
}

fn print_clap_error(error: &clap::Error) -> Exit {
    let _ = error.print();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Exit::Success,
        ErrorKind::InvalidSubcommand => Exit::FaultsRemain,
        _ => Exit::Error,
    }
}

/// What is wrong with the arguments, on one line.
fn clap_error_summary(error: &clap::Error) -> String {
    let rendered = error.render().to_string();
    match rendered
        .strip_prefix("error: ")
        .and_then(|rest| rest.split("\n\n").next())
    {
        Some(mistake) => mistake.split_whitespace().collect::<Vec<_>>().join(" "),
        None => "it names no guard".to_owned(),
    }
}
