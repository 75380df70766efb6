//! Tells a failure that a shortage on the machine caused from one that the program itself did.

use std::io;

use crate::process::{ProcessExit, ProcessOutput};

/// What shells, loaders and runtimes print when they run out of something, in lower case.
const SHORTAGE_MESSAGES: [&str; 19] = [
    "resource temporarily unavailable",
    "cannot fork",
    "can't fork",
    "fork: ",
    "fork failed",
    "cannot allocate",
    "failed to allocate",
    "allocation failed",
    "out of memory",
    "memoryerror",
    "failed to map segment",
    "too many open files",
    "error 24",
    "pipe call failed",
    "pthread_create",
    "uv_thread_create",
    "start new thread",
    "no space left",
    "text file busy",
];
/// HUP, INT, KILL, TERM and XCPU come from outside: a user, the host, a limit, or the kernel when memory runs out.
const EXTERNAL_SIGNALS: [i32; 5] = [1, 2, 9, 15, 24];
/// Windows' statuses for no memory, a full paging file, a library that could not be set up, and Ctrl-C.
const WINDOWS_STATUSES: [u32; 4] = [0xc000_0017, 0xc000_012d, 0xc000_0142, 0xc000_013a];

/// Whether the system refused a process, a thread or a pipe for a reason that passes.
pub fn is_resource_shortage(error: &io::Error) -> bool {
    use io::ErrorKind::{ExecutableFileBusy, Interrupted, OutOfMemory, WouldBlock};
    let codes: &[i32] = cfg_select! {
        // ENFILE and EMFILE.
        unix => { &[23, 24] }
        // Too many open files, a sharing violation, no more threads, no system resources, and two quotas.
        _ => { &[4, 32, 164, 1450, 1455, 1816] }
    };
    matches!(
        error.kind(),
        WouldBlock | OutOfMemory | Interrupted | ExecutableFileBusy
    ) || error
        .raw_os_error()
        .is_some_and(|code| codes.contains(&code))
}

/// Whether a process that failed may have done so through no fault of its own.
pub(super) fn may_be_resource_shortage(output: &ProcessOutput) -> bool {
    let was_stopped = match output.exit {
        ProcessExit::Signalled(signal) => EXTERNAL_SIGNALS.contains(&signal),
        // A wrapper script passes on 128 and the signal that ended its child.
        ProcessExit::Exited(code) => {
            EXTERNAL_SIGNALS.iter().any(|signal| code == 128 + signal)
                || WINDOWS_STATUSES.contains(&(code as u32))
        }
        ProcessExit::TimedOut => output.was_busy,
    };
    let stderr = String::from_utf8_lossy(&output.stderr.bytes).to_lowercase();
    was_stopped
        || SHORTAGE_MESSAGES
            .iter()
            .any(|message| stderr.contains(message))
        || has_tight_limits()
}

/// A child inherits these limits, and under them it can crash in any way at all.
fn has_tight_limits() -> bool {
    cfg_select! {
        unix => {{
            use rustix::process::{Resource, getrlimit};
            let enough = [(Resource::As, 1 << 28), (Resource::Data, 1 << 28), (Resource::Nofile, 32), (Resource::Nproc, 32)];
            enough.into_iter().any(|(resource, enough)| getrlimit(resource).current.is_some_and(|limit| limit < enough))
        }}
        _ => { false }
    }
}
