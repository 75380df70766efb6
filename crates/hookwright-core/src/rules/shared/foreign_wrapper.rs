//! Recognises a command that starts the dispatcher of the plugin win-hooks.

use hookwright_protocol::{Meaning, exported_names};
use hookwright_syntax::document::Node;

use crate::model::Hook;

/// `"${ROOT}/_hooks/run-hook.cmd" NAME [TAIL]`.
#[derive(Debug, PartialEq, Eq)]
pub struct DispatcherCall<'a> {
    pub name: &'a str,
    pub tail: &'a str,
}

impl<'a> DispatcherCall<'a> {
    pub fn parse(command: &'a str) -> Option<Self> {
        let (start, rest) = command.split_once("run-hook.cmd")?;
        let start = start
            .trim_start()
            .trim_start_matches("cmd /c ")
            .trim_start_matches('"')
            .replace('\\', "/");
        let (root, folder) = start.split_once('/')?;
        let is_root =
            exported_names(Meaning::PluginRoot).any(|name| root == format!("${{{name}}}"));
        let rest = rest.trim_start_matches('"').trim();
        let (name, tail) = rest.split_once(' ').unwrap_or((rest, ""));
        (is_root && ["_hooks/", "_codex_hooks/"].contains(&folder)).then_some(Self { name, tail })
    }
}

/// Whether the command that runs here is win-hooks' dispatcher, of which other rules have nothing useful to say.
pub fn runs_dispatcher(hook: &Hook) -> bool {
    hook.plugin().is_some()
        && hook
            .command
            .as_ref()
            .is_some_and(|command| DispatcherCall::parse(&command.untraced().to_text()).is_some())
}

pub fn parse_dispatcher_call(node: &Node) -> Option<DispatcherCall<'_>> {
    DispatcherCall::parse(node.as_str()?)
}
