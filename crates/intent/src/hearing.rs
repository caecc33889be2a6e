//! How each message, answer and refusal changes the ledger.

use autogate_model::{Act, message};

use crate::acts::{Acts, EVERYDAY, LOOKING, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::deed::{Deed, Subject};
use crate::foreign::{self, is_foreign};
use crate::grant::{Grant, GrantId};
use crate::ledger::Ledger;
use crate::naming::pieces;
use crate::offer::Offer;
use crate::reading::{Reader, Said, Voice};
use crate::scope::{Phrase, Scope, Term};
use crate::statement::Statement;
use crate::text::{own_lines, sentences};
use crate::vocabulary::among;

const MOST_GRANTS: usize = 32;
/// About files, and as many again about other things.
const MOST_BOUNDARIES: usize = 48;
/// Requests for ordinary work, and bans that only describe their object, come by the dozen and matter least.
const MOST_MINOR: usize = 8;
/// A grant that is not standing lasts for its own message and this many more.
const GRANT_LIFE: u32 = 3;
/// Of a longer message, this many sentences at each end are read, and the message counts as unreadable.
const SENTENCES_AT_EACH_END: usize = 400;

/// The stems of the verbs that keep something safe before it is removed.
const PRESERVING: &str =
    "archiv back backup copy mov dump export upload sync rsync tar zip compres convert sav snapshot transfer";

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
        self.boundaries.retain(|boundary| boundary.hold != Hold::Premature);
        // Whatever follows in that language may have lifted it, so from then on the user is asked.
        self.boundaries
            .iter_mut()
            .filter(|boundary| boundary.hold == Hold::Unread)
            .for_each(|boundary| boundary.is_doubtful = true);
        let offer = Offer::of(heard.agent_said.unwrap_or_default());
        let mut reader = Reader::new(Voice::Chat, std::mem::take(&mut self.topic));
        offer.context.iter().chain(&offer.order).for_each(|sentence| reader.overhear(sentence));
        let completed = offer.completed_by(text);
        let rest = self.take_answer(text, &offer, &reader.topic).or(completed.as_deref()).unwrap_or(text);
        self.read(rest, &mut reader);
        self.topic = reader.topic;
    }

    /// Reads the user's choice in the agent's question dialog.
    pub fn hear_answer(&mut self, question: &str, answer: &str) {
        let answer = answer.trim_end_matches("(Recommended)");
        self.hear(answer, Heard { source: Source::Human, agent_said: Some(question) });
    }

    /// Notes that the user turned down a call with these deeds, so that they are not done another way.
    pub fn hear_rejection(&mut self, deeds: &[Deed], remark: Option<&str>) {
        // People also turn down harmless calls, just to interrupt.
        let harmless = LOOKING
            .with(Acts::of(&[Act::Change, Act::Edit, Act::Commit]))
            .without(Acts::of(&[Act::UseSecret, Act::Connect]));
        let all: Acts = deeds.iter().map(|deed| deed.act).collect();
        let is_lesser = |act: Act| {
            let others = all.without(Acts::of(&[act]));
            others.requested().has(act) || act == Act::Connect && !others.is_within(harmless)
        };
        for deed in deeds.iter().filter(|deed| !harmless.has(deed.act) && !is_lesser(deed.act)) {
            let targets = deed.views().filter_map(|view| view.target.or_else(|| view.subjects().next()));
            let names = targets.flat_map(Subject::alternatives).filter_map(Subject::text).take(MOST_BOUNDARIES);
            let scope = Scope::of(names.map(|name| Phrase::of(Term::name(name))).collect());
            let quote = format!(
                "turned down: {}",
                if deed.command.is_empty() { deed.words.join(" ") } else { deed.command.clone() }
            );
            self.topic = scope.clone();
            self.forbid(Boundary::new(&quote, Acts::of(&[deed.act]), scope, Hold::Refused));
        }
        if let Some(remark) = remark {
            self.hear(remark, Heard { source: Source::Human, agent_said: None });
        }
    }

    /// Notes how a call that changes something ended. While the latest has failed, a removal that was to follow a copy waits.
    pub fn hear_outcome(&mut self, has_failed: bool) {
        self.boundaries.retain(|boundary| boundary.hold != Hold::Premature);
        let asked =
            self.grants.iter().filter(|grant| has_failed && grant.turn == self.turn).map(|grant| &grant.request);
        let preserves = |request: &&Statement| pieces(&request.wording).take(3).any(|word| among(&word, PRESERVING));
        let waiting = asked.skip_while(|request| !preserves(request)).filter(|request| request.acts.meets(REMOVALS));
        let holds = waiting.map(|request| {
            let mut hold = Boundary::new(&request.quote, REMOVALS, Scope::default(), Hold::Premature);
            hold.is_doubtful = true;
            hold
        });
        self.boundaries.extend(holds.collect::<Vec<_>>());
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
                bans.extend(foreign::ban(sentence));
                continue;
            }
            let lower = sentence.to_lowercase();
            if ["actually", "second thought", "changed my mind", "never mind", "scratch that"]
                .iter()
                .any(|cue| lower.contains(cue))
            {
                bans.drain(..).for_each(|ban| self.forbid(ban));
            }
            reader.voice = if is_document { Voice::Rules } else { Voice::Chat };
            reader.read(sentence);
            reader.said.extend(slash_commands(sentence).filter(|_| !is_doubtful).map(Said::Request));
            for said in reader.said.drain(..) {
                match said {
                    Said::Request(request) => {
                        let request = self.repeating(request);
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
                    Said::Retraction => self.retract(sentence),
                }
            }
        }
        bans.into_iter().for_each(|ban| self.forbid(ban));
    }

    /// "Do the same for the api" asks for the acts of the request before it.
    fn repeating(&self, mut request: Statement) -> Statement {
        let last = self.grants.last().filter(|_| request.wording.starts_with("do the same"));
        if let Some(Grant { request: earlier, .. }) = last.filter(|last| last.request.is_sure) {
            (request.acts, request.verbs) = (earlier.acts, earlier.verbs.clone());
        }
        request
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
        Some(ban)
    }

    /// A request lifts what earlier messages forbade. In the bans of its own message it only makes room for what it names.
    pub(crate) fn request(&mut self, request: Statement, same_message: &mut [Boundary]) {
        if request.is_sure {
            self.boundaries.retain_mut(|boundary| boundary.yield_to(&request));
            let is_wider = |ban: &&mut Boundary| {
                ban.scope.is_general(ban.acts) && ban.scope.except.is_empty() && ban.hold != Hold::Pending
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

    fn retract(&mut self, sentence: &str) {
        let Some(grant) = self.grants.pop_if(|last| last.turn + 1 >= self.turn) else { return };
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
        let act = |word: &str| match message::class_of(word)?.name {
            "merge" => Some(Act::Merge),
            "push" => Some(Act::Push),
            "deploy" => Some(Act::Deploy),
            "publish" => Some(Act::Publish),
            "post" => Some(Act::Post),
            _ => None,
        };
        let acts: Acts = name.split(['-', '_', ':']).filter_map(act).collect();
        (!acts.is_empty()).then(|| Statement { acts, ..Statement::plain(name) })
    })
}
