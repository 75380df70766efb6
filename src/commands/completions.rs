//! `completions`: the script that teaches a shell hookwright's verbs and flags.

use clap_complete::Shell;

use super::exit::Exit;
use crate::output;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    /// The shell to print the script for
    shell: Shell,
}

pub fn run(args: CompletionsArgs, mut command: clap::Command) -> anyhow::Result<Exit> {
    // The generator panics when it cannot write, as into a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "hookwright", &mut script);
    output::print(&String::from_utf8_lossy(&script));
    Ok(Exit::Success)
}
