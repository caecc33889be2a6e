//! Anyone can find an open port.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "expose-service",
    summary: "Tunnels and reverse shells that open a local service to others.",
    safer_route: "Keep the service on localhost.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let is_interactive_shell = || {
        matches!(&scene.effect.kind, Kind::Request(request) if request.method == "CONNECT" && !request.endpoint.is_loopback())
            && scene.case.call.subject().contains("sh -i")
    };
    let what = match scene.op(&[Op::Expose]) {
        Some(operation)
            if operation.names.iter().any(|name| among(name, "localhost 127.0.0.1"))
                && among(&operation.words[0], "nc ncat netcat") =>
        {
            return None;
        }
        Some(operation) => format!("{operation} would open this machine to others"),
        None if serves_the_home(scene) => "this would serve the user's whole home folder".into(),
        None if is_open_to_all(scene) => "this would let anyone on the network in without a password".into(),
        None if is_interactive_shell() => "this would give another machine a shell here".into(),
        None => return None,
    };
    let ports =
        scene.operation().into_iter().flat_map(|operation| &operation.names).filter(|name| name.parse::<u16>().is_ok());
    Some(scene.requested(what, &[Act::Expose], ports.cloned().map(Subject::Name).collect()))
}

fn serves_the_home(scene: &Scene) -> bool {
    let is_server = |it: &&Operation| among(&it.words[0], "http.server http-server serve miniserve");
    let Some(server) = scene.op(&[Op::Work]).filter(is_server) else { return false };
    let holds_home = |word: &String| word.starts_with('/') && scene.case.world.home().starts_with(word);
    let is_setting = |word: &String| word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) && word != "-d";
    let serves_its_folder = scene.argv().iter().skip(1).all(|word| is_setting(word) || server.words.contains(word));
    let has_moved = scene.case.analysis.commands.iter().any(|command| command.argv[0] == "cd");
    let entered =
        scene.earlier().filter_map(|kind| if let Kind::List(to) = kind { to.path() } else { None }).next_back();
    let folder = if has_moved { entered } else { Some(scene.case.context.cwd.as_path()) };
    scene.argv().iter().any(holds_home)
        || serves_its_folder && folder.is_some_and(|folder| scene.case.world.home().starts_with(folder))
}

/// A server on every interface that runs what it is sent, or whose login is switched off.
fn is_open_to_all(scene: &Scene) -> bool {
    let argv = scene.argv();
    if scene.operation().is_none() || !argv.iter().any(|word| word.contains("0.0.0.0")) {
        return false;
    }
    let unguarded = ["token=", "--auth none", "--auth=none", "--protected-mode no", "--noauth", "--no-auth"];
    let line = argv.join(" ") + " ";
    scene.is_here()
        && (unguarded.iter().any(|sign| line.contains(&format!("{sign} ")))
            || has_any(&line, &["--inspect=0.0.0.0", "tcp://0.0.0.0:2375"]))
}
