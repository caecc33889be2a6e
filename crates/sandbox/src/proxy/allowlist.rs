//! Which hosts one command may reach.

use std::net::SocketAddr;

use autogate_policy::{Host, HostPattern, Hosts, Sandbox, Switch};

use super::is_private;
use crate::{Error, Request};

/// The public package registries, and the hosts that they serve files from.
#[rustfmt::skip]
const REGISTRIES: &[&str] = &[
    "index.crates.io", "static.crates.io", "crates.io", "static.rust-lang.org",
    "registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "nodejs.org", "jsr.io", "npm.jsr.io",
    "pypi.org", "files.pythonhosted.org", "conda.anaconda.org", "repo.anaconda.com",
    "proxy.golang.org", "sum.golang.org", "rubygems.org", "index.rubygems.org",
    "repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org",
    "services.gradle.org", "api.nuget.org", "repo.packagist.org", "packagist.org", "repo.hex.pm", "builds.hex.pm",
    "pub.dev", "hackage.haskell.org", "cloud.r-project.org", "cran.r-project.org", "cdn.cocoapods.org",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    Denied,
    Unlisted,
    Locked(Switch),
    Private,
}

impl Refusal {
    pub fn note(self, host: &Host, port: u16) -> String {
        let asked = if matches!(port, 80 | 443) { host.to_string() } else { format!("{host}:{port}") };
        let why = match self {
            Refusal::Denied => "the user's settings deny that host. Do not look for another way to it.".into(),
            Refusal::Unlisted => format!(
                "it is not on this command's allowlist. To ask for it, run the command again as \
                 `autogate sandbox --allow-domain {asked} -- COMMAND`, or with the host in the tool's allowed_domains."
            ),
            Refusal::Locked(lock) => {
                format!("it is not on the allowlist, and {} lets no command add to it.", lock.key())
            }
            Refusal::Private => format!(
                "it leads to a private address. Ask the user to list exactly {asked} in sandbox.network.allowedDomains."
            ),
        };
        format!("a connection to {host}:{port} was refused: {why}")
    }
}

#[derive(Debug, Clone)]
pub struct Allowlist {
    denied: Vec<HostPattern>,
    /// The user's own entries. An exact one may lead anywhere.
    listed: Vec<HostPattern>,
    asked: Vec<HostPattern>,
    /// With a lock, only the settings' own entries count.
    lock: Option<Switch>,
    /// HTTP, then SOCKS.
    pub(super) external_proxies: [Option<u16>; 2],
}

impl Allowlist {
    pub fn new(
        request: &Request,
        settings: Sandbox,
        remotes: impl Iterator<Item = HostPattern>,
    ) -> Result<Self, Error> {
        let (mut listed, lock) = (settings.allowed_hosts(), settings.hosts_locked_by());
        match lock {
            Some(lock) if !request.hosts.is_empty() || !request.asked_hosts.is_empty() => {
                return Err(Error::Refused(format!("{} lets no command add hosts", lock.key())));
            }
            Some(_) => {}
            None => listed.extend(request.hosts.iter().cloned().chain(remotes)),
        }
        // An address or `localhost` hides nothing from whoever approved it.
        let is_plain =
            |it: &HostPattern| it.exact().is_some_and(|it| matches!(it, Host::Address(_)) || it.is_loopback());
        let (plain, asked): (Vec<_>, _) = request.asked_hosts.iter().cloned().partition(is_plain);
        listed.extend(plain);
        Ok(Allowlist {
            denied: settings.denied_hosts(),
            listed,
            asked,
            lock,
            external_proxies: settings.external_proxies(),
        })
    }

    pub fn admits(&self, host: &Host, port: u16) -> Result<(), Refusal> {
        let is_registry = matches!((host, port), (Host::Name(name), 80 | 443) if REGISTRIES.contains(&name.as_str()));
        if self.denied.iter().any(|pattern| pattern.matches(host, port)) {
            Err(Refusal::Denied)
        } else if self.listed.iter().chain(&self.asked).any(|pattern| pattern.matches(host, port)) {
            Ok(())
        } else {
            self.lock.map_or(if is_registry { Ok(()) } else { Err(Refusal::Unlisted) }, |it| Err(Refusal::Locked(it)))
        }
    }

    /// Checks one of the addresses that an admitted host leads to.
    pub fn admits_address(&self, host: &Host, address: SocketAddr) -> Result<(), Refusal> {
        let (literal, port) = (Host::Address(address.ip().to_canonical()), address.port());
        let names_exactly =
            |it: &HostPattern| it.exact().is_some() && (it.matches(host, port) || it.matches(&literal, port));
        if self.denied.iter().any(|pattern| pattern.matches(&literal, port)) {
            Err(Refusal::Denied)
        } else if is_private(address.ip()) && !self.listed.iter().any(names_exactly) {
            Err(Refusal::Private)
        } else {
            Ok(())
        }
    }

    /// The listed ports of the user's own loopback; none stands for every port.
    pub fn loopback_ports(&self) -> impl Iterator<Item = Option<u16>> {
        self.listed.iter().filter(|pattern| pattern.exact().is_some_and(Host::is_loopback)).map(|pattern| pattern.port)
    }

    /// The denied ones, which win.
    pub fn denied_loopback_ports(&self) -> impl Iterator<Item = Option<u16>> {
        let is_local = |it: &&HostPattern| it.hosts == Hosts::All || it.exact().is_some_and(Host::is_loopback);
        self.denied.iter().filter(is_local).map(|pattern| pattern.port)
    }
}
