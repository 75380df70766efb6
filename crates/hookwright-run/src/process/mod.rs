//! Starts processes: in this one's place with [`exec_or_wait`], or within limits with [`BoundedCommand`].

mod capture;
mod exit;
mod runner;
mod spec;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use capture::CapturedStream;
pub use exit::{OnSignal, ProcessExit};
pub use runner::{BoundedCommand, Cleanup, ProcessInput, ProcessOutput, run_with_timeout};
pub use spec::ProcessSpec;
#[cfg(windows)]
pub use system::has_console_to_itself;
pub use system::{OrphanReaper, exec_or_wait, exit_like, on_signal};
