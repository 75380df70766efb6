//! Starts processes: in this one's place with [`exec_or_wait`], within limits with [`BoundedCommand`], or overheard with
//! [`Relay`].

mod capture;
mod exit;
mod relay;
mod runner;
mod spec;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use capture::CapturedStream;
pub use exit::{OnSignal, ProcessExit};
pub use relay::{Relay, RelayedRun};
pub use runner::{BoundedCommand, Cleanup, ProcessInput, ProcessOutput, run_with_timeout};
pub use spec::ProcessSpec;
#[cfg(windows)]
pub use system::has_console_to_itself;
pub use system::{OrphanReaper, exec_or_wait, exit_like, on_signal, spawn_detached};
