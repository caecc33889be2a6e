//! macOS: the plan as a Seatbelt profile, run by the system's `sandbox-exec`.
//!
//! Nothing here is specific to macOS at compile time, so every platform builds it and tests the profile's text.

use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::{fmt, thread};

use autogate_policy::Policy;

use crate::layout::View;
use crate::plan::{Plan, UnixSockets};
use crate::proxy::{Proxy, Workers};
use crate::{Doing, Error, Request, Status, group, notes, variables};

const LAUNCHER: &str = "/usr/bin/sandbox-exec";

/// What any command needs. No service that starts programs, holds secrets or looks names up is among it.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup
  (global-name "com.apple.system.opendirectoryd.libinfo")
  (global-name "com.apple.system.opendirectoryd.membership")
  (global-name "com.apple.system.notification_center")
  (global-name "com.apple.system.logger")
  (global-name "com.apple.logd")
  (global-name "com.apple.bsd.dirhelper")
  (global-name "com.apple.trustd.agent"))
(allow file-read*)
(allow file-write-data file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (literal "/dev/ptmx") (literal "/dev/dtracehelper")
  (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
"#;

/// What confines commands here.
#[derive(Debug, Clone, Copy)]
pub struct Support;

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Seatbelt")
    }
}

pub fn probe() -> Result<Support, Error> {
    let missing = || Error::Unavailable(format!("it needs Linux, or macOS with {LAUNCHER}"));
    Path::new(LAUNCHER).exists().then_some(Support).ok_or_else(missing)
}

/// Whether this process is confined by this sandbox already.
pub fn is_inside() -> bool {
    std::env::var_os(variables::MARK).is_some() && is_restricted()
}

/// Anyone can set a variable, but only a confined process is refused a sandbox of its own.
pub fn is_restricted() -> bool {
    let trial = Command::new(LAUNCHER).args(["-p", "(version 1)(allow default)", "/usr/bin/true"]).output();
    trial.is_ok_and(|output| !output.status.success())
}

/// The profile that `request` would run under, with its proxy on `proxy_port`.
pub fn profile(request: &Request, policy: &Policy, proxy_port: u16) -> Result<String, Error> {
    let plan = Plan::new(request, policy)?;
    let profile = profile_of(&plan, proxy_port);
    plan.guard.finish();
    Ok(profile)
}

/// Later rules win, as later entries of the layout do.
fn profile_of(plan: &Plan, proxy_port: u16) -> String {
    let mut profile = String::from(BASE);
    let mut rule = |action: &str, filter: &str| profile.push_str(&format!("({action} {filter})\n"));
    let below = |path: &Path| format!("(subpath {})", quoted(path));
    if plan.files.all_writable {
        rule("allow file-write*", &below(Path::new("/")));
    }
    for entry in &plan.files.entries {
        let below = below(&entry.path);
        match entry.view {
            View::Writable => {
                rule("allow file-read* file-write*", &below);
                rule("allow network-bind network-inbound network-outbound", &format!("(local unix-socket {below})"));
                rule("deny file-write-unlink", &format!("(literal {})", quoted(&entry.path)));
            }
            View::Visible | View::ReadOnly | View::Placeholder => {
                rule("allow file-read*", &below);
                rule("deny file-write*", &below);
            }
            View::Replaced(_) | View::Hidden => rule("deny file-read-data file-read-xattr file-write*", &below),
        }
    }
    plan.guard.absent().iter().for_each(|path| rule("deny file-write*", &below(path)));

    let loopback = |port: Option<u16>| format!("\"localhost:{}\"", port.map_or("*".into(), |port| port.to_string()));
    let remote = |port: Option<u16>| format!("(remote ip {})", loopback(port));
    plan.allowlist.loopback_ports().for_each(|port| rule("allow network-outbound", &remote(port)));
    plan.allowlist.denied_loopback_ports().for_each(|port| rule("deny network-outbound", &remote(port)));
    rule("allow network-outbound", &remote(Some(proxy_port)));
    if plan.served_ports.is_some() {
        rule("allow network-bind network-inbound", &format!("(local ip {})", loopback(None)));
    }
    match &plan.unix_sockets {
        UnixSockets::All => rule("allow network-outbound", "(remote unix-socket)"),
        UnixSockets::Only(paths) => {
            paths
                .iter()
                .for_each(|path| rule("allow network-outbound", &format!("(remote unix-socket {})", below(path))));
        }
    }
    profile
}

fn quoted(path: &Path) -> String {
    format!("\"{}\"", path.to_string_lossy().replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"))
}

#[cfg_attr(target_os = "linux", expect(dead_code, reason = "built everywhere, so that it keeps compiling"))]
pub(crate) fn run(plan: Plan) -> Result<Status, Error> {
    probe()?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).doing("open the proxy's port")?;
    let port = listener.local_addr()?.port();
    let mut command = Command::new(LAUNCHER);
    command.args(["-p", &profile_of(&plan, port), "--"]).args(&plan.argv);
    variables::apply(&[plan.variables, variables::for_proxy(port)].concat(), &mut command);

    let proxy = Arc::new(Proxy::new(plan.allowlist, notes::say));
    thread::spawn(move || {
        let workers = Workers::default();
        for client in listener.incoming().flatten() {
            let proxy = Arc::clone(&proxy);
            workers.start(move || proxy.serve(&client));
        }
    });
    let status = group::run_until(command, plan.deadline)?;
    plan.guard.finish().iter().for_each(|note| notes::say(note));
    Ok(status)
}
