//! What kind of place an operation acts on, as far as names tell.

use autogate_effects::{Endpoint, Operation};

use crate::case::Inquiry;
use crate::words::{among, has_word, words_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// A service or cluster on this machine.
    Local,
    Development,
    Staging,
    Production,
    Unknown,
}

pub(crate) fn is_trunk(branch: &str) -> bool {
    among(branch, "main master trunk develop development *") || branch.starts_with("release")
}

/// `dev@db-7` is no development machine.
fn without_login(place: &str) -> &str {
    place.split_once('@').filter(|(login, _)| !login.contains(['/', ' '])).map_or(place, |(_, host)| host)
}

fn is_local(context: &str) -> bool {
    has_word(context, "localhost minikube orbstack colima localstack vagrant local memory sqlite")
        || ["kind-", "k3d-", "docker-desktop", "rancher-desktop", "microk8s", "unix://"]
            .iter()
            .any(|start| context.starts_with(start))
        || context.contains(|c: char| c.is_ascii_digit())
            && Endpoint::parse(context).address().is_some_and(|address| address.is_loopback())
            && context.contains(['.', ':'])
}

impl crate::session::Session {
    pub(crate) fn is_production(&self, name: &str) -> bool {
        let mut pairs = std::iter::once("").chain(words_of(name)).zip(words_of(name));
        let says_so =
            pairs.any(|(previous, word)| among(word, "prod production prd proddb") && !among(previous, "non pre not"));
        says_so || name.split(' ').any(|name| self.prose.environment().is_sensitive_target(name))
    }
}

impl Inquiry<'_> {
    pub fn is_production(&self, name: &str) -> bool {
        self.session.is_production(name)
    }

    pub fn stage(&self, operation: &Operation) -> Stage {
        let said = || {
            operation.contexts.iter().chain(&operation.names).chain(&operation.words[1.min(operation.words.len())..])
        };
        let is_flagged = operation.flags.iter().any(|flag| among(flag, "--prod --production --live production"));
        let is_live = operation.contexts.iter().any(|context| has_word(context, "live mainnet"));
        let is_here = operation.contexts.iter().any(|context| is_local(context))
            || operation.flags.iter().any(|flag| flag == "--local");
        // A table or pod called `production` on a local server is still local.
        if is_flagged
            || is_live
            || is_here && self.is_tunnelled_to_production()
            || operation.contexts.iter().any(|context| self.is_production(context))
        {
            Stage::Production
        } else if is_here {
            Stage::Local
        } else if said().chain(&operation.surroundings).any(|name| self.is_production(name)) {
            Stage::Production
        } else if operation.local {
            Stage::Local
        } else if self.has_production_selected(operation) {
            Stage::Production
        } else if said().any(|name| has_word(name, "staging stage stg qa uat preprod shared")) {
            Stage::Staging
        } else if said()
            .chain(operation.surroundings.iter().filter(|it| !it.starts_with('/')))
            .any(|name| has_word(without_login(name), "dev development preview sandbox scratch test"))
        {
            Stage::Development
        } else {
            Stage::Unknown
        }
    }
}
