//! The launcher with real runtimes, shells and hosts.

mod answers;
mod copilot;
mod entry_form;
mod linux;
mod windows;

use hookwright_protocol::Dialect;
use hookwright_protocol::HostName;
use hookwright_protocol::wrapped::{LauncherOptions, OriginalCommand, WrappedCommand};

/// Denies a tool call that mentions "forbidden", with a reason from a module beside it.
const GUARD: &str = "import json, sys\nfrom reasons import REASON\n\
    if 'forbidden' in json.dumps(json.load(sys.stdin)):\n    print(REASON, file=sys.stderr)\n    sys.exit(2)\n";
const REASONS: &str = "REASON = 'not that'\n";

fn entry(host: HostName, dialect: Dialect, text: &str) -> WrappedCommand {
    WrappedCommand {
        host: Some(host),
        dialect: Some(dialect),
        options: LauncherOptions::default(),
        command: OriginalCommand::ShellForm(text.to_owned()),
    }
}
