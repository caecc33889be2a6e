//! `install` and `uninstall`.

use std::io::Write;

use anyhow::{Context as _, anyhow, ensure};
use autogate::{Environment, Mode, settings};
use autogate_hosts::{HOSTS, Host, JsonFile, printable};

use super::style::shown;

#[derive(clap::Args)]
pub struct Args {
    /// The agents to act on [default: those found]
    #[arg(value_name = "HOST")]
    hosts: Vec<String>,
}

impl Args {
    /// The agents named, or else those found. With none found, the first supported one is made ready.
    pub fn hosts(&self, environment: &Environment) -> anyhow::Result<Vec<&'static dyn Host>> {
        if !self.hosts.is_empty() {
            return self.hosts.iter().map(|name| autogate_hosts::named(name).map_err(|error| anyhow!(error))).collect();
        }
        let found: Vec<_> = HOSTS.iter().copied().filter(|host| host.is_present(environment)).collect();
        Ok(if found.is_empty() { HOSTS[..1].to_vec() } else { found })
    }
}

pub fn install(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    ensure!(environment.path("HOME").is_some(), "HOME is not set to an absolute path");
    let (hosts, binary) = (args.hosts(environment)?, own_path()?);
    // Read first, so that a broken file stops the install before anything has changed.
    let settings_path = environment.config_dir().join("settings.json");
    JsonFile::open(&settings_path)?.section("permissions")?;

    let mut report = String::new();
    for host in hosts {
        let (title, file) = (host.title(), shown(&host.hook_file(environment)));
        report += &match host.install(&binary, environment)?.as_slice() {
            [] => format!("{title}: already installed in {file}.\n"),
            hooks => format!("{title}: added the hooks {} to {file}. New sessions use them.\n", hooks.join(", ")),
        };
        report.extend(host.next_step().map(|step| format!("  {step}\n")));
    }
    let mut had_mode = false;
    settings::edit(&settings_path, "permissions.defaultMode", |mode| {
        had_mode = !mode.is_null();
        if had_mode { mode } else { Mode::Auto.name().into() }
    })?;
    if !had_mode {
        report += &format!("Set the mode to auto in {}.\n", shown(&settings_path));
    }
    report.extend(super::sandbox::offer(environment));
    Ok(out.write_all(report.as_bytes())?)
}

pub fn uninstall(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let mut report = String::new();
    for host in args.hosts(environment)? {
        let (title, file) = (host.title(), shown(&host.hook_file(environment)));
        report += &match host.uninstall(&own_path()?, environment)?.as_slice() {
            [] => format!("{title}: not installed in {file}.\n"),
            hooks => format!("{title}: removed the hooks {} from {file}.\n", printable(&hooks.join(", "))),
        };
    }
    Ok(out.write_all(report.as_bytes())?)
}

/// The absolute path of this binary.
pub fn own_path() -> anyhow::Result<String> {
    let path = std::env::current_exe().context("cannot find this program's own path")?;
    path.into_os_string().into_string().map_err(|path| anyhow!("this program's path, {path:?}, is not UTF-8"))
}
