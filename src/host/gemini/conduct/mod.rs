//! How Gemini CLI starts hooks.

mod verdict;

use std::path::{MAIN_SEPARATOR_STR, Path};
use std::sync::LazyLock;
use std::time::Duration;

use hookwright_run::machine::process::Start;
use hookwright_run::machine::{Dialect, Os, powershell};
use regex::{Captures, Regex};
use serde_json::Value;

use super::Gemini;
use crate::document::Node;
use crate::hook::{Command, Hook};
use crate::host::Event;
use crate::host::conduct::{
    Answer, Conduct, Ended, SESSION, Samples, Scene, Terms, paste, with_args,
};

const KEEP_EXIT_CODE: &str = "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }";

impl Conduct for Gemini {
    fn samples(&self) -> &'static Samples {
        static SAMPLES: LazyLock<Samples> =
            LazyLock::new(|| Samples::parse(include_str!("samples.json")));
        &SAMPLES
    }

    fn variables(&self, hook: Option<&Hook>, scene: &Scene) -> Vec<(String, String)> {
        let project = scene.project.to_string_lossy().into_owned();
        let mut variables = vec![
            ("GEMINI_PROJECT_DIR".into(), project.clone()),
            ("GEMINI_CWD".into(), project.clone()),
            ("CLAUDE_PROJECT_DIR".into(), project),
            ("GEMINI_SESSION_ID".into(), SESSION.into()),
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
                Some((one.key.clone(), as_loaded(one.node.as_str()?, hook, scene)))
            }));
        }
        variables
    }

    fn start(
        &self,
        hook: &Hook,
        command: &Command,
        args: &[String],
        scene: &Scene,
    ) -> Result<Start, String> {
        let dialect = Dialect::default_for(scene.environment.os());
        let mut text = as_loaded(command.node.as_str().unwrap_or_default(), hook, scene);
        for (name, value) in self.variables(None, scene) {
            text = text.replace(
                &format!("${name}"),
                with_args("", &[value], dialect).trim_start(),
            );
        }
        let (text, variables) = (
            with_args(&text, args, dialect),
            self.variables(Some(hook), scene),
        );
        if scene.environment.os() == Os::Windows {
            let program = powershell::choose(&scene.environment, |path| Path::new(path).exists());
            let mut start = scene.start(program.into(), &variables);
            start.push([
                "-NoProfile",
                "-NonInteractive",
                "-Command",
                &(text + KEEP_EXIT_CODE),
            ]);
            return Ok(start);
        }
        let mut start = scene.start(
            scene
                .finder()
                .on_path("bash")
                .ok_or("bash is not on PATH")?,
            &variables,
        );
        start.push(["-c", &text]);
        Ok(start)
    }

    fn terms(&self, hook: &Hook) -> Terms {
        let groups = hook.events.get(&hook.event).map_or(&[][..], Node::items);
        let group = groups
            .iter()
            .find(|group| group.span.contains(&hook.handler.span.start));
        let takes_turns = group.and_then(|group| group.get("sequential")?.as_bool()) == Some(true);
        Terms {
            takes_turns,
            ..Terms::of(hook, Duration::from_millis(1), 60.0)
        }
    }

    fn read(&self, event: &Event, _: &Terms, ended: &Ended<'_>) -> Answer {
        verdict::read(event, ended)
    }

    fn pass_on(&self, answer: &Answer, payload: &mut Value) {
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
fn as_loaded(text: &str, hook: &Hook, scene: &Scene) -> String {
    static VARIABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\$(?:([0-9A-Za-z_]+)|\{([^}]+?)(?::-([^}]*))?\})")
            .expect("the pattern is valid")
    });
    if let Some(plugin) = hook.plugin() {
        let names = ["extensionPath", "workspacePath", "/", "pathSeparator"];
        let separator = Path::new(MAIN_SEPARATOR_STR);
        let values = [&*plugin.root, &scene.project, separator, separator]
            .map(|path| path.to_string_lossy().into());
        return paste(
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
            .text(name)
            .or(default)
            .unwrap_or(&found[0])
            .to_owned()
    };
    VARIABLE.replace_all(text, value).into()
}
