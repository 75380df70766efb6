//! How Gemini CLI starts hooks.

mod verdict;

use std::path::{MAIN_SEPARATOR_STR, Path};
use std::sync::LazyLock;
use std::time::Duration;

use hookwright_protocol::{Dialect, Os};
use hookwright_run::process::ProcessSpec;
use hookwright_run::runtime::powershell;
use hookwright_syntax::document::Node;
use regex::{Captures, Regex};
use serde_json::Value;

use super::Gemini;
use crate::hosts::Event;
use crate::hosts::runtime::{
    Answer, HookExit, HostRuntime, RunLimits, SESSION_ID, SamplePayloads, SessionDirs,
    append_quoted_args, substitute_variables,
};
use crate::model::{Hook, HookCommand};

const KEEP_EXIT_CODE: &str = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }";

impl HostRuntime for Gemini {
    fn samples(&self) -> &'static SamplePayloads {
        static SAMPLES: LazyLock<SamplePayloads> =
            LazyLock::new(|| SamplePayloads::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn variables(&self, hook: Option<&Hook>, scene: &SessionDirs) -> Vec<(String, String)> {
        let project = scene.project.to_string_lossy().into_owned();
        let mut variables = vec![
            ("GEMINI_PROJECT_DIR".into(), project.clone()),
            ("GEMINI_CWD".into(), project.clone()),
            ("CLAUDE_PROJECT_DIR".into(), project),
            ("GEMINI_SESSION_ID".into(), SESSION_ID.into()),
            (
                "GEMINI_PLANS_DIR".into(),
                scene.session.join("plans").to_string_lossy().into(),
            ),
        ];
        if let Some(hook) = hook {
            let own = hook
                .handler
                .get("env")
                .map_or(&[][..], Node::members)
                .iter();
            variables.extend(own.filter_map(|one| {
                Some((
                    one.key.clone(),
                    expand_at_load(one.node.as_str()?, hook, scene),
                ))
            }));
        }
        variables
    }

    fn process_spec(
        &self,
        hook: &Hook,
        command: &HookCommand,
        args: &[String],
        scene: &SessionDirs,
    ) -> Result<ProcessSpec, String> {
        let dialect = Dialect::default_for(scene.environment.os());
        let mut text = expand_at_load(command.node.as_str().unwrap_or_default(), hook, scene);
        for (name, value) in self.variables(None, scene) {
            text = text.replace(
                &format!("${name}"),
                append_quoted_args("", &[value], dialect).trim_start(),
            );
        }
        let (text, variables) = (
            append_quoted_args(&text, args, dialect),
            self.variables(Some(hook), scene),
        );
        if scene.environment.os() == Os::Windows {
            let program = powershell::choose(&scene.environment, |path| Path::new(path).exists());
            let mut start = scene.process_spec(program.into(), &variables);
            start.push_args([
                "-NoProfile",
                "-NonInteractive",
                "-Command",
                &(text + KEEP_EXIT_CODE),
            ]);
            return Ok(start);
        }
        let mut start = scene.process_spec(
            scene
                .finder()
                .on_path("bash")
                .ok_or("bash is not on PATH")?,
            &variables,
        );
        start.push_args(["-c", &text]);
        Ok(start)
    }

    fn run_limits(&self, hook: &Hook) -> RunLimits {
        let groups = hook.event_map.get(&hook.event).map_or(&[][..], Node::items);
        let group = groups
            .iter()
            .find(|group| group.span.contains(&hook.handler.span.start));
        let takes_turns = group.and_then(|group| group.get("sequential")?.as_bool()) == Some(true);
        RunLimits {
            is_sequential: takes_turns,
            ..RunLimits::from_timeout(hook, Duration::from_millis(1), 60.0)
        }
    }

    fn interpret(&self, event: &Event, _: &RunLimits, ended: &HookExit<'_>) -> Answer {
        verdict::interpret(event, ended)
    }

    fn update_payload(&self, answer: &Answer, payload: &mut Value) {
        if let Some((Value::Object(input), Value::Object(changes))) = payload
            .get_mut("tool_input")
            .zip(answer.updated_input.clone())
        {
            input.extend(changes);
        }
        if let (true, Some(Value::String(prompt))) = (
            payload["hook_event_name"] == "BeforeAgent",
            payload.get_mut("prompt"),
        ) {
            answer
                .to_model
                .iter()
                .for_each(|context| *prompt += &format!("\n\n{context}"));
        }
    }
}

/// A string of a hook's entry, after what is pasted into it as its file loads: an extension's folders, or in
/// settings any variable.
fn expand_at_load(text: &str, hook: &Hook, scene: &SessionDirs) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$(?:([0-9A-Za-z_]+)|\{([^}]+?)(?::-([^}]*))?\})")
            .expect("the pattern is valid")
    });
    if let Some(plugin) = hook.plugin() {
        let names = ["extensionPath", "workspacePath", "/", "pathSeparator"];
        let separator = Path::new(MAIN_SEPARATOR_STR);
        let values = [&*plugin.root, &scene.project, separator, separator]
            .map(|path| path.to_string_lossy().into());
        return substitute_variables(
            text,
            &names,
            &names
                .map(String::from)
                .into_iter()
                .zip(values)
                .collect::<Vec<_>>(),
        );
    }
    let value = |found: &Captures<'_>| {
        let name = found
            .get(1)
            .or(found.get(2))
            .map_or("", |name| name.as_str());
        let default = found.get(3).map(|default| default.as_str());
        scene
            .environment
            .var_str(name)
            .or(default)
            .unwrap_or(&found[0])
            .to_owned()
    };
    VARIABLE.replace_all(text, value).into()
}
