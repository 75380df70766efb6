//! The arguments of `hookwright guard`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use hookwright_protocol::HostName;

use crate::commands::args::parse_measured_host;
use crate::guard::stop;

/// The built-in hooks: rescue dead turns, and fence subagents
#[derive(Parser)]
#[command(
    name = "hookwright",
    bin_name = "hookwright guard",
    version,
    propagate_version = true
)]
pub(super) struct GuardCli {
    #[command(subcommand)]
    pub(super) guard: GuardCommand,
}

#[derive(Subcommand)]
pub enum GuardCommand {
    /// Keep a turn going when its tool call came out as text, or when it was empty
    ///
    /// A hook for Stop and SubagentStop, or AfterAgent on Gemini CLI. It obeys the STOP_GUARD_* variables.
    #[command(display_name = "hookwright", infer_long_args = true)]
    Stop(StopArgs),
    /// Keep subagents to the files that a policy gives them
    ///
    /// A hook for PreToolUse, or BeforeTool on Gemini CLI.
    #[command(display_name = "hookwright")]
    WriteScope(WriteScopeArgs),
    /// Give the path of a file the name that Claude Code's hooks look for
    ///
    /// A hook that `patch` registers with Copilot CLI, for guards in shared files.
    #[command(display_name = "hookwright")]
    AddPath,
}

#[derive(Args)]
pub struct StopArgs {
    /// Only log such turns, and never block
    #[arg(long)]
    pub(super) observe: bool,
    /// How many retries to ask for when no tool runs between them, from 1 to 3
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(stop::MAX_RETRIES)))]
    pub(super) retries: u32,
    /// The host that calls: claude, codex, gemini or copilot [default: detected from the payload]
    #[arg(long, value_parser = parse_measured_host)]
    pub(super) host: Option<HostName>,
    /// Say whether the text on stdin ends with a tool call written as text
    #[arg(long, group = "by_hand")]
    pub(super) check: bool,
    /// Say whether a transcript's last message ends with a tool call written as text
    #[arg(long, value_name = "FILE", group = "by_hand")]
    pub(super) scan: Option<PathBuf>,
    /// Try the detector on built-in samples
    #[arg(long, group = "by_hand")]
    pub(super) self_test: bool,
}

#[derive(Args)]
pub struct WriteScopeArgs {
    /// The policy, in TOML. A relative path starts at the project
    #[arg(long, value_name = "FILE")]
    pub(super) policy: PathBuf,
    /// What becomes of writes and commands when the policy cannot be read
    #[arg(long, value_name = "ACTION", default_value = "pass")]
    pub(super) on_failure: OnFailureArg,
    /// The host that calls: claude, codex, gemini or copilot [default: detected from the payload]
    #[arg(long, value_parser = parse_measured_host)]
    pub(super) host: Option<HostName>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum OnFailureArg {
    Pass,
    Block,
}
