//! Claude Code, as measured on 2.1.358.

mod conduct;
mod copilot;
mod events;
mod frontmatter;
mod launch;
mod package;
mod plugin;
mod powershell_tool;
mod registry;
mod roots;
mod schema;
mod settings;
mod skills_folder;
mod store;
mod transcript;
mod transcript_hooks;
mod vendored;
mod version;

use std::path::PathBuf;

use hookwright_run::entry::{Entry, HostName};
use hookwright_run::machine::Os;
pub(super) use package::LAYOUT;
use serde_json::Value;
pub(super) use transcript::Transcripts;

use super::reader::Reader;
use super::{Event, Host, Lodging, Matcher, Places, Spelling, Subject, Unsupported};
use crate::document::Splice;
use crate::files::Files;
use crate::hook::{Command, Hook, Inventory, Launch};
use crate::machine::Machine;

pub struct Claude;

fn folder(places: &Places) -> PathBuf {
    places
        .folder("CLAUDE_CONFIG_DIR")
        .unwrap_or_else(|| places.home.join(".claude"))
}

impl Host for Claude {
    fn name(&self) -> HostName {
        HostName::Claude
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn discover(&self, places: &Places, files: &Files) -> Inventory {
        let mut inventory = places.inventory(self.name(), folder(places));
        inventory.look_for_host(
            files,
            [
                places.project.join(".claude"),
                settings::managed_folder(places),
            ],
        );
        let version = version::Installed::find(places, files);
        let has_exec_form = version.has_exec_form();
        inventory.has_exec_form = has_exec_form;
        let mut reader = Reader {
            files,
            schema: &schema::Handlers { has_exec_form },
            inventory,
        };
        let settings = settings::read(&mut reader, places, &version);
        registry::read(&mut reader, places, &settings);
        skills_folder::read(&mut reader, places, &settings);
        frontmatter::read_own(&mut reader);
        frontmatter::read_above(&mut reader, places);
        reader.mark_dormant(|hook| settings.switches_off(hook));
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

    fn shell_tool(&self, machine: &dyn Machine) -> &'static str {
        if machine.os() == Os::Windows && !machine.has_git_bash() {
            "PowerShell"
        } else {
            "Bash"
        }
    }

    fn second_shell_tool(
        &self,
        inventory: &Inventory,
        machine: &dyn Machine,
    ) -> Option<&'static str> {
        (self.shell_tool(machine) == "Bash" && powershell_tool::is_on(inventory, machine))
            .then_some("PowerShell")
    }

    fn unsupported(&self, hook: &Hook) -> Option<Unsupported> {
        events::unsupported(hook)
    }

    fn matcher(&self, text: &str, subject: Subject) -> Matcher {
        let is_list = text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-,| ".contains(c));
        if text.is_empty() || text == "*" || subject == Subject::None {
            Matcher::Everything
        } else if is_list {
            Matcher::Names(
                text.split(['|', ','])
                    .map(|name| name.trim().into())
                    .collect(),
            )
        } else {
            Matcher::javascript(text)
        }
    }

    fn launch(
        &self,
        hook: &Hook,
        command: &Command,
        inventory: &Inventory,
        machine: &dyn Machine,
    ) -> Launch {
        launch::launch(hook, command, inventory, machine)
    }

    fn refuses_launcher(&self, hook: &Hook) -> Option<&'static str> {
        launch::refuses_launcher(hook)
    }

    /// Identical commands run once across all settings files, and once within a plugin.
    fn are_twins(&self, one: &Hook, other: &Hook) -> bool {
        let (a, b) = (&one.source.holder, &other.source.holder);
        let is_together = a.name == b.name || (a.origin.is_settings() && b.origin.is_settings());
        let is_same = |key| one.handler.get(key) == other.handler.get(key);
        is_together
            && one.event == other.event
            && one.command.is_some()
            && is_same("command")
            && is_same("args")
    }

    fn rewrite(
        &self,
        hook: &Hook,
        spelling: &Spelling,
        inventory: &Inventory,
        machine: &dyn Machine,
    ) -> Vec<Splice> {
        launch::rewrite(hook, spelling, inventory, machine)
    }

    fn registries(&self, places: &Places, inventory: &Inventory) -> Vec<PathBuf> {
        let (own, plugins) = (&inventory.folder, store::folder(places, inventory));
        vec![
            own.join("settings.json"),
            own.join("skills"),
            own.join("agents"),
            own.join("commands"),
            plugins.join(registry::INSTALLED),
        ]
    }

    /// A folder among the skills loads as a plugin, with no edit to settings. A host too old for `args` predates that.
    fn lodging(&self, inventory: &Inventory) -> Lodging {
        let own = inventory.folder.join("skills").join("hookwright");
        let manifest = inventory
            .has_exec_form
            .then(|| own.join(plugin::MANIFEST).components().collect());
        let hooks_file = match manifest {
            Some(_) => own.join("hooks").join("hooks.json"),
            None => inventory.folder.join("settings.json"),
        };
        Lodging {
            hooks_file,
            manifest,
            skill: own.join("SKILL.md"),
            prompt: "UserPromptSubmit",
            stops: &["Stop", "SubagentStop"],
        }
    }

    fn vendored(
        &self,
        entry: &Entry,
        path: &str,
        _: Os,
        is_alone: bool,
    ) -> Vec<(&'static str, Value)> {
        vendored::fields(entry, path, is_alone)
    }

    fn reads_if(&self) -> bool {
        true
    }

    fn takes_effect(&self, in_plugins: bool) -> &'static str {
        if in_plugins {
            "In a Claude Code session that is already open, type /reload-plugins, or restart it."
        } else {
            "Claude Code notices changed settings within seconds; if a session does not, restart it."
        }
    }
}
