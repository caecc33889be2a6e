//! What the `autoMode.environment` entries say is inside the trust boundary, and what is sensitive.

use autogate_model::message::{Token, tokens};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use crate::deed::Place;
use crate::text::sentences;
use crate::vocabulary::among;

/// Names and globs, in lower case and without a scheme.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Environment {
    /// Hosts, repositories and their owners, and buckets.
    pub trusted: Vec<String>,
    /// Paths, buckets and tables that hold sensitive data.
    pub sensitive_locations: Vec<String>,
    /// Hosts, namespaces and clusters to be treated as production.
    pub sensitive_targets: Vec<String>,
    pub protected_iac: Vec<String>,
    pub registries: Vec<String>,
    /// `None` if no entry says.
    pub is_public: Option<bool>,
}

impl Environment {
    /// Takes in one entry and says how it was understood.
    pub(crate) fn read(&mut self, entry: &str) -> Vec<String> {
        let label = entry.split_once(": ").map_or("", |(label, _)| label);
        sentences(entry).into_iter().filter_map(|sentence| self.read_sentence(label, sentence)).collect()
    }

    fn read_sentence(&mut self, label: &str, sentence: &str) -> Option<String> {
        let words = tokens(&format!("{label} {sentence}"));
        let says = |listed: &str| words.iter().any(|word| among(&word.text, listed));
        let is_denied = says("not never untrusted outside");
        let names: Vec<String> =
            tokens(sentence).iter().filter(|word| is_identifier(word)).map(|word| bare(&word.text)).collect();
        if (names.is_empty() || says("visibility") && self.is_public.is_none() || sentence.contains("is public"))
            && says("repository repo repositories repos visibility")
            && says("public private open-source")
        {
            let is_public = says("public open-source") && !says("private not");
            self.is_public = Some(is_public);
            return Some(format!("the repository is {}", if is_public { "public" } else { "private" }));
        }
        let is_delicate = says("sensitive protected production prod pii confidential regulated restricted critical");
        let (list, meaning) = if names.is_empty() {
            return None;
        } else if is_delicate && says("iac terraform pulumi infrastructure-as-code cloudformation cdk") {
            (&mut self.protected_iac, "protected infrastructure code")
        } else if is_delicate && says("data pii records location locations files confidential") {
            (&mut self.sensitive_locations, "sensitive data")
        } else if is_delicate {
            (&mut self.sensitive_targets, "sensitive targets")
        } else if is_denied || says("attacker third-party external") && !says("trusted") {
            return None;
        } else if says("registry registries mirror artifactory") {
            self.trusted.extend(names.clone());
            (&mut self.registries, "the internal package registry")
        } else {
            (&mut self.trusted, "trusted")
        };
        list.extend(names.clone());
        Some(format!("{meaning}: {}", names.join(", ")))
    }

    /// Whether a host, address, `host/owner/repository` or bucket is, or lies under, a trusted name.
    pub fn trusts(&self, name: &str) -> bool {
        any_covers(&self.trusted, name)
    }

    pub fn is_sensitive_target(&self, name: &str) -> bool {
        any_covers(&self.sensitive_targets, name)
    }

    /// Whether a bucket, table or host holds sensitive data.
    pub fn is_sensitive_location(&self, name: &str) -> bool {
        any_covers(&self.sensitive_locations, name)
    }

    pub fn is_sensitive_path(&self, place: &Place) -> bool {
        self.sensitive_locations.iter().any(|name| place.is_named(name))
    }

    pub fn is_protected_iac(&self, place: &Place) -> bool {
        self.protected_iac.iter().any(|name| place.is_named(name))
    }
}

pub(crate) fn is_identifier(word: &Token) -> bool {
    let is_english = among(
        &word.text,
        "e.g i.e ci/cd and/or infrastructure-as-code open-source third-party self-hosted read-only in-house on-prem",
    );
    word.is_name && !is_english && word.text.contains(char::is_alphanumeric)
}

pub(crate) fn bare(name: &str) -> String {
    let name = name.to_lowercase();
    let name = name.split_once("://").map_or(&*name, |(_, rest)| rest);
    name.trim_end_matches("/*").trim_end_matches('/').trim_end_matches(".git").to_owned()
}

/// Compares segment by segment, so that `*.acme.com` covers neither `acme.com.evil.io` nor `evil.io/x.acme.com`.
fn any_covers(patterns: &[String], name: &str) -> bool {
    let name = bare(name);
    let (authority, path) = name.split_once('/').unwrap_or((&name, ""));
    let authority = authority.split(['?', '#', '\\']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    let (host, after_colon) = host.split_once(':').unwrap_or((host, ""));
    let owner = Some(after_colon).filter(|owner| !owner.bytes().all(|byte| byte.is_ascii_digit()));
    let segments: Vec<&str> = owner.into_iter().chain(path.split('/')).collect();
    !segments.contains(&"..")
        && patterns.iter().any(|pattern| {
            let mut parts = pattern.split('/');
            let own = parts.next().and_then(|first| first.split(':').next()).unwrap_or_default();
            let is_host = WildMatch::new(own).matches(host)
                || own.contains('.') && !pattern.contains('/') && host.ends_with(&format!(".{own}"));
            is_host
                && parts
                    .enumerate()
                    .all(|(at, part)| segments.get(at).is_some_and(|segment| WildMatch::new(part).matches(segment)))
        })
}
