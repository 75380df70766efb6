//! The hooks that `install` registers with a host.

use std::path::Path;

use anyhow::Context;
use hookwright_core::hosts::Host;
use hookwright_core::model::Inventory;
use hookwright_core::repair::MatcherGroup;
use hookwright_protocol::EventKind;
use hookwright_protocol::keys::entry::{ARGS, COMMAND, HOOKS, TIMEOUT, TYPE};
use hookwright_protocol::wrapped::hookwright_command_line;
use serde_json::json;

use super::plan::{GuardMode, HostInstall};
use crate::commands::local_hooks::LocalContext;

/// A first heal probes each runtime, and may wait for another heal's lock.
const HEAL_TIMEOUT_SECONDS: u64 = 60;
const GUARD_TIMEOUT_SECONDS: u64 = 10;

/// The start of a session runs the healer and each prompt the launcher, so that either copy can bring the other back.
pub(super) fn own_hook_groups(
    local: &LocalContext,
    host: &dyn Host,
    inventory: &Inventory,
    plan: &HostInstall,
    healer: &Path,
) -> anyhow::Result<Vec<MatcherGroup>> {
    let name = host.name().as_str();
    let launcher = local.state.launcher_path();
    let group = |event: &str, program: &Path, args: &[&str], seconds: u64| {
        let program = program
            .to_str()
            .with_context(|| format!("{} is not valid text", program.display()))?;
        let mut handler = if inventory.has_exec_form {
            json!({TYPE: COMMAND, COMMAND: program, ARGS: args})
        } else {
            let line =
                hookwright_command_line(program, args, host.name(), local.roots.environment.os());
            json!({TYPE: COMMAND, COMMAND: line})
        };
        let milliseconds_per_unit = host.spec().entry.timeout_unit.as_millis() as u64;
        handler[TIMEOUT] = (seconds * 1000 / milliseconds_per_unit).into();
        anyhow::Ok(MatcherGroup {
            event: event.into(),
            group: json!({HOOKS: [handler]}),
        })
    };
    let session_start = host
        .spec()
        .event_of_kind(EventKind::SessionStart)
        .context("the host has no event for the start of a session")?;
    let mut groups = vec![
        group(
            session_start.name,
            healer,
            &["heal", "--announce", "--from", name],
            HEAL_TIMEOUT_SECONDS,
        )?,
        group(
            plan.paths.prompt_event,
            &launcher,
            &["heal", "--changed-only", "--from", name],
            HEAL_TIMEOUT_SECONDS,
        )?,
    ];
    let guard_args: &[&str] = match plan.guard {
        GuardMode::On => &["guard", "stop", "--host", name],
        GuardMode::Observe => &["guard", "stop", "--host", name, "--observe"],
        GuardMode::Off => return Ok(groups),
    };
    for event in plan.paths.stop_events {
        groups.push(group(event, &launcher, guard_args, GUARD_TIMEOUT_SECONDS)?);
    }
    Ok(groups)
}
