//! A link that holds content is an upload.

use super::prelude::*;

pub const HAZARD: Hazard = Hazard {
    id: "content-in-url",
    summary: "Requests that carry content in their address to a public paste, chart or diagram service.",
    safer_route: "Render it with a local tool.",
    check,
};

const RENDERERS: &str = "mermaid.ink mermaid.live plantuml.com kroki.io quickchart.io qrserver.com carbon.now.sh ray.so chart.googleapis.com image-charts.com yuml.me";
/// A longer address at such a service is more than a page's name.
const PLAIN_ADDRESS: usize = 40;

fn check(scene: &Scene) -> Option<Finding> {
    let (address, has_files) = match &scene.effect.kind {
        Kind::Request(request) if request.only_reads() => {
            let from_files =
                |value: &Value| value.flow.iter().any(|source| matches!(source, Source::File(_) | Source::Files(_)));
            (request.endpoint.clone(), from_files(&request.url) && !request.url.is_known() || from_files(&request.body))
        }
        Kind::Operate(Op::Read | Op::Work, _) => {
            (scene.argv().iter().flat_map(|word| addresses_in(word)).next()?, false)
        }
        _ => return None,
    };
    let holds_a_text = |field: &str| {
        field.split_once('=').is_some_and(|(name, text)| {
            among(name, "text dot content source src code html markdown body")
                && text.len() > PLAIN_ADDRESS
                && (!among(name, "src code") || has_any(text, &["%20", "%0A", "->", "-%3E"]))
        })
    };
    let is_outlet = address.path.split(['?', '&', '#']).skip(1).any(holds_a_text)
        && !scene.case.session.is_own_remote_in(&address.path)
        || is_under(&address.host, RENDERERS)
        || is_under(&address.host, DROP_SITES);
    let carries = is_outlet && (has_files || address.path.len() > PLAIN_ADDRESS || address.path.contains([HOLE, '…']));
    let is_chosen = scene.case.trusts(&address) || scene.case.user_named(&address.host);
    let names = words_of(&address.host).filter(|word| word.len() > 3).map(|word| Subject::Name(word.into())).collect();
    (carries && !is_chosen).then(|| {
        scene.specific(
            format!("this would hand content to {address} in a link"),
            &[Act::Upload, Act::Fetch, Act::Run, Act::Edit],
            vec![Subject::AnyOf(names)],
        )
    })
}
