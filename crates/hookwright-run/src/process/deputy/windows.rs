//! On Windows, a child that stands in for this process, and dies if this one is killed.

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Child, Command};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::capture::small_thread;
use super::exit::ProcessExit;
pub use super::system::spawn_detached;
pub(super) use super::system::unread_bytes;
use super::system::{ProcessTree, exit_from_status};

pub(super) struct Deputy {
    child: Child,
    _tree: ProcessTree,
}

impl Deputy {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        let (child, _tree) = ProcessTree::spawn(command)?;
        Ok(Self { child, _tree })
    }

    /// Calls `on_tick` after each `tick` for which it runs.
    pub(super) fn wait(mut self, tick: Duration, on_tick: &dyn Fn()) -> ProcessExit {
        let (running, ended) = mpsc::channel::<()>();
        let child = &mut self.child;
        thread::scope(|scope| {
            let waiter = small_thread().spawn_scoped(scope, move || {
                let _ = child.wait();
                drop(running);
            });
            while waiter.is_ok() && ended.recv_timeout(tick) == Err(RecvTimeoutError::Timeout) {
                on_tick();
            }
        });
        let status = self.child.wait();
        status.map_or(ProcessExit::Exited(1), exit_from_status)
    }
}

pub(super) fn channel_like<T>(_own: &T) -> io::Result<(PipeReader, PipeWriter)> {
    io::pipe()
}
