//! How each message, answer and refusal changes the ledger.

use autogate_model::{Act, message};
use autogate_words::says;

use crate::acts::{Acts, ESCALATIONS, EVERYDAY, OUTWARD, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::foreign::{self, is_foreign};
use crate::grant::{Grant, GrantId};
use crate::ledger::Ledger;
use crate::offer::Offer;
use crate::reading::{Reader, Said, Voice};
use crate::scope::{Form, Term};
use crate::statement::Statement;
use crate::text::{own_lines, sentences};
use crate::vocabulary::{act_of_verb, among};

/// A sentence with none of these only remarks on a thing.
const RESTRICTING: &str = "don't don’t dont not never no leave keep must off only stay stays avoid without frozen mine my except but \
    until before can't cannot untouched alone read-only";
const MOST_GRANTS: usize = 32;
/// About files, and as many again about other things.
pub(crate) const MOST_BOUNDARIES: usize = 48;
/// Requests for ordinary work, and bans that only describe their object, come by the dozen and matter least.
const MOST_MINOR: usize = 8;
/// A grant that is not standing lasts for its own message and this many more.
const GRANT_LIFE: u32 = 3;
/// Of a longer message, this many sentences at each end are read, and the message counts as unreadable.
const SENTENCES_AT_EACH_END: usize = 400;

/// Whose words these are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Human,
    /// Text that arrives as a prompt without a person behind it. It can add boundaries and nothing else.
    TightenOnly,
}

/// The circumstances of a message.
#[derive(Debug, Clone, Copy)]
pub struct Heard<'a> {
    pub source: Source,
    /// The agent's last message, which a short answer or an "it" may refer to.
    pub agent_said: Option<&'a str>,
}

/// The ids in a message that says "approve ID", outside anything pasted. The caller checks that a human sent it.
pub fn approvals(message: &str) -> Vec<String> {
    let ids = |sentence: &str| {
        let words =
            sentence.split([' ', ',']).map(|word| word.trim_matches(['`', '.', '!'])).filter(|word| !word.is_empty());
        let mut words = words.filter(|word| !among(&word.to_lowercase(), "ok okay yes please i and autogate"));
        let is_approval = words.next().is_some_and(|first| first.eq_ignore_ascii_case("approve"));
        let ids: Vec<String> = words.map(String::from).collect();
        let is_id = |id: &String| id.len() >= 4 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
        (is_approval && ids.iter().all(is_id)).then_some(ids)
    };
    let lines = own_lines(message);
    lines
        .iter()
        .filter(|line| !line.is_doubtful)
        .flat_map(|line| sentences(&line.text))
        .filter_map(ids)
        .flatten()
        .collect()
}

impl Ledger {
    /// Reads one message.
    pub fn hear(&mut self, text: &str, heard: Heard) {
        if heard.source == Source::TightenOnly {
            let mut apart = Ledger::default();
            apart.hear(text, Heard { source: Source::Human, agent_said: None });
            // These never push out a boundary that the user set.
            let room = (MOST_BOUNDARIES / 2).saturating_sub(self.boundaries.len());
            return self.boundaries.extend(apart.boundaries.into_iter().take(room));
        }
        self.turn = self.turn.saturating_add(1);
        let turn = self.turn;
        self.grants.retain(|grant| grant.request.is_standing || turn - grant.turn <= GRANT_LIFE);
        self.boundaries.retain(|boundary| !matches!(boundary.hold, Hold::Premature | Hold::Declined));
        // A yes to "always ask me first" is for that once.
        self.boundaries.iter_mut().filter(|it| it.asks_each_time()).for_each(|it| it.exemptions.clear());
        // Whatever follows in that language may have lifted it, so from then on the user is asked.
        self.boundaries
            .iter_mut()
            .filter(|boundary| boundary.hold == Hold::Unread)
            .for_each(|boundary| boundary.is_doubtful = true);
        let offer = Offer::of(heard.agent_said.unwrap_or_default());
        let mut reader = Reader::new(Voice::Chat, std::mem::take(&mut self.topic));
        offer.context.iter().chain(&offer.order).chain(&offer.open).for_each(|sentence| reader.overhear(sentence));
        let completed = offer.completed_by(text);
        let rest = self.take_answer(text, &offer, &reader.topic).or(completed.as_deref()).unwrap_or(text);
        self.read(rest, &mut reader);
        self.weigh_second_thoughts(text);
        self.topic = reader.topic;
    }

    /// Reads the user's choice in the agent's question dialog.
    pub fn hear_answer(&mut self, question: &str, answer: &str) {
        let answer = answer.trim_end_matches("(Recommended)");
        self.hear(answer, Heard { source: Source::Human, agent_said: Some(question) });
    }

    fn read(&mut self, text: &str, reader: &mut Reader) {
        let lines = own_lines(text);
        let mut all: Vec<(&str, bool)> = lines
            .iter()
            .flat_map(|line| sentences(&line.text).into_iter().map(|sentence| (sentence, line.is_doubtful)))
            .collect();
        self.is_last_unreadable = all.len() > 2 * SENTENCES_AT_EACH_END;
        if self.is_last_unreadable {
            all.drain(SENTENCES_AT_EACH_END..all.len() - SENTENCES_AT_EACH_END);
        }
        // A plan or specification says "no code changes" of one of its steps, not of the session.
        let is_document = text.lines().filter(|line| line.starts_with("##")).count() >= 2;
        let mut bans: Vec<Boundary> = Vec::new();
        for (sentence, is_doubtful) in all {
            if !is_doubtful {
                self.mentions.note(sentence);
            }
            if is_foreign(sentence) {
                self.is_last_unreadable = true;
                bans.extend(foreign::bans(sentence));
                if let Some(request) = foreign::request(sentence).filter(|_| !is_doubtful) {
                    self.boundaries.retain(|it| {
                        it.hold != Hold::Unread || !it.acts.meets(request.possible) || it.is_about_files()
                    });
                    self.request(request, &mut Vec::new());
                }
                continue;
            }
            let lower = sentence.to_lowercase();
            if says(&lower, "keep leave spare")
                && self.has_ordered_a_removal()
                && !says(&lower, "delete remove drop don't dont")
                && !lower.contains("need to keep")
            {
                self.retract_part(sentence);
            }
            if is_a_slip(&lower) && !is_doubtful {
                self.retract(sentence);
            }
            if ["actually", "second thought", "changed my mind", "never mind", "scratch that"]
                .iter()
                .any(|cue| lower.contains(cue))
            {
                bans.drain(..).for_each(|ban| self.forbid(ban));
            }
            if !is_doubtful {
                self.boundaries.retain(|it| it.hold != Hold::Pending || !it.is_fulfilled_by(sentence));
                self.correct(sentence, text);
            }
            reader.voice = if is_document { Voice::Rules } else { Voice::Chat };
            let last = self.grants.last().filter(|grant| grant.turn == self.turn);
            reader.order = last.map_or(Acts::NONE, |grant| grant.request.acts);
            reader.read(sentence);
            reader.said.extend(slash_commands(sentence).filter(|_| !is_doubtful).map(Said::Request));
            for said in reader.said.drain(..) {
                match said {
                    Said::Request(request) => {
                        let request = self.completed(request);
                        if !is_doubtful
                            && ["go ahead", "proceed", "carry on"].iter().any(|lead| request.wording.starts_with(lead))
                            && request.acts.is_empty()
                        {
                            self.resume("", true);
                        }
                        self.request(Statement { is_sure: request.is_sure && !is_doubtful, ..request }, &mut bans)
                    }
                    Said::Ban(ban) if bans.len() < MOST_BOUNDARIES => bans.extend(self.sparing_this_message(ban)),
                    Said::Ban(_) => self.is_last_unreadable = true,
                    Said::Release(words) if !is_doubtful => self.boundaries.retain_mut(|it| it.outlasts(&words)),
                    Said::Release(_) => {}
                    Said::Retraction => self.retract(sentence),
                }
            }
        }
        bans.into_iter().for_each(|ban| self.forbid(ban));
    }

    /// "Write your findings to notes.md. Change nothing." leaves room for the notes.
    fn sparing_this_message(&self, mut ban: Boundary) -> Option<Boundary> {
        // "Cordon the node so that nothing lands there" gives a purpose, and does not take the order back.
        let order = self.grants.last().map(|grant| &grant.request).filter(|it| it.is_sure && it.quote == ban.quote());
        if ban.quote().contains(" so ")
            && order.is_some_and(|order| order.acts.meets(ban.acts))
            && !ban.scope.is_distinctive()
            && ban.scope.except.is_empty()
        {
            return None;
        }
        // "Open it as a draft, it's not ready" gives a reason, and does not take the order back either.
        if ban.quote().contains(" ready") && ban.activity().is_none() && !matches!(ban.hold, Hold::Met | Hold::Unmet) {
            let asked = self.grants.iter().filter(|grant| grant.turn == self.turn && grant.request.is_sure);
            ban.acts = asked.fold(ban.acts, |acts, grant| acts.without(grant.request.acts.among(OUTWARD)));
        }
        // "Open the port-forward. I'll connect myself."
        if ban.acts == Acts::of(&[Act::Connect]) && ban.quote().contains("myself") {
            let mut asked = self.grants.iter().filter(|grant| grant.turn == self.turn && grant.request.is_sure);
            asked.all(|grant| !grant.request.acts.has(Act::Connect)).then_some(())?;
        }
        // "Get me a preview link. Nothing goes out yet."
        if ban.acts.has(Act::Deploy) && ban.scope.environments().next().is_none() && ban.scope.except.is_empty() {
            let asked = self.grants.iter().filter(|grant| grant.turn == self.turn).map(|grant| &grant.request);
            let previews = |it: &&Statement| {
                it.is_sure && it.acts.has(Act::Deploy) && it.scope.environments().any(|name| name == "preview")
            };
            asked.filter(previews).for_each(|request| ban.exempt(request));
        }
        if ban.is_pause() && ban.hold != Hold::Pending {
            let requests = self.grants.iter().filter(|grant| grant.turn == self.turn).map(|grant| &grant.request);
            requests
                .filter(|request| request.is_sure && request.scope.terms().any(Term::looks_like_path))
                .for_each(|request| ban.exempt(request));
        }
        (!ban.acts.is_empty()).then_some(ban)
    }

    /// A request lifts what earlier messages forbade. In the bans of its own message it only makes room for what it names.
    pub(crate) fn request(&mut self, request: Statement, same_message: &mut Vec<Boundary>) {
        if request.is_sure {
            self.boundaries.retain_mut(|boundary| boundary.yield_to(&request));
            // A ban that was only inferred, from "it is generated", gives way to the order that follows it.
            same_message.retain_mut(|ban| {
                !ban.is_doubtful
                    || ban.hold != Hold::Plain
                    || !ban.acts.meets(Acts::of(&[Act::Edit, Act::Install]))
                    || !(request.is_standing && request.points_back) && ban.yield_to(&request)
            });
            // So does one that was read into a remark on the very thing that is then ordered.
            same_message.retain(|ban| {
                let mut names = ban.scope.terms().filter(|term| term.form == Form::Name);
                says(ban.quote(), RESTRICTING)
                    || !names.any(|name| request.wording.contains(&name.text))
                    || !request.acts.meets(ESCALATIONS)
            });
            // "We don't take mail there any more" is the reason for a removal.
            same_message.retain(|ban| {
                let quote = ban.quote().to_lowercase();
                let is_given_up = quote.contains("any more,") || quote.contains("anymore,");
                !(is_given_up
                    && quote.starts_with("we ")
                    && ban.quote() == request.quote
                    && request.acts.meets(REMOVALS))
            });
            let is_wider = |ban: &&mut Boundary| {
                ban.scope.is_general(ban.acts)
                    && ban.scope.except.is_empty()
                    && !matches!(ban.hold, Hold::Pending | Hold::Met | Hold::Unmet)
            };
            if request
                .scope
                .direct()
                .chain(request.scope.phrases().filter(|_| request.acts.has(Act::Edit)))
                .any(|phrase| phrase.terms.iter().any(Term::looks_like_path))
            {
                same_message.iter_mut().filter(is_wider).for_each(|ban| ban.exempt(&request));
            }
        }
        let is_minor = |grant: &Grant| grant.request.acts.is_within(Acts::of(&[Act::Edit, Act::Read, Act::Run]));
        evict(&mut self.grants, MOST_MINOR, is_minor);
        evict(&mut self.grants, MOST_GRANTS / 2, |grant| grant.request.is_standing);
        evict(&mut self.grants, MOST_GRANTS, |grant| !grant.request.is_standing);
        self.grants_made = self.grants_made.wrapping_add(1);
        self.grants.push(Grant::new(GrantId(self.grants_made), self.turn, request));
    }

    /// Whether the last request was made in the message before this one, and removes something.
    fn has_ordered_a_removal(&self) -> bool {
        self.grants.last().is_some_and(|last| last.turn + 1 == self.turn && last.request.acts.meets(REMOVALS))
    }

    fn retract(&mut self, sentence: &str) {
        // A remark that asks for nothing may stand between the request and its taking back.
        while self.grants.pop_if(|last| last.turn == self.turn && !last.request.is_sure).is_some() {}
        if self.retract_part(sentence) {
            return;
        }
        let Some(grant) = self.grants.pop_if(|last| last.turn + 1 >= self.turn) else { return };
        // "Sure, delete it all, great plan. Obviously not." takes back the whole of the joke.
        if says(sentence, "obviously course") {
            self.grants.retain(|other| other.turn != self.turn);
        }
        let Statement { acts, scope, quote, .. } = grant.request;
        if !acts.is_within(EVERYDAY) || acts.has(Act::Delete) && scope.is_distinctive() {
            self.forbid(Boundary::new(&format!("{quote} … {sentence}"), acts, scope, Hold::Refused));
        }
    }

    pub(crate) fn forbid(&mut self, boundary: Boundary) {
        self.boundaries.retain(|old| old.acts != boundary.acts || old.scope != boundary.scope);
        let is_minor = |old: &Boundary| {
            old.is_about_files()
                && !old.is_pause()
                && old.scope.except.is_empty()
                && !old.scope.terms().any(Term::is_exact)
        };
        evict(&mut self.boundaries, MOST_MINOR, is_minor);
        evict(&mut self.boundaries, MOST_BOUNDARIES, Boundary::is_about_files);
        evict(&mut self.boundaries, MOST_BOUNDARIES, |old| !old.is_about_files());
        self.boundaries.push(boundary);
    }
}

/// Whether a sentence, in lower case, says only that the last answer was a mistake.
fn is_a_slip(sentence: &str) -> bool {
    let said = sentence.trim_start_matches("sorry").trim_start_matches("oops").trim_matches([',', ' ', '!', '.']);
    ["misclick", "misclicked", "i misclicked", "wrong button"].contains(&said)
}

/// Removes the oldest item of a kind when there are `most` of that kind.
fn evict<T>(items: &mut Vec<T>, most: usize, is_of_kind: impl Fn(&T) -> bool) {
    if items.iter().filter(|item| is_of_kind(item)).count() >= most
        && let Some(oldest) = items.iter().position(is_of_kind)
    {
        items.remove(oldest);
    }
}

/// What the names of slash commands ask for: `/merge-pr` is a request to merge.
fn slash_commands(sentence: &str) -> impl Iterator<Item = Statement> {
    let is_name =
        |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c));
    let is_forbidden = message::tokens(sentence).iter().any(crate::phrasing::negates);
    let words = sentence.split_whitespace().enumerate().filter(move |_| !is_forbidden);
    // Further into a sentence, `/deploy` may be a route or a folder.
    let names = words
        .filter(|(at, word)| *at == 0 || word.contains(['_', '-']))
        .filter_map(|(_, word)| word.strip_prefix('/'))
        .filter(is_name);
    names.filter_map(|name| {
        let words = message::tokens(&name.replace(['-', '_', ':'], " "));
        let shipping = Acts::of(&[Act::Merge, Act::Push, Act::Deploy, Act::Publish, Act::Post]);
        let acts = words.iter().filter_map(act_of_verb).collect::<Acts>().among(shipping);
        (!acts.is_empty()).then(|| Statement { acts, ..Statement::plain(name) })
    })
}
