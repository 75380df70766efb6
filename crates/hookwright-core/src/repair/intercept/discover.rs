//! Shows the rules which hooks are intercepted, and finds what has gone wrong with that.

use std::rc::Rc;

use hookwright_run::intercept::is_intercept_script;

use super::connection::{Connection, shell_prefix};
use super::route::{choose_file, connect};
use super::script;
use super::table::{self, Scope, Table};
use crate::fs::Files;
use crate::hosts::{Host, HostContext};
use crate::model::{Finding, Hook, Inventory, LoadState, RepairAction, Rule, Wrapper};
use crate::target::Target;

/// Gives each hook that the script would hand to the launcher its wrapper, as if its entry named the launcher.
pub fn apply_intercepts(
    host: &'static dyn Host,
    inventory: &mut Inventory,
    target: &dyn Target,
    files: &Files,
) {
    let context = HostContext {
        host,
        inventory,
        target,
        files,
    };
    for (index, wrapper) in wrappers(context).unwrap_or_default() {
        if let Some(command) = &mut Rc::make_mut(&mut inventory.hooks[index]).command {
            command.wrapper = Some(wrapper);
            command.is_intercepted = true;
        }
    }
}

/// By the index of the hook.
fn wrappers(context: HostContext) -> Option<Vec<(usize, Wrapper)>> {
    let folder = table::folder(context)?;
    let table = Table::read(context, &folder).ok()?;
    if !script::are_current(context, &folder, &table) {
        return None;
    }
    let launcher = context.target.launcher_path()?.to_str()?.to_owned();
    let wrapper_of = |hook: &Hook| {
        let wrapped = table.entry_for(context, hook)?.wrapped()?;
        let connection = Connection::for_hook(context, &folder, hook).ok()?;
        let launcher = launcher.clone();
        connection
            .is_made(context)
            .then_some(Wrapper { launcher, wrapped })
    };
    let hooks = context.inventory.hooks.iter().enumerate();
    Some(
        hooks
            .filter_map(|(index, hook)| Some((index, wrapper_of(hook)?)))
            .collect(),
    )
}

/// Reports, under `rule`, a prefix whose script is gone. The host can then start no shell command at all.
pub fn check_intercepts(context: HostContext, rule: &'static Rule) -> Vec<Finding> {
    let (Some(prefix), Some(folder)) = (shell_prefix(context), table::folder(context)) else {
        return Vec::new();
    };
    let connection = Connection::for_prefix(context, &folder, prefix);
    let Some(file) = connection.holder(context) else {
        return Vec::new();
    };
    let script = file.value_of(connection.variable).unwrap_or_default();
    if !is_intercept_script(script) || script::may_start(context, script.as_ref()) {
        return Vec::new();
    }
    let mut repair = if script == connection.value {
        Some(Vec::new())
    } else {
        let file = choose_file(context, &connection, &Scope::Everywhere);
        file.ok().map(|file| connect(context, &connection, file))
    };
    if let Some(actions) = &mut repair {
        actions.push(RepairAction::Intercept(Table::path(&folder), Vec::new()));
    }
    let message = format!(
        "{} starts every shell command through hookwright's {script}, which is gone.",
        context.host.display_name()
    );
    let advice = format!(
        "Remove {} from {}.",
        connection.variable,
        file.path.display()
    );
    let loaded = || {
        let hooks = context.inventory.hooks.iter();
        hooks.filter(|hook| hook.load_state == LoadState::Loaded)
    };
    let mut affected: Vec<_> = loaded()
        .filter(|hook| Connection::for_hook(context, &folder, hook).is_ok())
        .collect();
    // The agent's own commands fail too, so the finding needs some hook to stand on.
    if affected.is_empty() {
        affected.extend(loaded().next());
    }
    let finding = |hook: &Rc<Hook>| Finding {
        systems: vec![context.target.name()],
        ..Finding::for_hook(rule, hook, hook.location(&hook.entry.span), &message)
            .with_cause("hookwright's own script is gone")
            .with_advice(&advice)
            .with_repair(repair.clone())
    };
    affected.into_iter().map(finding).collect()
}
