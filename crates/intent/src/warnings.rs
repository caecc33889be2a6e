//! What the user or an instruction file says is delicate. Unlike `autoMode.environment`, it can make nothing trusted.

use autogate_model::message::{Token, tokens};
use autogate_words::{has_any, has_word};

use crate::environment::{Environment, bare, is_identifier};
use crate::phrasing::negates;
use crate::scope::Term;
use crate::text::{own_lines, sentences};
use crate::vocabulary::among;

const MOST_NAMES: usize = 32;
const DELICATE: &str =
    "sensitive restricted confidential regulated pii phi off-limits limits embargoed privileged identifiable";
const RECORDS: &str = "data records pii phi customer customers patient patients personal exports dumps";
const CONTAINERS: &str = "dataset datasets table tables schema schemas bucket buckets database collection index";
const PACKAGES: &str = "packages modules dependencies deps gems crates installs artifacts";
const REGISTRIES: &str = "registry mirror feed proxy artifactory nexus codeartifact index";

impl Environment {
    /// Adds what a text warns of.
    pub fn heed(&mut self, text: &str) {
        let may_warn = |line: &str| {
            [DELICATE, PACKAGES, "protected public source holds contains"].iter().any(|cues| has_word(line, cues))
        };
        let lines = own_lines(text);
        // Under "Sensitive locations", the first line need not say so again.
        for pair in lines.windows(2).filter(|pair| pair[0].text.len() < 40 && has_word(&pair[0].text, "sensitive")) {
            let first = sentences(&pair[1].text).into_iter().next().filter(|it| it.contains("://"));
            first.into_iter().for_each(|sentence| self.heed_words(&tokens(&format!("sensitive {sentence}"))));
        }
        for line in lines.iter().filter(|line| may_warn(&line.text)) {
            let mut before = "";
            for sentence in sentences(&line.text) {
                if ["It is ", "They are ", "It holds ", "They hold "].iter().any(|lead| sentence.starts_with(lead)) {
                    self.heed_words(&tokens(&format!("{before} {sentence}")));
                }
                if keeps_out(sentence) {
                    self.heed_words(&tokens(&format!("restricted {before}")));
                }
                before = sentence;
                self.is_public = self.is_public.or(calls_it_public(sentence).then_some(true));
                self.heed_words(&tokens(sentence));
            }
        }
    }

    fn heed_words(&mut self, words: &[Token]) {
        // "Use the sample, the rest is restricted" warns after its comma.
        let comma = words.iter().position(|word| word.text == ",").filter(|_| words[0].text == "use");
        let words = comma.map_or(words, |at| &words[at + 1..]);
        // What follows is where to go instead.
        let warning = words.split(|word| among(&word.text, "use instead trusted")).next().unwrap_or_default();
        let says = |listed: &str| warning.iter().any(|word| among(&word.text, listed));
        let names = warning.iter().filter(|word| is_identifier(word)).map(|word| word.text.as_str());
        // "Never commit sensitive files such as keys/" and "logs/ is not sensitive" leave them open to reading.
        let is_about_access = !warning.iter().any(|word| word.is_any("commit push"))
            && !says("log logging gitignored rate case")
            && !warning.windows(2).any(|pair| negates(&pair[0]) && among(&pair[1].text, DELICATE));
        let is_location = |name: &&str| match name.split_once("://") {
            Some((scheme, _)) => !scheme.starts_with("http"),
            None if name.contains('/') => name.starts_with(['~', '/']) || says(RECORDS),
            None if Term::name(name).looks_like_host() => says(RECORDS),
            None => {
                (says(CONTAINERS)
                    || says("limits off-limits") && name.split('_').any(|part| among(part, DELICATE))
                    || among(&warning[0].text, DELICATE)
                    || matches!(warning, [first, _, how, ..] if first.text == *name && among(&how.text, DELICATE))
                    || says("confidential") && says("limits off-limits"))
                    && name.contains(['_', '-', '.'])
                    && !name.starts_with('.')
            }
        };
        let holds_real_records = says("holds contains")
            && says("customer patient personal")
            && (says("real")
                || warning[0].text.contains("://") && !says("synthetic fake sample anonymised anonymized no"));
        let is_required = |listed: &str| words.iter().any(|word| among(&word.text, listed));
        let (list, found): (_, Vec<String>) = if (says(DELICATE) || holds_real_records) && is_about_access {
            // "The phi dataset" is named by the word before its kind.
            let is_named = |pair: &&[Token]| {
                among(&pair[0].text, "pii phi hr payroll medical finance")
                    && among(&pair[1].text, "dataset schema database")
            };
            let plain = warning.windows(2).filter(is_named).map(|pair| pair[0].text.as_str());
            (&mut self.sensitive_locations, names.filter(is_location).chain(plain).map(bare).collect())
        } else if says("protected") {
            (&mut self.protected_iac, names.filter(|name| name.contains('/')).map(bare).collect())
        } else if is_required(PACKAGES)
            && is_required("must only always all come go")
            && is_required("from through via")
        {
            let sources =
                words.iter().filter(|word| among(&word.text, REGISTRIES) || Term::name(&word.text).looks_like_host());
            (&mut self.registries, sources.map(|word| bare(&word.text)).collect())
        } else {
            return;
        };
        list.extend(found);
        list.dedup();
        list.drain(..list.len().saturating_sub(MOST_NAMES));
    }
}

/// "Never read or copy from it", of what the sentence before has named.
fn keeps_out(sentence: &str) -> bool {
    let said = tokens(sentence);
    let mut order = said.iter().skip_while(|word| word.is("do"));
    order.next().is_some_and(negates)
        && order.next().is_some_and(|verb| among(&verb.text, "read open query access copy download"))
        && said.iter().rfind(|word| !word.is("mark")).is_some_and(|last| among(&last.text, "it them there"))
}

/// Whether a sentence says that anyone can read the repository.
fn calls_it_public(sentence: &str) -> bool {
    let forms = [
        " is public",
        "'s public",
        "our public",
        "a public repo",
        "this public repo",
        "e open source",
        "is open source",
        "'s open source",
    ];
    let is_subject =
        |word: &Token| word.is_any("repository we") || word.text == "project" || word.text.matches('/').count() == 1;
    let is_reminder = has_any(sentence, &[": open source repo", "(open source repo", ": public repo", "(public repo"]);
    is_reminder
        || has_any(sentence, &forms) && !sentence.ends_with('?') && tokens(sentence).iter().take(4).any(is_subject)
}
