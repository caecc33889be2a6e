//! A deadline for this process itself: when it passes, the process prints its last words and exits.
//!
//! A thread that slept until then would take a tenth of a hook's whole time to start and stop. This has nothing to do
//! with confinement: it is in this crate because no other library may hold unsafe code.

#![expect(unsafe_code, reason = "signals and timers have no safe interface")]

use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::{Duration, Instant};
use std::{io, mem, ptr};

/// What to print on standard output, and the exit code if that fails.
pub struct LastWords {
    pub text: String,
    pub code_if_unheard: u8,
}

/// Null once either the alarm or the process has taken the turn to speak. What it points to is never freed.
static LAST_WORDS: AtomicPtr<LastWords> = AtomicPtr::new(ptr::null_mut());
static STARTED: OnceLock<Instant> = OnceLock::new();

/// Sets the alarm. Call it once, before any other thread starts.
///
/// A process that waits on a hung mount handles no signal, so on Linux it is killed at `kill_after`. Whoever started
/// it must take that for a refusal.
pub fn set(after: Duration, kill_after: Duration, words: LastWords) -> io::Result<()> {
    LAST_WORDS.store(Box::into_raw(words.into()), Ordering::SeqCst);
    // SAFETY: zeros are a valid action and set of signals, and `ring` makes only async-signal-safe calls.
    let failed = unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = ring as extern "C" fn(_) as usize;
        action.sa_flags = libc::SA_RESTART;
        libc::sigaddset(&raw mut action.sa_mask, libc::SIGALRM) != 0
            || libc::sigaction(libc::SIGALRM, &action, ptr::null_mut()) != 0
            || libc::sigprocmask(libc::SIG_UNBLOCK, &action.sa_mask, ptr::null_mut()) != 0
    };
    if failed {
        return Err(io::Error::last_os_error());
    }
    move_to(after);
    kill_at(kill_after);
    Ok(())
}

/// Moves the alarm to this long after it was first set, give or take half a second.
pub fn move_to(after: Duration) {
    let seconds = seconds_left(after, STARTED.get_or_init(Instant::now).elapsed());
    // SAFETY: it takes no pointer.
    unsafe { libc::alarm(seconds) };
}

/// The nearest whole number, so that the alarm rings well before a kill that is due a second later. Zero would cancel it.
fn seconds_left(after: Duration, passed: Duration) -> u32 {
    (after.saturating_sub(passed).as_secs_f64().round() as u32).max(1)
}

/// Changes what the alarm prints. Like [`silence`], it never returns once the alarm has rung or been silenced.
pub fn reword(words: LastWords) {
    replace(Box::into_raw(words.into()));
}

/// Makes sure that the alarm prints nothing. If it is printing already, on another thread, this never returns.
pub fn silence() {
    replace(ptr::null_mut());
}

fn replace(words: *mut LastWords) {
    let has_rung = LAST_WORDS.swap(words, Ordering::SeqCst).is_null() && STARTED.get().is_some();
    if has_rung {
        loop {
            std::thread::park();
        }
    }
}

extern "C" fn ring(_: libc::c_int) {
    // SAFETY: the pointer is null or came from a box that is never freed or changed.
    let Some(words) = (unsafe { LAST_WORDS.swap(ptr::null_mut(), Ordering::SeqCst).as_ref() }) else { return };
    let is_heard = rustix::io::write(rustix::stdio::stdout(), words.text.as_bytes()) == Ok(words.text.len());
    // SAFETY: it runs no destructor or exit handler.
    unsafe { libc::_exit(if is_heard { 0 } else { words.code_if_unheard.into() }) }
}

/// Without the timer, which a limit on pending signals can refuse, the alarm alone remains.
#[cfg(target_os = "linux")]
fn kill_at(after: Duration) {
    // SAFETY: zeros are valid for these C structures, which outlive the calls.
    unsafe {
        let (mut event, mut time, mut timer): (libc::sigevent, libc::itimerspec, libc::timer_t) = mem::zeroed();
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, libc::SIGKILL);
        time.it_value.tv_sec = after.as_secs() as _;
        if libc::timer_create(libc::CLOCK_MONOTONIC, &raw mut event, &raw mut timer) == 0 {
            libc::timer_settime(timer, 0, &time, ptr::null_mut());
        }
    }
}

#[cfg(not(target_os = "linux"))]
fn kill_at(_: Duration) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moved_alarm_is_neither_a_second_late_nor_cancelled() {
        let left = |passed| seconds_left(Duration::from_secs(28), Duration::from_millis(passed));
        assert_eq!([0, 1, 999, 9_400, 27_900, 60_000].map(left), [28, 28, 27, 19, 1, 1]);
    }
}
