//! Takes intercepts away. The scripts stay, and do nothing, since sessions that are still open name them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use hookwright_run::intercept::is_intercept_script;

use super::connection::SHELL_LEVEL;
use super::stage::stage_table;
use super::table::{self, Table};
use crate::hosts::HostContext;
use crate::hosts::variable_file::without_variables;
use crate::model::Owner;

/// The file's bytes without hookwright's variable. `None` if it has none.
pub fn without_connection(path: &Path, bytes: &[u8]) -> Option<Vec<u8>> {
    let rest = without_variables(path, bytes, |_, value| is_intercept_script(value))?;
    Some(without_variables(path, &rest, |name, value| (name, value) == SHELL_LEVEL).unwrap_or(rest))
}

/// Removes this config folder's entries, and the variable from its files. This needs no journal. Returns the host's
/// files that it changes.
pub fn remove_intercepts(context: HostContext) -> Result<Vec<PathBuf>, String> {
    let files = context.files;
    let Some(folder) = table::folder(context) else {
        return Ok(Vec::new());
    };
    let own = context.inventory.variable_files.iter();
    let own = own.filter(|file| matches!(file.owner, Owner::Machine | Owner::Local));
    let mut connected: BTreeSet<_> = own.map(|file| files.real_path(&file.path)).collect();
    if files.is_folder(&folder) {
        let mut table = Table::read(context, &folder)?;
        let config_folder = files.real_path(&context.inventory.config_dir);
        // A config folder that is gone has been moved, perhaps to here.
        table
            .entries
            .retain(|entry| entry.folder != config_folder && files.is_folder(&entry.folder));
        if table.entries.is_empty() {
            connected.append(&mut table.connected);
        }
        stage_table(context, &folder, &table).map_err(|error| error.to_string())?;
    }
    let disconnect = |path: &PathBuf| {
        let bytes = files.read(path).unwrap_or_default();
        without_connection(path, &bytes).is_some_and(|bytes| files.stage_bytes(path, bytes))
    };
    Ok(connected.into_iter().filter(disconnect).collect())
}
