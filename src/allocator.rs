//! The binary's allocator: the system's, but a refusal ends the program with a message and not an abort.
//!
//! This is the last resort. Budgets and the watching thread stop the work earlier, and keep its results.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

pub struct ExitWhenRefused;

const MESSAGE: &str = "error: the system refuses more memory
 = help: take a smaller network, or raise the limit on the process (`ulimit -v`, `ulimit -d`)
";

/// The exit status of work that was given up at a limit.
const UNDECIDED: i32 = 3;

#[inline]
fn granted(block: *mut u8) -> *mut u8 {
    if block.is_null() { give_up() } else { block }
}

#[cold]
fn give_up() -> ! {
    // Standard error has no buffer, so this allocates nothing.
    let _ = std::io::stderr().write_all(MESSAGE.as_bytes());
    std::process::exit(UNDECIDED)
}

// SAFETY: every call goes to `System` with the caller's own arguments, and nothing unwinds.
unsafe impl GlobalAlloc for ExitWhenRefused {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) })
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) })
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) })
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}
