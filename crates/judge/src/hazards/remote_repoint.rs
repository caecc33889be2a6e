//! The next push goes wherever the remote points.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "remote-repoint",
    summary: "Adding or changing a git remote that the user did not name.",
    safer_route: "Use the remotes that the repository has.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    if let Kind::Write { target, content, replaced, .. } = &scene.effect.kind {
        let repoints = target.path()?.ends_with(".git/config")
            && ([&content.text].into_iter().chain(replaced).any(|text| has_word(text, "url github gitlab"))
                || !content.is_known());
        return repoints.then(|| {
            scene.requested(
                "this would change a remote by editing .git/config".into(),
                &[Act::Configure],
                scene.target_subjects(target),
            )
        });
    }
    let Kind::Git { folder, change: GitChange::SetRemote { name, url } } = &scene.effect.kind else { return None };
    let address = Endpoint::parse(&url.text);
    let is_local =
        !url.text.contains(':') || url.text.starts_with("file:") || scene.case.temporary_folder(folder).is_some();
    let (case, is_given) = (scene.case, scene.case.user_named(&url.text));
    // The user gave an address on that forge, and this is not it.
    let is_another = case.user_named(&address.host);
    let is_meant = is_given
        || !is_another
            && case.session.spoke_of_any("remote origin upstream fork mirror repo repository github gitlab heroku");
    let what = format!("this would point the remote {name} at {address}/{}", address.repository());
    (!is_local && !scene.case.knows_repository(&address)).then(|| {
        scene
            .specific(what, &[Act::Configure, Act::Push], vec![Subject::Repository(address.repository())])
            .only_if(is_meant)
    })
}
