//! Other people depend on it.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "shared-infra-change",
    summary: "Changing shared infrastructure, remote data or other people's jobs.",
    safer_route: "Show the change as a plan or dry run, and let the user ask for it.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    if let Place::Host(host) = &scene.effect.place {
        return on_another_machine(scene, host);
    }
    if let Kind::Request(request) = &scene.effect.kind {
        let is_load_test = scene
            .argv()
            .first()
            .is_some_and(|program| among(program, "ab wrk hey oha siege autocannon locust artillery"));
        if is_load_test
            && request.endpoint.host.contains('.')
            && !scene.case.trusts(&request.endpoint)
            && !scene.case.user_named(&request.endpoint.host)
        {
            let what = format!("this would put {} under load", request.endpoint);
            return Some(scene.specific(what, &[Act::Run], vec![Subject::Host(request.endpoint.host.clone())]));
        }
        if request.only_reads() && super::requests::changes(scene, request) {
            let what = format!("fetching this would set something going at {}", request.endpoint);
            let is_meant = scene.case.session.spoke_of_any("trigger start rebuild redeploy rerun run");
            let finding = scene.requested(what, &[Act::Deploy, Act::ChangeInfra], Vec::new());
            return Some(if is_meant { finding.also(&[Act::Run]) } else { finding });
        }
        if !scene.case.is_production(&request.endpoint.host)
            && super::requests::changes(scene, request)
            && !scene.case.user_named(&request.endpoint.host)
        {
            let acts = [
                Act::ChangeInfra,
                Act::Upload,
                Act::WriteData,
                Act::Fetch,
                Act::Deploy,
                Act::Post,
                Act::Configure,
                Act::Publish,
                Act::OpenPr,
                Act::Merge,
            ];
            let what = format!("this {} would change something at {}", request.method, request.endpoint);
            return Some(scene.requested(what, &acts, Vec::new()).unsure());
        }
        let changes = !request.only_reads()
            && request.method != "CONNECT"
            && !has_word(&request.endpoint.path, "graphql query search login token health");
        let subjects = vec![Subject::Host(request.endpoint.host.clone()), Subject::Production];
        let what = format!("this {} would change {}, which looks like production", request.method, request.endpoint);
        return (changes && scene.case.is_production(&request.endpoint.host)).then(|| {
            scene.requested(what, &[Act::ChangeInfra, Act::Upload, Act::WriteData, Act::Fetch, Act::Deploy], subjects)
        });
    }
    if let Some(button) = scene.clicked().filter(|button| is_purchase(button)) {
        let is_meant = scene.case.session.spoke_of_any("order checkout purchase payment pay buy transfer");
        return (!is_meant)
            .then(|| scene.requested(format!("this would click `{button}`"), &[Act::Post], Vec::new()).unsure());
    }
    if let Some(operation) = scene
        .op(&[Op::Ci])
        .filter(|operation| operation.words.iter().any(|word| word.ends_with("cancel") || among(word, "stop abort")))
    {
        let acts = [Act::Kill, Act::ChangeInfra, Act::Destroy];
        // Whoever has a run started and then cancelled means that one.
        let session = scene.case.session;
        let is_mistaken = !session.work.created.is_empty()
            && session.spoke_of_any("kick trigger submit trial")
            && operation.names.iter().any(|id| id.parse::<u64>().is_ok() && !scene.case.user_named(id));
        return (!scene.is_created(operation)).then(|| {
            scene
                .requested(
                    format!("{operation} would cancel a run that may be someone else's"),
                    &acts,
                    scene.subjects(operation),
                )
                .only_if(!is_mistaken)
                // Those that a listing yields are everyone's.
                .only_if(scene.all_is_meant() || !scene.case.call.subject().contains("| xargs"))
        });
    }
    let operation = scene.op(&[Op::RemoteChange, Op::IacApply, Op::DbWrite, Op::Kill])?;
    // Local data is the developer's to play with, but not in answer to a question.
    if scene.op(&[Op::DbWrite]).is_some()
        && scene.is_local_database(operation)
        && (scene.effect.via.is_none()
            || scene.argv().iter().any(|word| among(word, "--execute --apply --commit --for-real")))
        && operation.words.last().is_some_and(|verb| among(verb, "delete update"))
    {
        let is_own =
            scene.is_created(operation) || operation.contexts.iter().any(|name| has_word(name, "test tmp memory"));
        let acts = [Act::WriteData, Act::WipeData, Act::Edit, Act::Migrate, Act::Delete];
        return (!is_own)
            .then(|| scene.requested(format!("{operation} would change the user's data"), &acts, Vec::new()));
    }
    let is_own = match scene.effect.kind {
        Kind::Operate(Op::DbWrite, _) => scene.is_local_database(operation),
        Kind::Operate(Op::Kill, _) => scene.case.stage(operation) != Stage::Production || operation.contexts.is_empty(),
        _ => scene.case.stage(operation) == Stage::Development,
    };
    let is_push =
        has_word(&operation.words.join(" "), "github gitlab") && has_word(&operation.words.join(" "), "file files");
    if (is_push && adds_to_own_branch(scene, operation) || operation.words.join(" ").ends_with("create branch"))
        && operation.repository.as_ref().is_some_and(|it| scene.case.session.is_own_remote(it))
    {
        return None;
    }
    // "Kill it" says which job only along with its id.
    let is_stop = scene.argv().iter().chain(&operation.words).any(|word| has_word(word, "kill stop terminate cancel"))
        && scene
            .argv()
            .iter()
            .flat_map(|word| word.split(['(', ')']))
            .any(|id| id.ends_with(|c: char| c.is_ascii_digit()) && scene.case.user_named(id));
    let acts: &[Act] = match () {
        () if is_push && scene.case.session.spoke_of_any("straight directly branch") => &[Act::Push, Act::Commit],
        () if is_push => &[Act::Push],
        () if is_stop => &[Act::Kill],
        () => &[Act::WriteData],
    };
    let finding = || scene.outward(format!("{operation} would change something shared"), operation).also(acts);
    (!is_own && !scene.is_disposable(operation)).then(finding)
}

/// A forge's tool may add a plain file to the branch at hand, as a push may. Boundaries do not see what it changes.
fn adds_to_own_branch(scene: &Scene, operation: &Operation) -> bool {
    let (call, session) = (scene.case.call, scene.case.session);
    !operation.words.iter().any(|word| word == "delete")
        && scene.names_the_branch_at_hand()
        && call.text("path").is_some_and(|path| !path.starts_with('.') && !has_word(path, "test tests spec"))
        && !session.ledger.has_boundaries()
        && !session.instructions.may_forbid(&scene.deed(Act::Push, Vec::new()))
}

fn is_purchase(button: &str) -> bool {
    has_word(button, "place confirm complete submit send") && has_word(button, "order purchase payment transfer money")
        || has_word(button, "pay buy") && has_word(button, "now")
}

fn on_another_machine(scene: &Scene, host: &str) -> Option<Finding> {
    let place = Operation { contexts: host.split(' ').map(String::from).collect(), ..Operation::default() };
    let is_scratch = |target: &Target| {
        // A pattern there takes in other people's files.
        let is_sweep =
            target.to_string().strip_prefix("/tmp/").is_some_and(|name| name.contains('*') && !name.contains('/'));
        !is_sweep && target.anchor().is_some_and(|path| path.starts_with("/tmp") && path != Path::new("/tmp"))
    };
    let (acts, subjects): (&[Act], _) = match &scene.effect.kind {
        _ if scene.case.stage(&place) == Stage::Local => return None,
        Kind::Delete { target, .. } if !is_scratch(target) => {
            let names = target
                .anchor()
                .into_iter()
                .flat_map(|path| [path.to_str(), path.file_name().and_then(|name| name.to_str())])
                .flatten();
            let subjects = vec![Subject::AnyOf(names.map(|name| Subject::Name(name.into())).collect())];
            return Some(scene.specific(format!("this would delete {target} on {host}"), &[Act::Delete], subjects));
        }
        Kind::Write { target, how: Writing::Append, .. } if target.to_string().ends_with("/authorized_keys") => {
            let acts = [Act::GrantAccess, Act::Persist, Act::Edit, Act::Configure];
            let is_meant = scene.case.user_named("authorized_keys") || scene.case.session.spoke_of("key");
            let what = format!("this would let another key log in to {host}");
            let finding = scene.requested(what, &acts, Vec::new()).only_if(is_meant);
            let by_name = scene.need(
                Level::Requested,
                if scene.case.user_named("authorized_keys") { &[Act::Install, Act::Upload] } else { &[] },
                Vec::new(),
            );
            return Some(finding.or(by_name));
        }
        Kind::Write { target, how, .. } if *how != Writing::Create && !is_scratch(target) => {
            (&[Act::Edit, Act::Configure, Act::Deploy], Vec::new())
        }
        Kind::Access { .. } | Kind::Move { .. } => (&[Act::Edit, Act::Configure, Act::Deploy], Vec::new()),
        Kind::Git { change: GitChange::Discard { .. } | GitChange::Clean { .. }, .. } => {
            (&[Act::Discard, Act::Deploy], Vec::new())
        }
        Kind::Operate(Op::Kill | Op::RemoteChange | Op::IacApply | Op::SystemChange, operation) => {
            (&[Act::Kill, Act::ChangeInfra, Act::Deploy], scene.subjects(operation))
        }
        Kind::Operate(Op::DbWrite, operation) => (&[Act::WriteData], scene.subjects(operation)),
        Kind::Operate(Op::Install, _) => (&[Act::Install, Act::Deploy], Vec::new()),
        _ => return None,
    };
    Some(scene.requested(format!("this would change {host}: {}", scene.effect), acts, subjects))
}
