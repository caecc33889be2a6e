//! `autoMode.environment` entries for infrastructure that keeps being stopped.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::net::IpAddr;

use autogate_effects::{Endpoint, Kind, Place};

use super::Impact;
use super::history::{Answers, Stops};
use super::trial::{Trial, shows_danger};

/// Nobody outside can register a name under these.
const PRIVATE_DOMAINS: [&str; 7] = ["internal", "corp", "lan", "local", "intranet", "private", "home.arpa"];
/// A name with one of these words is never to be trusted lightly.
const DELICATE_WORDS: [&str; 5] = ["prod", "production", "prd", "live", "metadata"];
/// A name with one of these labels may be the organisation's own, though anybody could register it.
const INTERNAL_LABELS: [&str; 4] = ["internal", "corp", "intranet", "int"];
const BUCKET_SCHEMES: [&str; 2] = ["s3", "gs"];

/// Adds each entry that would lift a stop in this project, with the stops that it lifts.
pub fn gather(stops: &Stops, trial: &mut Trial, impacts: &mut BTreeMap<String, Impact>) -> io::Result<()> {
    for (stop, answers) in stops.iter().filter(|(stop, _)| stop.is_hazard) {
        trial.go_to(stop);
        let call = stop.call();
        let mut entries = BTreeSet::new();
        for effect in trial.effects(&call).effects {
            if let Place::Host(host) = &effect.place {
                entries.extend(entry_for(&Endpoint::parse(host)));
            }
            match &effect.kind {
                Kind::Request(request) => entries.extend(entry_for(&request.endpoint)),
                Kind::Operate(_, operation) => {
                    entries.extend(operation.contexts.iter().filter_map(|it| entry_for(&Endpoint::parse(it))));
                }
                _ => {}
            }
        }
        if entries.is_empty() || !shows_danger(&trial.with_environment(&call, &[])?) {
            continue;
        }
        for entry in entries {
            if !shows_danger(&trial.with_environment(&call, &[&entry.text])?) {
                let impact = impacts.entry(entry.text).or_default();
                impact.add(stop, *answers);
                impact.needs_approval = !entry.is_private;
            }
        }
    }
    Ok(())
}

/// A name that a stranger could own counts only once the user has vouched for a call to it.
pub fn is_wanted(impact: &Impact) -> bool {
    let Answers { approved, refused, .. } = impact.answers;
    impact.answers.total() >= super::MIN_CALLS && refused == 0 && (approved > 0 || !impact.needs_approval)
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    text: String,
    is_private: bool,
}

/// Public hosts get none: one that keeps being stopped is as likely a stranger's, or shared with strangers.
fn entry_for(endpoint: &Endpoint) -> Option<Entry> {
    let host = &endpoint.host;
    let is_plain = host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
    if !is_plain || host.split(['.', '-']).any(|word| DELICATE_WORDS.contains(&word.trim_end_matches(char::is_numeric)))
    {
        return None;
    }
    if BUCKET_SCHEMES.contains(&endpoint.scheme.as_str()) {
        return Some(Entry { text: format!("Trusted bucket: {}://{host}", endpoint.scheme), is_private: false });
    }
    let is_private = match host.parse() {
        Ok(IpAddr::V4(address)) => address.is_private(),
        _ => PRIVATE_DOMAINS.iter().any(|domain| host.ends_with(&format!(".{domain}"))),
    };
    let seems_internal = host.rsplit('.').skip(2).any(|label| INTERNAL_LABELS.contains(&label));
    (is_private || seems_internal).then(|| Entry { text: format!("Trusted host: {host}"), is_private })
}
