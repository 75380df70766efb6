//! Processes on Windows: job objects, hidden consoles and handles that must not leak.
#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitCode, ExitStatus};
use std::{io, ptr};

use windows_sys::Win32::Foundation::{HANDLE, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{GetConsoleCP, GetConsoleProcessList};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_BREAKAWAY_OK,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation,
    JobObjectExtendedLimitInformation, QueryInformationJobObject, SetInformationJobObject,
    TerminateJobObject,
};
use windows_sys::Win32::System::Pipes::PeekNamedPipe;
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED};

use super::exit::{OnSignal, ProcessExit};

// The standard library does not give out the handle of a child's first thread.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: HANDLE) -> i32;
}

/// Runs `command` on this process's streams and waits for it. An error means that it did not start.
pub fn exec_or_wait(mut command: Command) -> io::Result<ProcessExit> {
    let (mut child, _tree) = ProcessTree::spawn(&mut command)?;
    Ok(child
        .wait()
        .map_or(ProcessExit::Exited(1), exit_from_status))
}

/// Ends this process with a child's code.
#[allow(clippy::exit, reason = "an ExitCode holds 8 bits, and Windows has 32")]
pub fn exit_like(exit: ProcessExit) -> ExitCode {
    match exit {
        ProcessExit::Exited(code) | ProcessExit::Signalled(code) => {
            u8::try_from(code).map_or_else(|_| std::process::exit(code), ExitCode::from)
        }
        ProcessExit::TimedOut => ExitCode::from(124),
    }
}

/// Whether no other process shares this one's console, whose window then closes when this one ends.
pub fn has_console_to_itself() -> bool {
    let mut ids = [0; 2];
    // SAFETY: the pointer and the count describe `ids`. The result is the number of processes, also where that is more.
    unsafe { GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) == 1 }
}

/// Starts a process that outlives this one, if it can.
pub fn spawn_detached(command: &mut Command) {
    keep_own_streams_private();
    let _ = command.creation_flags(window_flag()).spawn();
}

/// How much can be read without waiting. `None` once nothing more can come.
pub(super) fn unread_bytes(reader: &io::PipeReader) -> Option<usize> {
    let mut unread = 0;
    // SAFETY: the handle is open, there is no buffer, and the one pointer that is not null leads to a `u32`.
    let is_open = unsafe {
        PeekNamedPipe(
            reader.as_raw_handle(),
            ptr::null_mut(),
            0,
            ptr::null_mut(),
            &raw mut unread,
            ptr::null_mut(),
        )
    };
    (is_open != 0).then_some(unread as usize)
}

/// Nothing to arrange: a child's job dies with this process.
pub fn on_signal(_: OnSignal) {}

pub(super) fn exit_from_status(status: ExitStatus) -> ProcessExit {
    ProcessExit::Exited(status.code().unwrap_or(1))
}

pub(super) fn append_verbatim(command: &mut Command, text: &str) {
    command.raw_arg(text);
}

/// A child and all that it starts. They die if this process is killed; dropping the tree lets them live on.
pub(super) struct ProcessTree(OwnedHandle);

impl ProcessTree {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Child, ProcessTree)> {
        // SAFETY: both arguments may be null, and the result is a new handle or null.
        let job =
            unsafe { HandleOrNull::from_raw_handle(CreateJobObjectW(ptr::null(), ptr::null())) };
        let tree = ProcessTree(job.try_into().map_err(|_| io::Error::last_os_error())?);
        tree.set_limits(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);
        keep_own_streams_private();
        // Suspended, so that it starts nothing before it is in the job.
        let child = command
            .creation_flags(CREATE_SUSPENDED | window_flag())
            .spawn()?;
        // SAFETY: both handles are open for as long as `tree` and `child` live.
        unsafe {
            AssignProcessToJobObject(tree.0.as_raw_handle(), child.as_raw_handle());
            NtResumeProcess(child.as_raw_handle());
        }
        Ok((child, tree))
    }

    pub(super) fn kill(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }

    /// Kills them: Windows has no signal that asks a process to end.
    pub(super) fn terminate(&self) {
        self.kill();
    }

    pub(super) fn is_alive(&self) -> bool {
        let mut accounting = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let class = JobObjectBasicAccountingInformation;
        let size = size_of_val(&accounting) as u32;
        let job = self.0.as_raw_handle();
        let into = (&raw mut accounting).cast();
        // SAFETY: the handle is open, and the pointer and size describe the structure that this class gives.
        unsafe { QueryInformationJobObject(job, class, into, size, ptr::null_mut()) };
        accounting.ActiveProcesses > 0
    }

    /// Windows gives no cheap way to tell.
    pub(super) fn is_busy(&self) -> bool {
        false
    }

    fn set_limits(&self, flags: u32) {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
        let class = JobObjectExtendedLimitInformation;
        let size = size_of_val(&limits) as u32;
        // SAFETY: the handle is open, and the pointer and size describe the structure that this class takes.
        unsafe {
            SetInformationJobObject(
                self.0.as_raw_handle(),
                class,
                (&raw const limits).cast(),
                size,
            )
        };
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.set_limits(0);
    }
}

/// Has nothing to do: a child's job dies with this process.
pub(super) struct Watchdog;

impl Watchdog {
    pub(super) fn start() -> Watchdog {
        Watchdog
    }

    pub(super) fn watch(&mut self, _: &ProcessTree) {}
}

/// Has nothing to do: a child's job holds all that it leaves behind.
pub struct OrphanReaper;

impl OrphanReaper {
    pub fn start() -> OrphanReaper {
        OrphanReaper
    }

    pub fn kill_orphans(self) -> usize {
        0
    }
}

/// A child shares its parent's console. Only a parent without one would make a window flash.
fn window_flag() -> u32 {
    // SAFETY: takes no arguments.
    let has_console = unsafe { GetConsoleCP() } != 0;
    if has_console { 0 } else { CREATE_NO_WINDOW }
}

/// A child inherits every inheritable handle, and a background child would then hold the host's pipes open.
fn keep_own_streams_private() {
    for stream in [
        io::stdin().as_raw_handle(),
        io::stdout().as_raw_handle(),
        io::stderr().as_raw_handle(),
    ] {
        // SAFETY: the call only fails on a handle that is not open.
        unsafe { SetHandleInformation(stream, HANDLE_FLAG_INHERIT, 0) };
    }
}
