//! Readies a process that is to do its work before Rust's runtime has started.
//!
//! Like [`alarm`](crate::alarm), it is in this crate because no library but this one may hold unsafe code.

#![expect(unsafe_code, reason = "signals and memory advice have no safe interface")]

/// What a hook uses of each. One request for all the pages costs a third of what faulting them in does.
const HEAP_BYTES: usize = 72 << 10;
const STACK_BYTES: usize = 36 << 10;
const PAGE_BYTES: usize = 4096;

/// Does what a hook needs of the runtime's set-up. False if a standard stream is closed, which the runtime would mend.
pub fn prepare() -> bool {
    let mut streams = [0, 1, 2].map(|fd| libc::pollfd { fd, events: 0, revents: 0 });
    // SAFETY: the array is as long as stated, and ignoring a signal installs no handler.
    let has_failed = unsafe {
        libc::poll(streams.as_mut_ptr(), 3, 0) < 0 || libc::signal(libc::SIGPIPE, libc::SIG_IGN) == libc::SIG_ERR
    };
    let heap = Vec::<u8>::with_capacity(HEAP_BYTES);
    populate(heap.as_ptr().addr(), HEAP_BYTES);
    populate(streams.as_ptr().addr() - STACK_BYTES, STACK_BYTES);
    !has_failed && streams.iter().all(|stream| stream.revents & libc::POLLNVAL == 0)
}

/// Kernels before 5.14 refuse, and then the pages are faulted in as usual.
fn populate(start: usize, bytes: usize) {
    let page = std::ptr::without_provenance_mut(start - start % PAGE_BYTES);
    // SAFETY: this advice changes no contents, and fails where nothing is mapped.
    unsafe { libc::madvise(page, bytes, libc::MADV_POPULATE_WRITE) };
}
