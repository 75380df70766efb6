//! The heap and the stack on which the verbs for people run.

#[cfg(target_os = "linux")]
mod pool;
mod stack;

use std::{io, thread};

pub use stack::STACK_BYTES;

#[cfg(all(target_os = "linux", not(fuzzing)))]
#[global_allocator]
static ALLOCATOR: pool::Pool = pool::Pool;

/// Runs `work` on a deep stack, and prepared for many allocations. The inner error is its panic.
pub fn with_room<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<thread::Result<T>> {
    stack::on_deep_stack(|| {
        #[cfg(target_os = "linux")]
        pool::open();
        work()
    })
}
