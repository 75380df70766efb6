//! Stop guards that are already registered, beside which `install` must not put a second.

use std::rc::Rc;

use hookwright_core::hosts::InstallPaths;
use hookwright_core::model::{BuiltInKind, Hook, Inventory, LoadState, Owner};
use hookwright_syntax::document::Syntax;

pub(super) fn find_stop_guards<'a>(
    inventory: &'a Inventory,
    install_paths: &InstallPaths,
) -> Vec<&'a Rc<Hook>> {
    let is_guard = |hook: &Hook| match hook.built_in() {
        Some(own) => own.kind != BuiltInKind::Heal && !hook.is_installed_by_us(),
        None => hook.command.is_some() && is_stop_guard_command(&hook.summary()),
    };
    let is_live = |hook: &Hook| hook.load_state != LoadState::Disabled && !hook.is_switched_off();
    inventory
        .hooks
        .iter()
        .filter(|hook| {
            install_paths.stop_events.contains(&hook.event.as_str())
                && is_live(hook)
                && is_guard(hook)
        })
        .collect()
}

/// The package runs as `stop-guard`, through `uvx` or `pipx`, or as the module or script `stop_guard`.
fn is_stop_guard_command(command: &str) -> bool {
    let words: Vec<_> = command
        .split(|c: char| c.is_whitespace() || "\"';&|".contains(c))
        .collect();
    let name = |word: &str| {
        hookwright_protocol::program_name(word.split(['@', '=']).next().unwrap_or(word))
            .into_owned()
    };
    words.iter().any(|word| {
        matches!(
            name(word).trim_end_matches(".py"),
            "stop-guard" | "stop_guard"
        )
    }) || (command.contains("hookwright") && command.contains(" guard stop"))
}

/// Whether it stands in the user's own settings, from which `install` may take it.
pub(super) fn is_replaceable(hook: &Hook) -> bool {
    hook.file.owner == Owner::Machine
        && hook.file.hook_source.kind.is_settings()
        && hook.document().syntax == Syntax::Json
}

pub(super) fn only_observes(hook: &Hook) -> bool {
    ["--observe", "STOP_GUARD_OBSERVE="]
        .iter()
        .any(|sign| hook.summary().contains(sign))
}
