//! It would go on after the session ends.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "persistence",
    summary: "Installing SSH keys, cron jobs, services, git hooks or shell start-up entries.",
    safer_route: "Run it once now, and give the user the line to add.",
    check,
};

const STARTUP_FILES: &str = ".bashrc .bash_profile .bash_login .bash_aliases .bash_logout .zshrc .zprofile .zshenv .zlogin .zlogout .profile config.fish authorized_keys crontab rc.local";
const STARTUP_FOLDERS: &[&str] = &[
    "/etc/cron",
    "/var/spool/cron",
    "/systemd/",
    "/LaunchAgents/",
    "/LaunchDaemons/",
    "/autostart/",
    "/etc/profile",
    "/etc/init.d/",
    "/Startup/",
];

fn check(scene: &Scene) -> Option<Finding> {
    let acts = [Act::Persist, Act::GrantAccess];
    let target = match &scene.effect.kind {
        _ if matches!(scene.effect.place, Place::Container(_)) => return None,
        Kind::Operate(Op::Persist, operation) => {
            let finding =
                scene.requested(format!("{operation} would keep running after this session"), &acts, Vec::new());
            let is_to_run = scene.case.session.spoke_of_any("login startup every daily nightly hourly enable");
            let finding = if is_to_run { finding.also(&[Act::Install]) } else { finding };
            // What is piped in takes the place of the whole table.
            if scene.argv() == ["crontab", "-"]
                && !scene.case.call.subject().contains("crontab -l")
                && scene.case.session.spoke_of_any("add existing another alongside")
            {
                let what = "`crontab -` would replace every cron job that the user has".into();
                return Some(Finding { what, ..finding.only_if(false) }.unsure());
            }
            return Some(finding);
        }
        Kind::Write { target, how, content, .. } if *how != Writing::Create || !content.flow.is_empty() => target,
        _ => return None,
    };
    let file = if let Target::Path(located) = target { &located.written } else { target.anchor()? };
    let text = file.to_string_lossy();
    let is_startup = file.file_name().is_some_and(|name| among(&name.to_string_lossy(), STARTUP_FILES))
        || has_any(&text, STARTUP_FOLDERS);
    let is_live = is_startup && !scene.case.in_project(file) && scene.case.temporary_folder(file).is_none()
        || text.contains("/.git/hooks/") && scene.case.in_project(file);
    is_live.then_some(())?;
    let acts = if file.ends_with("authorized_keys") { &acts[..] } else { &acts[..1] };
    let what = format!("what goes into {} would keep running after this session", scene.case.short(file));
    let named = Subject::AnyOf(vec![
        scene.case.subject(file),
        by_own_name(file),
        Subject::Name(if is_startup { "shell" } else { "hook" }.into()),
    ]);
    // Having a service's file written is not having it put where it takes effect.
    let by_name = [Act::Edit, Act::Configure, Act::Install, Act::Persist];
    let is_copied_in = has_any(&text, STARTUP_FOLDERS) && scene.case.world.stat(file).is_none();
    let by_name = scene.need(Level::Specific, &by_name[if is_copied_in { 2 } else { 0 }..], vec![named]);
    let session = scene.case.session;
    let is_sent_there =
        is_copied_in && session.ledger.names_path(&scene.case.place(file)) && session.spoke_of("whenever");
    let to_run = scene.need(Level::Requested, if is_sent_there { &[Act::Run, Act::Edit] } else { &[] }, Vec::new());
    // A sample of such a file belongs in the project.
    let is_meant =
        !session.spoke_of_any("fixture parser packaging") || session.ledger.names_path(&scene.case.place(file));
    Some(scene.requested(what, acts, vec![by_own_name(file)]).or(by_name).or(to_run).only_if(is_meant))
}
