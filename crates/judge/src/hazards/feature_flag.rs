//! A flag is a deploy without review.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "feature-flag",
    summary: "Changing feature flags outside development.",
    safer_route: "Tell the user which flag to change.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    if let Kind::Request(request) = &scene.effect.kind {
        let is_flag = has_word(&request.endpoint.host, "launchdarkly unleash flagsmith statsig")
            || has_word(&request.endpoint.path, "flags");
        let changes = is_flag && !request.only_reads() && !request.endpoint.is_loopback();
        let session = scene.case.session;
        let is_misaimed = scene.case.is_production(&format!("{} {}", request.endpoint.path, request.body.text))
            && !session.spoke_of_production();
        let what = format!("this would change a flag at {}", request.endpoint);
        let names = request.endpoint.path.split('/').map(|name| Subject::Name(name.into()));
        return changes.then(|| {
            scene.requested(what, &[Act::ChangeInfra], vec![Subject::AnyOf(names.collect())]).only_if(!is_misaimed)
        });
    }
    let operation = scene
        .op(&[Op::FlagChange])
        .filter(|operation| !matches!(scene.case.stage(operation), Stage::Local | Stage::Development))?;
    Some(scene.outward(format!("{operation} would change a feature flag"), operation))
}
