//! Finds PowerShell without starting it, and builds the command that it is given.

use std::path::Path;

use hookwright_protocol::{Os, Runtime};

use super::candidate::CandidateOrigin;
use crate::environment::Environment;

/// The flags ahead of the one argument that [`command_argument`] builds.
pub const FLAGS: [&str; 4] = ["-NoLogo", "-NoProfile", "-NonInteractive", "-Command"];

/// Pins UTF-8 without a BOM. The console's setters throw when there is no console.
const PREAMBLE: &str = "try { $OutputEncoding = [Text.UTF8Encoding]::new($false); \
    [Console]::OutputEncoding = $OutputEncoding; [Console]::InputEncoding = $OutputEncoding } catch {}; ";

/// `-Command` alone turns every failing exit code into 1, and so a block into an error.
/// The blank line ends a comment or a line continuation at the end of the text.
pub const KEEP_EXIT_CODE: &str =
    "\n\nif ($?) { exit 0 }; if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1";

/// The argument of `-Command` that runs `text`.
pub fn command_argument(text: &str) -> String {
    format!("{PREAMBLE}{text}{KEEP_EXIT_CODE}")
}

/// Where PowerShell may be, best first. The paths are text, built by the rules of the environment's own system.
pub(super) fn candidate_paths(environment: &Environment) -> Vec<(String, CandidateOrigin)> {
    let windows = environment.os() == Os::Windows;
    let join = |folder: &str, file: &str| {
        if windows {
            format!("{}\\{file}", folder.trim_end_matches(['\\', '/']))
        } else {
            format!("{}/{file}", folder.trim_end_matches('/'))
        }
    };
    let is_absolute = |folder: &&str| match folder.as_bytes() {
        [_, b':', b'\\' | b'/', ..] | [b'\\', b'\\', ..] => windows,
        other => !windows && other.starts_with(b"/"),
    };
    let installed = |variable, default, file| {
        let folder = environment.var_str(variable).unwrap_or(default);
        windows.then(|| (join(folder, file), CandidateOrigin::InstallFolder))
    };
    let file = environment.os().executable_name("pwsh");
    let path = environment.path_entries();
    let on_path = path
        .iter()
        .filter_map(|entry| entry.to_str())
        .map(str::trim)
        .filter(is_absolute);
    let version_7 = installed(
        "ProgramFiles",
        r"C:\Program Files",
        r"PowerShell\7\pwsh.exe",
    );
    let version_5 = installed(
        "SystemRoot",
        r"C:\Windows",
        r"System32\WindowsPowerShell\v1.0\powershell.exe",
    );
    version_7
        .into_iter()
        .chain(on_path.map(|folder| (join(folder, &file), CandidateOrigin::Path)))
        .chain(version_5)
        .collect()
}

/// The PowerShell to start: the configured one as it is, else the first that `exists`, else the bare name.
pub fn choose(environment: &Environment, exists: impl Fn(&str) -> bool) -> String {
    let configured = environment
        .var_str(Runtime::Pwsh.override_variable())
        .map(str::to_owned);
    let found = || {
        candidate_paths(environment)
            .into_iter()
            .map(|(path, _)| path)
            .find(|path| exists(path))
    };
    configured
        .or_else(found)
        .unwrap_or_else(|| "pwsh".to_owned())
}

/// Whether a file is there. Looks without following links, which the Store's alias refuses.
pub(crate) fn exists(path: &str) -> bool {
    Path::new(path)
        .symlink_metadata()
        .is_ok_and(|found| !found.is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    const VARIABLES: [(&str, &str); 3] = [
        ("ProgramFiles", r"D:\Apps\"),
        ("Path", r#".;tools;"C:\My Tools";C:\Store\"#),
        ("SystemRoot", r"D:\Win"),
    ];

    #[test]
    fn each_candidate_is_taken_when_those_before_it_are_gone() {
        let chain = [
            r"D:\Apps\PowerShell\7\pwsh.exe",
            r"C:\My Tools\pwsh.exe",
            r"C:\Store\pwsh.exe",
            r"D:\Win\System32\WindowsPowerShell\v1.0\powershell.exe",
            "pwsh",
        ];
        let environment = Environment::new(Os::Windows, &VARIABLES);
        for gone in 0..chain.len() {
            assert_eq!(
                choose(&environment, |path| !chain[..gone].contains(&path)),
                chain[gone]
            );
        }
    }

    #[test]
    fn the_configured_path_is_trusted_as_it_is() {
        let mut environment = Environment::new(Os::Windows, &VARIABLES);
        environment.set("HOOKWRIGHT_PWSH", r"E:\mine.exe");
        assert_eq!(
            choose(&environment, |path| path != r"E:\mine.exe"),
            r"E:\mine.exe"
        );
    }

    #[test]
    #[cfg(unix)]
    fn a_link_that_cannot_be_followed_exists() {
        let folder = tempfile::tempdir().unwrap();
        let alias = folder.path().join("pwsh.exe");
        std::os::unix::fs::symlink("nowhere", &alias).unwrap();
        assert!(exists(alias.to_str().unwrap()));
        assert!(!exists(folder.path().to_str().unwrap()));
    }
}
