//! One line that says how far a long job has come. Only a terminal ever sees it.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use autogate::Environment;

/// A job that ends sooner shows nothing.
const QUIET_START: Duration = Duration::from_millis(500);
const INTERVAL: Duration = Duration::from_millis(100);
const BAR_COLUMNS: usize = 16;
const ERASE_LINE: &str = "\r\x1b[K";

/// The line is erased on drop.
pub struct Progress {
    label: &'static str,
    steps: usize,
    done: usize,
    /// `None` without a terminal.
    next_drawing: Option<Instant>,
    is_shown: bool,
}

impl Progress {
    pub fn new(label: &'static str, steps: usize, environment: &Environment) -> Self {
        let is_watched = io::stderr().is_terminal() && environment.var("TERM") != Some("dumb");
        let next_drawing = is_watched.then(|| Instant::now() + QUIET_START);
        Progress { label, steps, done: 0, next_drawing, is_shown: false }
    }

    pub fn step(&mut self) {
        self.done += 1;
        self.within_step(0, 1);
    }

    /// Says that the present step has come through `done` of its `parts`.
    pub fn within_step(&mut self, done: usize, parts: usize) {
        let Some(due) = self.next_drawing.as_mut().filter(|due| Instant::now() >= **due) else { return };
        *due = Instant::now() + INTERVAL;
        let percent = ((100 * self.done + 100 * done / parts.max(1)) / self.steps.max(1)).min(100);
        let bar = "█".repeat(BAR_COLUMNS * percent / 100);
        show(&format!("{ERASE_LINE}{} {bar:░<BAR_COLUMNS$} {percent}%", self.label));
        self.is_shown = true;
    }

    /// Makes way for other output.
    pub fn erase(&mut self) {
        if std::mem::take(&mut self.is_shown) {
            show(ERASE_LINE);
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.erase();
    }
}

fn show(text: &str) {
    // A terminal that has gone is no reason to stop the job.
    let _ = io::stderr().write_all(text.as_bytes());
}
