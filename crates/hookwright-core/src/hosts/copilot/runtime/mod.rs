//! How Copilot CLI chooses and starts hooks.

pub(super) mod spelling;
mod verdict;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hookwright_protocol::keys::answer::ADDITIONAL_CONTEXT;
use hookwright_protocol::keys::entry::EXEC;
use hookwright_protocol::{Dialect, Event, HostName, MatcherSubject, Os};
use hookwright_run::process::ProcessSpec;
use hookwright_syntax::document::Node;
use serde_json::{Value, json};

use super::Copilot;
use crate::hosts::PluginFolders;
use crate::hosts::runtime::{
    Answer, CannotStart, HookExit, HostRuntime, RunLimits, SamplePayloads, SessionDirs, Variables,
    process,
};
use crate::model::{Hook, HookCommand};

const BASH_FLAGS: [&str; 2] = ["--norc", "--noprofile"];

impl HostRuntime for Copilot {
    fn host_name(&self) -> HostName {
        HostName::Copilot
    }

    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn spellings(&self, event: &'static Event) -> Vec<&'static Event> {
        spelling::events_named(event.name)
    }

    fn respell_payload(&self, payload: &Value, from: &Event, to: &Event) -> Value {
        if from.name == to.name {
            return payload.clone();
        }
        spelling::respell(self.samples(), payload, from, to)
    }

    /// Its matchers know Claude Code's names for the tools themselves, from Copilot CLI's own.
    fn matcher_subjects(&self, event: &Event, payload: &Value, subject: &str) -> Vec<String> {
        if event.matcher_subject == MatcherSubject::Tool {
            return vec![spelling::own_tool_name(self.samples(), event, payload).into()];
        }
        match payload["serverName"].as_str() {
            Some(server) => vec![format!("{server}/{subject}")],
            None => vec![subject.into()],
        }
    }

    /// An entry's own `env` comes on top of what every hook gets.
    fn variables(&self, hook: Option<&Hook>, dirs: &SessionDirs) -> Variables {
        let mut variables = host_variables(hook, dirs);
        let Some(hook) = hook else {
            return variables;
        };
        for member in hook.entry.get("env").map_or(&[][..], Node::members) {
            if let Some(text) = member.node.as_str() {
                variables.push((member.key.clone(), paste(text, hook, dirs)));
            }
        }
        variables
    }

    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        dirs: &SessionDirs,
    ) -> Result<ProcessSpec, CannotStart> {
        let variables = self.variables(Some(hook), dirs);
        let folder = self.working_dir(hook, dirs);
        let mut process = process::process_spec(hook, command, args, variables, &folder, dirs)?;
        let is_bash = hook.entry.get(EXEC).is_none() && command.shell != Some(Dialect::Pwsh);
        if is_bash && dirs.environment.os() != Os::Windows {
            process.program = "/bin/bash".into();
            process.args.splice(..0, BASH_FLAGS.map(Into::into));
        }
        Ok(process)
    }

    /// `cwd` starts from the project, even in a plugin.
    fn working_dir(&self, hook: &Hook, dirs: &SessionDirs) -> PathBuf {
        match (hook.entry.get_str("cwd"), hook.plugin()) {
            (Some(folder), _) => dirs.project.join(paste(folder, hook, dirs)),
            (None, Some(plugin)) => dirs.running_folder(&plugin.root).to_owned(),
            (None, None) => dirs.project.clone(),
        }
    }

    /// Only a path that is written out as the first word gets the bit.
    fn script_made_executable(&self, process: &ProcessSpec) -> Option<PathBuf> {
        if process.args.first()? != BASH_FLAGS[0] {
            return None;
        }
        let word = hookwright_protocol::first_word(process.args.last()?.to_str()?);
        word.contains('/').then(|| word.into())
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        RunLimits {
            is_sequential: true,
            ..RunLimits::from_entry(hook, 30.0)
        }
    }

    fn interpret(&self, event: &Event, _: &RunLimits, exit: &HookExit<'_>) -> Answer {
        verdict::interpret(event, exit)
    }

    fn update_payload(&self, event: &Event, answer: &Answer, payload: &mut Value) {
        if let Some(input) = &answer.updated_input {
            payload[self.samples().tool_keys(event).input] = input.clone();
        }
    }

    fn shows_failures(&self) -> bool {
        false
    }

    fn context_answer(&self, _: &Event, text: &str) -> Value {
        json!({ADDITIONAL_CONTEXT: text})
    }
}

fn host_variables(hook: Option<&Hook>, dirs: &SessionDirs) -> Variables {
    let folders = hook.map(PluginFolders::of).unwrap_or_default();
    let mut variables = process::exported_variables(HostName::Copilot, folders, dirs);
    variables.push(("COPILOT_CLI".into(), "1".into()));
    variables.push(("COPILOT_CLI_BINARY_VERSION".into(), "1.0.102".into()));
    if let Some(folder) = hook.and_then(|hook| hooks_file_folder(hook, dirs)) {
        variables.push(("COPILOT_HOOK_DIR".into(), folder.to_string_lossy().into()));
    }
    variables
}

/// The folder of the hook's file, unless that is a settings file.
fn hooks_file_folder(hook: &Hook, dirs: &SessionDirs) -> Option<PathBuf> {
    let folder = hook.document().path.parent()?;
    let Some(plugin) = hook.plugin() else {
        let is_hooks_folder = |folder: &Path| folder.ends_with("hooks");
        let from_root = folder.strip_prefix(&dirs.root).ok();
        let is_hooks_file = from_root.unwrap_or(folder).ancestors().any(is_hooks_folder);
        let in_project = from_root.map(|rest| dirs.project.join(rest));
        return is_hooks_file.then(|| in_project.unwrap_or(folder.to_owned()));
    };
    let rest = folder.strip_prefix(&plugin.root).ok()?;
    Some(dirs.running_folder(&plugin.root).join(rest))
}

/// A text of the hook's entry, with the folders that Copilot CLI pastes into a plugin's.
fn paste(text: &str, hook: &Hook, dirs: &SessionDirs) -> String {
    let variables = host_variables(Some(hook), dirs);
    process::with_expander(hook, None, &variables, dirs, |expander| {
        expander.expand_as_host(text)
    })
}
