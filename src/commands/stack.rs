//! The thread on which a verb does its work.

use std::thread;

use hookwright_syntax::shell::STACK_BYTES;

/// Runs `work` on a thread whose stack holds the deepest script that is read. A panic becomes an error.
pub fn on_large_stack<T: Send>(
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> anyhow::Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, work)?;
        worker
            .join()
            .unwrap_or_else(|_| Err(anyhow::anyhow!("an error in hookwright itself")))
    })
}
