//! `fire`, `test` and `parity`.

mod cases;
mod explaining;
mod fire;
mod inputs;
mod parity;
mod source_clauses;

use crate::support::{Folder, Sandbox, Value, json};

const GUARD: &str = r#"bash "${CLAUDE_PLUGIN_ROOT}/guard.sh""#;

/// The project, as a plugin with these hooks and a guard that refuses `rm`.
fn plugin(sandbox: &Sandbox, hooks: &Value) -> Folder {
    let plugin = sandbox.project.clone();
    plugin.write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    plugin.write_json("hooks/hooks.json", hooks);
    plugin.write(
        "guard.sh",
        "case $(cat) in *'rm -rf'*) echo 'no rm' >&2; exit 2 ;; esac\n",
    );
    plugin
}

fn fire(sandbox: &Sandbox, flags: &[&str]) -> Value {
    sandbox
        .run(&[&["fire", "PreToolUse", ".", "--format", "json"], flags].concat())
        .exits(0)
        .json()
}
