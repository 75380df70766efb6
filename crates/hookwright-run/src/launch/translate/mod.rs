//! `--written-for`: starts a hook with the payloads that it expects, and gives its answer to the host that is running.

mod session;

use std::process::ExitCode;

use hookwright_protocol::payload::{PayloadFields, with_forward_slashes};
use hookwright_protocol::translate::{self, Limit, Reply, ReplyError, Request, RequestError};
use hookwright_protocol::wrapped::{OnFailure, ParsedRunArgs};
use hookwright_protocol::{EventKind, HostName, NoticeForm};

use super::answer::{self, LaunchFailure};
use super::hook::PreparedHook;
use super::{monitor, payload};
use crate::process::{self, ProcessExit, ProcessInput, ProcessOutput, ProcessSpec};
use crate::runtime::Environment;
use crate::state::FailureKind;

/// The payload of one call of the launcher, and its translation.
pub(super) struct TranslatedEvent {
    pub fields: PayloadFields,
    host: HostName,
    bytes: Vec<u8>,
    request: Result<Request, RequestError>,
}

impl TranslatedEvent {
    /// Reads stdin, and sets the variables and the working directory that the hook expects. `None`, with nothing
    /// read, for a hook that is not to be translated.
    pub(super) fn receive(args: &ParsedRunArgs, environment: &mut Environment) -> Option<Self> {
        let written_for = args.options.written_for?;
        let (bytes, fields) = payload::read_whole();
        let host = fields.running_host(args.host, &|name| environment.var(name).is_some());
        let mut request = Request::read(
            host,
            fields.event.as_deref(),
            &String::from_utf8_lossy(&bytes),
            &args.options.only,
            environment,
        );
        if args.options.keep_native
            && let Ok(request) = &mut request
        {
            request.keep_native_fields();
        }
        if translate::is_supported(host) {
            let request = request.as_ref().ok();
            session::enter(
                written_for,
                host,
                request,
                args.options.keep_native,
                environment,
            );
        }
        Some(Self {
            fields,
            host,
            bytes,
            request,
        })
    }

    /// Whether the hook's own host would not have started it for this event.
    pub(super) fn starts_nothing(&self) -> bool {
        self.request
            .as_ref()
            .is_ok_and(|request| request.payloads.is_empty())
    }

    pub(super) fn run(
        &self,
        hook: &PreparedHook,
        process: &ProcessSpec,
    ) -> Result<ExitCode, LaunchFailure> {
        let request = match &self.request {
            Ok(request) => request,
            Err(error) => return self.run_untranslated(hook, process, *error),
        };
        let mut replies = Vec::new();
        let mut failure = None;
        for payload in &request.payloads {
            let finished = run_once(hook, process, payload.to_string().into_bytes())?;
            let is_only_call = request.payloads.len() == 1;
            let reply = match read_reply(hook, request, &finished) {
                Ok(reply) if reply.is_refusal() => reply,
                _ if is_native_refusal(hook, request, &finished) => {
                    let why = LaunchFailure {
                        kind: FailureKind::Crashed,
                        reason: ReplyError::Exited(exit_code(&finished)).to_string(),
                    };
                    let stderr = String::from_utf8_lossy(&finished.stderr.bytes);
                    let reply = Reply::refusal(&format!("The hook {}.\n{stderr}", why.reason));
                    failure = Some(why);
                    reply
                }
                Ok(_) if is_only_call && is_native_answer(hook, request, &finished) => {
                    return Ok(self.pass_on(hook, &finished, None));
                }
                Ok(reply) => reply,
                Err(why) if is_only_call && goes_on_unread(hook, &why) => {
                    return Ok(self.pass_on(hook, &finished, Some(why)));
                }
                // The hook may still refuse another file.
                Err(why) => {
                    failure = failure.or(Some(why));
                    Reply::default()
                }
            };
            answer::write_streams(b"", &finished.stderr.bytes);
            // Once the tool has run, a hook such as a formatter has work to do on every file.
            let is_decided = reply.is_refusal() && request.event.kind != EventKind::AfterTool;
            replies.push(reply);
            if is_decided {
                break;
            }
        }
        let (reply, lost) = request.combine(replies);
        if !reply.is_refusal()
            && hook.options.on_failure == OnFailure::Block
            && let Some(failure) = failure
        {
            return Err(failure);
        }
        let trouble = failure
            .or_else(|| request.untranslated.map(untranslated))
            .or_else(|| lost.first().map(|limit| self.not_expressed(limit)));
        let notice = self.note(hook, trouble);
        answer::write_streams(request.answer(reply, notice.as_deref()).as_bytes(), b"");
        Ok(ExitCode::SUCCESS)
    }

    /// Gives the hook the payload as it came, and the host the answer as it came.
    fn run_untranslated(
        &self,
        hook: &PreparedHook,
        process: &ProcessSpec,
        error: RequestError,
    ) -> Result<ExitCode, LaunchFailure> {
        let finished = run_once(hook, process, self.bytes.clone())?;
        if finished.exit == ProcessExit::TimedOut {
            return Err(monitor::timed_out(hook));
        }
        // The hook's own host needs no translation, and nor does one that reads its hooks by itself.
        if error == RequestError::UnsupportedHost {
            return Ok(self.pass_on(hook, &finished, None));
        }
        let stdout = String::from_utf8_lossy(&finished.stdout.bytes);
        if let Some(refusal) = translate::tool_refusal(self.host, &stdout) {
            self.note(hook, Some(untranslated(error)));
            return Ok(answer::print_json(&refusal));
        }
        Ok(self.pass_on(hook, &finished, Some(untranslated(error))))
    }

    /// Hands on the hook's streams and exit code, with a notice where it leaves the host's reading of them alone.
    fn pass_on(
        &self,
        hook: &PreparedHook,
        finished: &ProcessOutput,
        trouble: Option<LaunchFailure>,
    ) -> ExitCode {
        let (stdout, stderr) = (&finished.stdout.bytes, &finished.stderr.bytes);
        let notice = self.note(hook, trouble);
        if notice.is_some()
            && finished.exit == ProcessExit::Exited(0)
            && stdout.trim_ascii().is_empty()
        {
            answer::write_streams(b"", stderr);
            return answer::print_neutral(hook, &self.fields, notice);
        }
        let mut last_line = String::new();
        match notice {
            Some(notice) if self.host.spec().notice_form == NoticeForm::ProgressLine => {
                answer::print_json(&hookwright_protocol::answer::progress(&notice));
            }
            Some(notice) => last_line = format!("\n{notice}\n"),
            None => {}
        }
        answer::write_streams(stdout, &[stderr, last_line.as_bytes()].concat());
        process::exit_like(finished.exit)
    }

    /// Records what went wrong, and returns the notice if the session has not had one.
    fn note(&self, hook: &PreparedHook, trouble: Option<LaunchFailure>) -> Option<String> {
        let has_bad_arguments = !hook.argument_errors.is_empty();
        let trouble =
            trouble.or_else(|| has_bad_arguments.then(|| LaunchFailure::bad_arguments(hook)))?;
        answer::record_failure(hook, &trouble, &self.fields);
        answer::claim_session_notice(hook, &trouble, &self.fields)
    }

    fn not_expressed(&self, limit: &Limit) -> LaunchFailure {
        let host = self.host.spec().display_name;
        LaunchFailure {
            kind: FailureKind::InvalidOutput,
            reason: format!(
                "said more than could be passed on: {host} {}",
                limit.text.trim_end_matches('.')
            ),
        }
    }
}

fn run_once(
    hook: &PreparedHook,
    process: &ProcessSpec,
    mut payload: Vec<u8>,
) -> Result<ProcessOutput, LaunchFailure> {
    if hook.gets_forward_slashes() {
        payload = with_forward_slashes(&payload).unwrap_or(payload);
    }
    monitor::run_bounded(hook, process, ProcessInput::Bytes(payload))
        .map_err(|error| LaunchFailure::spawn_failed(process, &error))
}

/// Whether the hook has failed in a way that the running host would have taken for a refusal.
fn is_native_refusal(hook: &PreparedHook, request: &Request, finished: &ProcessOutput) -> bool {
    hook.options.keep_native && request.fails_closed() && exit_code(finished) != 0
}

fn is_native_answer(hook: &PreparedHook, request: &Request, finished: &ProcessOutput) -> bool {
    hook.options.keep_native
        && request.is_native_answer(&String::from_utf8_lossy(&finished.stdout.bytes))
}

/// Whether output that cannot be translated is handed to the host as it is.
fn goes_on_unread(hook: &PreparedHook, failure: &LaunchFailure) -> bool {
    failure.kind == FailureKind::InvalidOutput
        && (hook.options.keep_native || hook.options.on_failure == OnFailure::Pass)
}

/// 0 for a hook that was stopped before it had one.
fn exit_code(finished: &ProcessOutput) -> i32 {
    match finished.exit {
        ProcessExit::TimedOut => 0,
        ProcessExit::Exited(code) => code,
        ProcessExit::Signalled(signal) => 128 + signal,
    }
}

fn read_reply(
    hook: &PreparedHook,
    request: &Request,
    finished: &ProcessOutput,
) -> Result<Reply, LaunchFailure> {
    if finished.exit == ProcessExit::TimedOut {
        return Err(monitor::timed_out(hook));
    }
    if hook.options.supervise {
        monitor::check_supervised_output(finished)?;
    }
    let stdout = String::from_utf8_lossy(&finished.stdout.bytes);
    let stderr = String::from_utf8_lossy(&finished.stderr.bytes);
    Reply::read(request.event, exit_code(finished), &stdout, &stderr).map_err(|error| {
        LaunchFailure {
            kind: match error {
                ReplyError::Exited(_) => FailureKind::Crashed,
                ReplyError::NotJson => FailureKind::InvalidOutput,
            },
            reason: error.to_string(),
        }
    })
}

fn untranslated(error: RequestError) -> LaunchFailure {
    LaunchFailure {
        kind: FailureKind::InvalidOutput,
        reason: format!("was given its input untranslated, because {error}"),
    }
}
