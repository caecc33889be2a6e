//! `autogate stats`: how the verdicts are spread.

mod table;
pub mod tally;

use std::collections::BTreeMap;
use std::io::Write;

use anyhow::Context as _;
use autogate::Environment;
use serde::Serialize;

use self::tally::{Counts, DAY, HOUR, Tally, ranked};
use super::journal::{self, Filter};
use super::style::{Style, home_relative, timestamp};

/// A journal with no more busy hours than this is shown by the hour.
const MAX_ROWS: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    /// Print every count as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    filter: Filter,
}

#[derive(Serialize)]
struct Json<'a> {
    total: u64,
    #[serde(flatten)]
    all: Counts,
    by_day: BTreeMap<String, Counts>,
    by_hour: BTreeMap<String, Counts>,
    by_project: &'a BTreeMap<String, Counts>,
    by_agent: &'a BTreeMap<String, Counts>,
    by_hazard: &'a BTreeMap<String, Counts>,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let tally = Tally::of_journal(&journal::reader(environment)?, |entry| args.filter.keeps(entry));
    let tally = tally.context("cannot read the journal")?;
    let days = tally.by_period(DAY).into_iter().map(|(start, counts)| (timestamp(start)[..10].to_owned(), counts));
    if args.json {
        let Tally { all, by_hour, by_project, by_agent, by_hazard } = &tally;
        let by_hour = by_hour.iter().map(|(start, counts)| (timestamp(*start), *counts)).collect();
        let json =
            Json { total: all.total(), all: *all, by_day: days.collect(), by_hour, by_project, by_agent, by_hazard };
        return Ok(writeln!(out, "{}", serde_json::to_string(&json)?)?);
    }
    if tally.all.total() == 0 {
        return Ok(writeln!(out, "{}", args.filter.nothing_found())?);
    }

    let hour = |(start, counts)| (timestamp(start)[..16].replace('T', " "), counts);
    let by_time = if tally.by_hour.len() <= MAX_ROWS {
        ("Hour (UTC)", tally.by_period(HOUR).into_iter().rev().map(hour).collect())
    } else {
        ("Day (UTC)", days.rev().collect())
    };
    let named = |groups| ranked(groups).into_iter().map(|(name, it)| (home_relative(name, environment), it)).collect();
    let tables = [
        by_time,
        ("Project", named(&tally.by_project)),
        ("Agent", named(&tally.by_agent)),
        ("Hazard", named(&tally.by_hazard)),
    ];
    Ok(out.write_all(table::page(tally.all, &tables, Style::of_stdout(environment)).as_bytes())?)
}
