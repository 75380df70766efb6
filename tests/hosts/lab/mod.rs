//! Drivers that run a real host in a sandbox against a scripted model, and say what happened.
#![allow(
    dead_code,
    unused_imports,
    reason = "a driver offers more than today's tests ask of it"
)]

mod any_host;
mod claude;
mod claude_conversation;
mod codex;
mod codex_server;
mod copilot;
mod copilot_server;
mod gemini;
mod model;
mod session;
mod start;
mod terminal;
mod wine;

pub use any_host::AnyHost;
pub use claude::Claude;
pub use codex::Codex;
pub use codex_server::CodexServer;
pub use copilot::Copilot;
pub use copilot_server::CopilotServer;
pub use gemini::Gemini;
pub use model::{Model, Reply};
pub use session::{HookRun, Session, ToolCall};
pub use start::installed;
pub use terminal::Terminal;
pub use wine::{WINDOWS_BUILD, Wine};
