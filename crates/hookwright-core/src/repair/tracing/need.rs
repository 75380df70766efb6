//! What it takes to have one hook's runs recorded.

use std::path::Path;
use std::rc::Rc;

use hookwright_protocol::first_word;
use hookwright_run::intercept::is_intercept_script;

use crate::hosts::HostContext;
use crate::model::{BuiltInKind, Hook, HookCommand, LauncherNeeds, LoadState};
use crate::repair::ownership::{RepairScope, command_obstacle};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TracingNeed {
    /// Its host does not run it.
    NotRunning,
    /// It starts through this machine's hookwright already, which records it.
    Nothing,
    /// The launcher must go around its command.
    Wrapper,
    /// Why its runs cannot be recorded.
    Impossible(String),
}

/// For a hook that is read without its tracer, so that its duplicates can be told.
pub fn tracing_need(context: HostContext, hook: &Rc<Hook>) -> TracingNeed {
    if hook.load_state != LoadState::Loaded || hook.known_event().is_none() {
        return TracingNeed::NotRunning;
    }
    let Some(command) = &hook.command else {
        let reason = format!("a hook of the type {} is no command", hook.handler_type());
        return TracingNeed::Impossible(reason);
    };
    let launcher = context.target.launcher_path();
    let is_launched = hook.wrapper().is_some_and(|wrapper| {
        Some(Path::new(&wrapper.launcher)) == launcher.as_deref() && wrapper.wrapped.host.is_some()
    });
    if is_launched || hook.is_installed_by_us() {
        return TracingNeed::Nothing;
    }
    let obstacle = command_obstacle(
        context,
        RepairScope::Local,
        hook,
        &LauncherNeeds::default().into(),
    )
    .or_else(|| change_in_result(context, hook, command).map(String::from));
    obstacle.map_or(TracingNeed::Wrapper, TracingNeed::Impossible)
}

/// Why the hook would not do the same behind the launcher, if it would not.
fn change_in_result(
    context: HostContext,
    hook: &Hook,
    command: &HookCommand,
) -> Option<&'static str> {
    let prefix = context.host.shell_prefix();
    let users_prefix = prefix
        .and_then(|prefix| context.target.variable(prefix.variable))
        .filter(|value| !value.is_empty() && !is_intercept_script(value));
    if users_prefix.is_some() && command.args.is_none() {
        Some("it starts through a shell prefix of your own, which the launcher would skip")
    } else if !command.dropped_args.is_empty() {
        Some("its host drops its `args`, and the launcher would not")
    } else if waits_for_exec_bit(context, hook, command) {
        Some("its host has yet to make its script executable, which the launcher would not do")
    } else if hook
        .built_in()
        .is_some_and(|own| own.kind == BuiltInKind::AddPath)
    {
        Some("it is a part of a repair")
    } else {
        None
    }
}

fn waits_for_exec_bit(context: HostContext, hook: &Hook, command: &HookCommand) -> bool {
    let invocation = context
        .host
        .invocation(hook, command, context.inventory, context.target);
    if !invocation.sets_exec_bit {
        return false;
    }
    let mut script = first_word(&hook.summary()).to_owned();
    for (name, folder) in &invocation.roots {
        script = script.replace(&format!("${{{name}}}"), folder);
    }
    let mode = context.files.mode(&invocation.working_dir.join(script));
    mode.is_some_and(|mode| mode & 0o100 == 0)
}
