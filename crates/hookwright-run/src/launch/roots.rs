//! Sets the variables that name a hook's folders, in the spelling that its shell expects.

use std::path::{Path, PathBuf};

use hookwright_protocol::wrapped::LauncherOptions;
use hookwright_protocol::{
    Dialect, HostName, Meaning, Os, all_specs, all_variables, exported_names,
};

use crate::runtime::{Environment, git_bash_to_windows_path};
use crate::state::StateDir;

/// Names a plugin's folders to a hook whose running host does not, with the variables of the host that it expects.
pub(super) fn set_plugin_folders(
    environment: &mut Environment,
    host: Option<HostName>,
    options: &LauncherOptions,
    extension: Option<&str>,
) {
    let extension = extension.filter(|_| options.written_for.is_some());
    let root = options.plugin_root.as_deref().or(extension);
    let data = options.plugin_data.as_ref().map(PathBuf::from).or_else(|| {
        let name = Path::new(extension?).file_name()?;
        Some(
            StateDir::locate(environment)?
                .dir()
                .join("plugin-data")
                .join(name),
        )
    });
    let spec = host.unwrap_or_default().spec();
    if let (Some(name), Some(root)) = (spec.exported_name(Meaning::PluginRoot), root) {
        environment.set(name, root);
    }
    if let (Some(name), Some(data)) = (spec.exported_name(Meaning::PluginData), data) {
        // A hook that needs the folder reports its absence itself.
        let _ = std::fs::create_dir_all(&data);
        environment.set(name, data);
    }
}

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
