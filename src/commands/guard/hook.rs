//! Runs a guard for a host: reads the payload, and turns each failure into an answer.

use std::ffi::OsString;
use std::panic::{self, AssertUnwindSafe};

use hookwright_protocol::payload::{HookPayload, PayloadError, PayloadFields};
use hookwright_protocol::translate::Request;
use hookwright_protocol::wrapped::OnFailure;
use hookwright_run::runtime::Environment;
use hookwright_run::state::FailureKind;
use serde_json::Value;

use super::args::{OnFailureArg, StopArgs, WriteScopeArgs};
use super::stdin::read_stdin;
use crate::commands::args::clap_error_summary;
use crate::guard::{GuardError, stop, write_scope};
use crate::output;

const INTERNAL_ERROR: &str = "met an error in hookwright itself";

pub(super) fn run_stop_guard(args: &StopArgs) -> Option<Value> {
    let settings = stop::StopSettings::new(Environment::current(), args.observe, args.retries);
    let payload = HookPayload::parse(&read_stdin(), args.host, &settings.environment)
        .inspect_err(|cause| settings.log_debug(&format!("allow: {cause}")))
        .ok()?;
    catch_panic(|| stop::answer(&payload, &settings)).unwrap_or_else(|| {
        let command = "hookwright guard stop".to_owned();
        GuardError {
            kind: FailureKind::Crashed,
            command,
            reason: INTERNAL_ERROR.to_owned(),
        }
        .fail_open(&payload, &settings.environment)
    })
}

pub(super) fn run_write_scope_guard(args: WriteScopeArgs) -> Option<Value> {
    let on_failure = match args.on_failure {
        OnFailureArg::Pass => OnFailure::Pass,
        OnFailureArg::Block => OnFailure::Block,
    };
    let settings = write_scope::WriteScopeSettings {
        environment: Environment::current(),
        policy: args.policy,
        on_failure,
    };
    match HookPayload::parse(&read_stdin(), args.host, &settings.environment) {
        Err(PayloadError::OtherEvent) => None,
        Ok(payload) => {
            catch_panic(|| write_scope::answer(&payload, &settings)).unwrap_or_else(|| {
                settings.answer_on_failure(
                    FailureKind::Crashed,
                    INTERNAL_ERROR.to_owned(),
                    &payload,
                )
            })
        }
        Err(cause) => settings.answer_on_failure(
            FailureKind::Crashed,
            format!("failed: {cause}"),
            &HookPayload::empty(args.host),
        ),
    }
}

/// Says nothing to a payload that it cannot read, which leaves the later hooks as they would be without it.
pub(super) fn add_file_path() -> Option<Value> {
    let text = read_stdin();
    let fields = PayloadFields::of(&text);
    let (host, event) = (fields.sender(&|_| false), fields.event.as_deref());
    let request = Request::read(host, event, &text, &[], &Environment::current());
    request.ok()?.answer_adding_file_path()
}

pub(super) fn answer_bad_arguments(args: &[OsString], clap_error: &clap::Error) -> Option<Value> {
    let summary = clap_error_summary(clap_error);
    let words: Vec<_> = args.iter().map(|arg| arg.to_string_lossy()).collect();
    let error = GuardError {
        kind: FailureKind::BadArguments,
        command: format!("hookwright {}", words.join(" ")),
        reason: format!("is set up wrongly: {summary}"),
    };
    let environment = Environment::current();
    let payload = HookPayload::parse(&read_stdin(), None, &environment)
        .unwrap_or_else(|_| HookPayload::empty(None));
    error.fail_open(&payload, &environment)
}

/// A panic's message could quote the payload, so only its location is shown.
fn catch_panic<T>(work: impl FnOnce() -> T) -> Option<T> {
    panic::set_hook(Box::new(|panic| {
        let location = panic
            .location()
            .map(ToString::to_string)
            .unwrap_or_default();
        output::print_error(&format!("unexpected error at {location}"));
    }));
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}
