//! The command line: one file for each command.

mod acp;
mod auto_mode;
mod check;
mod config;
mod doctor;
mod eval;
mod export;
mod front;
mod generate;
pub mod hook;
mod install;
mod journal;
mod lists;
mod mcp;
mod mode;
mod places;
mod replay;
mod report;
mod review_tally;
mod run;
mod sandbox;
mod serve;
mod stats;
mod statusline;
mod style;
mod suggest;
mod trust;
mod underline;
mod undo;
mod watch;

use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use autogate::Environment;
use autogate_hosts::printable;
use clap::Parser;

/// Auto mode for every coding agent.
#[derive(Parser)]
#[command(name = "autogate", version)]
enum Command {
    /// Judge one shell command and explain the verdict, without running it
    Check(check::Args),
    /// Judge the calls in past sessions, changing nothing
    Replay(replay::Args),
    /// Judge a shell command, ask if need be, and run it
    Run(run::Args),
    /// Run a command confined to the current folder, with only listed hosts in reach
    Sandbox(sandbox::Args),
    /// Put the gate's hooks into your agents
    Install(install::Args),
    /// Take the gate's hooks out of your agents
    Uninstall(install::Args),
    /// Prove that the hooks are in place and stop a dangerous call
    Doctor(install::Args),
    /// Show past verdicts
    Log(journal::LogArgs),
    /// Watch verdicts live, switch modes, approve retries and restore snapshots
    Watch(watch::Args),
    /// Print the mode and counts in one line, for an agent's status bar
    Statusline(statusline::Args),
    /// Count verdicts by time, project, agent and hazard
    Stats(stats::Args),
    /// Propose narrow rules for what you keep approving, and flag rules that do nothing
    Suggest(suggest::Args),
    /// Write one self-contained HTML page from the journal or a replay
    Report(report::Args),
    /// Send the journal to an OpenTelemetry collector
    Export(export::Args),
    /// Let one stopped call through, once
    Approve(journal::ApproveArgs),
    /// Bring back files and commits that a call destroyed
    Undo(undo::Args),
    /// Print or set the gate's mode
    Mode(mode::Args),
    /// Show or change settings
    #[command(subcommand)]
    Config(config::Args),
    /// Show, check or reset the lists that steer auto mode
    #[command(subcommand)]
    AutoMode(auto_mode::Args),
    /// Score the gate on labelled cases
    Eval(eval::Args),
    /// Let this project's allow rules and other loosening settings count
    Trust(trust::Args),
    /// Erase the journal, the snapshots and all other stored state
    Purge,
    /// Stand between an editor and an ACP agent, and answer its permission requests
    Acp(acp::Args),
    /// Serve a permission-prompt tool and a gated shell over MCP
    Mcp(mcp::Args),
    /// Judge events from your own program, as lines of JSON
    Serve(serve::Args),
    /// Write shell completions, manual pages or the JSON Schema of the settings
    #[command(subcommand)]
    Generate(generate::Args),
    /// Answer one event from an agent, read from standard input
    Hook(hook::Args),
}

pub fn main() -> ExitCode {
    let environment = Environment::of_process();
    match hook::Args::of_process() {
        Some(args) => hook::run(&args, environment),
        None => run_command_line(environment),
    }
}

/// Never inlined, since a hook would fault in every page of its large stack frame.
#[inline(never)]
fn run_command_line(environment: Environment) -> ExitCode {
    run(Command::parse(), environment).unwrap_or_else(|error| {
        if is_closed_pipe(&error) {
            return ExitCode::SUCCESS;
        }
        warn(&format!("{error:#}"));
        ExitCode::FAILURE
    })
}

fn run(command: Command, environment: Environment) -> anyhow::Result<ExitCode> {
    let out = &mut io::stdout();
    match command {
        Command::Hook(args) => hook::run(&args, environment),
        Command::Check(args) => return check::run(args, environment, out),
        Command::Doctor(args) => return doctor::run(&args, &environment, out),
        Command::Sandbox(args) => sandbox::run(args, &environment),
        Command::Run(args) => return run::run(args, environment),
        Command::Acp(args) => acp::run(args, environment, out)?.exit(),
        Command::Mcp(args) => mcp::run(args, environment)?,
        Command::Serve(args) => serve::run(args, &environment, out)?,
        Command::Replay(args) => replay::run(&args, &environment, out)?,
        Command::Install(args) => install::install(&args, &environment, out)?,
        Command::Uninstall(args) => install::uninstall(&args, &environment, out)?,
        Command::Log(args) => journal::log(&args, &environment, out)?,
        Command::Watch(args) => watch::run(&args, &environment, out)?,
        Command::Statusline(args) => statusline::run(&args, &environment, out)?,
        Command::Stats(args) => stats::run(&args, &environment, out)?,
        Command::Suggest(args) => suggest::run(&args, &environment, out)?,
        Command::Report(args) => report::run(&args, &environment, out)?,
        Command::Export(args) => export::run(&args, &environment, out)?,
        Command::Generate(args) => generate::run(&args, out)?,
        Command::Approve(args) => journal::approve(&args, &environment, out)?,
        Command::Undo(args) => undo::run(&args, &environment, out)?,
        Command::Mode(args) => mode::run(&args, &environment, out)?,
        Command::Config(args) => config::run(&args, &environment, out)?,
        Command::AutoMode(args) => auto_mode::run(&args, &environment, out)?,
        Command::Eval(args) => eval::run(&args, &environment, out)?,
        Command::Trust(args) => trust::run(&args, &environment, out)?,
        Command::Purge => journal::purge(&environment, out)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

/// Prints a report whose exit code must outlive a reader that stops early.
fn print_report(out: &mut impl Write, report: &str) -> io::Result<()> {
    match out.write_all(report.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

fn warn(message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "autogate: {}", printable(message));
}
