//! Which version of Claude Code is installed, told without starting it.

use hookwright_run::machine::{Finder, Version};

use crate::document::Document;
use crate::files::Files;
use crate::host::Places;

const FIRST_WITH_EXEC_FORM: &str = "2.1.139";

/// A version that cannot be told counts as current, since the host updates itself.
pub(super) fn has_exec_form(places: &Places, files: &Files) -> bool {
    installed(places, files).is_none_or(|version| version >= Version::within(FIRST_WITH_EXEC_FORM))
}

/// The native installer links to `versions/VERSION`; npm's package has a `package.json`.
fn installed(places: &Places, files: &Files) -> Option<Version> {
    let command = Finder::fresh(places.environment.clone(), Vec::new()).on_path("claude")?;
    let program = files.real(&command);
    if program.parent()?.ends_with("versions") {
        return Some(Version::within(program.file_name()?.to_str()?))
            .filter(|version| version.major().is_some());
    }
    let beside_windows_shim =
        command.with_file_name("node_modules").join("@anthropic-ai").join("claude-code");
    program.ancestors().skip(1).take(2).chain([beside_windows_shim.as_path()]).find_map(|folder| {
        let package = Document::read(files, &folder.join("package.json")).ok()?;
        let root = package.root.as_ref().filter(|root| {
            root.text("name").is_some_and(|name| name.starts_with("@anthropic-ai/claude-code"))
        })?;
        Some(Version::within(root.text("version")?))
    })
}
