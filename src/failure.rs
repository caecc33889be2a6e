//! Turning a failure of ours into a cause that a verdict can name.

use std::panic::{self, AssertUnwindSafe};

use autogate_store::Entry;

use crate::{Call, Context, Environment, Verdict};

/// Runs `work`, and gives a panic in it as its error.
pub fn catching<T>(work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        Err(format!("it panicked: {}", message.unwrap_or("no message")))
    })
}

/// Records the verdict if it can. The journal may be what failed, and the reply matters more.
pub fn journal(environment: &Environment, context: &Context, call: &Call, verdict: &Verdict) {
    let append = || environment.store()?.journal().append(Entry::new(context, call, verdict, None, 0));
    let _ = catching(|| append().map_err(|error| error.to_string()));
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_panic_becomes_a_cause() {
        assert_eq!(super::catching::<()>(|| panic!("lost")), Err("it panicked: lost".into()));
    }
}
