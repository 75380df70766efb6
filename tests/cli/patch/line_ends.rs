//! Line ends are converted in all that a hook may use, or in nothing.

use super::{entry, plugin, with_root};
use crate::support::{Folder, Sandbox, hooks, labels};

const LIBRARY: &str = "check() {\n  if grep -q -f \"$HERE/rules/words.txt\"; then exit 2; fi\n}\n";
const FINDS_ITSELF: &str =
    "HERE=${BASH_SOURCE[0]%/*}; [ \"$HERE\" = \"${BASH_SOURCE[0]}\" ] && HERE=.\n";
const WAYS_TO_SOURCE: [&str; 3] = [
    "source \"$HERE/lib/check.sh\"\n",
    "LIB=$HERE/lib; source \"$LIB/check.sh\"\n",
    "for file in \"$HERE\"/lib/*.sh; do . \"$file\"; done\n",
];

fn crlf(text: &str) -> String {
    text.replace('\n', "\r\n")
}

fn guard(way_to_source: &str) -> String {
    format!("#!/bin/bash\n{FINDS_ITSELF}{way_to_source}check\nexit 0\n")
}

fn write_library(folder: &Folder) {
    folder.write("lib/check.sh", crlf(LIBRARY));
    folder.write("rules/words.txt", crlf("force\n"));
}

#[test]
fn a_guard_refuses_once_it_is_converted_however_it_finds_its_library() {
    let cases = WAYS_TO_SOURCE
        .iter()
        .flat_map(|way| [crlf(&guard(way)), guard(way)]);
    for script in cases {
        let sandbox = Sandbox::new();
        let plugin = plugin(&sandbox, "p", &[&with_root(r#"bash "R/guard.sh""#)]);
        sandbox.user_settings(&hooks(
            "PreToolUse",
            &[r#"bash "$HOME/.claude/hooks/guard.sh""#],
        ));
        for folder in [&plugin, &sandbox.claude.folder("hooks")] {
            folder.script("guard.sh", &script);
            write_library(folder);
        }
        let before = sandbox.claude.snapshot();
        sandbox.run(&["status"]).exits(1).prints("0 working");
        sandbox.run(&["heal"]).exits(0);
        for (file, root) in [
            (plugin.read_json("hooks/hooks.json"), Some(&*plugin)),
            (sandbox.claude.read_json("settings.json"), None),
        ] {
            assert_eq!(
                sandbox
                    .start_hook(entry(&file), root, "git push --force")
                    .code,
                2,
                "{script}"
            );
            assert_eq!(
                sandbox.start_hook(entry(&file), root, "git push").code,
                0,
                "{script}"
            );
        }
        sandbox.run(&["restore"]).exits(0);
        before.assert_unchanged();
    }
}

#[test]
fn all_of_an_installed_plugins_scripts_are_converted_and_nothing_else() {
    let sandbox = Sandbox::new();
    let plugin = plugin(&sandbox, "p", &[&with_root(r#"bash "R/b.sh""#)]);
    let converted = ["b.sh", "deep/er/c.bash", "bin/tool", "d.py"];
    for name in converted {
        plugin.write(name, crlf("#!/bin/sh\n"));
    }
    for name in [
        "README.md",
        "run.cmd",
        "x.ps1",
        "plain.py",
        "fixtures/request.http",
        "node_modules/a/b.sh",
    ] {
        plugin.write(name, crlf("a\n"));
    }
    plugin.write("archive.sh", "#!/bin/sh\r\n\0");
    plugin.write("request.sh", "cat <<END\nGET /\r\nEND\n");
    let outside = sandbox.home.write("outside.sh", crlf("a\n"));
    plugin.symlink("link.sh", outside);
    let before = plugin.snapshot();
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(
        before.changed(),
        ["b.sh", "bin/tool", "d.py", "deep/er/c.bash"]
    );
    assert_eq!(sandbox.home.read("outside.sh"), crlf("a\n"));
}

#[test]
fn a_script_that_no_hook_uses_is_no_fault() {
    let sandbox = Sandbox::new();
    plugin(&sandbox, "p", &[&with_root(r#"bash "R/a.sh""#)])
        .write("release.sh", crlf("#!/bin/sh\n"));
    assert_eq!(labels(&sandbox.status()), [""; 0]);
}

#[test]
fn a_script_that_a_node_hook_starts_is_converted() {
    let sandbox = super::machine();
    let plugin = plugin(&sandbox, "p", &[&with_root(r#"node "R/b.js""#)]);
    plugin.write(
        "b.js",
        crlf("require('child_process').execFileSync('bash', [`${__dirname}/check.sh`])\n"),
    );
    plugin.write("check.sh", crlf("exit 2\n"));
    let advises = super::plugin(&sandbox, "advises", &[&with_root(r#"node "R/b.js""#)]);
    advises.write("b.js", crlf("console.log('now run ./setup.sh')\n"));
    advises.write("setup.sh", crlf("exit 2\n"));
    let before = advises.snapshot();
    sandbox.run(&["patch"]).exits(0);
    assert_eq!(plugin.read("check.sh"), "exit 2\n");
    before.assert_unchanged();
}

#[test]
fn nothing_is_converted_if_one_file_may_not_be_or_cannot_be_found() {
    for way_to_source in [". \"$CLAUDE_PROJECT_DIR/team.sh\"\n", WAYS_TO_SOURCE[2]] {
        let sandbox = Sandbox::new();
        sandbox.project.write("team.sh", crlf(LIBRARY));
        sandbox.home.script("guard.sh", crlf(&guard(way_to_source)));
        write_library(&sandbox.home);
        sandbox.user_settings(&hooks("PreToolUse", &["bash ~/guard.sh"]));
        sandbox.run(&["patch"]).exits(1).prints("1 broken");
        assert_eq!(sandbox.home.read("guard.sh"), crlf(&guard(way_to_source)));
    }
}

#[test]
fn a_guard_that_gets_past_a_missing_program_only_by_its_line_ends_keeps_them() {
    let sandbox = Sandbox::new();
    let commands = [r#"bash "R/guard.sh""#, r#"bash "R/other.sh""#].map(with_root);
    let plugin = plugin(&sandbox, "p", &[&commands[0], &commands[1]]);
    plugin.write(
        "guard.sh",
        crlf("set -e\nlinter\ngrep -q force && exit 2 # no\nexit 0 # yes\n"),
    );
    plugin.write("other.sh", crlf("set -e\nif true; then\n  linter\nfi\n"));
    let verdict = || {
        sandbox
            .start_hook(
                entry(&plugin.read_json("hooks/hooks.json")),
                Some(&plugin),
                "force",
            )
            .code
    };
    let before = plugin.snapshot();
    sandbox
        .run(&["patch", "--verbose"])
        .exits(1)
        .prints("would then end it early");
    assert_eq!(
        (before.changed(), verdict()),
        (vec!["other.sh".to_owned()], 2)
    );
    sandbox.bin.script("linter", "#!/bin/sh\n");
    sandbox.run(&["patch"]).exits(0);
    assert_eq!((before.changed().len(), verdict()), (2, 2));
}

#[test]
fn so_does_one_whose_program_is_off_path_and_would_not_be_supplied() {
    let sandbox = Sandbox::new();
    sandbox.home.script(".bun/bin/bun", "#!/bin/sh\n");
    let plugin = plugin(
        &sandbox,
        "p",
        &[&with_root(r#"[ -n "$SKIP" ] || bash "R/guard.sh""#)],
    );
    plugin.write(
        "guard.sh",
        crlf("set -e\nbun x\ngrep -q force && exit 2 # no\nexit 0 # yes\n"),
    );
    sandbox.run(&["patch"]).exits(1);
    sandbox
        .start_hook(
            entry(&plugin.read_json("hooks/hooks.json")),
            Some(&plugin),
            "force",
        )
        .exits(2);
}

#[test]
fn a_script_that_a_runners_argument_starts_is_converted() {
    let sandbox = super::machine();
    let starts = r#"node "R/run.js" scripts/observe.js"#;
    let starts_nothing = r#"node "R/run.js" scripts/plain.js"#;
    let plugins = [("starts", starts), ("plain", starts_nothing)].map(|(name, command)| {
        let plugin = plugin(&sandbox, name, &[&with_root(command)]);
        plugin.write(
            "run.js",
            crlf("require(process.env.X + process.argv[2]);\n"),
        );
        plugin.write("scripts/plain.js", crlf("console.log('{}');\n"));
        plugin.write(
            "scripts/observe.js",
            crlf("require('child_process').spawnSync('bash', [process.env.X + '/observe.sh']);\n"),
        );
        plugin.write("tools/observe.sh", crlf("set -e\necho seen\n"));
        plugin
    });
    assert_eq!(labels(&sandbox.status()), ["error crlf"]);
    sandbox.run(&["patch"]).exits(0);
    let has_crlf = plugins.map(|plugin| plugin.read("tools/observe.sh").contains('\r'));
    assert_eq!(has_crlf, [false, true]);
}

#[test]
fn a_script_that_the_command_picks_from_a_list_is_converted_with_its_neighbours() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["ls"]);
    let command = r#"SH=$(ls "$HOME/none/guard.sh" "$HOME/.claude/kit/guard.sh" 2>/dev/null | head -1); bash "$SH""#;
    sandbox.user_settings(&hooks("PreToolUse", &[command]));
    let kit = sandbox.claude.folder("kit");
    kit.write("guard.sh", crlf(&guard(WAYS_TO_SOURCE[0])));
    write_library(&kit);
    assert_eq!(labels(&sandbox.status()), ["error crlf"]);
    sandbox.run(&["patch"]).exits(0);
    let file = sandbox.claude.read_json("settings.json");
    for (call, code) in [("git push --force", 2), ("git push", 0)] {
        assert_eq!(sandbox.start_hook(entry(&file), None, call).code, code);
    }
}
