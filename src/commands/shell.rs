//! `shell`: runs a command in this platform's shell, or says which one that is.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Context;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use hookwright_protocol::Dialect;
use hookwright_protocol::wrapped::parse_timeout;
use hookwright_run::process::{self, BoundedCommand, OnSignal, ProcessInput};
use hookwright_run::runtime::{Environment, RuntimeFinder, Shell};

use super::args::OutputFormat;
use super::exit::Exit;
use crate::output;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("job").required(true).args(["command", "describe"]))]
pub struct ShellArgs {
    /// The command to run
    #[arg(short, value_name = "TEXT", allow_hyphen_values = true)]
    command: Option<String>,
    /// Say which shell runs commands, in words for a model's prompt
    #[arg(long)]
    describe: bool,
    /// The shell that TEXT is written for [default: pwsh on Windows, bash elsewhere]
    #[arg(long, value_name = "NAME", value_parser = dialect_parser())]
    dialect: Option<Dialect>,
    /// End the command, and all that it started, after this long
    #[arg(long, value_name = "SECONDS", default_value = "120", value_parser = parse_timeout)]
    timeout: Duration,
    /// Keep this much of stdout, and of stderr
    #[arg(long, value_name = "BYTES", default_value_t = 1 << 20)]
    max_output: usize,
    /// The format of --describe
    #[arg(long, value_enum, default_value_t, conflicts_with = "command")]
    format: OutputFormat,
}

fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::ALL.iter().map(|dialect| dialect.as_str()))
        .try_map(|name| name.parse())
}

pub fn run(args: ShellArgs) -> anyhow::Result<Exit> {
    let finder = RuntimeFinder::cached(Environment::current());
    let os = finder.environment().os();
    let found = Shell::find(args.dialect.unwrap_or(Dialect::default_for(os)), &finder);
    finder.save_if_changed();
    let shell = found?;
    let Some(text) = &args.command else {
        let description =
            output::shell::ShellDescription::new(&shell, &finder, args.timeout, args.max_output);
        match args.format {
            OutputFormat::Text => output::print(&description.text()),
            OutputFormat::Json => output::print_json(&description),
        }
        return Ok(Exit::Success);
    };
    // The command has a process group of its own, which would be stopped if it read from the terminal.
    let input = if std::io::stdin().is_terminal() {
        ProcessInput::Null
    } else {
        ProcessInput::Inherited
    };
    process::on_signal(OnSignal::EndAll);
    let command = shell
        .unattended_process_spec(text, finder.environment().clone())
        .to_command();
    let result = BoundedCommand::new(command)
        .input(input)
        .time_limit(Some(args.timeout))
        .output_cap(args.max_output)
        .run();
    let result = result.with_context(|| format!("cannot start {}", shell.program.display()))?;
    output::shell::forward_output(&result, args.timeout);
    Ok(Exit::SameAsChild(result.exit))
}
