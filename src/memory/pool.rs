//! The allocator. Judging hooks makes many small, short-lived values, on which the C library's spends a quarter of
//! the time. A general one such as mimalloc is as quick, but doubles the cost of each hook's start.
#![allow(unsafe_code, reason = "an allocator hands out raw memory")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ptr;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, Ordering};

use rustix::mm::{Advice, MapFlags, ProtFlags, madvise, mmap_anonymous};

/// Only the part that is used takes memory.
const ARENA: usize = 256 << 20;
/// The arena's start is filled a stride at a time, which is cheaper than a fault for each page. The rest is huge pages.
const SMALL_PAGES: usize = 1 << 20;
const STRIDE: usize = 128 << 10;
const HUGE_PAGE: usize = 2 << 20;
/// Every block's alignment, and the step between sizes up to `FINE`. Above that, sizes double up to `LARGEST`.
const STEP: usize = 16;
const FINE: usize = 512;
const LARGEST: usize = 64 << 10;
const CLASSES: usize = FINE / STEP + (LARGEST / FINE).ilog2() as usize;

/// Null until [`open`].
static START: AtomicPtr<u8> = AtomicPtr::new(ptr::null_mut());

thread_local! {
    /// For each class, the block that this thread freed last. It holds the address of the one before.
    static FREED: [Cell<*mut u8>; CLASSES] = const { [const { Cell::new(ptr::null_mut()) }; CLASSES] };
    /// Other threads than the one that opened the arena find it full, since their freed blocks would end with them.
    static USED: Cell<usize> = const { Cell::new(ARENA) };
}

/// Cuts blocks from one arena, which is never given back. What does not fit there comes from the system.
pub struct Pool;

/// Sets the arena aside for this thread.
pub fn open() {
    static ONCE: Once = Once::new();
    let (access, flags) = (ProtFlags::READ | ProtFlags::WRITE, MapFlags::PRIVATE | MapFlags::NORESERVE);
    // SAFETY: the mapping is new, and the arena lies within it.
    ONCE.call_once(|| unsafe {
        let Ok(mapped) = mmap_anonymous(ptr::null_mut(), ARENA + HUGE_PAGE, access, flags) else { return };
        let huge = mapped.map_addr(|address| (address + SMALL_PAGES).next_multiple_of(HUGE_PAGE));
        let _ = madvise(huge, ARENA - SMALL_PAGES, Advice::LinuxHugepage);
        START.store(huge.cast::<u8>().sub(SMALL_PAGES), Ordering::Release);
        USED.set(0);
    });
}

/// The class of the blocks that hold `size` bytes, and their own size.
#[inline(always)]
fn class(size: usize) -> (usize, usize) {
    if size <= FINE {
        let class = (size - 1) / STEP;
        return (class, (class + 1) * STEP);
    }
    let rounded = size.next_power_of_two();
    (FINE / STEP - 1 + (rounded / FINE).ilog2() as usize, rounded)
}

fn is_pooled(block: *mut u8) -> bool {
    let start = START.load(Ordering::Acquire);
    !start.is_null() && block.addr().wrapping_sub(start.addr()) < ARENA
}

fn cut(size: usize) -> Option<*mut u8> {
    let (start, used) = (START.load(Ordering::Acquire), USED.get());
    USED.set(Some(used + size).filter(|end| *end <= ARENA)?);
    let filled = used.next_multiple_of(STRIDE);
    if used + size > filled && filled < SMALL_PAGES {
        // SAFETY: the stride lies in the arena, and the advice changes no byte.
        let _ = unsafe { madvise(start.add(filled).cast(), STRIDE, Advice::LinuxPopulateWrite) };
    }
    Some(start.wrapping_add(used))
}

// SAFETY: `cut` gives each stretch of the arena out once, aligned to `STEP` and with the size of its class. A block
// is then either its caller's, or on one thread's list for that class.
unsafe impl GlobalAlloc for Pool {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST || layout.align() > STEP {
            // SAFETY: the caller's promises are those that the system asks for.
            return unsafe { System.alloc(layout) };
        }
        let (class, size) = class(layout.size());
        // SAFETY: a freed block starts with the address that `dealloc` wrote.
        FREED.with(|freed| unsafe {
            let block = freed[class].get();
            if block.is_null() {
                return cut(size).unwrap_or_else(|| System.alloc(layout));
            }
            freed[class].set(block.cast::<*mut u8>().read());
            block
        })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block is the system's or the arena's, and then large and aligned enough for an address.
        unsafe {
            match is_pooled(block) {
                true => FREED.with(|freed| {
                    block.cast::<*mut u8>().write(freed[class(layout.size()).0].replace(block))
                }),
                false => System.dealloc(block, layout),
            }
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises a live block and a valid size, and the new block is another one.
        unsafe {
            if !is_pooled(block) {
                return System.realloc(block, layout, size);
            }
            if size <= LARGEST && class(size) == class(layout.size()) {
                return block;
            }
            let new = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !new.is_null() {
                ptr::copy_nonoverlapping(block, new, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            new
        }
    }

    /// The system's zeros cost nothing until they are touched, which is worth it for a large block.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that both ask for, and a block has the layout's size.
        unsafe {
            if layout.size() > LARGEST {
                return System.alloc_zeroed(layout);
            }
            let block = self.alloc(layout);
            if !block.is_null() {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_size_has_a_class_that_holds_it_and_each_class_one_size() {
        let mut sizes = [0; CLASSES];
        for size in 1..=LARGEST {
            let (class, held) = class(size);
            assert!(held >= size && held.is_multiple_of(STEP), "{size}");
            assert!([0, held].contains(&std::mem::replace(&mut sizes[class], held)), "{size}");
        }
        assert!(!sizes.contains(&0));
    }

    #[test]
    fn blocks_keep_their_bytes_while_they_grow_shrink_and_change_threads() {
        open();
        let mut blocks: Vec<Vec<u8>> = (0..2_000).map(|_| Vec::new()).collect();
        for round in 1..8 {
            let resize = |(index, block): (usize, &mut Vec<u8>)| {
                assert!(block.iter().all(|byte| *byte == index as u8), "block {index} in round {round}");
                block.resize(((index * 7_919 * round) % (LARGEST * 2)) >> (index % 9), index as u8);
                block.shrink_to_fit();
            };
            let (first, second) = blocks.split_at_mut(1_000);
            let (own, other) = if round % 2 == 0 { (first, second) } else { (second, first) };
            std::thread::scope(|scope| {
                scope.spawn(|| other.iter_mut().enumerate().for_each(resize));
                own.iter_mut().enumerate().for_each(resize);
            });
        }
        drop(blocks);
        assert!((1..2_000).all(|size| vec![0_u8; size].iter().all(|byte| *byte == 0)));
        assert!((SMALL_PAGES..ARENA).contains(&USED.get()));

        let mut past_the_end: Vec<Vec<u8>> =
            (0..=ARENA / LARGEST).map(|_| Vec::with_capacity(LARGEST)).collect();
        assert!(
            is_pooled(past_the_end[0].as_mut_ptr()) && !is_pooled(past_the_end[ARENA / LARGEST].as_mut_ptr())
        );
    }
}
