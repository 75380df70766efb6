//! Gemini CLI, as measured on 0.72.0.

mod conduct;
mod events;
mod extension;
mod launch;
mod package;
mod schema;
mod settings;
pub(super) mod transcript;

use std::path::PathBuf;

use hookwright_run::entry::{Entry, HostName};
use hookwright_run::machine::{Dialect, Os};
pub(super) use package::LAYOUT;
use serde_json::Value;

use super::reader::Reader;
use super::{Event, Host, Lodging, Matcher, Places, Spelling, Subject};
use crate::document::Splice;
use crate::files::Files;
use crate::hook::{Command, Hook, Inventory, Launch, Working};
use crate::machine::Machine;

const PROJECT_ROOTS: [&str; 3] = ["GEMINI_PROJECT_DIR", "CLAUDE_PROJECT_DIR", "GEMINI_CWD"];

pub struct Gemini;

fn folder(places: &Places) -> PathBuf {
    places
        .folder("GEMINI_CLI_HOME")
        .unwrap_or_else(|| places.home.clone())
        .join(".gemini")
}

impl Host for Gemini {
    fn name(&self) -> HostName {
        HostName::Gemini
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn discover(&self, places: &Places, files: &Files) -> Inventory {
        let mut inventory = places.inventory(self.name(), folder(places));
        inventory.look_for_host(
            files,
            [
                places.project.join(".gemini"),
                settings::system_file(places),
            ],
        );
        if !inventory.is_present {
            return inventory;
        }
        let mut reader = Reader {
            files,
            schema: &schema::Handlers,
            inventory,
        };
        let settings = settings::read(&mut reader, places);
        extension::read_installed(&mut reader);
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

    fn shell_tool(&self, _: &dyn Machine) -> &'static str {
        "run_shell_command"
    }

    /// Only a tool's name is matched as a pattern: `startup|resume` never fires.
    fn matcher(&self, text: &str, subject: Subject) -> Matcher {
        match (text.trim(), subject) {
            ("" | "*", _) | (_, Subject::None) => Matcher::Everything,
            (pattern, Subject::Tool) => Matcher::javascript(pattern),
            (name, _) => Matcher::Names(vec![name.into()]),
        }
    }

    fn launch(
        &self,
        hook: &Hook,
        _: &Command,
        inventory: &Inventory,
        machine: &dyn Machine,
    ) -> Launch {
        let project = Launch::spell(&inventory.project, machine.os());
        let mut roots = Vec::new();
        if let Some(plugin) = hook.plugin() {
            roots.extend([
                ("extensionPath", Launch::spell(&plugin.root, machine.os())),
                ("workspacePath", project.clone()),
            ]);
        }
        roots.extend(PROJECT_ROOTS.map(|name| (name, project.clone())));
        Launch {
            pastes_roots: true,
            quoted_roots: &PROJECT_ROOTS,
            separators: if hook.plugin().is_some() {
                &["${/}", "${pathSeparator}"]
            } else {
                &[]
            },
            ..Launch::new(
                Dialect::default_for(machine.os()),
                roots,
                &inventory.project,
                Working::InProject,
            )
        }
    }

    fn refuses_launcher(&self, _: &Hook) -> Option<&'static str> {
        None
    }

    /// Hooks with one name and one command run once. Each extension's folder is pasted in before that is judged.
    fn are_twins(&self, one: &Hook, other: &Hook) -> bool {
        let is_same = |key| one.handler.text(key) == other.handler.text(key);
        let names_own_folder = one
            .handler
            .text("command")
            .is_some_and(|text| text.contains("${extensionPath}"));
        let is_apart = names_own_folder && one.source.holder.name != other.source.holder.name;
        one.event == other.event
            && one.command.is_some()
            && is_same("command")
            && is_same("name")
            && !is_apart
    }

    fn rewrite(
        &self,
        hook: &Hook,
        spelling: &Spelling,
        _: &Inventory,
        machine: &dyn Machine,
    ) -> Vec<Splice> {
        launch::rewrite(hook, spelling, machine.os())
    }

    fn registries(&self, _: &Places, inventory: &Inventory) -> Vec<PathBuf> {
        let extensions = inventory.folder.join("extensions");
        vec![
            inventory.folder.join("settings.json"),
            extensions.join("extension-enablement.json"),
            extensions,
        ]
    }

    fn lodging(&self, inventory: &Inventory) -> Lodging {
        let own = inventory.folder.join("extensions").join("hookwright");
        Lodging {
            hooks_file: own.join("hooks").join("hooks.json"),
            manifest: Some(own.join(extension::MANIFEST)),
            skill: own.join("skills").join("hookwright").join("SKILL.md"),
            prompt: "BeforeAgent",
            stops: &["AfterAgent"],
        }
    }

    fn vendored(&self, entry: &Entry, path: &str, os: Os, _: bool) -> Vec<(&'static str, Value)> {
        vec![("command", launch::vendored_line(entry, path, os).into())]
    }

    fn counts_milliseconds(&self) -> bool {
        true
    }

    fn fails_closed(&self, _hook: &Hook) -> bool {
        false
    }

    fn takes_failure_for_refusal(&self) -> bool {
        true
    }

    fn takes_effect(&self, _: bool) -> &'static str {
        "Gemini CLI reads hooks when it starts: restart it."
    }
}
