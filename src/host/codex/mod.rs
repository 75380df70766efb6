//! Codex, as measured on 0.177.3.

mod approval;
mod conduct;
mod config;
mod events;
mod fingerprint;
mod hooks_file;
mod launch;
mod package;
mod plugin;
mod project;
mod schema;
mod transcript;
mod version;

use std::path::{Path, PathBuf};

use hookwright_run::entry::{Entry, HostName};
use hookwright_run::machine::Os;
pub(super) use package::LAYOUT;
use serde_json::Value;
pub(super) use transcript::Transcripts;

use super::reader::Reader;
use super::{Event, Host, Lodging, Matcher, Places, Spelling, Subject};
use crate::document::Splice;
use crate::files::Files;
use crate::hook::{Command, Hook, Inventory, Launch};
use crate::machine::Machine;

pub struct Codex;

fn folder(places: &Places) -> PathBuf {
    places
        .folder("CODEX_HOME")
        .unwrap_or_else(|| places.home.join(".codex"))
}

impl Host for Codex {
    fn name(&self) -> HostName {
        HostName::Codex
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn discover(&self, places: &Places, files: &Files) -> Inventory {
        let mut inventory = places.inventory(self.name(), folder(places));
        let os = places.environment.os();
        inventory.look_for_host(
            files,
            [
                places.project.join(".codex"),
                config::managed_folder(places),
            ],
        );
        if !inventory.is_present {
            return inventory;
        }
        inventory.loses_exit_2 =
            os == Os::Windows && version::loses_exit_2_on_windows(files, &inventory.folder);
        let mut reader = Reader {
            files,
            schema: &schema::Handlers { os },
            inventory,
        };
        let config = config::read(&mut reader, places);
        plugin::read_installed(&mut reader, &config);
        schema::skip_refused(&mut reader, os);
        reader.mark_dormant(|hook| config.switches_off(hook));
        approval::judge(&mut reader, &config);
        reader.inventory
    }

    fn conduct(&self) -> &'static dyn super::conduct::Conduct {
        &Self
    }

    fn events(&self) -> &'static [Event] {
        &events::EVENTS
    }

    fn tools(&self) -> &'static [&'static str] {
        &events::TOOLS
    }

    fn shell_tool(&self, _: &dyn Machine) -> &'static str {
        "Bash"
    }

    fn matcher(&self, text: &str, subject: Subject) -> Matcher {
        events::matcher(text, subject)
    }

    fn launch(
        &self,
        hook: &Hook,
        _: &Command,
        inventory: &Inventory,
        machine: &dyn Machine,
    ) -> Launch {
        launch::launch(hook, inventory, machine)
    }

    fn refuses_launcher(&self, _: &Hook) -> Option<&'static str> {
        None
    }

    fn are_twins(&self, _: &Hook, _: &Hook) -> bool {
        false
    }

    fn rewrite(
        &self,
        hook: &Hook,
        spelling: &Spelling,
        _: &Inventory,
        machine: &dyn Machine,
    ) -> Vec<Splice> {
        launch::rewrite(hook, spelling, machine)
    }

    /// An update only adds a folder beside the version that runs.
    fn registries(&self, _: &Places, inventory: &Inventory) -> Vec<PathBuf> {
        let caches = inventory
            .plugins
            .iter()
            .filter_map(|plugin| plugin.root.parent().map(Path::to_owned));
        ["config.toml", "hooks.json"]
            .map(|name| inventory.folder.join(name))
            .into_iter()
            .chain(caches)
            .collect()
    }

    fn lodging(&self, inventory: &Inventory) -> Lodging {
        Lodging {
            hooks_file: inventory.folder.join("hooks.json"),
            manifest: None,
            skill: inventory
                .folder
                .join("skills")
                .join("hookwright")
                .join("SKILL.md"),
            prompt: "UserPromptSubmit",
            stops: &["Stop"],
        }
    }

    fn vendored(&self, entry: &Entry, path: &str, os: Os, _: bool) -> Vec<(&'static str, Value)> {
        let (key, launcher) = match os {
            Os::Windows => (
                launch::WINDOWS_KEYS[0],
                format!("& \"${{env:PLUGIN_ROOT}}/{path}.exe\""),
            ),
            _ => ("command", format!("\"$PLUGIN_ROOT/{path}\"")),
        };
        let entry = if os == Os::Windows {
            entry.clone()
        } else {
            launch::for_account_shell(entry)
        };
        vec![(key, format!("{launcher} {}", entry.to_words(os)).into())]
    }

    fn how_to_approve(&self) -> &'static str {
        "Start `codex` and answer its review, or type /hooks there."
    }

    /// Any new file in a version's folder ends the plugin's approvals, and a folder beside it can become the plugin.
    fn drafts_folder<'a>(&self, file: &'a Path) -> Option<&'a Path> {
        file.ancestors()
            .filter(|folder| folder.ends_with("plugins/cache"))
            .last()?
            .parent()
    }

    fn takes_effect(&self, _: bool) -> &'static str {
        "Codex reads hooks when a session starts: restart it, and approve changed hooks when it asks (or type /hooks)."
    }
}
