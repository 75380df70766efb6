//! Generates plugins whose hooks have scripts of the usual languages and sizes, which import modules of their own.

use super::support::{Folder, Sandbox, Value, json};

const EVENTS: [&str; 5] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
];
/// The sizes of a plugin's five hook scripts, and of the three modules that each of them imports.
const SCRIPT_BYTES: [usize; 5] = [1_500, 3_000, 5_000, 9_000, 25_000];
const MODULE_BYTES: [usize; 3] = [4_000, 10_000, 22_000];
const BUNDLE_BYTES: usize = 3_000_000;

/// The parts of a script. `{MODULE}` stands for a module's name, and `{N}` for a function's number.
struct Language {
    interpreter: &'static str,
    extension: &'static str,
    header: &'static str,
    import: &'static str,
    function: &'static str,
    /// Ends a module.
    export: &'static str,
    /// Ends a hook's script.
    main: &'static str,
}

const PYTHON: Language = Language {
    interpreter: "python3",
    extension: "py",
    header: "#!/usr/bin/env python3\nimport json\nimport os\nimport re\nimport sys\nfrom pathlib import Path\n",
    import: "from lib import {MODULE}\n",
    function: r#"

def review_{N}(payload, limit={N}):
    """Collects the rules that match the payload, and keeps a count of each."""
    folder = Path(os.environ.get("STATE_DIR", Path.home() / ".state")) / "rules-{N}"
    matches = []
    try:
        with open(folder / "rules.json", encoding="utf-8") as file:
            rules = json.load(file)
    except (OSError, ValueError) as error:
        print(f"rules {N} skipped: {error}", file=sys.stderr)
        return matches
    for name, rule in sorted(rules.items()):
        if re.search(rule.get("pattern", r"^\s*$"), payload.get("cwd", "")) and len(matches) < limit:
            matches.append({"name": name, "weight": rule.get("weight", 1) * {N}})
    return [match for match in matches if match["weight"] > 0]
"#,
    export: "",
    main: r#"

if __name__ == "__main__":
    payload = json.load(sys.stdin)
    found = review_0(payload) + module0.review_0(payload) + module1.review_0(payload) + module2.review_0(payload)
    if found:
        print(json.dumps({"systemMessage": f"{len(found)} rules match"}))
"#,
};

const JAVASCRIPT: Language = Language {
    interpreter: "node",
    extension: "cjs",
    header: "'use strict';\nconst fs = require('node:fs');\nconst os = require('node:os');\nconst path = require('node:path');\n",
    import: "const {MODULE} = require('./lib/{MODULE}.cjs');\n",
    function: r#"
/** Collects the rules that match the payload, and keeps a count of each. */
function review{N}(payload, limit = {N}) {
  const folder = path.join(process.env.STATE_DIR || os.homedir(), `rules-{N}`);
  let rules = {};
  try {
    rules = JSON.parse(fs.readFileSync(path.join(folder, 'rules.json'), 'utf8'));
  } catch (error) {
    console.error(`rules {N} skipped: ${error.message}`);
  }
  return Object.entries(rules)
    .filter(([, rule]) => new RegExp(rule.pattern ?? '^\\s*$').test(payload.cwd))
    .map(([name, rule]) => ({ name, weight: (rule.weight || 1) * {N} }))
    .slice(0, limit);
}
"#,
    export: "\nmodule.exports = { review0 };\n",
    main: r#"
const payload = JSON.parse(fs.readFileSync(0, 'utf8'));
const found = [review0, module0.review0, module1.review0, module2.review0].flatMap((review) => review(payload));
if (found.length > 0) console.log(JSON.stringify({ systemMessage: `${found.length} rules match` }));
"#,
};

const TYPESCRIPT: Language = Language {
    interpreter: "bun",
    extension: "ts",
    header: "import * as fs from 'node:fs';\nimport * as os from 'node:os';\nimport * as path from 'node:path';\n",
    import: "import * as {MODULE} from './lib/{MODULE}.ts';\n",
    function: r#"
interface Rule{N} { pattern?: string; weight?: number }

/** Collects the rules that match the payload, and keeps a count of each. */
export function review{N}(payload: { cwd: string }, limit: number = {N}): Array<{ name: string; weight: number }> {
  const folder = path.join(process.env.STATE_DIR ?? os.homedir(), `rules-{N}`);
  let rules: Record<string, Rule{N}> = {};
  try {
    rules = JSON.parse(fs.readFileSync(path.join(folder, 'rules.json'), 'utf8')) as typeof rules;
  } catch (error: unknown) {
    console.error(`rules {N} skipped: ${(error as Error).message}`);
  }
  const matching = Object.entries(rules).filter(([, rule]) => new RegExp(rule.pattern ?? '').test(payload.cwd));
  return matching.map(([name, rule]) => ({ name, weight: (rule.weight ?? 1) * {N} })).slice(0, limit);
}
"#,
    export: "",
    main: JAVASCRIPT.main,
};

const SHELL: Language = Language {
    interpreter: "bash",
    extension: "sh",
    header: "#!/usr/bin/env bash\nset -u\n",
    import: "source \"${CLAUDE_PLUGIN_ROOT}/hooks/lib/{MODULE}.sh\"\n",
    function: r#"
# Counts the rules that match the payload. A project without a list of rules has none, which is no error:
# the list is written by the plugin's set-up command, and most projects never run that.
{MODULE}_review_{N}() {
  local payload="$1" folder="${STATE_DIR:-$HOME/.state}/rules-{N}" count=0 pattern cwd
  [ -f "$folder/rules.txt" ] || return 0
  cwd=$(printf '%s' "$payload" | jq -r '.cwd // empty')
  while IFS= read -r pattern; do
    case "$pattern" in
      '' | '#'*) continue ;;
    esac
    if printf '%s\n' "$cwd" | grep -Eq "$pattern"; then
      count=$((count + 1))
    fi
  done <"$folder/rules.txt"
  echo "rules {N}: $count" >>"$folder/log"
}
"#,
    export: "",
    main: r#"
payload=$(cat)
main_review_0 "$payload"
module0_review_0 "$payload"
module1_review_0 "$payload"
module2_review_0 "$payload"
"#,
};

/// Installs plugins with `count` hooks between them. All hooks of the first run one minified bundle.
pub(super) fn install_generated_plugins(sandbox: &Sandbox, count: usize) {
    // Only its presence is checked.
    sandbox.bin.script("bun", "#!/bin/sh\necho 1.2.0\n");
    let languages = [&JAVASCRIPT, &PYTHON, &SHELL, &TYPESCRIPT, &PYTHON, &SHELL];
    for number in 0..count.div_ceil(EVENTS.len()) {
        let events = &EVENTS[..EVENTS.len().min(count - number * EVENTS.len())];
        let language = languages[number % languages.len()];
        let plugin = sandbox.claude_plugin(&format!("plugin{number}"), &Value::Null);
        let folder = plugin.folder("hooks");
        let scripts = if number == 0 {
            write_bundle(&folder);
            vec!["bundle.cjs".to_owned(); events.len()]
        } else {
            write_scripts(&folder, language, number)
        };
        let mut hooks = json!({});
        for (event, script) in events.iter().zip(scripts) {
            let command = format!(
                "{} \"${{CLAUDE_PLUGIN_ROOT}}/hooks/{script}\"",
                language.interpreter
            );
            hooks[event] = json!([{"hooks": [{"type": "command", "command": command}]}]);
        }
        folder.write_json("hooks.json", &json!({"hooks": hooks}));
    }
}

/// Returns the names of the hooks' scripts. The plugin's number goes into every file, so that no two are alike.
fn write_scripts(folder: &Folder, language: &Language, plugin: usize) -> Vec<String> {
    let Language {
        extension,
        header,
        export,
        main,
        ..
    } = language;
    let own_functions = |module: &str, bytes| {
        functions(language, module, bytes).replace("rules-", &format!("rules-{plugin}-{module}-"))
    };
    let mut imports = String::new();
    for (number, bytes) in MODULE_BYTES.into_iter().enumerate() {
        let module = format!("module{number}");
        let body = own_functions(&module, bytes);
        folder.write(
            format!("lib/{module}.{extension}"),
            format!("{header}{body}{export}"),
        );
        imports += &language.import.replace("{MODULE}", &module);
    }
    let mut names = Vec::new();
    for (number, bytes) in SCRIPT_BYTES.into_iter().enumerate() {
        let name = format!("hook{number}.{extension}");
        let body = own_functions("main", bytes);
        folder.script(&name, format!("{header}{imports}{body}{main}"));
        names.push(name);
    }
    names
}

fn write_bundle(folder: &Folder) {
    let source = functions(&JAVASCRIPT, "", BUNDLE_BYTES * 5 / 4);
    let code = source.lines().filter(|line| !line.starts_with("/**"));
    let minified: String = code.map(str::trim).collect();
    let modules =
        "const module0={review0:review1},module1={review0:review2},module2={review0:review3};";
    let Language { header, main, .. } = JAVASCRIPT;
    folder.write("bundle.cjs", format!("{header}{minified}{modules}{main}"));
}

/// About this many bytes of functions, numbered from 0.
fn functions(language: &Language, module: &str, bytes: usize) -> String {
    let template = language.function.replace("{MODULE}", module);
    (0..bytes.div_ceil(template.len()))
        .map(|number| template.replace("{N}", &number.to_string()))
        .collect()
}
