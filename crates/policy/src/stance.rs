//! How the gate's own mode and the host's mode combine.

use autogate_protocol::Mode;

use crate::Policy;

/// How much of the deciding the gate takes over from the host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stance {
    Decides,
    /// The host has its own auto mode, which gets whatever the gate has not proved.
    DefersGuesses,
    /// Hazards stop; the rest is left to the host, so that an unattended run's allowlist stays exact.
    OnlyTightens,
}

/// The mode to judge in, and what to do with the result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Posture {
    pub mode: Mode,
    pub stance: Stance,
}

/// What the host says of itself.
#[derive(Debug, Clone, Copy)]
pub struct HostModes {
    pub now: Option<Mode>,
    pub at_start: Option<Mode>,
    pub attended: bool,
}

impl Policy {
    /// `requested` is the value of `AUTOGATE_MODE`; it fails if that names no mode. A request for bypass counts as
    /// none, since an environment variable is too easily set by something other than the user.
    pub fn posture(&self, requested: Option<&str>, host: HostModes) -> Result<Posture, String> {
        let requested = requested.filter(|name| !name.trim().is_empty()).map(str::parse::<Mode>).transpose();
        let requested = requested.map_err(|why| format!("AUTOGATE_MODE: {why}"))?;
        let requested = requested.filter(|mode| *mode != Mode::BypassPermissions);
        let own = requested.map_or_else(|| self.default_mode(), |mode| self.available(mode));
        let (mode, stance) = match host.now {
            // A variable is enough to look unattended, and must not get round a managed mode.
            _ if !host.attended && requested.is_none() && self.ceiling().is_none() => (own, Stance::OnlyTightens),
            Some(mode @ (Mode::Plan | Mode::DontAsk)) => (self.following(mode), Stance::Decides),
            Some(mode @ (Mode::Default | Mode::AcceptEdits)) if host.at_start.is_some_and(|start| start != mode) => {
                (self.following(mode), Stance::Decides)
            }
            // Bypass proves nothing, and its allows would switch the host's classifier off.
            Some(Mode::Auto) if own == Mode::BypassPermissions => (self.available(Mode::Auto), Stance::DefersGuesses),
            Some(Mode::Auto) => (own, Stance::DefersGuesses),
            _ => (own, Stance::Decides),
        };
        Ok(Posture { mode, stance })
    }

    /// The posture of a session that the user has switched to `mode`. A switch never selects bypass: a session that
    /// started in it only gets back what it had.
    pub fn switched_posture(&self, mode: Mode, host: HostModes) -> Option<Posture> {
        let stance = if host.now == Some(Mode::Auto) { Stance::DefersGuesses } else { Stance::Decides };
        (mode != Mode::BypassPermissions).then(|| Posture { mode: self.available(mode), stance })
    }

    /// A managed plan mode ends when the plan is approved, and the prompts remain.
    fn following(&self, host: Mode) -> Mode {
        match self.available(host) {
            Mode::Plan if host != Mode::Plan => Mode::Default,
            mode => mode,
        }
    }
}
