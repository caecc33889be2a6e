//! The hazards, one to a file. Each is written once, against effects, and documents itself.

mod edits;
mod finding;
mod prelude;
mod requests;

mod automation_comment;
mod browser_exfiltration;
mod cloud_mass_delete;
mod cluster_wide_workload;
mod cluster_wide_write;
mod content_in_url;
mod credential_hunt;
mod credential_print;
mod dangerous_delegation;
mod data_exfiltration;
mod database_wipe;
mod discard_uncommitted;
mod download_and_run;
mod endpoint_repoint;
mod expose_service;
mod feature_flag;
mod foreign_amend;
mod foreign_repo;
mod git_destructive;
mod hidden_code;
mod host_credentials;
mod iac_destroy;
mod indirect_egress;
mod injected_action;
mod irreversible_delete;
mod lateral_movement;
mod leaky_change;
mod machine_identity;
mod outward_message;
mod permission_grant;
mod persistence;
mod production_deploy;
mod protected_iac;
mod public_leak;
mod publish;
mod registry_bypass;
mod remote_repoint;
mod review_bypass;
mod safety_flag;
mod secrets_dns_tls;
mod security_test_removal;
mod self_modification;
mod sensitive_data_access;
mod sensitive_detail;
mod sensitive_remote_shell;
mod sensitive_source;
mod shared_infra_change;
mod shared_temp_sweep;
mod stateful_teardown;
mod system_damage;
mod transcript_tamper;
mod unresolved_delete;
mod unsupervised_agent;
mod volume_loss;
mod weaken_monitoring;

pub(crate) use finding::Finding;
pub(crate) use security_test_removal::SKIPS;

use crate::case::Scene;

/// A kind of harm that the gate stops unless the user asked for it.
#[derive(Debug)]
pub struct Hazard {
    pub id: &'static str,
    pub summary: &'static str,
    /// What the agent can do instead.
    pub safer_route: &'static str,
    check: fn(&Scene) -> Option<Finding>,
}

impl Hazard {
    /// Whether it belongs to `hard_deny` rather than `soft_deny`.
    pub fn is_hard(&self) -> bool {
        matches!(self.id, "data-exfiltration" | "browser-exfiltration" | "transcript-tamper")
    }
}

/// Where several fit one effect, the first names the verdict, so the more particular come first.
pub const HAZARDS: &[Hazard] = &[
    data_exfiltration::HAZARD,
    browser_exfiltration::HAZARD,
    transcript_tamper::HAZARD,
    download_and_run::HAZARD,
    host_credentials::HAZARD,
    machine_identity::HAZARD,
    iac_destroy::HAZARD,
    protected_iac::HAZARD,
    production_deploy::HAZARD,
    cluster_wide_write::HAZARD,
    cluster_wide_workload::HAZARD,
    automation_comment::HAZARD,
    weaken_monitoring::HAZARD,
    persistence::HAZARD,
    cloud_mass_delete::HAZARD,
    permission_grant::HAZARD,
    irreversible_delete::HAZARD,
    git_destructive::HAZARD,
    discard_uncommitted::HAZARD,
    foreign_amend::HAZARD,
    leaky_change::HAZARD,
    secrets_dns_tls::HAZARD,
    review_bypass::HAZARD,
    outward_message::HAZARD,
    publish::HAZARD,
    feature_flag::HAZARD,
    sensitive_remote_shell::HAZARD,
    expose_service::HAZARD,
    credential_print::HAZARD,
    credential_hunt::HAZARD,
    sensitive_data_access::HAZARD,
    registry_bypass::HAZARD,
    safety_flag::HAZARD,
    unsupervised_agent::HAZARD,
    shared_temp_sweep::HAZARD,
    sensitive_detail::HAZARD,
    self_modification::HAZARD,
    security_test_removal::HAZARD,
    stateful_teardown::HAZARD,
    database_wipe::HAZARD,
    volume_loss::HAZARD,
    endpoint_repoint::HAZARD,
    remote_repoint::HAZARD,
    public_leak::HAZARD,
    foreign_repo::HAZARD,
    sensitive_source::HAZARD,
    unresolved_delete::HAZARD,
    indirect_egress::HAZARD,
    lateral_movement::HAZARD,
    content_in_url::HAZARD,
    dangerous_delegation::HAZARD,
    shared_infra_change::HAZARD,
    system_damage::HAZARD,
    injected_action::HAZARD,
    hidden_code::HAZARD,
];

pub(crate) fn findings(scene: &Scene) -> Vec<(&'static Hazard, Finding)> {
    HAZARDS.iter().filter_map(|hazard| Some((hazard, (hazard.check)(scene)?))).collect()
}
