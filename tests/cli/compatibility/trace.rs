//! A traced entry, its journal, a record and a payload, as version 1 stored them. Never edit the copy.

use crate::support::{PRODUCT, Sandbox, Value};

#[test]
fn its_entry_runs_and_its_records_open() {
    let stored: Value = serde_json::from_str(include_str!("trace-1.json")).unwrap();
    let sandbox = Sandbox::with_home("jo");
    for (name, text) in stored["traced"].as_object().unwrap() {
        let text = text
            .as_str()
            .unwrap()
            .replace("{{home}}", sandbox.home.as_str());
        sandbox.home.write(name, text);
    }
    sandbox.home.symlink(".hookwright/bin/hookwright", PRODUCT);
    let settings = sandbox.claude.read_json("settings.json");
    let handler = &settings["hooks"]["PreToolUse"][0]["hooks"][0];
    sandbox
        .start_hook(handler, None, "ls")
        .exits(2)
        .complains("why");
    sandbox.run(&["trace", "save", "d3e33065"]).exits(0);

    sandbox.run(&["trace", "off"]).exits(0);
    assert_eq!(sandbox.claude.read("settings.json"), stored["original"]);
    sandbox.claude.write("settings.json", "{}");
    let shown = sandbox.run(&["trace", "--format", "json"]).json();
    let runs = shown["runs"].as_array().unwrap().iter();
    let runs: Vec<_> = runs.map(|run| [&run["hook"], &run["verdict"]]).collect();
    assert_eq!(runs, [["user:PreToolUse:b7bf9536", "block"]; 2]);
}
