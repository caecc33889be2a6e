//! Measures a built `autogate` from the outside, as whole processes. No judged call is ever run.
//!
//! `docs/comparison.md` gives the method.

mod compare;
mod contenders;
mod recorded;
mod scale;
mod session;

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context as _;
use clap::{Parser, Subcommand};

#[derive(Parser)]
struct Arguments {
    /// The binary to measure
    #[arg(long, global = true, default_value = "target/release/autogate")]
    autogate: PathBuf,
    /// Holds the peers and the throw-away homes. Keep it out of the system's temporary folder, which gates trust
    #[arg(long, global = true, default_value = "target/peers")]
    folder: PathBuf,
    #[command(subcommand)]
    job: Job,
}

#[derive(Subcommand)]
enum Job {
    /// Install the other gates, and compare misses, needless stops, time and memory
    Compare(compare::Arguments),
    /// Time each kind of work at its usual size and at ten times that
    Scale,
}

fn main() -> anyhow::Result<()> {
    let Arguments { autogate, folder, job } = Arguments::parse();
    let autogate = autogate.canonicalize().with_context(|| format!("cannot find {}", autogate.display()))?;
    fs::create_dir_all(&folder)?;
    let folder = folder.canonicalize()?;
    // It fails only if it was called before.
    let _ = tempfile::env::override_temp_dir(&folder);
    match job {
        Job::Compare(arguments) => compare::run(&arguments, &autogate, &folder),
        Job::Scale => scale::run(&autogate),
    }
}

/// In milliseconds.
fn percentile(times: &[Duration], percent: usize) -> f64 {
    let mut times = times.to_vec();
    times.sort_unstable();
    times.get(times.len() * percent / 100).map_or(f64::NAN, |time| time.as_secs_f64() * 1e3)
}
