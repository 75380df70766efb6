//! The output of `trace`.

mod chrome;
mod json;
mod switched;
mod timeline;

pub use chrome::chrome;
pub use json::{json, json_lines, saved_json, switched_json};
pub use switched::{approval_question, saved_text, switch_sentence, switched_text};
pub use timeline::{event_text, text};
