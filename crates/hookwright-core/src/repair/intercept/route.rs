//! Turns a repair that needs the launcher in a hook's entry into one that intercepts the hook's command.

use std::path::{Path, PathBuf};

use hookwright_protocol::Os;

use super::connection::{Connection, SHELL_LEVEL};
use super::script::{has_fixed_text, is_pasted_into, may_fit};
use super::table::{self, Scope, Table, plain_command};
use crate::fs::git::linked_git_dir;
use crate::hosts::HostContext;
use crate::model::{Hook, LoadState, Owner, Repair, RepairAction, VariableFile};

/// Whether the repair changes nothing but what the launcher does around the hook.
pub fn is_launcher_only(repair: &Repair) -> bool {
    repair.actions.iter().any(RepairAction::changes_command)
        && repair.actions.iter().all(|action| {
            action.file().is_none() && !matches!(action, RepairAction::EditCommand(_))
        })
}

/// The repair that has the same effect and leaves the hook's file alone, or else why there is none.
///
/// With nobody watching, the variable is set only in a file where it has been set before.
pub fn reroute(
    context: HostContext,
    hook: &Hook,
    repair: &Repair,
    is_attended: bool,
) -> Result<Repair, String> {
    let in_shared_file = |reason: &str| {
        let name = hook
            .document()
            .path
            .file_name()
            .unwrap_or_default()
            .display();
        format!("{name} is shared with other machines, and {reason}")
    };
    let folder = table::folder(context).ok_or("this machine has no launcher")?;
    let connection =
        Connection::for_hook(context, &folder, hook).map_err(|why| in_shared_file(&why))?;
    let command =
        plain_command(hook).ok_or_else(|| in_shared_file("it names a launcher of its own"))?;
    check_recognisable(context, command).map_err(in_shared_file)?;
    if repair.switches_off() {
        check_alone(context, hook, command).map_err(|why| in_shared_file(&why))?;
    }
    let table = Table::read(context, &folder)?;
    let mut actions = Vec::new();
    if !connection.is_made(context) {
        let file = choose_file(context, &connection, &Scope::of(context, hook))
            .map_err(|why| in_shared_file(&why))?;
        if !is_attended && !table.connected.contains(&real_path(context, &file.path)) {
            return Err(in_shared_file(
                "`hookwright patch` repairs it on this machine only",
            ));
        }
        actions = connect(context, &connection, file);
    }
    actions.push(RepairAction::Intercept(
        Table::path(&folder),
        repair.actions.clone(),
    ));
    Ok(Repair { actions, ..*repair })
}

/// The script knows a hook by its command, which must therefore reach the shell in a known form.
fn check_recognisable(context: HostContext, command: &str) -> Result<(), &'static str> {
    let is_known = if is_pasted_into(context.host.spec(), command) {
        has_fixed_text(command)
    } else {
        context.target.os() != Os::Windows || survives_git_bash(command)
    };
    if is_known && !command.contains('\0') {
        Ok(())
    } else {
        Err("its command changes on its way to the shell")
    }
}

/// Git Bash takes its command line apart by rules of its own. It halves backslashes, and expands a word that Windows
/// saw no need to quote.
fn survives_git_bash(command: &str) -> bool {
    let is_quoted = command.contains([' ', '\t', '"']);
    let is_expanded =
        command.starts_with(['~', '@']) || command.contains(['*', '?', '[', '{', '\'', '\n']);
    !command.contains("\\\\") && (is_quoted || !is_expanded)
}

/// Switching a command off switches off every hook that has it.
fn check_alone(context: HostContext, hook: &Hook, command: &str) -> Result<(), String> {
    let scope = Scope::of(context, hook);
    if is_pasted_into(context.host.spec(), command) && scope == Scope::Everywhere {
        return Err("its command cannot be told from every other".into());
    }
    let has_same_command = |other: &Hook| match plain_command(other) {
        Some(text) if is_pasted_into(context.host.spec(), command) => may_fit(command, text),
        text => text == Some(command),
    };
    let mut others = context.inventory.hooks.iter();
    let twin = others.find(|other| {
        other.id != hook.id
            && other.load_state != LoadState::Disabled
            && has_same_command(other)
            && scope.covers(context, other)
    });
    match twin {
        Some(twin) => Err(format!(
            "{} has the same command, and would go off with it",
            twin.id
        )),
        None => Ok(()),
    }
}

/// The file of this machine's that reaches the hook, and as little else as can be.
pub(super) fn choose_file<'a>(
    context: HostContext<'a>,
    connection: &Connection,
    scope: &Scope,
) -> Result<&'a VariableFile, String> {
    let variable = connection.variable;
    if connection.is_taken(context) {
        return Err(format!(
            "{variable}, through which hookwright would reach it, is already in use"
        ));
    }
    if !connection.has_plain_value() {
        return Err(format!(
            "{variable} cannot hold the path {}",
            connection.value
        ));
    }
    let all = &context.inventory.variable_files;
    // A value for a state folder that has moved must be replaced where it stands.
    let candidates = connection
        .holder(context)
        .map_or(&all[..], std::slice::from_ref);
    let own = candidates
        .iter()
        .filter(|file| matches!(file.owner, Owner::Machine | Owner::Local) && !file.is_faulty);
    let is_for_project = matches!(scope, Scope::Project(_));
    own.max_by_key(|file| file.is_for_project == is_for_project)
        .ok_or_else(|| match candidates.first() {
            Some(file) => format!(
                "hookwright may not set {variable} in {}",
                file.path.display()
            ),
            None => format!("no file of this machine's can set {variable}"),
        })
}

/// Sets the variable, and keeps its file out of git, since the value is of no use on any other machine.
pub(super) fn connect(
    context: HostContext,
    connection: &Connection,
    file: &VariableFile,
) -> Vec<RepairAction> {
    let path = real_path(context, &file.path);
    let mut variables = vec![(connection.variable, connection.value.as_str())];
    if context.host.has_socket_for_stdin() {
        variables.push(SHELL_LEVEL);
    }
    let set = |(name, value): (&'static str, &str)| {
        RepairAction::SetVariable(path.clone(), name, value.into())
    };
    let settings = variables.into_iter().map(set);
    settings.chain(exclude_from_git(context, &path)).collect()
}

/// The real path of a file that may not be there yet.
fn real_path(context: HostContext, path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => context.files.real_path(folder).join(name),
        _ => path.to_owned(),
    }
}

/// Names the file in `info/exclude`, git's list of what only this clone ignores.
fn exclude_from_git(context: HostContext, path: &Path) -> Option<RepairAction> {
    let files = context.files;
    let root = files.repository_root(path)?;
    if files.ignored_by(path).is_some() {
        return None;
    }
    let git_dir = linked_git_dir(&root).unwrap_or_else(|| root.join(".git"));
    // All work trees of a repository share the list.
    let common = files.read(&git_dir.join("commondir")).unwrap_or_default();
    let common = files.real_path(&git_dir.join(String::from_utf8_lossy(&common).trim()));
    let list = common.join("info").join("exclude");
    let mut pattern = String::new();
    for part in path.strip_prefix(&root).ok()? {
        pattern.push('/');
        for c in part.to_str()?.chars() {
            if "\\*?[".contains(c) {
                pattern.push('\\');
            }
            pattern.push(c);
        }
    }
    let listed = files.read(&list).unwrap_or_default();
    let is_listed = String::from_utf8_lossy(&listed)
        .lines()
        .any(|line| line == pattern);
    (!is_listed).then_some(RepairAction::AddLine(list, pattern))
}
