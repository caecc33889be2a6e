//! `generate`: completions and manual pages from the command definitions, and the settings' schema.

mod schema;

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::Context as _;
use clap::CommandFactory;
use clap_complete::Shell;

#[derive(clap::Subcommand)]
pub enum Args {
    /// Print a shell's completion script
    Completions {
        /// The shell to complete in
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write a manual page for each command
    Man {
        /// The folder to write into, which is made if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Print the JSON Schema of a settings file
    Schema,
}

pub fn run(args: &Args, out: &mut impl Write) -> anyhow::Result<()> {
    let mut command = super::Command::command();
    match args {
        Args::Completions { shell } => {
            // The generator panics if it cannot write, as to a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(*shell, &mut command, env!("CARGO_BIN_NAME"), &mut script);
            Ok(out.write_all(&script)?)
        }
        Args::Man { folder } => fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(command, folder))
            .with_context(|| format!("cannot write the pages into {}", folder.display())),
        Args::Schema => Ok(writeln!(out, "{:#}", schema::of_settings())?),
    }
}
