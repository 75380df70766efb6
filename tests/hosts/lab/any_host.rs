//! One way to start each host, for tests that expect the same of all.

use super::{Claude, Codex, Copilot, Gemini, Model, Reply, Session};
use crate::support::{Sandbox, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnyHost {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

impl AnyHost {
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::Copilot => "copilot",
        }
    }

    /// One headless turn, with every hook run as if approved.
    pub fn ask(self, sandbox: &Sandbox, model: &Model, prompt: &str) -> Session {
        match self {
            Self::Claude => Claude(sandbox).turn_with(model, &[prompt]),
            Self::Codex => {
                // Codex offers apply_patch only to a model that it knows.
                let args = ["--model=gpt-5.5", "--dangerously-bypass-hook-trust", prompt];
                Codex(sandbox).exec_with(model, &args)
            }
            Self::Gemini => Gemini(sandbox).ask(model, prompt),
            Self::Copilot => Copilot(sandbox).ask(model, prompt),
        }
    }

    /// A call of the host's own tool for a new file in the project.
    pub fn writes(self, sandbox: &Sandbox, name: &str) -> Reply {
        let path = sandbox.project.join(name);
        match self {
            Self::Claude => Reply::tool("Write", json!({"file_path": path, "content": "x"})),
            Self::Codex => Reply::adds_by_patch(&[name]),
            Self::Gemini => Reply::tool("write_file", json!({"file_path": path, "content": "x"})),
            Self::Copilot => Reply::tool("create", json!({"path": path, "file_text": "x"})),
        }
    }

    /// Panics unless each of [`Folder::five_hooks`](crate::support::Folder::five_hooks) does its job, and no more.
    pub fn assert_five_hooks_work(self, sandbox: &Sandbox) {
        let model = Model::new([
            Reply::shell("touch forbidden"),
            Reply::shell("touch allowed"),
            self.writes(sandbox, "secret.txt"),
            self.writes(sandbox, "notes.txt"),
        ]);
        let session = self.ask(sandbox, &model, "hi");
        let files = ["forbidden", "allowed", "secret.txt", "notes.txt"];
        let exist = files.map(|name| sandbox.project.join(name).exists());
        assert_eq!(exist, [false, true, false, true], "{self:?}: {session:?}");
        for text in [
            "That command is not allowed",
            "That file holds secrets",
            "This project indents with tabs.",
            "Run the tests first.",
        ] {
            assert!(session.model_saw(text), "{self:?}, {text:?}: {session:?}");
        }
        // Four calls, the first end, and the one after the Stop hook.
        assert_eq!(session.requests.len(), 6, "{self:?}: {session:?}");
        for name in files {
            sandbox.project.remove(name);
        }

        let session = self.ask(sandbox, &Model::default(), "my password is 1234");
        assert!(session.requests.is_empty(), "{self:?}: {session:?}");
    }
}
