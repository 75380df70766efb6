//! The same hooks under each real host and under `fire`, which must agree. No row states an expected result: the
//! host is the oracle. `cargo test --test hosts conformance` vets a new version of a host.

mod choosing;
mod copilot_verdicts;
mod loading;
mod refusing;
mod rows;
mod specific_output;
mod starting;
mod verdicts;

use crate::lab::{Claude, Codex, Copilot, Gemini, Model, Session};
use crate::support::{Sandbox, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Host {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

impl Host {
    fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "copilot"][self as usize]
    }

    /// The host's own name for one of Claude Code's events.
    fn event(self, event: &'static str) -> &'static str {
        match event {
            _ if self != Self::Gemini => event,
            "PreToolUse" => "BeforeTool",
            "PostToolUse" => "AfterTool",
            "UserPromptSubmit" => "BeforeAgent",
            "Stop" => "AfterAgent",
            _ => event,
        }
    }

    /// Makes `hooks` those of the sandbox's project.
    fn declare(self, sandbox: &Sandbox, hooks: &Value) {
        let file = [
            ".claude/settings.json",
            ".codex/hooks.json",
            ".gemini/settings.json",
            ".github/hooks/hooks.json",
        ][self as usize];
        if self == Self::Codex && !sandbox.project.join(file).exists() {
            sandbox.codex_trusts_project();
        }
        sandbox.project.write_json(file, hooks);
    }

    fn turn(self, sandbox: &Sandbox, model: &Model) -> Session {
        match self {
            Self::Claude => Claude(sandbox).turn(model),
            Self::Codex => Codex(sandbox).turn(model),
            Self::Gemini => Gemini(sandbox).turn(model),
            Self::Copilot => Copilot(sandbox).turn(model),
        }
    }

    /// What `fire` says of the hooks at `path`.
    fn fire(self, sandbox: &Sandbox, event: &str, path: &str, flags: &[&str]) -> Value {
        sandbox
            .run(
                &[
                    &["fire", event, path, "--format=json", "--host", self.name()],
                    flags,
                ]
                .concat(),
            )
            .exits(0)
            .json()
    }
}
