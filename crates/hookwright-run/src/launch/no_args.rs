//! What a launcher says when a host starts it with no arguments, as one does that drops an entry's `args`.
//!
//! The hook behind it may be a guard, so this must never look like a hook that had no objection.

use std::process::ExitCode;

use hookwright_protocol::{EventKind, NoticeForm, answer};

use super::answer::{print_json, write_streams};
use super::payload::PendingPayload;
use crate::runtime::Environment;

const NO_ARGS_MESSAGE: &str = "hookwright was started without arguments, so the hook behind it did not run. \
    If a hook did that, its host is too old to pass `args`: update it, or run `hookwright restore` in a terminal.";

pub fn report_missing_args() -> ExitCode {
    let fields = PendingPayload::read_fields_from_stdin();
    let environment = Environment::current();
    let host = fields.sender(&|name| environment.var(name).is_some());
    if host.spec().notice_form == NoticeForm::SystemMessage {
        return print_json(&answer::notice(NO_ARGS_MESSAGE));
    }
    let reason = format!(
        "hookwright was started without arguments, so the hook behind it did not run: {} drops a hook's `args`. \
         Run `hookwright patch` in this project. If the hook is a plugin's, update or disable the plugin.",
        host.spec().display_name
    );
    // These hosts show no ordinary notice, but they do show why a tool call was refused.
    if matches!(
        fields.event_kind(),
        EventKind::BeforeTool | EventKind::Permission
    ) && let Some(refusal) = answer::refusal(Some(host), fields.event.as_deref(), &reason)
    {
        return print_json(&refusal);
    }
    write_streams(b"", format!("{reason}\n").as_bytes());
    ExitCode::from(host.spec().warning_exit_code)
}
