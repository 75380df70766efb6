//! Recognises the programs that only a terminal's start-up files put on PATH.

use std::path::Path;

use hookwright_protocol::{Os, program_name};

/// A part of the path of each folder in which a version manager keeps node.
const UNIX_MANAGERS: [&str; 9] = [
    ".nvm",
    "nvm",
    ".fnm",
    "fnm",
    "fnm_multishells",
    ".volta",
    "mise",
    ".asdf",
    ".nodenv",
];
/// On Windows the others put their folder on the PATH of every program.
const WINDOWS_MANAGERS: [&str; 2] = ["fnm_multishells", "installs"];

/// Whether this is node, or a program that was installed with it, in a version manager's folder.
pub(super) fn is_under_node_manager(program: &Path, os: Os) -> bool {
    let managers: &[&str] = if os == Os::Windows {
        &WINDOWS_MANAGERS
    } else {
        &UNIX_MANAGERS
    };
    let Some(folder) = program.parent() else {
        return false;
    };
    // A folder of shims serves every language.
    let is_of_node = if folder.ends_with("shims") {
        matches!(
            &*program_name(&program.to_string_lossy()),
            "node" | "npm" | "npx"
        )
    } else {
        folder.join(os.executable_name("node")).exists()
    };
    is_of_node
        && folder
            .iter()
            .any(|part| managers.iter().any(|manager| part == *manager))
}
