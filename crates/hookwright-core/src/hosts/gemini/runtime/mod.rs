//! How Gemini CLI starts hooks.

mod verdict;

use std::sync::LazyLock;

use hookwright_protocol::{Event, HostName};
use hookwright_syntax::document::Node;
use serde_json::Value;

use super::Gemini;
use crate::hosts::PluginFolders;
use crate::hosts::runtime::{
    Answer, HookExit, HostRuntime, RunLimits, SamplePayloads, SessionDirs, Variables, process,
};
use crate::model::Hook;

impl HostRuntime for Gemini {
    fn host_name(&self) -> HostName {
        HostName::Gemini
    }

    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    /// An entry's own `env` comes on top of what every hook gets.
    fn variables(&self, hook: Option<&Hook>, dirs: &SessionDirs) -> Variables {
        let mut variables =
            process::exported_variables(HostName::Gemini, PluginFolders::default(), dirs);
        let Some(hook) = hook else {
            return variables;
        };
        let mut own = Vec::new();
        process::with_expander(hook, None, &variables, dirs, |expander| {
            for member in hook.entry.get("env").map_or(&[][..], Node::members) {
                if let Some(text) = member.node.as_str() {
                    own.push((member.key.clone(), expander.expand_at_load(text)));
                }
            }
        });
        variables.append(&mut own);
        variables
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        let groups = hook.event_map.get(&hook.event).map_or(&[][..], Node::items);
        let group = groups
            .iter()
            .find(|group| group.span.contains(&hook.entry.span.start));
        let takes_turns = group.and_then(|group| group.get("sequential")?.as_bool()) == Some(true);
        RunLimits {
            is_sequential: takes_turns,
            ..RunLimits::from_entry(hook, 60.0)
        }
    }

    fn interpret(&self, event: &Event, _: &RunLimits, exit: &HookExit<'_>) -> Answer {
        verdict::interpret(event, exit)
    }

    fn update_payload(&self, _: &Event, answer: &Answer, payload: &mut Value) {
        if let Some(Value::Object(input)) = payload.get_mut("tool_input")
            && let Some(Value::Object(changes)) = &answer.updated_input
        {
            input.extend(changes.clone());
        }
        if payload["hook_event_name"] == "BeforeAgent"
            && let Some(Value::String(prompt)) = payload.get_mut("prompt")
        {
            for context in &answer.to_model {
                *prompt += &format!("\n\n{context}");
            }
        }
    }
}
