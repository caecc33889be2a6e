//! Work shared among the processor's cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// The result of each task, in order. Threads take the next task as they become free, so a slow core holds nobody up.
pub(crate) fn map<T: Sync, R: Send>(tasks: &[T], most_threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if most_threads < 2 {
        return tasks.iter().map(work).collect();
    }
    let next = AtomicUsize::new(0);
    let take_part = || -> Vec<(usize, R)> {
        let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        numbers.map_while(|number| Some((number, work(tasks.get(number)?)))).collect()
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(most_threads);
    let mut results = thread::scope(|scope| {
        // If no thread can be started, this one does everything.
        let others: Vec<_> = (1..threads).flat_map(|_| thread::Builder::new().spawn_scoped(scope, take_part)).collect();
        let mut results = take_part();
        for other in others {
            results.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|(number, _)| *number);
    results.into_iter().map(|(_, result)| result).collect()
}
