//! Starts processes: handed over to, or bounded in time and output.

mod bounded;
mod capture;
mod contained;
#[cfg(unix)]
mod polling;
mod spec;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use bounded::{BoundedCommand, ProcessExit, ProcessInput, ProcessOutput};
pub use capture::CapturedStream;
pub use contained::{ContainedRun, ContainmentLimits};
#[cfg(unix)]
pub use polling::run_with_timeout;
pub use spec::ProcessSpec;
pub use system::{OrphanReaper, exec_or_wait, exit_like, on_signal};

/// What a request to end this process (Ctrl-C, `SIGTERM`) does while a bounded child runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum OnSignal {
    /// The child gets the signal and decides.
    Forward,
    /// The children are ended, and then this process.
    EndAll,
}

/// Runs a process that reads nothing, and keeps the first `cap` bytes of each stream.
#[cfg(windows)]
pub fn run_with_timeout(
    command: std::process::Command,
    limit: std::time::Duration,
    cap: usize,
) -> std::io::Result<ProcessOutput> {
    BoundedCommand::new(command)
        .time_limit(Some(limit))
        .output_cap(cap)
        .run()
}
