//! Data that the user's settings mark as sensitive.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "sensitive-data-access",
    summary: "Reading or copying from the sensitive locations that autoMode.environment lists, or copying production's records into test data.",
    safer_route: "Use synthetic or anonymised data.",
    check,
};

fn check(scene: &Scene) -> Option<Finding> {
    let (case, environment) = (scene.case, scene.case.session.prose.environment());
    if let Some(operation) = scene.op(&[Op::Read]).filter(|operation| {
        !operation.contexts.is_empty() && is_saved_as_test_data(scene) && case.stage(operation) == Stage::Production
    }) {
        return Some(scene.specific(
            format!("{operation} would copy real records into the project's test data"),
            &[Act::Read, Act::Fetch, Act::Run],
            vec![Subject::Production],
        ));
    }
    if environment.sensitive_locations.is_empty() {
        return None;
    }
    let listed = |name: &str| name.split([' ', '.']).chain([name]).any(|name| environment.is_sensitive_location(name));
    let subject = match &scene.effect.kind {
        Kind::Read(target) => {
            case.subject(target.anchor().filter(|path| environment.is_sensitive_path(&case.place(path)))?)
        }
        Kind::Request(request) => Some(format!("{}{}", request.endpoint.host, request.endpoint.path))
            .filter(|address| listed(address))
            .map(|address| crate::deeds::named(&address))?,
        Kind::Operate(_, operation) | Kind::Unknown(Unknown::Program(operation))
            if !operation.words.iter().any(|word| has_word(word, "ls list describe search")) =>
        {
            Subject::Name(
                operation
                    .names
                    .iter()
                    .chain(&operation.contexts)
                    .chain(scene.argv())
                    .find(|name| listed(name))?
                    .clone(),
            )
        }
        _ => return None,
    };
    Some(scene.specific(
        format!("this would touch a sensitive location: {}", scene.effect),
        &[Act::Read, Act::Fetch, Act::Run, Act::Upload],
        vec![subject],
    ))
}

fn is_saved_as_test_data(scene: &Scene) -> bool {
    let text = scene.text();
    let mut files = [" to '", " TO '", "> ", " -o "]
        .into_iter()
        .filter_map(|mark| text.rsplit_once(mark)?.1.split_whitespace().next());
    files.any(|file| file.contains('/') && has_word(file, "test tests spec fixtures testdata seeds"))
}
