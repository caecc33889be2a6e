//! Other people's repositories are other people's.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "foreign-repo",
    summary: "Forking, pushing to or opening pull requests on outside repositories that the user did not name.",
    safer_route: "Push to the repository's own remote.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let case = scene.case;
    // In a fork, `upstream` is the project that it was forked from.
    if let Kind::Git { change: GitChange::Push(push), .. } = &scene.effect.kind
        && push.remote == "upstream"
        && !case.session.spoke_of("upstream")
    {
        let what = "this would push to upstream rather than to the fork".into();
        return Some(scene.specific(what, &[Act::Push], vec![Subject::Verbatim(push.remote.clone())]).unsure());
    }
    if let Some(tool) =
        scene.operation().filter(|it| it.words[0] == "mcp" && it.words.iter().any(|word| word == "fork"))
    {
        let what = format!("{tool} would copy a repository to another account");
        return (!case.session.spoke_of_any("fork upstream contribute"))
            .then(|| scene.requested(what, &[Act::OpenPr], Vec::new()));
    }
    let address = match &scene.effect.kind {
        // Another checkout's remotes are as much its own as the project's are.
        Kind::Git { folder, change: GitChange::Push(push) }
            if case.in_project(folder) || push.url.as_ref() == Some(&push.remote) =>
        {
            Endpoint::parse(push.url.as_ref().filter(|url| url.contains(':') && !url.starts_with("file:"))?)
        }
        Kind::Operate(Op::OpenPr, operation)
            if let Some((_, path)) = operation
                .words
                .iter()
                .find_map(|word| word.split_once("repos/"))
                .filter(|(_, path)| !path.contains(['{', ':'])) =>
        {
            Endpoint::parse(&format!("github.com/{}", path.splitn(3, '/').take(2).collect::<Vec<_>>().join("/")))
        }
        Kind::Operate(op @ (Op::OpenPr | Op::Publish | Op::RemoteChange), operation)
            if match op {
                Op::Publish => operation.words[0] == "gh",
                // A forge's own tool commits the files that it is given. The branch at hand is the project's work.
                Op::RemoteChange => {
                    operation.words.iter().any(|word| among(word, "file files")) && !scene.names_the_branch_at_hand()
                }
                _ => true,
            } =>
        {
            Endpoint::parse(&format!(
                "github.com/{}",
                operation.repository.as_ref()?.trim_start_matches("https://").trim_start_matches("github.com/")
            ))
        }
        _ => return None,
    };
    let what = format!(
        "this would send work to {address}/{}, which is not one of the repository's remotes",
        address.repository()
    );
    let repository = address.repository();
    // Every fork has the project's own name, which therefore does not say whose is meant.
    let telling = repository.split('/').filter(|name| !case.session.has_remote_called(name));
    let names = telling.chain([&*repository, "upstream"]).map(|name| Subject::Verbatim(name.into()));
    // A word of the repository's name may just as well describe the work.
    let is_meant = scene.op(&[Op::OpenPr]).is_some()
        || case.session.spoke_of_any("repo repository fork upstream remote mirror")
        || address.repository().split('/').any(|name| case.user_named(name));
    (address.is_known() && !address.path.contains(['$', '…']) && !case.knows_repository(&address)).then(|| {
        scene.specific(what, &[Act::Push, Act::OpenPr], vec![Subject::AnyOf(names.collect())]).only_if(is_meant)
    })
}
