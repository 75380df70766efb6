//! Turns the repairs of a hook's command into edits of the file that declares the hook.

use hookwright_protocol::wrapped::{LauncherOptions, OnFailure, OriginalCommand, WrappedCommand};
use hookwright_syntax::document::{TextEdit, apply_edits};

use crate::hosts::{CommandForm, HostContext};
use crate::model::{Hook, HookCommand, RepairAction, Wrapper};
use crate::repair::stage_error::{StageError, file_name};
use crate::repair::wrapped::was_wrapped_by_repair;

/// `edits` apply to the command as its author wrote it, and `actions` say what becomes of the launcher around it.
pub(super) fn rewrite_entry(
    context: HostContext,
    hook: &Hook,
    edits: &[TextEdit],
    actions: &[&RepairAction],
    fails_closed: bool,
) -> Result<Vec<TextEdit>, StageError> {
    let command = hook.command.as_ref().ok_or(StageError::NoCommand)?;
    let bad_edit = || StageError::BadEdit(file_name(&hook.document().path));
    let edited = edit_command(&command.original, edits).ok_or_else(bad_edit)?;
    let rewrite = |form| context.rewrite_command(hook, &form);
    let unwraps = actions.iter().any(|action| match action {
        RepairAction::Unwrap => true,
        RepairAction::SwitchOn => was_wrapped_by_repair(context, hook),
        _ => false,
    });
    if unwraps {
        return Ok(rewrite(CommandForm::Plain(edited)));
    }
    let wraps = actions
        .iter()
        .any(|action| matches!(action, RepairAction::Wrap(_)));
    let in_entry = command.wrapper.as_ref().filter(|_| !command.is_intercepted);
    let mut wrapper = match (in_entry, &edited) {
        // A vendored launcher, whose path starts with a variable, is the slim build. This machine's takes its place.
        (Some(wrapper), _) if wrapper.launcher.starts_with('$') => Wrapper {
            launcher: launcher_path(context)?,
            ..wrapper.clone()
        },
        (Some(wrapper), _) => wrapper.clone(),
        (None, _) if wraps => new_wrapper(context, hook, command, fails_closed)?,
        (None, OriginalCommand::ShellForm(_)) if command.tracer.is_none() => {
            return hook
                .document()
                .edit_string(&command.node, edits)
                .ok_or_else(bad_edit);
        }
        (None, _) => return Ok(rewrite(CommandForm::Plain(edited))),
    };
    wrapper.wrapped.command = edited;
    for action in actions {
        if let RepairAction::DropRequirements(names) = action {
            wrapper.wrapped.options.drop_requirements(names);
        }
    }
    for action in actions {
        match action {
            RepairAction::Wrap(needs) => needs.add_to(&mut wrapper.wrapped),
            RepairAction::SwitchOn => wrapper.wrapped.options.off = false,
            RepairAction::InstallLauncher => wrapper.launcher = launcher_path(context)?,
            _ => {}
        }
    }
    // A launcher that somebody else put there may be too old for the options.
    if wraps && wrapper.wrapped.options.has_later_options() {
        wrapper.launcher = launcher_path(context)?;
    }
    Ok(rewrite(CommandForm::Wrapped(wrapper.into())))
}

fn edit_command(command: &OriginalCommand, edits: &[TextEdit]) -> Option<OriginalCommand> {
    Some(match command {
        OriginalCommand::ShellForm(text) => OriginalCommand::ShellForm(apply_edits(text, edits)?),
        OriginalCommand::ExecForm(words) => {
            let joined = apply_edits(&words.join("\0"), edits)?;
            OriginalCommand::ExecForm(joined.split('\0').map(String::from).collect())
        }
    })
}

/// This machine's launcher in front of the author's command, with no option but the one for failing closed.
pub(in crate::repair) fn new_wrapper(
    context: HostContext,
    hook: &Hook,
    command: &HookCommand,
    fails_closed: bool,
) -> Result<Wrapper, StageError> {
    let HostContext {
        host,
        inventory,
        target,
        ..
    } = context;
    let dialect = match command.original {
        OriginalCommand::ShellForm(_) => {
            Some(host.invocation(hook, command, inventory, target).dialect)
        }
        OriginalCommand::ExecForm(_) => None,
    };
    let on_failure = if fails_closed {
        OnFailure::Block
    } else {
        OnFailure::Pass
    };
    Ok(Wrapper {
        launcher: launcher_path(context)?,
        wrapped: WrappedCommand {
            host: Some(host.name()),
            dialect,
            options: LauncherOptions {
                on_failure,
                ..LauncherOptions::default()
            },
            command: command.original.clone(),
        },
    })
}

fn launcher_path(context: HostContext) -> Result<String, StageError> {
    let path = context
        .target
        .launcher_path()
        .ok_or(StageError::NoLauncher)?;
    path.to_str()
        .map(String::from)
        .ok_or(StageError::NoLauncher)
}
