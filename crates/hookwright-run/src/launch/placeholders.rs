//! Does the pasting of placeholders that the host would have done, had the command not been escaped.

use std::path::{Path, PathBuf};

use hookwright_protocol::{Dialect, HostName, Os};

use super::gemini;
use crate::runtime::{Environment, git_bash_to_windows_path};

pub(super) const PLUGIN_ROOTS: [&str; 2] = ["CLAUDE_PLUGIN_ROOT", "PLUGIN_ROOT"];
const CLAUDE_PLACEHOLDERS: [&str; 3] = [
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PLUGIN_DATA",
    "CLAUDE_PROJECT_DIR",
];
const CODEX_PLACEHOLDERS: [&str; 4] = [
    "PLUGIN_ROOT",
    "PLUGIN_DATA",
    "CLAUDE_PLUGIN_ROOT",
    "CLAUDE_PLUGIN_DATA",
];
/// The value of `--extension-path` for an extension's hook that has no use for its folder. With the folder in it,
/// a command that two extensions share would differ between them, and Gemini would run it twice.
pub const UNNAMED_EXTENSION: &str = "none";

fn root_variables() -> impl Iterator<Item = &'static str> {
    CLAUDE_PLACEHOLDERS
        .into_iter()
        .chain(CODEX_PLACEHOLDERS)
        .chain(gemini::EXPORTED_VARIABLES)
}

/// Gives the root variables the spelling that `shell` expects, and a vendored launcher's plugin if that is unset.
pub(super) fn prepare_roots(environment: &mut Environment, command: &str, shell: Option<Dialect>) {
    for name in PLUGIN_ROOTS {
        let is_missed = environment.var(name).is_none() && command.contains(name);
        if let Some(root) = is_missed.then(enclosing_plugin_root).flatten() {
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
    for name in root_variables().chain(is_posix.then_some("HOME")) {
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
    let marks = [
        ".claude-plugin",
        ".codex-plugin",
        "gemini-extension.json",
        "hooks/hooks.json",
    ];
    let is_plugin = |folder: &&Path| marks.iter().any(|mark| folder.join(mark).exists());
    std::env::current_exe()
        .ok()?
        .ancestors()
        .skip(1)
        .take(3)
        .find(is_plugin)
        .map(Path::to_owned)
}

/// One `$NAME`, `${NAME}` or `${NAME:-default}`.
struct Placeholder<'a> {
    name: &'a str,
    braced: bool,
    default: Option<&'a str>,
}

/// Replaces each placeholder for which `value` has an answer, in one pass, so that a pasted path is never read again.
fn replace(text: &str, value: impl Fn(&Placeholder) -> Option<String>) -> String {
    let (mut pasted, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('$') {
        let (inner, length, braced) = match after
            .strip_prefix('{')
            .and_then(|open| open.split_once('}'))
        {
            Some((inner, _)) => (inner, inner.len() + 2, true),
            None => {
                let length = after
                    .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                    .unwrap_or(after.len());
                (&after[..length], length, false)
            }
        };
        let (name, default) = inner
            .split_once(":-")
            .map_or((inner, None), |(name, default)| (name, Some(default)));
        let found = value(&Placeholder {
            name,
            braced,
            default,
        });
        pasted.extend([before, found.as_deref().unwrap_or("$")]);
        rest = if found.is_some() {
            &after[length..]
        } else {
            after
        };
    }
    pasted + rest
}

pub(super) struct PlaceholderExpander<'a> {
    pub host: Option<HostName>,
    pub shell: Option<Dialect>,
    pub extension_path: Option<&'a str>,
    pub environment: &'a Environment,
}

impl PlaceholderExpander<'_> {
    /// A shell-form command as the host would have given it to the shell.
    pub(super) fn expand_shell_form(&self, text: &str) -> String {
        let pasted = replace(text, |placeholder| {
            let Placeholder {
                name,
                braced,
                default,
            } = *placeholder;
            let is_plain = braced && default.is_none();
            let pasted = match self.host {
                Some(HostName::Codex) if is_plain && CODEX_PLACEHOLDERS.contains(&name) => {
                    self.variable(name)
                }
                Some(HostName::Gemini) => self.gemini_value(placeholder),
                _ => None,
            };
            let is_for_powershell = self.shell == Some(Dialect::Pwsh)
                && is_plain
                && root_variables().any(|root| root == name);
            pasted.or_else(|| is_for_powershell.then(|| format!("${{env:{name}}}")))
        });
        match self.host {
            Some(HostName::Gemini) => {
                gemini::substitute_quoted(pasted, self.shell, self.environment)
            }
            _ => pasted,
        }
    }

    /// An exec-form word, in which only the roots are pasted.
    pub(super) fn expand_exec_word(&self, word: &str) -> String {
        replace(
            word,
            |&Placeholder {
                 name,
                 braced,
                 default,
             }| {
                let is_root = braced && default.is_none() && CLAUDE_PLACEHOLDERS.contains(&name);
                self.extension_value(name)
                    .or_else(|| self.variable(name).filter(|_| is_root))
            },
        )
    }

    /// The value of `--needs`, with `~` and every variable expanded.
    pub(super) fn expand_path(&self, path: &str) -> String {
        let expanded = replace(path, |&Placeholder { name, default, .. }| {
            let value = self
                .extension_value(name)
                .or_else(|| self.variable(name.trim_start_matches("env:")));
            value.or_else(|| default.map(|default| self.expand_path(default)))
        });
        let is_posix = self.shell.is_some_and(Dialect::is_posix);
        let home = if is_posix {
            self.environment.shell_home()
        } else {
            self.environment.home()
        };
        match (expanded.strip_prefix("~/"), home) {
            (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into_owned(),
            _ => expanded,
        }
    }

    fn gemini_value(
        &self,
        &Placeholder {
            name,
            braced,
            default,
        }: &Placeholder,
    ) -> Option<String> {
        let is_plain = braced && default.is_none();
        if is_plain && let Some(value) = self.extension_value(name) {
            return Some(value);
        }
        match self.extension_path {
            None => gemini::expand_settings_variable(name, default, self.environment),
            Some(UNNAMED_EXTENSION) => None,
            Some(folder) if is_plain && gemini::is_extension_setting(folder.as_ref(), name) => {
                self.variable(name)
            }
            Some(_) => None,
        }
    }

    fn extension_value(&self, name: &str) -> Option<String> {
        let native =
            self.environment.os() == Os::Windows && !self.shell.is_some_and(Dialect::is_posix);
        match name {
            _ if self.host != Some(HostName::Gemini) => None,
            "extensionPath" if self.environment.os() == Os::Windows && !native => {
                self.extension_path.map(|path| path.replace('\\', "/"))
            }
            "extensionPath" => self.extension_path.map(str::to_owned),
            "workspacePath" => self.variable("GEMINI_PROJECT_DIR"),
            "/" | "pathSeparator" => Some(if native { "\\" } else { "/" }.to_owned()),
            _ => None,
        }
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.environment.var_str(name).map(str::to_owned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paste(host: HostName, shell: Dialect, extension_path: Option<&str>, text: &str) -> String {
        let variables = [
            ("CLAUDE_PLUGIN_ROOT", "/$A b"),
            ("GEMINI_PROJECT_DIR", "/p q"),
            ("A", "a"),
        ];
        let environment = &Environment::new(Os::Linux, &variables);
        PlaceholderExpander {
            host: Some(host),
            shell: Some(shell),
            extension_path,
            environment,
        }
        .expand_shell_form(text)
    }

    #[test]
    fn each_host_pastes_what_it_would_have() {
        let text = "'${CLAUDE_PLUGIN_ROOT}' $CLAUDE_PLUGIN_ROOT ${A}";
        assert_eq!(paste(HostName::Claude, Dialect::Sh, None, text), text);
        assert_eq!(
            paste(HostName::Claude, Dialect::Pwsh, None, text),
            text.replacen("${", "${env:", 1)
        );
        assert_eq!(
            paste(HostName::Codex, Dialect::Bash, None, text),
            "'/$A b' $CLAUDE_PLUGIN_ROOT ${A}"
        );
        let settings = "'$A' ${B:-b} $B $GEMINI_PROJECT_DIR ${GEMINI_PROJECT_DIR}";
        assert_eq!(
            paste(HostName::Gemini, Dialect::Bash, None, settings),
            "'a' b $B '/p q' ${GEMINI_PROJECT_DIR}"
        );
        assert_eq!(
            paste(
                HostName::Gemini,
                Dialect::Bash,
                Some("/e"),
                "${extensionPath}${/}x $A"
            ),
            "/e/x $A"
        );
    }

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
