//! The global allocator: the system's, with a count of bytes that can be switched on.
//!
//! Switched off, it costs every contender one read of a flag that nothing writes.

#![expect(unsafe_code, reason = "`GlobalAlloc` is an unsafe trait")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static COUNTING: AtomicBool = AtomicBool::new(false);
static HELD_BYTES: AtomicIsize = AtomicIsize::new(0);
static PEAK_BYTES: AtomicIsize = AtomicIsize::new(0);

/// The most bytes that `work` had allocated and not freed at any one time.
pub fn count_peak_bytes(work: impl FnOnce()) -> isize {
    count_held_bytes(work);
    PEAK_BYTES.load(Relaxed)
}

/// Returns what `build` made, and the bytes that it allocated and did not free.
pub fn count_held_bytes<T>(build: impl FnOnce() -> T) -> (T, isize) {
    HELD_BYTES.store(0, Relaxed);
    PEAK_BYTES.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    let built = build();
    COUNTING.store(false, Relaxed);
    (built, HELD_BYTES.load(Relaxed))
}

#[inline]
fn count(freed_bytes: usize, allocated_bytes: usize) {
    if COUNTING.load(Relaxed) {
        let change = allocated_bytes.cast_signed() - freed_bytes.cast_signed();
        PEAK_BYTES.fetch_max(HELD_BYTES.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

struct Counting;

// SAFETY: each method hands its arguments to `System`, whose contract is the same, and returns its
// result. Counting neither allocates nor unwinds.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        count(layout.size(), new_size);
        unsafe { System.realloc(block, layout, new_size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        unsafe { System.dealloc(block, layout) }
    }
}
