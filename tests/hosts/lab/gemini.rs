//! The real Gemini CLI.

use super::model::Model;
use super::session::{HookRun, Session};
use super::start::{host_command, model_log};
use crate::support::{Folder, Output, Sandbox, Value, feed, json, json_lines};

pub struct Gemini<'a>(pub &'a Sandbox);

impl Gemini<'_> {
    /// One headless turn. A settings file that stops the CLI shows as its exit code, with no requests.
    pub fn turn(&self, model: &Model) -> Session {
        self.ask(model, "hi")
    }

    /// The same with a prompt of your own.
    pub fn ask(&self, model: &Model, prompt: &str) -> Session {
        // Only its local telemetry file says how each hook ended.
        let telemetry = self.0.root.write("run/telemetry.json", "");
        let variables = [
            ("GEMINI_TELEMETRY_ENABLED", "true"),
            ("GEMINI_TELEMETRY_LOG_PROMPTS", "true"),
            ("GEMINI_TELEMETRY_OUTFILE", telemetry.to_str().unwrap()),
            ("GEMINI_TELEMETRY_TARGET", "local"),
        ];
        let mut command = host_command("gemini", self.0, model, &variables);
        let output = feed(
            command.args(["--yolo", "--output-format=stream-json", "-p", prompt]),
            "",
        );
        let records = self.0.root.read(telemetry);
        let hooks = serde_json::Deserializer::from_str(&records)
            .into_iter::<Value>()
            .map_while(Result::ok)
            .filter(|record| record["attributes"]["event.name"] == "gemini_cli.hook_call")
            .map(|record| HookRun::from_record(&record["attributes"], "hook_event_name"))
            .collect();
        let events = json_lines(&output.stdout);
        Session::new(output, events, hooks, &model_log(self.0))
    }

    /// A subcommand, such as `extensions list`.
    pub fn run(&self, args: &[&str]) -> Output {
        feed(
            host_command("gemini", self.0, &Model::default(), &[]).args(args),
            "",
        )
    }

    /// Has Gemini CLI install an extension, with `hooks` as its `hooks/hooks.json`. Returns the copy that runs.
    pub fn install_extension(&self, name: &str, hooks: &Value) -> Folder {
        let source = self.0.root.folder(format!("{name}-source"));
        source.write_json(
            "gemini-extension.json",
            &json!({"name": name, "version": "1.0.0"}),
        );
        source.write_json("hooks/hooks.json", hooks);
        self.run(&["extensions", "install", source.as_str(), "--consent"])
            .exits(0);
        Folder::new(self.0.gemini.join("extensions").join(name))
    }
}
