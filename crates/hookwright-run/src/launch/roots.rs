//! Sets the variables that name a hook's folders, in the spelling that its shell expects.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, Meaning, Os, all_specs, all_variables, exported_names};

use crate::runtime::{Environment, git_bash_to_windows_path};

/// Gives the root variables the spelling that `shell` expects, and a vendored launcher's plugin if that is unset.
pub(super) fn prepare_roots(environment: &mut Environment, command: &str, shell: Option<Dialect>) {
    for name in exported_names(Meaning::PluginRoot) {
        if environment.var(name).is_none()
            && command.contains(name)
            && let Some(root) = enclosing_plugin_root()
        {
            environment.set(name, root);
        }
    }
    if environment.os() != Os::Windows {
        return;
    }
    let is_posix = shell.is_some_and(Dialect::is_posix);
    if is_posix && let Some(home) = environment.shell_home() {
        environment.set("HOME", home);
    }
    let pasted = all_variables().filter(|variable| variable.is_exported_and_pasted());
    let mut names: Vec<_> = pasted.map(|variable| variable.name).collect();
    if is_posix {
        names.push("HOME");
    }
    for name in names {
        if let Some(value) = environment.var_str(name) {
            let native = git_bash_to_windows_path(value).unwrap_or_else(|| value.to_owned());
            environment.set(
                name,
                if is_posix {
                    native.replace('\\', "/")
                } else {
                    native
                },
            );
        }
    }
}

/// The plugin that this binary was vendored into.
pub(super) fn enclosing_plugin_root() -> Option<PathBuf> {
    // A manifest in a folder of its own is optional, so that folder is sign enough.
    let is_plugin = |folder: &&Path| {
        let marks = all_specs().filter_map(|spec| spec.folders.plugin_manifest.split('/').next());
        marks
            .chain(["hooks/hooks.json"])
            .any(|mark| folder.join(mark).exists())
    };
    std::env::current_exe()
        .ok()?
        .ancestors()
        .skip(1)
        .take(3)
        .find(is_plugin)
        .map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_roots_take_the_form_that_the_shell_expects() {
        let root = |value, shell| {
            let mut environment = Environment::new(Os::Windows, &[("CLAUDE_PLUGIN_ROOT", value)]);
            prepare_roots(&mut environment, "", Some(shell));
            environment
                .var_str("CLAUDE_PLUGIN_ROOT")
                .unwrap()
                .to_owned()
        };
        assert_eq!(root(r"C:\my plug", Dialect::Bash), "C:/my plug");
        assert_eq!(root(r"C:\my plug", Dialect::Pwsh), r"C:\my plug");
        assert_eq!(root("/c/p", Dialect::Bash), "C:/p");
    }
}
