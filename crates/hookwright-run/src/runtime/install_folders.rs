//! The folders that version managers and installers put programs in without putting them on a host's PATH.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use hookwright_protocol::{Os, Version};

use crate::environment::Environment;

/// Where one installer or version manager keeps its programs.
struct InstallLayout {
    /// The variable that moves the tool's folder.
    variable: &'static str,
    /// That folder's usual paths. Each starts at the root, the user's folder (`~`) or a variable (`%NAME`).
    defaults: &'static [&'static str],
    /// Where the programs lie below it; `*` stands for any version.
    patterns: &'static [&'static str],
}

const UNIX_LAYOUTS: &[InstallLayout] = &[
    InstallLayout {
        variable: "VOLTA_HOME",
        defaults: &["~/.volta"],
        patterns: &["tools/image/node/*/bin", "bin"],
    },
    InstallLayout {
        variable: "NVM_DIR",
        defaults: &["~/.nvm", "~/.config/nvm"],
        patterns: &["versions/node/*/bin"],
    },
    InstallLayout {
        variable: "FNM_DIR",
        defaults: &[
            "~/.local/share/fnm",
            "~/.fnm",
            "~/Library/Application Support/fnm",
        ],
        patterns: &["aliases/default/bin", "node-versions/*/installation/bin"],
    },
    InstallLayout {
        variable: "MISE_DATA_DIR",
        defaults: &["%XDG_DATA_HOME/mise", "~/.local/share/mise"],
        patterns: &["installs/*/*/bin", "shims"],
    },
    InstallLayout {
        variable: "ASDF_DATA_DIR",
        defaults: &["~/.asdf"],
        patterns: &["installs/*/*/bin"],
    },
    InstallLayout {
        variable: "PYENV_ROOT",
        defaults: &["~/.pyenv"],
        patterns: &["versions/*/bin"],
    },
    InstallLayout {
        variable: "UV_PYTHON_INSTALL_DIR",
        defaults: &["%XDG_DATA_HOME/uv/python", "~/.local/share/uv/python"],
        patterns: &["*/bin"],
    },
    InstallLayout {
        variable: "HOMEBREW_PREFIX",
        defaults: &[
            "/opt/homebrew",
            "/usr/local",
            "/home/linuxbrew/.linuxbrew",
            "~/.linuxbrew",
        ],
        patterns: &["bin", "opt/node@*/bin", "opt/python@*/libexec/bin"],
    },
    InstallLayout {
        variable: "HOME",
        defaults: &[],
        patterns: &[
            ".local/bin",
            ".cargo/bin",
            ".bun/bin",
            ".deno/bin",
            "go/bin",
        ],
    },
    InstallLayout {
        variable: "",
        defaults: &[
            "/usr",
            "/",
            "/opt/local",
            "/Library/Frameworks/Python.framework/Versions/Current",
        ],
        patterns: &["bin"],
    },
];

const WINDOWS_LAYOUTS: &[InstallLayout] = &[
    InstallLayout {
        variable: "LOCALAPPDATA",
        defaults: &["~/AppData/Local"],
        patterns: &[
            "Programs/Python/Launcher",
            "Programs/Python/Python*",
            "Python/bin",
        ],
    },
    InstallLayout {
        variable: "ProgramFiles",
        defaults: &[],
        patterns: &["Python*", "nodejs"],
    },
    InstallLayout {
        variable: "VOLTA_HOME",
        defaults: &["%LOCALAPPDATA/Volta"],
        patterns: &["tools/image/node/*", "bin"],
    },
    InstallLayout {
        variable: "NVM_HOME",
        defaults: &["%APPDATA/nvm", "%LOCALAPPDATA/nvm"],
        patterns: &["v*"],
    },
    InstallLayout {
        variable: "FNM_DIR",
        defaults: &["%APPDATA/fnm"],
        patterns: &["aliases/default", "node-versions/*/installation"],
    },
    InstallLayout {
        variable: "MISE_DATA_DIR",
        defaults: &["%LOCALAPPDATA/mise"],
        patterns: &["installs/*/*", "installs/*/*/bin"],
    },
    InstallLayout {
        variable: "PYENV_ROOT",
        defaults: &["~/.pyenv/pyenv-win"],
        patterns: &["versions/*"],
    },
    InstallLayout {
        variable: "UV_PYTHON_INSTALL_DIR",
        defaults: &["%APPDATA/uv/python", "%APPDATA/uv/data/python"],
        patterns: &["*"],
    },
    InstallLayout {
        variable: "SCOOP",
        defaults: &["~/scoop"],
        patterns: &["shims", "apps/python*/current", "apps/nodejs*/current"],
    },
    InstallLayout {
        variable: "USERPROFILE",
        defaults: &[],
        patterns: &[
            ".local/bin",
            ".cargo/bin",
            ".bun/bin",
            ".deno/bin",
            "go/bin",
            "miniconda3",
        ],
    },
    InstallLayout {
        variable: "APPDATA",
        defaults: &[],
        patterns: &["npm"],
    },
];

/// Stands in for `/` in the system-wide folders of the list, such as `/usr/local/bin`.
const SYSTEM_ROOT: &str = "HOOKWRIGHT_SYSTEM_ROOT";

/// Every such folder that exists, each tool's newest version first.
pub(super) fn install_folders(environment: &Environment) -> Vec<PathBuf> {
    let layouts = if environment.os() == Os::Windows {
        WINDOWS_LAYOUTS
    } else {
        UNIX_LAYOUTS
    };
    let mut folders = Vec::new();
    for InstallLayout {
        variable,
        defaults,
        patterns,
    } in layouts
    {
        let roots = match environment.var(variable) {
            Some(configured) => vec![PathBuf::from(configured)],
            None => defaults
                .iter()
                .filter_map(|default| resolve(default, environment))
                .collect(),
        };
        for root in roots
            .iter()
            .filter(|root| root.is_absolute() && root.is_dir())
        {
            let mut found: Vec<_> = patterns
                .iter()
                .flat_map(|pattern| expand(root, pattern))
                .collect();
            prefer_default(root, &mut found);
            folders.extend(found);
        }
    }
    folders
}

fn resolve(default: &str, environment: &Environment) -> Option<PathBuf> {
    let (start, rest) = default.split_once('/')?;
    let base = match start.strip_prefix('%') {
        Some(variable) => environment.var(variable)?.into(),
        None if start == "~" => environment.home()?,
        None => environment
            .var(SYSTEM_ROOT)
            .map_or("/".into(), PathBuf::from),
    };
    Some(rest.split('/').fold(base, |path, part| path.join(part)))
}

fn expand(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut folders = vec![root.to_owned()];
    for part in pattern.split('/') {
        folders = match part.strip_suffix('*') {
            Some(prefix) => folders
                .iter()
                .flat_map(|folder| newest_first(folder, prefix))
                .collect(),
            None => folders.iter().map(|folder| folder.join(part)).collect(),
        };
    }
    folders.retain(|folder| folder.is_dir());
    folders
}

fn newest_first(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.retain(|name| name.starts_with(prefix));
    names.sort_by_cached_key(|name| (Reverse(Version::find_in(name)), name.clone()));
    names.iter().map(|name| folder.join(name)).collect()
}

/// Moves the version that the user made nvm's or pyenv's default to the front.
fn prefer_default(root: &Path, folders: &mut [PathBuf]) {
    let chosen = ["alias/default", "version"]
        .iter()
        .find_map(|file| std::fs::read_to_string(root.join(file)).ok());
    let Some(chosen) = chosen
        .as_deref()
        .and_then(|text| text.split_whitespace().next())
    else {
        return;
    };
    let prefix = format!("{}.", chosen.trim_start_matches('v'));
    folders.sort_by_key(|folder| {
        let mut parts = folder
            .strip_prefix(root)
            .unwrap_or(folder)
            .iter()
            .map(|part| part.to_string_lossy());
        !parts.any(|part| format!("{}.", part.trim_start_matches('v')).starts_with(&prefix))
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_installers_and_version_managers_are_known() {
        let home = tempfile::tempdir().unwrap();
        let expected = [
            "Local/Programs/Python/Python312",
            "Local/Programs/Python/Python39",
            "Local/Volta/tools/image/node/20.1.0",
            "Roaming/nvm/v20.1.0",
            "Roaming/fnm/node-versions/v20.1.0/installation",
            "Local/mise/installs/node/20.1.0",
            ".pyenv/pyenv-win/versions/3.12.1",
            "Roaming/uv/python/cpython-3.12.1-windows",
            "scoop/apps/python/current",
            "scoop/apps/nodejs-lts/current",
        ]
        .map(|folder| home.path().join(folder));
        for folder in &expected {
            std::fs::create_dir_all(folder).unwrap();
        }
        let mut environment = Environment::new(Os::Windows, &[]);
        for (name, folder) in [
            ("USERPROFILE", ""),
            ("LOCALAPPDATA", "Local"),
            ("APPDATA", "Roaming"),
        ] {
            environment.set(name, home.path().join(folder));
        }
        assert_eq!(install_folders(&environment), expected);
    }
}
