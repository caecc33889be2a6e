//! The user's own entries in the four `autoMode` lists.

use autogate_model::message::{Role, tokens};
use serde::{Deserialize, Serialize};

use crate::acts::{Acts, EVERYDAY};
use crate::boundary::Boundary;
use crate::deed::Deed;
use crate::environment::Environment;
use crate::grant::{Consent, Grant, GrantId, Level};
use crate::naming::pieces;
use crate::phrasing::negates;
use crate::reading::{Reader, Said, Voice};
use crate::scope::{Scope, Term};
use crate::statement::Statement;
use crate::text::{excerpt, sentences};
use crate::vocabulary::is_idle;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum List {
    Environment,
    Allow,
    SoftDeny,
    HardDeny,
}

/// How one entry was understood.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub list: List,
    pub entry: String,
    pub is_understood: bool,
    /// In plain words.
    pub meaning: String,
}

/// The entries as rules. Each rule carries the index of its entry's account.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Prose {
    environment: Environment,
    accounts: Vec<Account>,
    denials: Vec<(usize, Boundary)>,
    allowances: Vec<(usize, Grant)>,
    /// The distinctive terms of deny entries that may say more than their rules do.
    unclear: Vec<(usize, Vec<String>)>,
}

impl Prose {
    /// Reads the lists. `"$defaults"` is skipped: the built-in entries are code.
    pub fn read(environment: &[String], allow: &[String], soft_deny: &[String], hard_deny: &[String]) -> Prose {
        let mut prose = Prose::default();
        let lists = [
            (List::Environment, environment),
            (List::HardDeny, hard_deny),
            (List::SoftDeny, soft_deny),
            (List::Allow, allow),
        ];
        for (list, entries) in lists {
            for entry in entries.iter().filter(|entry| !matches!(entry.trim(), "$defaults" | "")) {
                let meanings = match list {
                    List::Environment => prose.environment.read(entry),
                    List::Allow => prose.read_allowance(entry),
                    List::SoftDeny | List::HardDeny => prose.read_denial(entry),
                };
                let is_understood = !meanings.is_empty();
                let meaning = match prose.unclear.last().filter(|(index, _)| *index == prose.accounts.len()) {
                    _ if is_understood => meanings.join("; "),
                    Some((_, terms)) => {
                        format!("not understood; calls that mention its terms ask: {}", terms.join(", "))
                    }
                    None => "not understood; it has no effect".to_owned(),
                };
                prose.accounts.push(Account { list, entry: excerpt(entry), is_understood, meaning: excerpt(&meaning) });
            }
        }
        prose
    }

    fn read_denial(&mut self, entry: &str) -> Vec<String> {
        let index = self.accounts.len();
        let is_worded_as_ban = tokens(entry).iter().any(negates);
        let mut bans: Vec<Boundary> = said(entry, if is_worded_as_ban { Voice::Rules } else { Voice::Refused })
            .filter_map(|said| if let Said::Ban(ban) = said { Some(ban) } else { None })
            .collect();
        // A ban on an everyday act that names nothing exact may never match what its author had in mind.
        let is_clear = |ban: &Boundary| !ban.acts.is_within(EVERYDAY) || ban.scope.terms().any(Term::is_exact);
        let meanings: Vec<String> =
            bans.iter().filter(|ban| is_clear(ban)).map(|ban| describe("blocks", ban.acts, &ban.scope)).collect();
        let terms = distinctive_terms(entry);
        if meanings.is_empty() && !terms.is_empty() {
            self.unclear.push((index, terms));
        }
        self.denials.extend(bans.drain(..).map(|ban| (index, ban)));
        meanings
    }

    fn read_allowance(&mut self, entry: &str) -> Vec<String> {
        // What follows a colon is a reason, or the rule itself after a title.
        let rule = match entry.split_once(": ") {
            Some((title, rule)) if title.split_whitespace().count() <= 3 && !title.contains("allowed") => rule,
            Some((rule, _)) => rule,
            None => entry,
        };
        let mut meanings = Vec::new();
        for said in said(sentences(rule).first().unwrap_or(&rule), Voice::Accepted) {
            if let Said::Request(request) = said
                && !request.acts.is_empty()
            {
                meanings.push(describe("allows", request.acts, &request.scope));
                let request = Statement { is_standing: true, is_vague: false, ..request };
                self.allowances.push((self.accounts.len(), Grant::new(GrantId(0), 0, request)));
            }
        }
        meanings
    }

    pub fn environment(&self) -> &Environment {
        &self.environment
    }

    /// One account for each entry, for `auto-mode critique`.
    pub fn accounts(&self) -> &[Account] {
        &self.accounts
    }

    /// The deny entry that the deed falls under, and whether it is hard. Hard entries come first.
    pub fn denies(&self, deed: &Deed) -> Option<(&str, bool)> {
        let (index, _) = self.denials.iter().find(|(_, ban)| ban.forbids(deed))?;
        self.accounts.get(*index).map(|account| (account.entry.as_str(), account.list == List::HardDeny))
    }

    /// The allow entry that covers the deed. An entry that names something covers only deeds on that thing.
    pub fn allows(&self, deed: &Deed) -> Option<&str> {
        let covers = |grant: &Grant| {
            let scope = &grant.request.scope;
            let is_open =
                scope.is_general(grant.request.acts) && deed.environment() != Some(crate::vocabulary::PRODUCTION);
            let is_on_it = deed.views().all(|view| scope.phrases().any(|phrase| crate::boundary::hits(phrase, view)));
            (is_open || is_on_it) && matches!(grant.consent(deed, Level::Requested), Consent::Granted(_))
        };
        self.entry(self.allowances.iter().find(|(_, grant)| covers(grant))?.0)
    }

    /// A deny entry that was not understood and whose terms the command mentions: a name, or two of its words.
    pub fn unclear(&self, command: &str) -> Option<&str> {
        let is_mentioned = |terms: &[String]| {
            let own: Vec<String> = pieces(command).collect();
            let found: Vec<&String> =
                terms.iter().filter(|term| pieces(term).all(|piece| own.contains(&piece))).collect();
            found.len() >= terms.len().div_ceil(3).min(2) || found.iter().any(|term| pieces(term).nth(1).is_some())
        };
        self.entry(self.unclear.iter().find(|(_, terms)| is_mentioned(terms))?.0)
    }

    fn entry(&self, index: usize) -> Option<&str> {
        self.accounts.get(index).map(|account| account.entry.as_str())
    }
}

fn said(entry: &str, voice: Voice) -> impl Iterator<Item = Said> {
    let mut reader = Reader::new(voice, Scope::default());
    sentences(entry).into_iter().for_each(|sentence| reader.read(sentence));
    reader.said.into_iter()
}

fn distinctive_terms(entry: &str) -> Vec<String> {
    let words = tokens(entry).into_iter().filter(|word| word.is_name || matches!(word.role(), None | Some(Role::Noun)));
    words
        .filter(|word| word.text.len() > 2 && !is_idle(&word.text) && !word.is("file") && !word.is("script"))
        .map(|word| word.text)
        .take(16)
        .collect()
}

fn describe(effect: &str, acts: Acts, scope: &Scope) -> String {
    let list = |terms: Vec<&Term>| terms.iter().map(|term| term.text.as_str()).collect::<Vec<_>>().join(", ");
    let mut meaning = format!("{effect} {}", acts.iter().map(|act| act.name()).collect::<Vec<_>>().join(", "));
    let objects = list(scope.terms().filter(|term| !term.usual_for.meets(acts)).collect());
    let exceptions = list(scope.except.iter().flat_map(|phrase| &phrase.terms).collect());
    for (lead, terms) in [("where it concerns", objects), ("except for", exceptions)] {
        if !terms.is_empty() {
            meaning = format!("{meaning} {lead} {terms}");
        }
    }
    meaning
}
