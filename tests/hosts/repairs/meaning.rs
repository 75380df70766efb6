//! A repair keeps the author's meaning: the command shapes that win-hooks 1.12.0 changes, on a broken and a sound machine.

use std::collections::BTreeMap;

use crate::lab::{Claude, Model};
use crate::support::{Folder, Sandbox, find_tool, hooks};

/// `R` stands for the plugin's root. Two commands in a row are two hooks of one plugin.
const SHAPES: [&[&str]; 23] = [
    &[r#"MODE=strict bash "R/a.sh""#],
    &[r#"env MODE=strict bash "R/a.sh""#],
    &[r#"MODE=strict node "R/a.js""#],
    &["MODE=strict printenv MODE"],
    &[r#"python3 -I -X utf8 "R/a.py""#],
    &[r#"bash -eu "R/a.sh""#],
    &[r#"timeout 50 node "R/a.js""#],
    &[r#"perl "R/a.pl""#],
    &[r#"bash "R/a.sh" && bash "R/b.sh""#],
    &[r#"bash "R/a.sh" | python3 "R/a.py""#],
    &[r#". "R/env.sh"; python3 "R/a.py""#],
    &[r#"[ -f "R/conf.json" ] && bash "R/a.sh""#],
    &[r#"cat "R/conf.json""#],
    &[r#"cd "R" && bash hooks/a.sh"#],
    &[r#"cd "R/hooks" && bash a.sh"#],
    &[r#"python3 "R/a.py" --config "R/conf.json""#],
    &[r#"node "R/a.js" "R/a.sh""#],
    &[r#"bash "R/a.sh" "two words""#],
    &[r#"bash -c 'bash "R/a.sh" one'"#],
    &[r#"bash "R/my hook.sh""#],
    &[r#""$CLAUDE_PROJECT_DIR"/hooks/a.sh"#],
    &[r#""R/pre/run.sh""#, r#""R/post/run.sh""#],
    &[r#""R/a.sh""#, r#""R/a.py""#],
];

/// Each prints what it was given. The shell script needs `python3`, so that every shape has something to repair.
const SH: &str = "#!/bin/bash\nevent=$(python3 -c 'import json,sys; print(json.load(sys.stdin)[\"hook_event_name\"])' 2>/dev/null) || event=none\n\
    echo \"sh $0 flags=$- mode=${MODE:-} in=$PWD event=$event\" \"$(printf '[%s]' \"$@\")\"\n";
const PY: &str = "#!/usr/bin/env python3\nimport os, sys\ntext = sys.stdin.read()\n\
    print('py', sys.argv, sys.flags.isolated, sys.flags.utf8_mode, os.environ.get('MODE'), text if text[0] != '{' else 'payload')\nsys.exit(3)\n";
const JS: &str = "console.log('js', process.argv.slice(1).join('|'), process.env.MODE, JSON.parse(require('fs').readFileSync(0)).tool_name);\n";

fn install(sandbox: &Sandbox, number: usize, commands: &[&str]) -> Folder {
    let commands: Vec<_> = commands
        .iter()
        .map(|it| it.replace("\"R", "\"${CLAUDE_PLUGIN_ROOT}"))
        .collect();
    let plugin = sandbox.claude_plugin(
        &format!("p{number}"),
        &hooks(
            "PreToolUse",
            &commands.iter().map(String::as_str).collect::<Vec<_>>(),
        ),
    );
    for name in [
        "a.sh",
        "b.sh",
        "hooks/a.sh",
        "my hook.sh",
        "pre/run.sh",
        "post/run.sh",
    ] {
        plugin.script(name, SH);
    }
    plugin.script("a.py", PY);
    plugin.write("a.js", JS);
    plugin.write("a.pl", "print \"pl $0 @ARGV\\n\";\n");
    plugin.write("env.sh", "export MODE=sourced\n");
    plugin.write("conf.json", "conf\n");
    plugin
}

/// How often each exit code and output came up.
fn behaviour(sandbox: &Sandbox) -> BTreeMap<(Option<i32>, String, String), usize> {
    let mut seen = BTreeMap::new();
    for hook in Claude(sandbox).turn(&Model::runs("true")).hooks {
        *seen
            .entry((hook.code, hook.stdout, hook.stderr))
            .or_default() += 1;
    }
    super::forget_runs(sandbox);
    seen
}

#[test]
fn each_shape_behaves_after_repair_as_on_a_sound_machine() {
    let sandbox = Sandbox::new();
    sandbox.link_tools(&["python3", "node", "perl", "printenv", "timeout"]);
    let plugins: Vec<_> = SHAPES
        .iter()
        .enumerate()
        .map(|(number, shape)| install(&sandbox, number, shape))
        .collect();
    sandbox.project.script("hooks/a.sh", SH);
    let sound = behaviour(&sandbox);
    assert_eq!(sound.values().sum::<usize>(), 25);
    assert!(
        sound
            .keys()
            .all(|(_, stdout, stderr)| !stdout.is_empty() && stderr.is_empty()),
        "{sound:#?}"
    );
    let before = sandbox.claude.folder("plugins").snapshot();
    sandbox.run(&["patch"]).exits(0);
    before.assert_unchanged();

    sandbox.bin.remove("python3");
    sandbox.bin.script("python3", "#!/bin/sh\nexit 49\n");
    sandbox.bin.symlink("python", find_tool("python3").unwrap());
    for tool in ["node", "perl", "printenv"] {
        sandbox.bin.remove(tool);
        sandbox
            .home
            .symlink(format!(".volta/bin/{tool}"), find_tool(tool).unwrap());
    }
    // The one shape that runs no program of its own gets its fault from its file.
    plugins[12].write(
        "hooks/hooks.json",
        format!("\u{feff}{}", plugins[12].read("hooks/hooks.json")),
    );
    let broken = behaviour(&sandbox);
    assert!(
        broken.keys().all(|outcome| !sound.contains_key(outcome)),
        "{broken:#?}"
    );

    sandbox
        .run(&["patch"])
        .exits(0)
        .prints("25 with no fault found");
    assert_eq!(behaviour(&sandbox), sound);
}
