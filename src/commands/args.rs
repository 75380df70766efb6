//! The arguments that several verbs share, and the reporting of mistaken ones.

use std::io::Write;

use clap::ValueEnum;
use clap::error::ErrorKind;
use hookwright_protocol::HostName;

use super::exit::Exit;
use super::local_hooks::LocalContext;
use crate::output::with_command_name;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum OutputFormat {
    #[default]
    Text,
    Json,
}

#[derive(Default, clap::Args)]
pub struct HostArgs {
    /// claude, codex, gemini, copilot or cursor. Without it, every host that is found
    host: Option<HostName>,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    pub format: OutputFormat,
}

impl HostArgs {
    pub fn open_context(&self) -> anyhow::Result<LocalContext> {
        LocalContext::open(self.host)
    }

    /// Refuses a host that was named and not measured.
    pub fn require_measured(&self) -> anyhow::Result<()> {
        self.host.map(HostName::require_measured).transpose()?;
        Ok(())
    }
}

/// Reads the name of a host for a verb that runs hooks or writes entries.
pub fn parse_measured_host(name: &str) -> anyhow::Result<HostName> {
    Ok(name.parse::<HostName>()?.require_measured()?)
}

pub fn print_clap_error(error: &clap::Error) -> Exit {
    if error.kind() == ErrorKind::ValueValidation {
        // Its reason is hookwright's own, and may advise a command.
        let text = with_command_name(&error.render().ansi().to_string());
        let _ = write!(anstream::stderr(), "{text}");
    } else {
        let _ = error.print();
    }
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => Exit::Success,
        ErrorKind::InvalidSubcommand => Exit::FaultsRemain,
        _ => Exit::Error,
    }
}

/// What is wrong with the arguments, on one line.
pub fn clap_error_summary(error: &clap::Error) -> String {
    let rendered = error.render().to_string();
    match rendered
        .strip_prefix("error: ")
        .and_then(|rest| rest.split("\n\n").next())
    {
        Some(mistake) => mistake.split_whitespace().collect::<Vec<_>>().join(" "),
        None => "it names no guard".to_owned(),
    }
}

/// The systems whose paths a payload can be given on any other.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum PayloadOs {
    Windows,
}
