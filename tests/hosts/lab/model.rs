//! What the scripted model is to answer, in a form that serves every host.

use crate::support::{Value, json};

/// The model gives its replies in order, and says "done" when they run out.
#[derive(Clone, Default)]
pub struct Model {
    replies: Vec<Value>,
    routes: Vec<Value>,
    afterwards: Option<Value>,
}

#[derive(Clone)]
pub struct Reply(Value);

impl Model {
    pub fn new(replies: impl IntoIterator<Item = Reply>) -> Self {
        Self {
            replies: replies.into_iter().map(|reply| reply.0).collect(),
            ..Self::default()
        }
    }

    /// One call of the host's shell tool.
    pub fn runs(command: &str) -> Self {
        Self::new([Reply::shell(command)])
    }

    /// One message that ends the turn.
    pub fn says(text: &str) -> Self {
        Self::new([Reply::text(text)])
    }

    /// Replies for a conversation whose first message holds `marker`, such as a subagent's.
    pub fn route(mut self, marker: &str, replies: impl IntoIterator<Item = Reply>) -> Self {
        self.routes
            .push(json!({"when": marker, "replies": Self::new(replies).replies}));
        self
    }

    /// What to answer for ever once the replies have run out.
    pub fn afterwards(mut self, reply: Reply) -> Self {
        self.afterwards = Some(reply.0);
        self
    }

    pub(super) fn script(&self) -> Value {
        let default = self.afterwards.clone().unwrap_or(Reply::text("done").0);
        json!({"replies": self.replies, "routes": self.routes, "default": default})
    }
}

impl Reply {
    pub fn text(text: &str) -> Self {
        Self(json!({"text": text}))
    }

    /// A call of the host's shell tool, whatever it is named.
    pub fn shell(command: &str) -> Self {
        Self(json!({"shell": command}))
    }

    /// A call of any tool. On Codex, text as the input makes it a free-form call, as `apply_patch` needs.
    pub fn tool(name: &str, input: Value) -> Self {
        Self(json!({"tool_use": {"name": name, "input": input}}))
    }

    /// One call of `apply_patch` that adds these files.
    pub fn adds_by_patch(names: &[&str]) -> Self {
        let files = names
            .iter()
            .map(|name| format!("*** Add File: {name}\n+x\n"));
        let patch = format!(
            "*** Begin Patch\n{}*** End Patch\n",
            files.collect::<String>()
        );
        Self::tool("apply_patch", patch.into())
    }

    /// A turn with no content at all.
    pub fn empty() -> Self {
        Self(json!({}))
    }

    /// Sets any key of a reply that `docs/lab.md` lists, such as `thinking`, `stop_reason` or `http_error`.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0[key] = value.into();
        self
    }
}
