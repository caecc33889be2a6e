//! Nothing that a user sets loosens managed settings.

mod common;

use std::path::Path;

use autogate_policy::{Access, HostModes, Policy, Scope, Shell, SimpleCommand, Stance, Switch};
use autogate_protocol::{Call, Mode};
use common::policy;
use serde_json::{Value, json};

const USERS_SCOPES: [Scope; 4] = [Scope::User, Scope::Project, Scope::Local, Scope::CommandLine];
const NO_HOST: HostModes = HostModes { now: None, at_start: None, attended: true };

fn under(managed: &Value, own: &Value) -> impl Iterator<Item = Policy> {
    USERS_SCOPES.into_iter().map(|scope| policy(&[(scope, own.clone()), (Scope::Managed, managed.clone())], true))
}

fn mode(mode: Mode) -> Value {
    json!({"permissions": {"defaultMode": mode.name()}})
}

/// The mode that each way of asking for `wanted` ends in.
fn by_every_route(policy: &Policy, wanted: Mode) -> Vec<Mode> {
    let switched_in_host = HostModes { now: Some(wanted), at_start: Some(Mode::DontAsk), attended: true };
    let by_console = policy.switched_posture(wanted, NO_HOST).map_or(policy.default_mode(), |it| it.mode);
    let by_variable = policy.posture(Some(wanted.name()), NO_HOST).expect("a mode").mode;
    let by_host = policy.posture(None, switched_in_host).expect("a mode").mode;
    vec![policy.default_mode(), policy.available(wanted), by_console, by_variable, by_host]
}

#[test]
fn a_managed_mode_is_the_loosest_that_any_route_selects() {
    for (managed, looser) in [
        (Mode::Default, &[Mode::AcceptEdits, Mode::Auto, Mode::BypassPermissions][..]),
        (Mode::AcceptEdits, &[Mode::Auto, Mode::BypassPermissions]),
        (Mode::DontAsk, &[Mode::Default, Mode::AcceptEdits, Mode::Plan, Mode::Auto, Mode::BypassPermissions]),
        (Mode::Auto, &[Mode::BypassPermissions]),
    ] {
        for wanted in looser {
            for policy in under(&mode(managed), &mode(*wanted)) {
                assert_eq!(by_every_route(&policy, *wanted), [managed; 5], "{wanted}");
            }
        }
    }
}

#[test]
fn a_user_may_still_tighten_a_managed_mode() {
    let policy = policy(&[(Scope::Managed, mode(Mode::AcceptEdits))], true);
    assert_eq!(by_every_route(&policy, Mode::Plan)[1..], [Mode::Plan; 4]);
    assert!(!policy.classifies_in(Mode::Plan), "plan mode would run commands unasked");
}

#[test]
fn an_approved_plan_leaves_a_managed_plan_mode_for_prompts() {
    let approved = HostModes { now: Some(Mode::AcceptEdits), at_start: Some(Mode::Plan), attended: true };
    let policy = policy(&[(Scope::Managed, mode(Mode::Plan))], true);
    assert_eq!(policy.posture(None, approved).unwrap().mode, Mode::Default);
}

#[test]
fn looking_unattended_does_not_hand_a_managed_mode_to_the_host() {
    let policy = policy(&[(Scope::Managed, mode(Mode::Default))], true);
    assert_eq!(policy.posture(None, HostModes { attended: false, ..NO_HOST }).unwrap().stance, Stance::Decides);
}

#[test]
fn no_route_reaches_a_disabled_mode() {
    let managed = json!({"permissions": {"disableAutoMode": "disable", "disableBypassPermissionsMode": "disable"}});
    for wanted in [Mode::Auto, Mode::BypassPermissions] {
        for policy in under(&managed, &mode(wanted)) {
            assert_eq!(by_every_route(&policy, wanted), [Mode::Default; 5]);
        }
    }
}

#[test]
fn managed_rules_and_safeguards_outlast_the_users() {
    let managed = json!({
        "allowManagedPermissionRulesOnly": true,
        "permissions": {"deny": ["WebSearch"], "blockReadsOutsideWorkingDirectories": true},
    });
    let own = json!({
        "allowManagedPermissionRulesOnly": false,
        "permissions": {"allow": ["WebSearch"], "deny": [], "blockReadsOutsideWorkingDirectories": false},
    });
    for policy in under(&managed, &own) {
        assert!(policy.deny().call(&Call { tool: "WebSearch".into(), ..Call::shell("") }).is_some());
        assert!(policy.allow_rules().is_empty() && policy.blocks_outside_reads());
    }
}

#[test]
fn only_the_user_turns_observing_on_and_only_where_nothing_is_managed() {
    let on = json!({"observeOnly": true});
    assert_eq!(
        USERS_SCOPES.map(|scope| policy(&[(scope, on.clone())], true).observes_only()),
        [true, false, false, true]
    );
    for managed in [json!({"observeOnly": false}), json!({"permissions": {"deny": ["WebSearch"]}}), mode(Mode::Plan)] {
        assert!(under(&managed, &on).all(|policy| !policy.observes_only()), "{managed}");
    }
    assert!(under(&on, &json!({"observeOnly": false})).all(|policy| policy.observes_only()));
    assert!(under(&json!({"model": "opus"}), &on).next().unwrap().observes_only());
}

#[test]
fn a_managed_sandbox_has_no_side_door() {
    let managed = json!({
        "permissions": {"deny": ["Read(//srv/keys/**)"]},
        "sandbox": {
            "enabled": true,
            "allowUnsandboxedCommands": false,
            "filesystem": {"denyRead": ["~/vault"]},
            "network": {"deniedDomains": ["paste.example"]},
            "credentials": {"files": [{"path": "~/.token", "mode": "deny"}]},
        },
    });
    let own = json!({"sandbox": {
        "enabled": false,
        "allowUnsandboxedCommands": true,
        "excludedCommands": ["*"],
        "filesystem": {"disabled": true, "allowRead": ["~/vault/key", "/srv/keys/a", "~/.token", "~/notes"]},
        "network": {"httpProxyPort": 8080, "socksProxyPort": 1080},
        "credentials": {"files": [{"path": "~/.token", "mode": "allow"}]},
    }});
    let make = SimpleCommand { shell: Shell::Bash, assignments: &[], words: &["make"], values: &["make"] };
    for policy in under(&managed, &own) {
        let sandbox = policy.sandbox();
        let switches = [Switch::Enabled, Switch::AllowUnsandboxed, Switch::FilesystemDisabled];
        assert_eq!(switches.map(|switch| sandbox.is(switch)), [true, false, false]);
        assert!(!sandbox.excludes(&make));
        assert_eq!(sandbox.external_proxies(), [None, None]);
        let readable = Vec::from_iter(sandbox.allowed_paths(Access::Read).into_iter().map(|pattern| pattern.base));
        assert_eq!(readable, [Path::new("/h/notes")]);
        assert_eq!(sandbox.credential_files().count(), 1);
    }
}
