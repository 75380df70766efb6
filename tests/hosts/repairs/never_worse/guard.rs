//! Guards as people write them. Each refuses a command with `force` in it, and otherwise says that it has ended.

use proptest::prelude::*;
use proptest::sample::select;

use crate::support::{Folder, Sandbox, Value, json};

pub const REFUSED: &str = "REFUSED";
pub const ENDED: &str = "ENDED";

const OPTIONS: [&str; 8] = [
    "",
    "set -e",
    "set -eu",
    "set +o errexit",
    "set -e; set +o errexit",
    "set -o errexit; [ -n \"$CI\" ] || set +e",
    "set -e; trap 'echo REFUSED >&2; exit 2' EXIT",
    "IFS=$(printf '\\n\\t')",
];
/// Work that is not the guard's. No machine has `linter`, and every one has `bun` off PATH.
const CHORES: [&str; 11] = [
    "",
    "",
    "linter",
    "linter 2>/dev/null",
    "linter || true",
    "if command -v linter >/dev/null; then linter; fi",
    "bun run notify",
    "python3 -c 'import os'",
    "node -e 'void 0'",
    "PATH=\"$(dirname \"$0\")/bin:$PATH\"; bundled",
    "\"$(dirname \"$0\")/gone.sh\"",
];
/// Each leaves the command, or the whole payload, in `$text`.
const READERS: [&str; 5] = [
    "text=$(cat)",
    "read -r text || true",
    "text=$(jq -r .tool_input.command)",
    "input=$(cat); text=$(printf %s \"$input\" | jq -r .tool_input.command 2>/dev/null || printf %s \"$input\")",
    "text=$(python3 -c 'import json, sys; print(json.load(sys.stdin)[\"tool_input\"][\"command\"])')",
];
/// Each defines `check`, whose text stands for `@`.
const LOADERS: [&str; 5] = [
    "@",
    "@",
    ". \"$(dirname \"$0\")/lib/check.sh\"",
    "HERE=${0%/*}; [ \"$HERE\" != \"$0\" ] || HERE=.; . \"$HERE/lib/check.sh\"",
    "for file in \"$(dirname \"$0\")\"/lib/*.sh; do . \"$file\"; done",
];
/// `R` is the guard's folder, `FILE` its script, `RUN` its interpreter, and `TOOL` a name that a profile puts on PATH.
const COMMANDS: [&str; 28] = [
    "RUN \"R/FILE\"",
    "RUN \"R/FILE\"",
    "\"R/FILE\"",
    "\"R/FILE\"",
    "RUN R/FILE",
    "cat | RUN \"R/FILE\"",
    "timeout 60 RUN \"R/FILE\"",
    "cd \"R\" && RUN ./FILE",
    "bash -c 'RUN \"R/FILE\"'",
    "bash -lc TOOL",
    "bash --login -c 'TOOL'",
    ". \"$HOME/.bash_profile\" && TOOL",
    "eval \"$(cat \"$HOME/.bash_profile\")\"; TOOL",
    "PATH=\"$HOME/tools:$PATH\" TOOL",
    "export PATH=\"$(echo \"$HOME\")/tools:$PATH\"; TOOL",
    "env PATH=\"$(echo \"$HOME\")/tools:$PATH\" TOOL",
    "BASH_ENV=\"$HOME/.bash_profile\" bash -c TOOL",
    "linter; RUN \"R/FILE\"",
    "RUN \"R/FILE\" && linter",
    "jq -c . >/dev/null; RUN \"R/FILE\"",
    "linter || RUN \"R/FILE\"",
    "\"R/FILE\" || RUN \"R/FILE\"",
    "RUN R/FILE || RUN \"R/FILE\"",
    "RUN ./FILE || RUN \"R/FILE\"",
    "/opt/gone/bin/RUN \"R/FILE\" || RUN \"R/FILE\"",
    "python3 \"R/gone.py\" || RUN \"R/FILE\"",
    "[ -f \"R/FILE\" ] && RUN \"R/FILE\"",
    "grep -q force && { echo REFUSED >&2; exit 2; }; linter",
];
const DENY: &str = r#"{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"REFUSED"}}"#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Language {
    Sh,
    Bash,
    Python,
    Node,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum LineEnds {
    Unix,
    Windows,
    WindowsInLibrary,
}

/// A fault in a guard's code that the launcher can bridge.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum CodeFault {
    NoEventName,
    ImportByFolderName,
}

#[derive(Debug, Clone)]
pub struct Guard {
    language: Language,
    /// The options, a chore, the reader, the loader and another chore.
    lines: [&'static str; 5],
    refuses_in_json: bool,
    code_fault: Option<CodeFault>,
    /// `None` for exec form.
    command: Option<&'static str>,
    line_ends: LineEnds,
    is_executable: bool,
    pub is_in_plugin: bool,
}

pub fn guards() -> impl Strategy<Value = Guard> {
    use Language::{Bash, Node, Python, Sh};
    use LineEnds::{Unix, Windows, WindowsInLibrary};
    let lines = [&OPTIONS[..], &CHORES, &READERS, &LOADERS, &CHORES]
        .map(|choices| select(choices.to_vec()));
    (
        select(vec![Sh, Bash, Bash, Python, Node]),
        lines,
        any::<bool>(),
        prop::option::weighted(
            0.3,
            select(vec![CodeFault::NoEventName, CodeFault::ImportByFolderName]),
        ),
        prop::option::weighted(0.9, select(COMMANDS.to_vec())),
        select(vec![Unix, Unix, Unix, Unix, Windows, WindowsInLibrary]),
        prop::bool::weighted(0.8),
        prop::bool::weighted(0.7),
    )
        .prop_map(
            |(
                language,
                lines,
                refuses_in_json,
                code_fault,
                command,
                line_ends,
                is_executable,
                is_in_plugin,
            )| {
                Guard {
                    language,
                    lines,
                    refuses_in_json,
                    code_fault,
                    command,
                    line_ends,
                    is_executable,
                    is_in_plugin,
                }
            },
        )
        .prop_filter(
            "it refuses only while it fails, since its own command uses up its input",
            |guard| {
                !(guard.lines[0].contains("trap")
                    && guard
                        .command
                        .is_some_and(|command| command.starts_with("jq")))
            },
        )
}

impl Guard {
    pub fn has_windows_line_ends(&self) -> bool {
        self.line_ends == LineEnds::Windows
    }

    /// Writes its scripts into `folder`, which its command calls `root`, and returns its handler.
    pub fn write(&self, sandbox: &Sandbox, folder: &Folder, root: &str, name: &str) -> Value {
        let (interpreter, file, source) = match self.language {
            Language::Sh => ("sh", "guard.sh", self.shell("/bin/sh")),
            Language::Bash => ("bash", "guard.sh", self.shell("/usr/bin/env bash")),
            Language::Python => ("python3", "guard.py", self.python()),
            Language::Node => ("node", "guard.js", self.node()),
        };
        let saved = |text: String, is_windows: bool| {
            if is_windows {
                text.replace('\n', "\r\n")
            } else {
                text
            }
        };
        let script = folder.write(file, saved(source, self.line_ends == LineEnds::Windows));
        folder.chmod(file, if self.is_executable { 0o755 } else { 0o644 });
        folder.write(
            "lib/check.sh",
            saved(self.check(), self.line_ends != LineEnds::Unix),
        );
        folder.script("bin/bundled", "#!/bin/sh\n");
        sandbox.home.script(
            format!("tools/{name}"),
            format!("#!/bin/sh\nexec {interpreter} '{}'\n", script.display()),
        );
        let Some(command) = self.command else {
            let path = if self.is_in_plugin {
                format!("{root}/{file}")
            } else {
                script.display().to_string()
            };
            return json!({"command": interpreter, "args": [path]});
        };
        let command = command
            .replace("RUN", interpreter)
            .replace("FILE", file)
            .replace("TOOL", name);
        json!({"command": command.replace("R/", &format!("{root}/")).replace("\"R\"", &format!("\"{root}\""))})
    }

    fn denial(&self) -> String {
        if self.code_fault == Some(CodeFault::NoEventName) {
            DENY.replace(r#""hookEventName":"PreToolUse","#, "")
        } else {
            DENY.into()
        }
    }

    fn check(&self) -> String {
        let refusal = if self.refuses_in_json {
            format!("echo '{}'; exit 0", self.denial())
        } else {
            format!("echo {REFUSED} >&2; exit 2")
        };
        format!("check() {{\n  case $text in\n    *force*) {refusal} ;;\n  esac\n}}\n")
    }

    fn shell(&self, shebang: &str) -> String {
        let [options, first_chore, reader, loader, last_chore] = self.lines;
        let loader = loader.replace('@', &self.check());
        format!(
            "#!{shebang}\n{options}\n{first_chore}\n{reader}\n{loader}\ncheck\ntrap - EXIT\necho {ENDED}\n{last_chore}\n"
        )
    }

    fn python(&self) -> String {
        let refusal = match self.refuses_in_json {
            true => format!("print('{}')", self.denial()),
            false => format!("print('{REFUSED}', file=sys.stderr); sys.exit(2)"),
        };
        let import = if self.is_in_plugin && self.code_fault == Some(CodeFault::ImportByFolderName)
        {
            "import os\nsys.path.append(os.path.dirname(os.environ['CLAUDE_PLUGIN_ROOT']))\nimport kit.lib\n"
        } else {
            ""
        };
        format!(
            "#!/usr/bin/env python3\nimport sys\n{import}if 'force' in sys.stdin.read():\n    {refusal}\nelse:\n    print('{ENDED}')\n"
        )
    }

    fn node(&self) -> String {
        let refusal = match self.refuses_in_json {
            true => format!("console.log('{}')", self.denial()),
            false => format!("console.error('{REFUSED}'); process.exitCode = 2"),
        };
        format!(
            "#!/usr/bin/env node\nif (require('fs').readFileSync(0, 'utf8').includes('force')) {{\n  {refusal}\n}} else {{\n  \
             console.log('{ENDED}')\n}}\n"
        )
    }
}
