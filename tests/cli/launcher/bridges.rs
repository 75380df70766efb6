//! The options for Windows, and which scripts get them. `vendor` makes that choice on any system, as `patch` does on
//! Windows. `tests/hosts` has the real host run the repaired hooks.

use super::run_text;
use crate::support::{Sandbox, handlers, hooks, json};

const SLASHES: &str = "--forward-slashes";
const UTF8: &str = "--python-utf8";
const TMP: &str = "--make-tmp";

/// What each script starts with, by its extension.
fn prelude(extension: &str) -> (&'static str, &'static str) {
    match extension {
        "sh" => ("bash", "path=$(jq -r .tool_input.file_path)\n"),
        "py" => (
            "python3",
            "import glob, json, os, re, sys\npayload = json.load(sys.stdin.buffer)\npath = payload['tool_input']['file_path']\n",
        ),
        _ => (
            "node",
            "const fs = require('fs');\nconst path = JSON.parse(fs.readFileSync(0, 'utf8')).tool_input.file_path;\n",
        ),
    }
}

/// Each row is an extension and a script, in which `check` finds a fault of `rule`.
fn plugin_with_faults(rule: &str, rows: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let project = &sandbox.project;
    let mut commands = Vec::new();
    for (number, (extension, code)) in rows.iter().enumerate() {
        let (runtime, start) = prelude(extension);
        project.script(format!("s{number}.{extension}"), format!("{start}{code}\n"));
        commands.push(format!(
            "{runtime} \"${{CLAUDE_PLUGIN_ROOT}}/s{number}.{extension}\""
        ));
    }
    let commands: Vec<_> = commands.iter().map(String::as_str).collect();
    project.write_json(".claude-plugin/plugin.json", &json!({"name": "demo"}));
    project.write_json("hooks/hooks.json", &hooks("PreToolUse", &commands));

    let report = sandbox
        .run(&["check", ".", "--os=windows", "--format=json"])
        .json();
    let findings = report["findings"].as_array().unwrap();
    for (number, (extension, code)) in rows.iter().enumerate() {
        let name = format!("s{number}.{extension}");
        let is_found = findings.iter().any(|finding| {
            finding["rule"] == rule && finding["file"].as_str().unwrap().ends_with(&name)
        });
        assert!(is_found, "no {rule} in:\n{code}");
    }
    sandbox
}

/// The rows that `get` the option do, and those that are `left` do not.
#[track_caller]
fn assert_option(rule: &str, option: &str, get: &[(&str, &str)], left: &[(&str, &str)]) {
    let rows = [get, left].concat();
    let sandbox = plugin_with_faults(rule, &rows);
    let release = sandbox.root.folder("release");
    let vendor = || sandbox.run(&["vendor", ".", "--from", release.as_str()]);
    let help = sandbox.run(&["run", "--help"]).stdout;

    release.write("hookwright-run-linux-x64", help.replace(option, ""));
    vendor().exits(3).complains(&format!("needs {option}"));
    release.write("hookwright-run-linux-x64", help);
    vendor().prints("pointed at it");

    let file = sandbox.project.read_json("hooks/hooks.json");
    let entries = &file["hooks"]["PreToolUse"][0]["hooks"];
    let wrong: Vec<_> = (0..rows.len())
        .filter(|number| entries[number].to_string().contains(option) != (*number < get.len()))
        .map(|number| rows[number].1)
        .collect();
    assert!(
        wrong.is_empty(),
        "wrong about {option}:\n\n{}",
        wrong.join("\n\n")
    );
}

#[test]
fn slashes_are_turned_only_where_no_refusal_can_be_lost() {
    #[rustfmt::skip]
    let get = [
        ("sh", r#"case "$path" in *.md) exit 0 ;; */secrets/*|*/.git/*) echo "Do not" >&2; exit 2 ;; esac"#),
        ("sh", "if [[ $path == *.env || $path == *secrets/* ]]; then\n  echo no >&2\n  exit 2\nfi\nexit 0"),
        ("sh", r#"echo "$path" | grep -qE '(^|/)secrets/|\.env$' && exit 2; exit 0"#),
        ("sh", "if echo \"$path\" | grep -q '/secrets/'; then\n  echo no | awk -v a=b '{print a, $0}' >&2\n  exit 2\nfi"),
        ("sh", "GUARDED=(\".env\" \".git/\")\nfor one in \"${GUARDED[@]}\"; do\n  if [[ \"$path\" == *\"$one\"* ]]; then\n    exit 2\n  fi\ndone"),
        ("py", "if 'secrets/' in path:  # do not allow\n    print('not there', file=sys.stderr)\n    sys.exit(2)"),
        ("py", "if re.search(r'/secrets/.*\\.pem', path):\n    sys.exit(2)"),
        ("py", "GUARDED = [\n    '.env',\n    'secrets/',\n]\ndef is_guarded(name):\n    return any(part in name for part in GUARDED)\nif is_guarded(path):\n    print(json.dumps({'decision': 'block', 'reason': 'no'}))"),
        ("js", "if (path.includes('/secrets/')) { console.error('no'); process.exit(2); }"),
        ("js", "const guarded = [/\\/secrets\\//, /\\.git\\//];\nif (guarded.some((one) => one.test(path))) { process.exitCode = 2; }"),
        // It refuses nothing, so nothing can be lost.
        ("sh", r#"case "$path" in */vendor/*) exit 0 ;; esac; touch "$path.seen""#),
    ];
    #[rustfmt::skip]
    let left = [
        // A match is let through.
        ("sh", r#"case "$path" in */tests/*) ;; *) exit 2 ;; esac"#),
        ("sh", r#"case "$path" in */secrets/*) exit 2 ;; */tests/*) exit 0 ;; *.key) exit 2 ;; esac"#),
        ("sh", "[[ $path == */src/* ]] || exit 2"),
        ("sh", "if [[ $path != */src/* ]]; then exit 2; fi"),
        ("sh", r#"echo "$path" | grep -qv src/ && exit 2"#),
        ("sh", "if [[ $path == */src/* ]]; then :; elif [[ $path == *.key ]]; then exit 2; fi"),
        ("sh", "if [[ $path == */src/* ]]; then\n  [ -e lock ] && exit 2\n  exit 0\nfi\nexit 2"),
        ("py", "if re.match(r'(?!.*/src/)', path):\n    sys.exit(2)"),
        ("py", "if '/src/' not in path:\n    sys.exit(2)"),
        ("py", "if '/tests/' in path:\n    sys.exit(0)\nsys.exit(2)"),
        ("py", "level = 2\nif '/tests/' in path:\n    level = 1\nif level > 1:\n    sys.exit(2)"),
        ("py", "sys.exit(0 if '/src/' in path else 2)"),
        ("py", "SAFE = ['docs/']\ndef is_safe(name):\n    return any(part in name for part in SAFE)\nif is_safe(path):\n    sys.exit(0)\nsys.exit(2)"),
        ("js", "const isOwn = path.includes('/src/');\nif (!isOwn) process.exit(2);"),
        ("js", "if (path.includes('/src/')) { console.error('ok'); } else { process.exit(2); }"),
        ("sh", "SAFE=(tests/ docs/)\n[[ $path == */secrets/* ]] && exit 2\nfor one in \"${SAFE[@]}\"; do [[ $path == *$one* ]] && exit 0; done\nexit 2"),
        ("py", "import fnmatch\nif '/secrets/' in path:\n    sys.exit(2)\nif fnmatch.fnmatchcase(path, '*/tests/*'):\n    sys.exit(0)\nsys.exit(2)"),
        // A match would skip the permission prompt.
        ("py", "if '/docs/' in path:\n    print(json.dumps({'decision': 'approve'}))"),
        // Another test works only with backslashes.
        ("py", "if 'secrets/' in path or path == 'C:\\\\keys':\n    sys.exit(2)"),
        ("py", "if 'secrets/' in path or r'keys\\main' in path:\n    sys.exit(2)"),
        ("py", "if 'secrets/' in path or path == r'C:\\keys':\n    sys.exit(2)"),
        ("py", "if 'secrets/' in path or path.startswith(os.path.expanduser('~')):\n    sys.exit(2)"),
        ("py", "if 'secrets/' in path or path in open('guarded.txt').read():\n    sys.exit(2)"),
        ("js", "if (path.includes('/secrets/') || path.startsWith(process.cwd())) process.exit(2);"),
    ];
    assert_option("not-portable", SLASHES, &get, &left);
}

#[test]
fn python_gets_utf8_only_where_it_meets_no_text_in_the_code_page() {
    const RULES: &str = "for name in glob.glob(os.path.join('rules', '*.md')):\n    if path in open(name, 'r').read():\n        sys.exit(2)\n";
    let with_state = format!(
        "{RULES}state = os.path.expanduser('~/seen-' + payload['session_id'])\nseen = open(state).read()\n"
    );
    let with_json = format!("{with_state}json.dump([path], open(state, 'w'))");
    let with_text = format!("{with_state}open(state, 'w').write(path)");
    let get = [
        ("py", RULES),
        ("py", &with_json),
        ("py", "open('log.txt', 'a').write('✅')"),
        ("py", "print(len(open(path).read()), file=sys.stderr)"),
    ];
    let left = [
        ("py", &*with_text),
        ("py", "if 'password' in open(path).read():\n    sys.exit(2)"),
    ];
    assert_option("python-encoding", UTF8, &get, &left);
}

#[test]
fn a_native_program_that_writes_in_tmp_gets_the_folder() {
    let get = [
        ("py", "open('/tmp/guard.log', 'ab').close()"),
        ("js", "fs.appendFileSync('/tmp/guard.log', path);"),
    ];
    let left = [("js", "require('child_process').spawnSync('npx', ['tsc']);")];
    assert_option("not-portable", TMP, &get, &left);
}

#[test]
fn utf8_mode_is_set_only_on_request() {
    let sandbox = Sandbox::new();
    let text = r#"echo "[$PYTHONUTF8]""#;
    run_text(&sandbox, UTF8, text).exits(0).prints("[1]");
    run_text(&sandbox, "", text).exits(0).prints("[]");
}

#[test]
fn only_on_windows_and_only_in_paths_are_slashes_turned() {
    let sandbox = Sandbox::new();
    let payload = |path: &str| {
        let input = json!({"content": "a\\b".repeat(50_000), "file_path": path});
        format!("{}\n", json!({"tool_name": "Write", "tool_input": input}))
    };
    let through_launcher = |input: &str| {
        let args = ["run", SLASHES, "--dialect", "sh", "-c", "cat; exit 2"];
        sandbox.run_with_stdin(&args, input).exits(2).stdout
    };
    let expected = if cfg!(windows) { "C:/p/a" } else { r"C:\p\a" };
    assert!(through_launcher(&payload(r"C:\p\a")) == payload(expected));
    let unfinished = r#"{"cwd": "C:\\p""#;
    assert_eq!(through_launcher(unfinished), unfinished);
}

#[test]
fn the_options_outlast_an_outdated_repair_and_are_undone_with_no_journal() {
    let sandbox = Sandbox::new();
    let dialect = if cfg!(windows) { "bash" } else { "sh" };
    let args = |needs: &str| -> Vec<String> {
        let line =
            format!("run --host claude --dialect {dialect} {needs} {UTF8} {SLASHES} {TMP} -e true");
        line.split_whitespace().map(String::from).collect()
    };
    let wrapped =
        json!({"command": sandbox.spell(sandbox.launcher()), "args": args("--needs absent-tool")});
    let plugin = sandbox.claude_plugin("bridged", &handlers("PreToolUse", [wrapped]));
    let entry =
        || plugin.read_json("hooks/hooks.json")["hooks"]["PreToolUse"][0]["hooks"][0].clone();

    sandbox.run(&["patch"]).exits(0);
    assert_eq!(entry()["args"], json!(args("")));

    sandbox.home.remove(".hookwright");
    sandbox.run(&["restore"]).exits(0);
    assert_eq!(entry(), json!({"type": "command", "command": "true"}));
}
