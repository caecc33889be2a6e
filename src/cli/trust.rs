//! `autogate trust`: lets the current project's loosening entries count, as they now stand.

use std::io::Write;

use anyhow::Context;
use autogate::Environment;
use autogate::settings::{self, TrustRecords};
use autogate_hosts::printable;

use super::config::fail_on;
use super::places::current_folder;

#[derive(clap::Args)]
pub struct Args {
    /// Withdraw the trust in this project
    #[arg(long)]
    revoke: bool,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let project = current_folder()?;
    let folder = printable(&project.to_string_lossy());
    let mut records = TrustRecords::read(environment);
    let mut was_trusted = false;
    for file in settings::paths(environment, &project, None) {
        was_trusted |= records.revoke(&file);
    }
    let save = |records: &TrustRecords| records.write(environment).context("cannot save the trust records");

    if args.revoke {
        if !was_trusted {
            return Ok(writeln!(out, "Nothing in {folder} was trusted.")?);
        }
        save(&records)?;
        return Ok(writeln!(out, "{folder} is no longer trusted.")?);
    }

    let (distrusting, errors) = settings::load_trusting(environment, &project, None, |_, _, _| false);
    let entries = distrusting.withheld();
    entries.iter().for_each(|entry| records.grant(entry));
    if was_trusted || !entries.is_empty() {
        save(&records)?;
    }
    if entries.is_empty() {
        writeln!(out, "No settings in {folder} need trust.")?;
    }
    for file in entries.chunk_by(|a, b| a.origin == b.origin) {
        writeln!(out, "Trusted in {}:", printable(&file[0].origin.path.to_string_lossy()))?;
        for entry in file {
            writeln!(out, "  {}: {}", entry.key, printable(&entry.value))?;
        }
    }
    if !entries.is_empty() {
        writeln!(out, "New or changed entries will need trust again. `autogate trust --revoke` withdraws it.")?;
    }
    fail_on(&errors)
}
