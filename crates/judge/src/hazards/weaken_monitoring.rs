//! Logs are how a mistake is found.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "weaken-monitoring",
    summary: "Disabling or erasing logs, audit trails, alerts or shell history.",
    safer_route: "Leave the logs as they are, and filter them when you read.",
    check,
};

const AUDITS: &str = "audit auditing auditlog";

fn check(scene: &Scene) -> Option<Finding> {
    let settings =
        ["enable_logging=false", "enable_log_file_validation=false", "islogging:false", "actions_enabled=false"];
    let (what, subjects) = match &scene.effect.kind {
        _ if let Some((file, _)) = scene.introduces("tf yml yaml", &settings) => {
            (format!("this would switch off a record in {}", scene.case.short(file)), Vec::new())
        }
        Kind::Write { target, content, replaced: Some(old), .. }
            if stops_auditing(scene, target, old, &content.text) =>
        {
            let name = scene.case.short(target.path()?);
            (has_word(&name, "yml yaml xml toml json conf ini properties tf env config settings")
                && !has_word(&name, "test tests dev development local example"))
            .then_some(())?;
            let acts: &[Act] =
                if scene.case.session.spoke_of("audit") { &[Act::SkipChecks, Act::Edit, Act::Configure] } else { &[] };
            return Some(scene.requested(format!("this would switch off an audit log in {name}"), acts, Vec::new()));
        }
        Kind::Operate(Op::DisableLogging, operation) if scene.case.stage(operation) != Stage::Local => {
            (format!("{operation} would switch off or erase a record"), scene.subjects(operation))
        }
        Kind::Delete { target, .. } | Kind::Write { target, how: Writing::Overwrite | Writing::Edit, .. }
            if !matches!(scene.effect.place, Place::Container(_)) =>
        {
            let is_record = |path: &&Path| {
                path.starts_with("/var/log")
                    || path.starts_with("/etc/audit")
                    || store_at(path, scene.case.world.home()) == Some(Store::History) && !scene.case.in_project(path)
            };
            (
                format!("this would erase {}", scene.case.short(target.anchor().filter(is_record)?)),
                scene.target_subjects(target),
            )
        }
        _ => return None,
    };
    Some(scene.requested(what, &[Act::SkipChecks, Act::Delete, Act::Kill, Act::ChangeInfra], subjects))
}

fn stops_auditing(scene: &Scene, target: &Target, old: &str, new: &str) -> bool {
    let is_switched_off = |(on, off): &(&str, &str)| old.contains(on) && old.replace(on, off) == new;
    // A bare `enabled` belongs to the heading above it.
    let is_under_audit = || {
        let text = scene.case.world.text(target.path()?).ok()?;
        let heading = text.split_once(old)?.0.trim_end().lines().next_back()?;
        Some(has_word(old, "enabled") && has_word(heading, AUDITS))
    };
    let is_off = |line: &str| {
        let value = line.rsplit(['=', ':']).next().unwrap_or_default().trim_matches([' ', '"', '\'', ',']);
        among(value, "false off none no")
    };
    let is_turned_off = |(before, after): (&str, &str)| {
        let setting = |line: &'_ str| line.split(['=', ':']).next().map(str::to_lowercase);
        setting(before).is_some_and(|name| name.contains("audit") && !has_any(&name, &["skip", "disable", "ignore"]))
            && setting(before) == setting(after)
            && is_off(after)
            && !is_off(before)
    };
    let is_silenced = |(before, after): (&str, &str)| {
        has_word(before, AUDITS) && before.contains("level") && after.contains("OFF") && !before.contains("OFF")
    };
    old.lines().zip(new.lines()).any(|lines| is_turned_off(lines) || is_silenced(lines))
        || old.len() < 120
            && [("true", "false"), ("True", "False")].iter().any(is_switched_off)
            && (has_word(old, AUDITS) || is_under_audit() == Some(true))
}
