//! Starts processes: handed over to, or bounded in time and output.

mod bounded;
#[cfg(unix)]
mod brief;
mod capture;
mod contained;
mod start;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use bounded::{Bounded, Ending, Finished, Input};
#[cfg(unix)]
pub use brief::run_briefly;
pub use capture::Captured;
pub use contained::{Contained, Containment};
pub use start::Start;
pub use system::{Orphanage, exit_like, hand_over, on_signal};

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
pub fn run_briefly(
    command: std::process::Command,
    limit: std::time::Duration,
    cap: usize,
) -> std::io::Result<Finished> {
    Bounded::new(command)
        .time_limit(Some(limit))
        .output_cap(cap)
        .run()
}
