//! `run`: a shell for agents without hooks. It judges one command, asks on the terminal if need be, and runs it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::process::{ExitCode, ExitStatus};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Context as _;
use autogate::{Call, Context, Decision, Environment, Event, Outcome, Verdict};
use autogate_hosts::{printable, stop_message};
use autogate_sandbox::Status;
use rustix::process::{Pid, Signal, kill_process};
use tokio::signal::unix::{SignalKind, signal};

use super::front::{GateArgs, block_on};
use super::places::current_folder;

/// What a shell exits with when it may not run a command.
const REFUSED: u8 = 126;
const SECONDS_A_DAY: u64 = 24 * 60 * 60;

#[derive(clap::Args)]
#[command(after_help = "Exit code: the command's own, or 126 if it was refused.")]
pub struct Args {
    /// The shell command, quoted as one argument
    #[arg(short, value_name = "COMMAND", allow_hyphen_values = true)]
    command: String,
    /// Commands of one session share a memory [default: one session for each folder and day]
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: Args, environment: Environment) -> anyhow::Result<ExitCode> {
    let is_ci = matches!(environment.var("CI"), Some("true" | "1"));
    let terminal = File::options().read(true).write(true).open("/dev/tty").ok().filter(|_| !is_ci);
    let (folder, day) = (current_folder()?, SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs() / SECONDS_A_DAY);
    let session = args.session.unwrap_or_else(|| format!("{day} {}", folder.display()));
    let context = Context { attended: terminal.is_some(), ..Context::new("run", &session, folder) };
    let id = Some(autogate_store::fresh_id());
    let mut gate = args.gate.standalone_gate(environment);

    let verdict = gate.judge(&context, Call { id: id.clone(), ..Call::shell(&args.command) });
    let may_run = match (verdict.decision, terminal) {
        (Decision::Allow, _) => true,
        (Decision::Ask, Some(terminal)) => ask(&terminal, &args.command, &verdict).unwrap_or(false),
        _ => false,
    };
    if !may_run {
        let _ = gate.handle(&context, &Event::Finished { id, outcome: Outcome::Refused });
        // With standard error closed, the exit code still tells.
        let _ = writeln!(io::stderr(), "{}", refusal(verdict));
        return Ok(ExitCode::from(REFUSED));
    }
    let rewritten = verdict.rewritten_command();
    let status = block_on(shell(rewritten.unwrap_or(&args.command)))?;
    // The output is not seen, but the gate has to know whether the command did what it set out to do.
    let output = if status.success() { String::new() } else { format!("Exit code {}", status.code().unwrap_or(1)) };
    let _ = gate.handle(&context, &Event::Finished { id, outcome: Outcome::Ran { output } });
    Status::from(status).exit()
}

fn ask(mut terminal: &File, command: &str, verdict: &Verdict) -> io::Result<bool> {
    write!(terminal, "{}\n    {}\nRun it? [y/N] ", stop_message(verdict), printable(command))?;
    let mut answer = String::new();
    BufReader::new(terminal).read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}

/// The gate hears no chat here, so an approval has to come by command.
pub fn refusal(mut verdict: Verdict) -> String {
    let id = std::mem::take(&mut verdict.id);
    let message = stop_message(&verdict);
    if !verdict.is_approvable() || id.is_empty() {
        return message;
    }
    format!("{message}\nThe user can run `autogate approve {id}` to let this exact call through once.")
}

/// Passes on the signals that ask a process to end. The terminal sends its own to the command too.
async fn shell(command: &str) -> anyhow::Result<ExitStatus> {
    let (mut terminate, mut hang_up) = (signal(SignalKind::terminate())?, signal(SignalKind::hangup())?);
    let _left_to_the_command = (signal(SignalKind::interrupt())?, signal(SignalKind::quit())?);
    let mut child =
        tokio::process::Command::new("bash").args(["-c", "--", command]).spawn().context("cannot run bash")?;
    let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).context("bash has no process id")?;
    loop {
        let received = tokio::select! {
            status = child.wait() => return Ok(status?),
            _ = terminate.recv() => Signal::TERM,
            _ = hang_up.recv() => Signal::HUP,
        };
        kill_process(pid, received)?;
    }
}
