//! `trace on --payloads` and `trace save`.

use super::{call_tool, handlers_in, runs, tracing};
use crate::support::{Sandbox, hooks, slashed};

const GUARD: &str = "read -r payload\ncase $payload in *\"${CLAUDE_PROJECT_DIR##*[/\\\\]}/.env\"*) echo secret >&2; exit 2;; *crash*) exit 1;; esac\n";

#[test]
fn a_real_run_becomes_a_case_without_this_machines_paths() {
    let sandbox = Sandbox::new();
    let plugin = sandbox.claude_plugin(
        "demo",
        &hooks("PreToolUse", &["sh \"${CLAUDE_PLUGIN_ROOT}/guard.sh\""]),
    );
    plugin.write("guard.sh", GUARD);
    // The author's checkout.
    sandbox.project.write("guard.sh", GUARD);
    sandbox
        .project
        .write("hooks/hooks.json", plugin.read("hooks/hooks.json"));
    sandbox
        .project
        .write(".claude-plugin/plugin.json", r#"{"name": "demo"}"#);
    sandbox.run(&["trace", "on", "--payloads"]).exits(0);
    let handler = &handlers_in(&plugin.read_json("hooks/hooks.json"))[0];
    let command = format!(
        "cp {}/.env {}/x",
        slashed(&sandbox.project),
        slashed(&sandbox.home)
    );
    sandbox
        .start_hook(handler, Some(&plugin), &command)
        .exits(2);
    sandbox.start_hook(handler, Some(&plugin), "crash").exits(1);
    let runs = runs(&sandbox);
    let [refusal, crash] = [0, 1].map(|index| runs[index]["run"].as_str().unwrap());
    sandbox
        .run(&["trace"])
        .prints(refusal)
        .prints("said: secret");
    #[cfg(unix)]
    assert_eq!(
        sandbox
            .home
            .mode(format!(".hookwright/trace/payloads/{refusal}.json")),
        0o600
    );

    sandbox.run(&["trace", "save", refusal]).exits(0);
    let case = sandbox
        .project
        .read(format!("tests/hooks/PreToolUse-{refusal}.toml"));
    assert!(
        case.contains("cp {{project}}/.env {{home}}/x") && !case.contains(&slashed(&sandbox.root)),
        "{case}"
    );
    assert!(case.contains("verdict = \"block\""), "{case}");
    sandbox.run(&["test"]).exits(0);
    sandbox
        .run(&["trace", "save", refusal])
        .exits(3)
        .complains("is there already");

    sandbox
        .run(&["trace", "save", crash])
        .prints("fails until it is mended");
    sandbox.run(&["test", "--filter", crash]).exits(1);
    sandbox.project.write("guard.sh", "");
    sandbox.run(&["test", "--filter", crash]).exits(0);

    sandbox.run(&["trace", "off"]).exits(0);
    assert!(!sandbox.home.join(".hookwright/trace/payloads").exists());
    sandbox
        .run(&["trace", "save", crash, "--output", "x.toml"])
        .exits(3)
        .complains("was not kept");
}

#[test]
fn only_the_latest_payloads_are_kept() {
    let sandbox = tracing(&["true"], &["--payloads"]);
    let payloads = sandbox.home.folder(".hookwright/trace/payloads");
    for number in 0..510 {
        payloads.write(format!("{number}.json"), "");
    }
    call_tool(&sandbox, "ls");
    assert_eq!(std::fs::read_dir(&*payloads).unwrap().count(), 500);
    assert_eq!(runs(&sandbox)[0]["has_payload"], true);
}
