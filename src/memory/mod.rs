//! The heap and the stack on which the verbs for people run.

#[cfg(target_os = "linux")]
mod pool;
mod stack;

pub use stack::{STACK_BYTES, on_deep_stack};

#[cfg(all(target_os = "linux", not(fuzzing)))]
#[global_allocator]
static ALLOCATOR: pool::Pool = pool::Pool;

/// Prepares for many allocations. The verbs that hosts start make too few to gain from it.
pub fn expect_work() {
    #[cfg(target_os = "linux")]
    pool::open();
}
