//! A stack for reading scripts, which recurses as deep as they nest.

use std::{io, thread};

/// What a thread needs that reads hooks. Only the part that is used takes memory.
pub const STACK_BYTES: usize = 512 << 20;

/// The inner error is a panic of `work`.
#[cfg(not(target_os = "linux"))]
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<thread::Result<T>> {
    thread::scope(|scope| {
        Ok(thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work)?.join())
    })
}

/// The inner error is a panic of `work`. A thread would add a tenth to the cost of `check`.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "it moves the stack pointer")]
pub fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> io::Result<thread::Result<T>> {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use rustix::mm::{MapFlags, MprotectFlags, ProtFlags, mmap_anonymous, mprotect};

    /// A whole number of pages on every processor.
    const GUARD: usize = 64 << 10;
    let (access, flags) =
        (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::STACK | MapFlags::NORESERVE);
    // SAFETY: the mapping is new, aligned to pages and never unmapped. An overflow ends in its guard, and no panic
    // unwinds out of it.
    unsafe {
        let base = mmap_anonymous(std::ptr::null_mut(), GUARD + STACK_BYTES, access, flags)?;
        mprotect(base, GUARD, MprotectFlags::empty())?;
        Ok(psm::on_stack(base.cast::<u8>().add(GUARD), STACK_BYTES, || catch_unwind(AssertUnwindSafe(work))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_holds_far_more_than_a_usual_stack_and_a_panic_stays_inside() {
        fn descend(levels: usize) -> usize {
            let frame = std::hint::black_box([1_u8; 1 << 16]);
            if levels == 0 {
                0
            } else {
                descend(levels - 1) + usize::from(std::hint::black_box(&frame)[levels])
            }
        }
        assert_eq!(on_deep_stack(|| descend(400)).unwrap().unwrap(), 400);
        assert!(on_deep_stack(|| panic!("on purpose")).unwrap().is_err());
    }
}
