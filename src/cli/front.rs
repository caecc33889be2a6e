//! What the front ends other than the hook share: their flags, and reading lines of JSON.

use std::io::{self, BufRead, ErrorKind, Read};
use std::path::PathBuf;

use autogate::{Environment, Gate, Mode, Options};

const MAX_LINE_MIB: usize = 64;

#[derive(clap::Args)]
pub struct GateArgs {
    /// Judge in this mode
    #[arg(long, value_name = "MODE")]
    mode: Option<Mode>,
    /// Read this settings file too
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
}

impl GateArgs {
    pub fn options(self) -> Options {
        Options { mode: self.mode, settings: self.settings, ..Options::default() }
    }

    pub fn standalone_gate(self, environment: Environment) -> Gate {
        Gate::new(environment, Options { standalone: true, ..self.options() })
    }
}

/// A runtime on the calling thread, whose stack is deep enough for the shell parser.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be cancelled, so it is not waited for.
    runtime.shutdown_background();
    result
}

/// The lines that are not blank. One that is too long or not text is an [`ErrorKind::InvalidData`], and more may follow.
pub fn lines(mut reader: impl BufRead) -> impl Iterator<Item = io::Result<String>> {
    std::iter::from_fn(move || line(&mut reader).transpose()).filter(|line| !line.as_ref().is_ok_and(String::is_empty))
}

fn line(reader: &mut impl BufRead) -> io::Result<Option<String>> {
    let (limit, mut bytes) = (MAX_LINE_MIB << 20, Vec::new());
    let invalid = |cause: String| io::Error::new(ErrorKind::InvalidData, cause);
    match reader.take(limit as u64 + 1).read_until(b'\n', &mut bytes)? {
        0 => return Ok(None),
        length if length > limit && !bytes.ends_with(b"\n") => {
            reader.skip_until(b'\n')?;
            return Err(invalid(format!("the line is over {MAX_LINE_MIB} MiB")));
        }
        _ => {}
    }
    let text = str::from_utf8(&bytes).map_err(|error| invalid(format!("the line is not UTF-8: {error}")))?;
    Ok(Some(text.trim_start_matches('\u{feff}').trim().into()))
}
