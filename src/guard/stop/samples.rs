//! The messages on which `--self-test` tries the detector.

use hookwright_core::hosts::stop_guard;
use hookwright_protocol::keys;

/// A message, what it is, and whether it is a leak.
pub struct Sample {
    pub label: &'static str,
    pub text: String,
    pub is_leak: bool,
}

pub fn samples() -> [Sample; 7] {
    let element = |name: &str, label: &str, inside: &str| {
        format!("<{name} name=\"{label}\">{inside}</{name}>")
    };
    let call = element(
        "invoke",
        stop_guard::HOST.spec().tools.shell,
        &format!(
            "\n{}\n",
            element("parameter", keys::payload::COMMAND, "make test")
        ),
    );
    let cut = call.split(" test").next().unwrap_or_default();
    let sample = |label, is_leak, text| Sample {
        label,
        text,
        is_leak,
    };
    [
        sample(
            "a call after a stray word",
            true,
            format!("Testing.\n\ncount\n{call}"),
        ),
        sample("a bare call", true, format!("Testing.\n{call}")),
        sample(
            "a call that is cut off",
            true,
            format!("Testing.\n\ncourt\n{cut}"),
        ),
        sample("an ordinary answer", false, "The tests pass.".to_owned()),
        sample(
            "a call in a code block",
            false,
            format!("It wrote:\n\n~~~\ncount\n{call}\n~~~"),
        ),
        sample(
            "a quoted call",
            false,
            format!("You saw:\n\n> {}", call.replace('\n', "\n> ")),
        ),
        sample(
            "a call that is then explained",
            false,
            format!("{call}\n\nText like this never runs."),
        ),
    ]
}
