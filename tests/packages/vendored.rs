//! A vendored plugin, cloned as on Windows, guards with no hookwright on the machine.

use crate::lab::{AnyHost, Claude, Codex, Gemini, Model, Wine};
use crate::support::{Folder, Sandbox, feed, find_tool, hooks, json};
use crate::{commit, dist, sh};

const GUARD: &str = "#!/usr/bin/env python3\nimport json, sys\nif 'Müller' in json.load(sys.stdin)['tool_input']['command']:\n    \
    print('refused', sys.argv[1], file=sys.stderr)\n    sys.exit(2)\n";

/// Lays a plugin with these manifests out, vendors it, and puts a clone with CRLF in place of `installed`.
fn publish(manifests: &[&str], event: &str, root: &str, installed: &Folder) {
    let author = Sandbox::new();
    let plugin = &author.project;
    for manifest in manifests {
        plugin.write_json(manifest, &json!({"name": "guard", "version": "1.0.0"}));
    }
    plugin.write_json(
        "hooks/hooks.json",
        &hooks(
            event,
            &[&format!(r#"python3 "${{{root}}}/guard.py" 'a b'"#)],
        ),
    );
    plugin.write("guard.py", GUARD);
    plugin.write(".gitignore", "*.exe\n");
    author
        .run(&["vendor", ".", "--from", dist().as_str()])
        .exits(1)
        .prints("no launcher for linux-arm64, macos-x64, macos-arm64");
    commit(&author, plugin);
    author
        .run(&["check", "--strict", "--os", "windows,linux"])
        .exits(0);
    installed.remove("");
    sh(
        &author,
        &format!(
            "git -c core.autocrlf=true clone -q . '{0}'; rm -rf '{0}/.git'",
            installed.as_str()
        ),
    )
    .exits(0);
    assert!(installed.read("guard.py").contains("\r\n"));
}

fn machine() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bin.symlink("python", find_tool("python3").unwrap());
    sandbox
}

const CLAUDE: &str = ".claude-plugin/plugin.json";
const CODEX: &str = ".codex-plugin/plugin.json";

fn model() -> Model {
    Model::runs("echo Müller")
}

#[test]
fn claude_code_on_linux_and_under_wine_without_git_bash() {
    let (sandbox, mut wine) = (machine(), Wine::new());
    wine.remove_git_bash();
    wine.add_store_alias("python3");
    wine.sandbox.bin.remove("hookwright.exe");
    for sandbox in [&sandbox, &wine.sandbox] {
        publish(
            &[CLAUDE],
            "PreToolUse",
            "CLAUDE_PLUGIN_ROOT",
            &sandbox.claude_plugin("guard", &json!({})),
        );
    }
    for session in [Claude(&sandbox).turn(&model()), wine.claude(&model())] {
        assert!(
            session.tool().blocked && session.tool().result.contains("refused a b"),
            "{session:?}"
        );
    }
}

#[test]
fn one_file_for_claude_code_and_codex_on_both_systems() {
    let (sandbox, wine) = (machine(), Wine::new());
    wine.sandbox.bin.remove("hookwright.exe");
    for sandbox in [&sandbox, &wine.sandbox] {
        for installed in [
            sandbox.claude_plugin("guard", &json!({})),
            sandbox.codex_plugin("guard", &json!({})),
        ] {
            publish(
                &[CLAUDE, CODEX],
                "PreToolUse",
                "CLAUDE_PLUGIN_ROOT",
                &installed,
            );
        }
    }
    for session in [
        Claude(&sandbox).turn(&model()),
        Codex(&sandbox).turn(&model()),
        wine.claude(&model()),
        wine.codex(&model()),
    ] {
        assert!(session.tool().result.contains("refused a b"), "{session:?}");
    }
}

#[test]
fn codex_alone() {
    let sandbox = machine();
    publish(
        &[CODEX],
        "PreToolUse",
        "PLUGIN_ROOT",
        &sandbox.codex_plugin("guard", &json!({})),
    );
    assert!(
        Codex(&sandbox)
            .turn(&model())
            .tool()
            .result
            .contains("refused a b")
    );
}

/// The lab has no Gemini CLI for Windows, so there its line is given to PowerShell as its source does.
#[test]
fn gemini_on_linux_and_its_line_in_powershell_under_wine() {
    let (sandbox, wine) = (machine(), Wine::new());
    let [_, extension] = [&sandbox, &wine.sandbox].map(|sandbox| {
        let extension = sandbox.gemini_extension("guard", &json!({}));
        publish(
            &["gemini-extension.json"],
            "BeforeTool",
            "extensionPath",
            &extension,
        );
        extension
    });
    assert!(
        Gemini(&sandbox)
            .turn(&model())
            .tool()
            .result
            .contains("refused a b")
    );
    let file = extension.read_json("hooks/hooks.json");
    let line = file["hooks"]["BeforeTool"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let line =
        line.replace("${extensionPath}", &wine.sandbox.spell(&extension)) + "; exit $LASTEXITCODE";
    let payload = json!({"tool_input": {"command": "Müller"}}).to_string();
    feed(
        wine.command("pwsh")
            .args(["-NoProfile", "-NonInteractive", "-Command", &line]),
        payload,
    )
    .exits(2)
    .complains("refused a b");
}

#[test]
fn a_plugin_of_claude_codes_works_on_every_host_that_it_is_vendored_for() {
    let author = Sandbox::new();
    let plugin = &author.project;
    plugin.write_json(CLAUDE, &json!({"name": "five", "version": "1.0.0"}));
    plugin.write_json(
        "hooks/hooks.json",
        &plugin.five_hooks("${CLAUDE_PLUGIN_ROOT}"),
    );
    let hosts = ["--for", "codex", "--for", "gemini", "--for", "copilot"];
    author
        .run(&[&["vendor", ".", "--from", dist().as_str()][..], &hosts].concat())
        .exits(1)
        .prints("no launcher for linux-arm64");
    let none = json!({"hooks": {}});
    for host in [
        AnyHost::Claude,
        AnyHost::Codex,
        AnyHost::Gemini,
        AnyHost::Copilot,
    ] {
        let sandbox = Sandbox::new();
        sandbox.link_tools(&["python3", "jq"]);
        let installed = match host {
            AnyHost::Claude => sandbox.claude_plugin("five", &none),
            AnyHost::Codex => sandbox.codex_plugin("five", &none),
            AnyHost::Gemini => sandbox.gemini_extension("five", &none),
            AnyHost::Copilot => sandbox.copilot_plugin("five", &none),
        };
        sh(&author, &format!("cp -a . '{}'", installed.as_str())).exits(0);
        host.assert_five_hooks_work(&sandbox);
    }
}
