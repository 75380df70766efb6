//! The JSON that declares hooks, in the shape that the hosts share.

use serde_json::{Value, json};

/// `{"hooks": {EVENT: [{"hooks": [...]}]}}` with one shell-form handler per command.
pub fn hooks(event: &str, commands: &[&str]) -> Value {
    handlers(
        event,
        commands.iter().map(|command| json!({"command": command})),
    )
}

/// The same with whole handlers, such as `{"command": "node", "args": ["x.js"]}`. `type` may be left out.
pub fn handlers(event: &str, handlers: impl IntoIterator<Item = Value>) -> Value {
    let typed = |handler: Value| {
        let mut typed = json!({"type": "command"});
        for (key, value) in handler.as_object().expect("a handler is an object") {
            typed[key] = value.clone();
        }
        typed
    };
    json!({"hooks": {event: [{"hooks": handlers.into_iter().map(typed).collect::<Vec<_>>()}]}})
}
