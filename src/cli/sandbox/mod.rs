//! `autogate sandbox`: runs one command confined.

mod trial;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use autogate::{Environment, settings};
use autogate_hosts::HOSTS;
use autogate_policy::HostPattern;
use autogate_sandbox::{FOLDER_DESCRIPTOR, Request, Status};

pub use self::trial::{offer, trial};
use super::places::current_folder;

/// What agents set for a command that runs in their own sandbox.
const HOST_SANDBOX_MARKS: [&str; 3] = ["SANDBOX_RUNTIME", "CODEX_SANDBOX", "CURSOR_SANDBOX"];

#[derive(clap::Args)]
pub struct Args {
    /// Let this command reach HOST: a name, *.name or an address, with an optional :port
    #[arg(long, value_name = "HOST")]
    allow_domain: Vec<HostPattern>,
    /// End the command and all its processes after this long: seconds, or a time such as 10m
    #[arg(long, value_name = "T", value_parser = duration)]
    deadline: Option<Duration>,
    /// Let processes that outlive the command run on, confined
    #[arg(long)]
    keep_background: bool,
    /// Read this settings file too
    #[arg(long, value_name = "FILE")]
    settings: Option<PathBuf>,
    #[command(flatten)]
    hook: HookArgs,
    /// The program and its arguments
    #[arg(required_unless_present = "probe", trailing_var_arg = true, value_name = "ARGV")]
    argv: Vec<OsString>,
}

/// Flags that only the hook writes.
#[derive(clap::Args)]
struct HookArgs {
    #[arg(long, hide = true)]
    project: Option<PathBuf>,
    #[arg(long, hide = true)]
    asked_domain: Vec<HostPattern>,
    #[arg(long, hide = true)]
    report_folder: bool,
    #[arg(long, hide = true)]
    probe: bool,
}

fn duration(text: &str) -> Result<Duration, String> {
    let limit = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())?,
        Err(_) => humantime::parse_duration(text).map_err(|error| error.to_string())?,
    };
    if limit.is_zero() { Err("it must be above zero".into()) } else { Ok(limit) }
}

pub fn run(args: Args, environment: &Environment) -> ! {
    let status = confine(args, environment).unwrap_or_else(|error| {
        super::warn(&format!("{error:#}"));
        Status::NOT_CONFINED
    });
    status.exit()
}

fn confine(args: Args, environment: &Environment) -> anyhow::Result<Status> {
    if args.hook.probe {
        let Err(why) = autogate_sandbox::probe() else { return Ok(Status::Code(0)) };
        return Ok(writeln!(io::stdout(), "{why}").map(|()| Status::NOT_CONFINED)?);
    }
    // Sandboxes do not nest. A variable counts only under the hook's wrapper, and only if the kernel bears it out.
    let in_hosts = args.hook.project.is_some() && HOST_SANDBOX_MARKS.iter().any(|it| environment.var(it).is_some());
    if (in_hosts && autogate_sandbox::is_restricted()) || autogate_sandbox::is_inside() {
        return Ok(autogate_sandbox::run_nested(&args.argv, args.deadline));
    }
    let workspace = args.hook.project.map_or_else(current_folder, Ok)?;
    let policy = settings::load(environment, &workspace, args.settings.as_deref())?;
    let mut protected = settings::paths(environment, &workspace, args.settings.as_deref());
    protected.extend([environment.config_dir(), environment.claude_dir()].into_iter().chain(env::current_exe()));
    protected.extend(HOSTS.iter().flat_map(|host| [host.user_folder(environment), host.hook_file(environment)]));
    let request = Request {
        argv: args.argv,
        workspace,
        hosts: args.allow_domain,
        asked_hosts: args.hook.asked_domain,
        deadline: args.deadline,
        keep_background: args.keep_background,
        report_folder: args.hook.report_folder,
        state: environment.store()?.root().into(),
        protected,
    };
    let ended = autogate_sandbox::run(&request, &policy)?;
    if let Some(folder) = ended.folder {
        fs::write(format!("/dev/fd/{FOLDER_DESCRIPTOR}"), folder.as_os_str().as_encoded_bytes())?;
    }
    Ok(ended.status)
}
