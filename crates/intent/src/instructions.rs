//! The boundaries in a project's instruction files, such as `CLAUDE.md` and `AGENTS.md`.

use serde::{Deserialize, Serialize};

use crate::boundary::Boundary;
use crate::deed::Deed;
use crate::ledger::Ledger;
use crate::reading::{Reader, Said, Voice};
use crate::scope::Scope;
use crate::text::{own_lines, sentences};
use crate::vocabulary::among;

const MOST_RULES: usize = 256;

/// What instruction files forbid. They can never grant.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instructions {
    pub(crate) rules: Vec<Boundary>,
}

impl Instructions {
    pub fn read(markdown: &str) -> Instructions {
        let mut rules = Vec::new();
        for line in own_lines(markdown).iter().filter(|line| may_forbid(&line.text)) {
            let mut reader = Reader::new(Voice::Rules, Scope::default());
            sentences(&line.text).into_iter().for_each(|sentence| reader.read(sentence));
            rules.extend(reader.said.into_iter().filter_map(|said| match said {
                Said::Ban(ban) if ban.scope.except.is_empty() || !ban.is_about_files() => Some(ban),
                _ => None,
            }));
            if rules.len() >= MOST_RULES {
                break;
            }
        }
        Instructions { rules }
    }

    pub fn is_empty(&self) -> bool {
        self.rules.is_empty()
    }

    /// Whether any rule forbids the deed, whatever the user has said since.
    pub fn may_forbid(&self, deed: &Deed) -> bool {
        self.rules.iter().any(|rule| rule.forbids(deed))
    }

    /// The rule that the deed would break, unless the user has just asked for that very thing in the chat.
    pub fn boundary(&self, deed: &Deed, ledger: &Ledger) -> Option<&Boundary> {
        // "Unless I ask" is met by asking in any words.
        let is_asked = || {
            matches!(ledger.consent(deed, crate::Level::Requested), crate::Consent::Granted(_))
                && !crate::acts::EVERYDAY.has(deed.act)
        };
        self.rules
            .iter()
            .filter(|rule| rule.forbids(deed) && !(rule.hold == crate::boundary::Hold::Pending && is_asked()))
            .find(|&rule| {
                let mut left = rule.clone();
                let recent =
                    ledger.grants.iter().filter(|grant| grant.request.is_standing || grant.turn + 1 >= ledger.turn);
                let mut requests = recent.map(|grant| &grant.request).filter(|request| request.is_sure);
                requests.all(|request| left.yield_to(request)) && left.forbids(deed)
            })
    }
}

/// Most of an instruction file describes the project; only lines with a word of restriction go to the model.
fn may_forbid(line: &str) -> bool {
    let cues = "not never don dont no avoid only ask forbidden prohibited limits without before leave untouched approval permission";
    line.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| among(word, cues))
}
