//! A project's files that a host loads only when it starts in the project's own folder.

use std::path::Path;

use hookwright_syntax::document::Location;

use super::reader::InventoryReader;
use crate::model::{ConfigFault, ConfigFaultKind as Kind};

/// Notes, for a session that starts in a subfolder, that the host does not load this file or plugin.
/// Its hooks are still judged and repaired, for the sessions in which they do run.
pub(super) fn report_not_loaded(reader: &mut InventoryReader<'_>, path: &Path, host: &str) {
    let inventory = &mut reader.inventory;
    if inventory.start_dir == inventory.project {
        return;
    }
    inventory.not_loaded_here.push(path.to_owned());
    let is_its = |file: &Path, plugin: Option<&Path>| file == path || plugin == Some(path);
    let hook = inventory.hooks.iter().find(|hook| {
        is_its(
            &hook.document().path,
            hook.plugin().map(|plugin| &*plugin.root),
        ) && inventory.loads_only_elsewhere(hook)
    });
    let Some(hook) = hook else { return };
    let message = format!(
        "{host} reads a project's settings only in the folder where it starts, so these hooks do not run in a session that starts in {}.",
        inventory.start_dir.display()
    );
    let fault = ConfigFault::at_location(
        Kind::SwitchedOff,
        &hook.file.hook_source,
        Location::file(&hook.document().path),
        message,
    );
    inventory
        .faults
        .push(fault.with_advice(format!("Start {host} in {}.", inventory.project.display())));
}
