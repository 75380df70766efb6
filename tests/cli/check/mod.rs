//! `check`.

mod bad_input;
mod fix;
mod formats;
mod layout;
mod memory;
mod noise;
mod other_agents;
mod pages;
mod reported;
mod scripts;
mod settings;
mod shapes;
mod structure;
mod targets;
mod unsafe_fixes;

use crate::support::{Folder, Sandbox, Value, hooks, json, labels};

/// `R` stands for the plugin's root.
fn rooted(text: &str) -> String {
    text.replace("R/", "${CLAUDE_PLUGIN_ROOT}/")
}

/// Makes a Claude Code plugin of a folder, with a few sound scripts.
fn plugin_in(folder: &Folder, hooks: &Value) -> Folder {
    folder.write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    folder.write_json("hooks/hooks.json", hooks);
    folder.script("a.sh", "#!/bin/bash\nexit 0\n");
    folder.write("a.js", "\n");
    folder.clone()
}

/// The project, as a plugin with these commands.
fn plugin(sandbox: &Sandbox, commands: &[&str]) -> Folder {
    let commands: Vec<_> = commands.iter().map(|command| rooted(command)).collect();
    plugin_in(
        &sandbox.project,
        &hooks(
            "PreToolUse",
            &commands.iter().map(String::as_str).collect::<Vec<_>>(),
        ),
    )
}

fn report(sandbox: &Sandbox, flags: &[&str]) -> Value {
    let output = sandbox.run(&[&["check", "--format", "json"], flags].concat());
    assert!(output.code <= 1, "{output:?}");
    output.json()
}

/// The kinds of finding, each once.
fn found(sandbox: &Sandbox, flags: &[&str]) -> String {
    let mut labels = labels(&report(sandbox, flags));
    labels.dedup();
    labels.join(", ")
}

/// Each row is a command, the text of `x.sh` after its first line, and what is found.
#[track_caller]
fn assert_rows(flags: &[&str], rows: &[(&str, &str, &str)]) {
    let attempt = |(command, script, expected): &(&str, &str, &str)| {
        let sandbox = Sandbox::new();
        plugin(&sandbox, &[command]).script("x.sh", format!("#!/bin/bash\n{script}\n"));
        let got = found(&sandbox, flags);
        (got != *expected).then(|| format!("{command} {script:?} gave {got:?}"))
    };
    let wrong: Vec<_> = rows.iter().filter_map(attempt).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
