//! Pastes variables into a command as its host does. The launcher needs that because a wrapped command is escaped, which
//! hides its variables from the host, and `fire` because it stands in for the host.

use std::path::Path;

use hookwright_protocol::{
    Dialect, HostName, HostSpec, Meaning, Os, Pasting, all_variables, quote_pasted_value,
};
use serde_json::Value;

use crate::runtime::Environment;

/// The kind of file that declares a hook.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DeclaredIn<'a> {
    Settings,
    /// A plugin's, with the plugin's folder if that is known.
    Plugin(Option<&'a str>),
}

pub struct PlaceholderExpander<'a> {
    pub host: Option<HostName>,
    /// `None` for an exec-form command.
    pub shell: Option<Dialect>,
    pub declared_in: DeclaredIn<'a>,
    /// The hook's own, with the variables that its host exports.
    pub environment: &'a Environment,
}

impl PlaceholderExpander<'_> {
    /// A shell-form command exactly as the host gives it to the shell.
    pub fn expand_as_host(&self, text: &str) -> String {
        self.expand_command(text, |name| {
            if self.pasting_of(name) == Some(Pasting::InExecForm) {
                self.powershell_variable(name)
            } else {
                None
            }
        })
    }

    /// The same, and more where the shell would find nothing: PowerShell gets `${env:NAME}` for the variables of every
    /// host, and a hook in settings gets what the host pastes only into a plugin's.
    pub(super) fn expand_for_launcher(&self, text: &str) -> String {
        self.expand_command(text, |name| {
            let is_of_any_host = all_variables()
                .any(|variable| variable.name == name && variable.is_exported_and_pasted());
            if is_of_any_host {
                self.powershell_variable(name)
            } else {
                self.unexported_value(name)
            }
        })
    }

    /// Any string of a hook's entry, after what the host pastes into it as its file loads.
    pub fn expand_at_load(&self, text: &str) -> String {
        replace(text, |placeholder| self.value_at_load(placeholder))
    }

    /// A word of an exec-form command exactly as the host gives it to the program.
    pub fn expand_word_as_host(&self, word: &str) -> String {
        self.expand_word(word, |name| {
            self.pasting_of(name) == Some(Pasting::InExecForm)
        })
    }

    /// The same, with what any host pastes there, since the entry may be written for another.
    pub(super) fn expand_word_for_launcher(&self, word: &str) -> String {
        self.expand_word(word, |name| {
            all_variables()
                .any(|variable| variable.name == name && variable.pasting == Pasting::InExecForm)
        })
    }

    fn expand_word(&self, word: &str, is_pasted: impl Fn(&str) -> bool) -> String {
        replace(word, |placeholder| {
            let name = placeholder.name;
            if (is_pasted(name) || self.is_pasted_raw(name)) && placeholder.is_plain() {
                return self.variable(name);
            }
            self.unexported_value(name)
        })
    }

    /// The value of `--needs`, with `~` and every variable expanded.
    pub(super) fn expand_path(&self, path: &str) -> String {
        let expanded = replace(path, |&Placeholder { name, default, .. }| {
            self.unexported_value(name)
                .or_else(|| self.variable(name.trim_start_matches("env:")))
                .or_else(|| default.map(|default| self.expand_path(default)))
        });
        let home = if self.is_for_unix_shell() {
            self.environment.shell_home()
        } else {
            self.environment.home()
        };
        match (expanded.strip_prefix("~/"), home) {
            (Some(rest), Some(home)) => home.join(rest).to_string_lossy().into_owned(),
            _ => expanded,
        }
    }

    /// `otherwise` gives the text for a `${NAME}` whose value the host does not paste.
    fn expand_command(&self, text: &str, otherwise: impl Fn(&str) -> Option<String>) -> String {
        let mut expanded = replace(text, |placeholder| {
            let name = placeholder.name;
            if let Some(value) = self.value_at_load(placeholder) {
                return Some(value);
            }
            if !placeholder.is_plain() {
                return None;
            }
            if self.is_pasted_raw(name)
                && let Some(value) = self.variable(name)
            {
                return Some(value);
            }
            otherwise(name)
        });
        for variable in self.spec().map_or(&[][..], |spec| spec.variables) {
            if variable.pasting == Pasting::Quoted
                && let Some(value) = self.environment.var_str(variable.name)
            {
                let quoted = quote_pasted_value(value, self.shell.unwrap_or(Dialect::Bash));
                expanded = expanded.replace(&format!("${}", variable.name), &quoted);
            }
        }
        expanded
    }

    /// How the shell reads this variable, if the shell is PowerShell.
    fn powershell_variable(&self, name: &str) -> Option<String> {
        (self.shell == Some(Dialect::Pwsh)).then(|| format!("${{env:{name}}}"))
    }

    fn value_at_load(&self, placeholder: &Placeholder) -> Option<String> {
        let spec = self.spec()?;
        let name = placeholder.name;
        if placeholder.is_plain()
            && self.declared_in != DeclaredIn::Settings
            && let Some(value) = self.unexported_value(name)
        {
            return Some(value);
        }
        if !spec.expands_variables_in_settings {
            return None;
        }
        match self.declared_in {
            DeclaredIn::Settings => self.settings_value(spec, placeholder),
            DeclaredIn::Plugin(Some(root))
                if placeholder.is_plain() && is_plugin_setting(spec, root, name) =>
            {
                self.variable(name)
            }
            DeclaredIn::Plugin(_) => None,
        }
    }

    /// The value of `$NAME` or `${NAME:-default}` in a settings file, whatever quotes stand around it.
    fn settings_value(&self, spec: &HostSpec, placeholder: &Placeholder) -> Option<String> {
        let Placeholder { name, default, .. } = *placeholder;
        // The host sets these for the hook, so it does not have them itself when it loads its settings.
        if spec
            .variable(name)
            .is_some_and(|variable| variable.is_exported())
        {
            return default.map(str::to_owned);
        }
        if let Some(value) = self.environment.var_str(name).or(default) {
            return Some(value.to_owned());
        }
        let is_set_but_empty = self.environment.variables().any(|(own, _)| own == name);
        is_set_but_empty.then(String::new)
    }

    /// The value of a variable that the host pastes and does not export.
    fn unexported_value(&self, name: &str) -> Option<String> {
        let spec = self.spec()?;
        let variable = spec
            .variable(name)
            .filter(|variable| !variable.is_exported())?;
        let is_windows = self.environment.os() == Os::Windows;
        let is_for_git_bash = is_windows && self.is_for_unix_shell();
        match (variable.meaning, self.declared_in) {
            (Meaning::PluginRoot, DeclaredIn::Plugin(Some(root))) if is_for_git_bash => {
                Some(root.replace('\\', "/"))
            }
            (Meaning::PluginRoot, DeclaredIn::Plugin(root)) => root.map(str::to_owned),
            (Meaning::PathSeparator, _) if is_windows && !is_for_git_bash => Some("\\".to_owned()),
            (Meaning::PathSeparator, _) => Some("/".to_owned()),
            (meaning, _) => self.variable(spec.exported_name(meaning)?),
        }
    }

    fn spec(&self) -> Option<&'static HostSpec> {
        self.host.map(HostName::spec)
    }

    fn pasting_of(&self, name: &str) -> Option<Pasting> {
        Some(self.spec()?.variable(name)?.pasting)
    }

    fn is_pasted_raw(&self, name: &str) -> bool {
        match self.pasting_of(name) {
            Some(Pasting::RawInPlugin) => self
                .spec()
                .and_then(|spec| spec.exported_name(Meaning::PluginRoot))
                .is_some_and(|root| self.variable(root).is_some()),
            pasting => pasting == Some(Pasting::Raw),
        }
    }

    fn is_for_unix_shell(&self) -> bool {
        self.shell.is_some_and(Dialect::is_posix)
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.environment.var_str(name).map(str::to_owned)
    }
}

/// Whether the plugin's manifest declares a setting of this name, which the host pastes for `${name}`.
fn is_plugin_setting(spec: &HostSpec, root: &str, name: &str) -> bool {
    let manifest =
        std::fs::read(Path::new(root).join(spec.folders.plugin_manifest)).unwrap_or_default();
    let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();
    hookwright_protocol::keys::manifest::declares_setting(&manifest, name)
}

/// One `$NAME`, `${NAME}` or `${NAME:-default}`.
struct Placeholder<'a> {
    name: &'a str,
    has_braces: bool,
    default: Option<&'a str>,
}

impl<'a> Placeholder<'a> {
    /// Reads the placeholder at the start of the text after a `$`, and returns it with the rest of that text.
    fn parse(text: &'a str) -> (Self, &'a str) {
        if let Some((inner, rest)) = text.strip_prefix('{').and_then(|open| open.split_once('}')) {
            let (name, default) = match inner.split_once(":-") {
                Some((name, default)) => (name, Some(default)),
                None => (inner, None),
            };
            return (
                Self {
                    name,
                    has_braces: true,
                    default,
                },
                rest,
            );
        }
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let (name, rest) = text.split_at(end.unwrap_or(text.len()));
        (
            Self {
                name,
                has_braces: false,
                default: None,
            },
            rest,
        )
    }

    /// Whether it is written as `${NAME}`.
    fn is_plain(&self) -> bool {
        self.has_braces && self.default.is_none()
    }
}

/// Replaces each placeholder for which `value_of` has an answer, in one pass, so that a pasted path is never read again.
fn replace(text: &str, value_of: impl Fn(&Placeholder) -> Option<String>) -> String {
    let mut expanded = String::new();
    let mut rest = text;
    while let Some((before, after_dollar)) = rest.split_once('$') {
        expanded += before;
        let (placeholder, after_placeholder) = Placeholder::parse(after_dollar);
        if let Some(value) = value_of(&placeholder) {
            expanded += &value;
            rest = after_placeholder;
        } else {
            expanded.push('$');
            rest = after_dollar;
        }
    }
    expanded + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment() -> Environment {
        let variables = [
            ("CLAUDE_PLUGIN_ROOT", "/$A b"),
            ("GEMINI_PROJECT_DIR", "/p q"),
            ("A", "a"),
        ];
        Environment::new(Os::Linux, &variables)
    }

    fn expand(host: HostName, shell: Dialect, declared_in: DeclaredIn, text: &str) -> String {
        let expander = PlaceholderExpander {
            host: Some(host),
            shell: Some(shell),
            declared_in,
            environment: &environment(),
        };
        assert_eq!(
            expander.expand_as_host(text),
            expander.expand_for_launcher(text)
        );
        expander.expand_as_host(text)
    }

    #[test]
    fn each_host_pastes_what_it_would_have() {
        let settings = DeclaredIn::Settings;
        let text = "'${CLAUDE_PLUGIN_ROOT}' $CLAUDE_PLUGIN_ROOT ${A}";
        assert_eq!(expand(HostName::Claude, Dialect::Sh, settings, text), text);
        assert_eq!(
            expand(HostName::Claude, Dialect::Pwsh, settings, text),
            text.replacen("${", "${env:", 1)
        );
        assert_eq!(
            expand(HostName::Codex, Dialect::Bash, settings, text),
            "'/$A b' $CLAUDE_PLUGIN_ROOT ${A}"
        );
        let text = "'$A' ${B:-b} $B $GEMINI_PROJECT_DIR ${GEMINI_PROJECT_DIR}";
        assert_eq!(
            expand(HostName::Gemini, Dialect::Bash, settings, text),
            "'a' b $B '/p q' ${GEMINI_PROJECT_DIR}"
        );
        let plugin = DeclaredIn::Plugin(Some("/e"));
        assert_eq!(
            expand(
                HostName::Gemini,
                Dialect::Bash,
                plugin,
                "${extensionPath}${/}x $A"
            ),
            "/e/x $A"
        );
    }

    #[test]
    fn only_the_launcher_lets_powershell_see_a_variable_that_the_host_leaves() {
        let expander = PlaceholderExpander {
            host: Some(HostName::Gemini),
            shell: Some(Dialect::Pwsh),
            declared_in: DeclaredIn::Settings,
            environment: &environment(),
        };
        let text = "${GEMINI_PROJECT_DIR}";
        assert_eq!(expander.expand_as_host(text), text);
        assert_eq!(
            expander.expand_for_launcher(text),
            "${env:GEMINI_PROJECT_DIR}"
        );
    }
}
