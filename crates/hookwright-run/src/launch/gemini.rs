//! Pastes into a command what Gemini CLI 0.72.0 would have: first as it loads the hook, then as it starts it.

use std::path::Path;

use hookwright_protocol::Dialect;
use serde_json::Value;

use crate::runtime::Environment;

/// Gemini sets these for the hook, so it does not have them itself when it loads its settings.
pub(super) const EXPORTED_VARIABLES: [&str; 5] = [
    "GEMINI_PROJECT_DIR",
    "GEMINI_CWD",
    "GEMINI_PLANS_DIR",
    "GEMINI_SESSION_ID",
    "CLAUDE_PROJECT_DIR",
];

/// The value of `$NAME` or `${NAME:-default}` in a settings file, whatever quotes stand around it.
pub(super) fn expand_settings_variable(
    name: &str,
    default: Option<&str>,
    environment: &Environment,
) -> Option<String> {
    if EXPORTED_VARIABLES.contains(&name) {
        return default.map(str::to_owned);
    }
    let is_set = environment.variables().any(|(own, _)| own == name);
    environment
        .var_str(name)
        .or(default)
        .or(is_set.then_some(""))
        .map(str::to_owned)
}

/// Whether `name` is one of the settings that the extension declares, which Gemini pastes for `${name}`.
pub(super) fn is_extension_setting(extension: &Path, name: &str) -> bool {
    let manifest = std::fs::read(extension.join("gemini-extension.json")).unwrap_or_default();
    let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();
    manifest["settings"]
        .as_array()
        .is_some_and(|settings| settings.iter().any(|it| it["envVar"] == name))
}

/// Replaces each of [`EXPORTED_VARIABLES`] that has no braces by its quoted value, even at the start of a longer name.
pub(super) fn substitute_quoted(
    text: String,
    shell: Option<Dialect>,
    environment: &Environment,
) -> String {
    EXPORTED_VARIABLES
        .into_iter()
        .fold(text, |text, name| match environment.var_str(name) {
            Some(value) if shell == Some(Dialect::Pwsh) => {
                text.replace(&format!("${name}"), &quote_for_powershell(value))
            }
            Some(value) => text.replace(&format!("${name}"), &quote_for_bash(value)),
            None => text,
        })
}

fn quote_for_powershell(value: &str) -> String {
    let is_plain = value
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if is_plain {
        value.to_owned()
    } else {
        format!("'{}'", value.replace('\'', "''"))
    }
}

/// The choice of quotes is Gemini's, since it shows wherever the author has put quotes around the name too.
fn quote_for_bash(value: &str) -> String {
    let escaping = |special: &str| {
        let mut escaped = String::new();
        for c in value.chars() {
            if special.contains(c) {
                escaped.push('\\');
            }
            escaped.push(c);
        }
        escaped
    };
    let has_apostrophe = value.contains('\'');
    if has_apostrophe && value.contains('!') {
        format!("'{}'", value.replace('\'', r#"'"'"'"#))
    } else if has_apostrophe {
        format!("\"{}\"", escaping("\"\\$`"))
    } else if value.contains(|c: char| c.is_whitespace() || c == '"' || c == '\\') {
        format!("'{value}'")
    } else {
        escaping("#!$&()*,:;<=>?@[]^`{|}~")
    }
}
