//! Finds a host's events, tools, variables, folders and keys in code that should serve every host.
//!
//! Plain lower-case words, such as the key `command`, mean too much else to be judged here.

use std::collections::BTreeSet;
use std::path::Path;

use hookwright_protocol::keys::{answer, entry, payload};
use hookwright_protocol::{HostName, all_specs};

use super::source::Module;

/// Besides each host's own folder.
const EXEMPT: [&str; 3] = [
    "crates/hookwright-protocol",
    // It reads the files of win-hooks, which serves certain hosts.
    "crates/hookwright-core/src/rules/foreign_wrapper",
    "xtask",
];
const HOST_FOLDERS: &str = "crates/hookwright-core/src/hosts";

const KEYS: [&str; 11] = [
    answer::PERMISSION_DECISION,
    answer::SPECIFIC_OUTPUT,
    answer::SYSTEM_MESSAGE,
    entry::ON_FAILURE,
    payload::EVENT,
    payload::FILE_PATH,
    payload::STOP_HOOK_ACTIVE,
    payload::TOOL_INPUT,
    payload::TOOL_NAME,
    payload::TOOL_RESPONSE,
    payload::TRANSCRIPT_PATH,
];

/// One message for each literal that holds such a name, and for each variant of `HostName`.
pub fn find(modules: &[Module]) -> Vec<String> {
    let names = names();
    let mut messages = Vec::new();
    for module in modules.iter().filter(|module| !is_exempt(&module.file)) {
        let file = module.file.display();
        for (text, line) in &module.literals {
            if let Some(name) = names.iter().find(|name| mentions(text, name)) {
                messages.push(format!("{file}:{line} names a host's `{name}`"));
            }
        }
        for (path, line) in &module.paths {
            if let [.., owner, variant] = &path[..]
                && owner == "HostName"
                && HostName::ALL
                    .iter()
                    .any(|host| format!("{host:?}") == *variant)
            {
                messages.push(format!("{file}:{line} names `HostName::{variant}`"));
            }
        }
    }
    messages
}

fn is_exempt(file: &Path) -> bool {
    EXEMPT.iter().any(|folder| file.starts_with(folder))
        || all_specs().any(|spec| file.starts_with(Path::new(HOST_FOLDERS).join(spec.name)))
}

fn names() -> BTreeSet<&'static str> {
    let mut names = BTreeSet::from(KEYS);
    for spec in all_specs() {
        names.extend(spec.events.iter().map(|event| event.name));
        names.extend(spec.tools.names);
        names.extend(spec.variables.iter().map(|variable| variable.name));
        names.extend(spec.entry.command_keys);
        names.extend(spec.folders.variables);
        names.extend([spec.folders.name, spec.folders.plugin_manifest]);
    }
    // A tool, but far more often the shell.
    names.remove("PowerShell");
    names
}

/// A name such as `PreToolUse` counts as any word of the text, and one such as `Stop` only as the whole text.
fn mentions(text: &str, name: &str) -> bool {
    let is_distinctive = name.contains(['_', '.']) || name.chars().skip(1).any(char::is_uppercase);
    if !is_distinctive {
        return name.starts_with(char::is_uppercase) && text == name;
    }
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(name).any(|(start, _)| {
        !text[..start].ends_with(is_in_word) && !text[start + name.len()..].starts_with(is_in_word)
    })
}

#[cfg(test)]
mod tests {
    use super::super::source::crate_of;
    use super::find;

    fn faults(file: &str, text: &str) -> Vec<String> {
        find(&crate_of(&[(file, text)]))
    }

    #[test]
    fn each_kind_of_name_is_found() {
        for (code, name) in [
            (r#""Stop""#, "Stop"),
            (r#"format!("Move it to PreToolUse.")"#, "PreToolUse"),
            (r#"b"run_shell_command""#, "run_shell_command"),
            (r#""${CLAUDE_PLUGIN_ROOT}/x""#, "CLAUDE_PLUGIN_ROOT"),
            (r#"home.join(".codex/hooks.json")"#, ".codex"),
            (r#"json!({"systemMessage": 1})"#, "systemMessage"),
        ] {
            assert_eq!(
                faults("src/main.rs", &format!("fn f() {{ {code} }}")),
                [format!("src/main.rs:1 names a host's `{name}`")]
            );
        }
    }

    #[test]
    fn a_variant_of_the_enum_is_found() {
        assert_eq!(
            faults(
                "src/main.rs",
                "fn f() { HostName::ALL.contains(&HostName::Codex) }"
            ),
            ["src/main.rs:1 names `HostName::Codex`"]
        );
    }

    #[test]
    fn help_text_tests_and_plain_words_pass() {
        let text = r#"
            /// Such as PreToolUse.
            struct Args { #[arg(help = "Such as PreToolUse")] event: String }
            const WORDS: [&str; 3] = ["Stop it.", "command", "my_tool_name"];
            #[cfg(test)]
            mod tests { const EVENT: &str = "PreToolUse"; }
        "#;
        assert_eq!(faults("src/main.rs", text), [""; 0]);
    }

    #[test]
    fn only_a_hosts_own_folder_is_exempt() {
        let text = r#"const EVENT: &str = "BeforeTool";"#;
        let count = |file| faults(&format!("crates/hookwright-core/src/hosts/{file}"), text).len();
        assert_eq!(count("gemini/mod.rs"), 0);
        assert_eq!(count("reader/mod.rs"), 1);
    }
}
