//! The command line: one file per verb, with arguments in, a call below, and output out.

mod check;
mod completions;
mod explain;
mod fire;
mod guard;
mod heal;
mod install;
mod list;
mod parity;
mod patch;
mod report;
mod restore;
mod shell;
mod status;
mod switch;
mod test;
mod vendor;
mod welcome;
mod which;

use std::ffi::OsString;
use std::process::ExitCode;
use std::thread;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand, ValueEnum};
use hookwright_run::machine::process::{self, Ending};

use hookwright_run::entry::HostName;

use crate::care::Here;
use crate::{output, script};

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
    Status(Scope),
    /// Repair this machine's hooks
    Patch(patch::Args),
    /// Undo every repair
    Restore(Scope),
    /// Show every hook, with its id and where it comes from
    List(Scope),
    /// Switch one hook off, also after its plugin's updates
    Disable(switch::Args),
    /// Switch a disabled hook on again
    Enable(switch::Args),
    /// Repair now, and again whenever a plugin's update breaks a hook
    Install(install::Args),
    /// Remove what `install` added, and undo every repair
    Uninstall(Scope),
    /// Show a rule's page, or list the rules
    Explain(explain::Args),
    /// Show what went wrong in past sessions: failing and slow hooks, and turns that died
    Report(report::Args),
    /// Find what will break in your hooks on other people's machines
    Check(check::Args),
    /// Run the hooks of one event as their host would, and say what the host would do
    Fire(fire::Args),
    /// Run a plugin's or project's hook cases, and the hook contract
    Test(test::Args),
    /// Show that two commands behave alike, as when porting a hook
    Parity(parity::Args),
    /// Put the launcher into a plugin, so that its users install nothing
    Vendor(vendor::Args),
    /// Start a hook on whatever this machine has
    #[command(override_help = hookwright_run::launch::HELP)]
    Run,
    /// Repair with nobody watching, as the hooks of `install` do
    Heal(heal::Args),
    /// The built-in hooks: rescue dead turns, and fence subagents
    #[command(subcommand)]
    Guard(guard::Guard),
    /// Run a command in this platform's shell, or say which one that is
    Shell(shell::Args),
    /// Show the runtime that `run` would pick, and why each other was passed over
    Which(which::Args),
    /// Print the script that completes hookwright's verbs and flags in a shell
    Completions(completions::Args),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

#[derive(Default, clap::Args)]
struct Scope {
    /// claude, codex or gemini. Without it, every host that is found
    host: Option<HostName>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Scope {
    fn here(&self) -> anyhow::Result<Here> {
        Here::open(self.host)
    }
}

/// How a verb for people ends. There is no 2, which a host reads as "block".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Well,
    /// An error-level finding or a failed case remains.
    Faults,
    /// The job could not be done.
    Unable,
    /// As the command that `shell` ran.
    Like(Ending),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        match exit {
            Exit::Well => Self::SUCCESS,
            Exit::Faults => Self::from(1),
            Exit::Unable => Self::from(3),
            Exit::Like(ending) => process::exit_like(ending),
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
        _ if args.len() < 2 && !welcome::is_for_a_person() => {
            hookwright_run::launch::started_bare()
        }
        _ => for_people(&args).into(),
    }
}

fn for_people(args: &[OsString]) -> Exit {
    let work = || match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli.verb),
        Err(error) => Ok(refuse(&error)),
    };
    on_large_stack(work).unwrap_or_else(|error| {
        output::complain(&format!("{error:#}"));
        Exit::Unable
    })
}

/// Runs `work` on a thread whose stack holds the deepest script that is read. A panic becomes an error.
fn on_large_stack<T: Send>(work: impl FnOnce() -> anyhow::Result<T> + Send) -> anyhow::Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(script::STACK_BYTES)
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
        Some(Verb::Uninstall(scope)) => install::undo(&scope),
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

fn refuse(error: &clap::Error) -> Exit {
    let _ = error.print();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Exit::Well,
        ErrorKind::InvalidSubcommand => Exit::Faults,
        _ => Exit::Unable,
    }
}

/// What is wrong with the arguments, on one line.
fn mistake(error: &clap::Error) -> String {
    let rendered = error.render().to_string();
    match rendered
        .strip_prefix("error: ")
        .and_then(|rest| rest.split("\n\n").next())
    {
        Some(mistake) => mistake.split_whitespace().collect::<Vec<_>>().join(" "),
        None => "it names no guard".to_owned(),
    }
}
