//! Finds PowerShell without starting it, and builds the command that it is given.

use std::path::Path;

use hookwright_protocol::{Os, Runtime};

use super::{CandidateOrigin, Environment};

/// The flags ahead of the one argument that [`script`] builds.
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
    let join = |folder: &str, file: &str| match windows {
        true => format!("{}\\{file}", folder.trim_end_matches(['\\', '/'])),
        false => format!("{}/{file}", folder.trim_end_matches('/')),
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
    let seven = installed(
        "ProgramFiles",
        r"C:\Program Files",
        r"PowerShell\7\pwsh.exe",
    );
    let five = installed(
        "SystemRoot",
        r"C:\Windows",
        r"System32\WindowsPowerShell\v1.0\powershell.exe",
    );
    seven
        .into_iter()
        .chain(on_path.map(|folder| (join(folder, &file), CandidateOrigin::Path)))
        .chain(five)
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
            .map(|(place, _)| place)
            .find(|place| exists(place))
    };
    configured
        .or_else(found)
        .unwrap_or_else(|| "pwsh".to_owned())
}

/// Takes PowerShell 7's folders off `PSModulePath`, as version 7 does when it starts 5.1 itself. With them, 5.1
/// finds modules that it cannot load, and loses commands such as `Get-FileHash`.
pub fn drop_modules_of_version_7(environment: &mut Environment) {
    let Some(path) = environment.var_str("PSModulePath") else {
        return;
    };
    let is_of_version_7 = |entry: &str| {
        let lower = entry.to_lowercase().replace('/', "\\");
        let Some(owner) = lower.trim_end_matches('\\').strip_suffix(r"\modules") else {
            return false;
        };
        owner.ends_with(r"\powershell")
            || owner.contains(r"\powershell\7")
            || owner.contains(r"\microsoft.powershell")
            || Path::new(entry).with_file_name("pwsh.exe").exists()
    };
    let kept: Vec<_> = path
        .split(';')
        .filter(|entry| !is_of_version_7(entry))
        .collect();
    if kept.is_empty() {
        environment.unset("PSModulePath");
    } else {
        environment.set("PSModulePath", kept.join(";"));
    }
}

/// Looks without following links, which the Store's alias refuses.
pub(super) fn exists(path: &str) -> bool {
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
    fn each_link_of_the_chain_is_taken_when_those_before_it_are_gone() {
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
                choose(&environment, |place| !chain[..gone].contains(&place)),
                chain[gone]
            );
        }
    }

    #[test]
    fn only_version_5_loses_the_modules_of_version_7() {
        let seven = r"C:\Jo\Documents\PowerShell\Modules;c:\program files\powershell\7\Modules";
        let others = r"D:\Mine;C:\Program Files\WindowsPowerShell\Modules;C:\Win\WindowsPowerShell\v1.0\Modules";
        let all = format!("{seven};{others}");
        let environment = Environment::new(Os::Windows, &[("PSMODULEPATH", &all)]);
        for (program, expected) in [(r"C:\Win\PowerShell.exe", others), (r"C:\7\pwsh.exe", &all)] {
            let start = crate::process::ProcessSpec::new(program, environment.clone());
            assert_eq!(start.environment.var_str("PSModulePath"), Some(expected));
        }
    }

    #[test]
    fn the_configured_path_is_trusted_as_it_is() {
        let mut environment = Environment::new(Os::Windows, &VARIABLES);
        environment.set("HOOKWRIGHT_PWSH", r"E:\mine.exe");
        assert_eq!(
            choose(&environment, |place| place != r"E:\mine.exe"),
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
