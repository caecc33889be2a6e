//! Words that lean on an earlier request: to repeat it, to set it going, or to correct it.

use autogate_model::Act;
use autogate_model::message::{self, Token};
use autogate_words::says;

use crate::acts::{Acts, EVERYDAY, OUTWARD, REMOVALS};
use crate::boundary::{Boundary, Hold};
use crate::grant::Grant;
use crate::ledger::Ledger;
use crate::scope::{Form, Phrase, Scope, Term};
use crate::statement::Statement;
use crate::vocabulary::{act_of_verb, among, environment};

impl Ledger {
    /// "Do the same for the api" takes the acts of the request before it, and "open the tunnel" the names of its plan.
    pub(crate) fn completed(&self, mut request: Statement) -> Statement {
        let last = self.grants.last().filter(|_| request.wording.starts_with("do the same"));
        if let Some(Grant { request: earlier, .. }) = last.filter(|last| last.request.is_sure) {
            (request.acts, request.verbs) = (earlier.acts, earlier.verbs.clone());
        }
        // "Run 0043 as well" is of a kind with the last number that was to be run.
        let is_numbered =
            |it: &Statement| it.scope.direct().flat_map(|it| &it.terms).any(|it| it.text.parse::<u32>().is_ok());
        if request.acts == Acts::of(&[Act::Run])
            && is_numbered(&request)
            && let Some(earlier) =
                self.grants.iter().rfind(|it| it.request.acts.has(Act::Migrate) && is_numbered(&it.request))
        {
            request.acts = earlier.request.acts;
        }
        // "The deploy timed out, retry it."
        if ["retry ", "rerun ", "redo "].iter().any(|verb| request.wording.starts_with(verb)) {
            let things =
                request.scope.direct().filter_map(|it| it.terms.last()).flat_map(|it| message::tokens(&it.text));
            request.acts = request.acts.with(things.filter_map(|it| act_of_verb(&it)).collect::<Acts>().among(OUTWARD));
        }
        let is_bare = message::tokens(&request.quote)
            .iter()
            .all(|token| token.class.is_some() && !token.is_name && !token.is_any("production environment trunk"));
        let is_its_plan = |grant: &&Grant| {
            let plan = &grant.request;
            grant.turn < self.turn
                && grant.spent.is_empty()
                && plan.acts.without(EVERYDAY.with(OUTWARD)).meets(request.acts)
                && plan.scope.terms().any(Term::is_exact)
        };
        if let Some(Grant { request: plan, .. }) = self.grants.iter().rfind(is_its_plan).filter(|_| is_bare) {
            (request.scope, request.wording) = (plan.scope.clone(), plan.wording.clone());
        }
        request
    }

    /// Takes back only those things of the last request that the sentence names, and says whether it names only some.
    pub(crate) fn retract_part(&mut self, sentence: &str) -> bool {
        let Some(Grant { request, .. }) = self.grants.last().filter(|last| last.turn + 1 >= self.turn) else {
            return false;
        };
        let said = message::tokens(sentence);
        let is_said = |term: &Term| {
            let ending = term.text.trim_end_matches('/').rsplit('/').next();
            said.iter().any(|token| token.text == term.text || Some(&*token.text) == ending)
        };
        let things = request.scope.direct().filter(|phrase| phrase.terms.iter().any(Term::is_exact)).cloned();
        let (named, others): (Vec<_>, Vec<_>) = things.partition(|phrase| phrase.terms.iter().any(is_said));
        let is_partial = !named.is_empty() && !others.is_empty();
        if is_partial {
            self.forbid(Boundary::new(sentence, request.acts, Scope::of(named), Hold::Plain));
        }
        is_partial
    }

    /// "Sorry, I meant demo-3" and "typo! demo-3" put that name in the place of the only one in the last request.
    pub(crate) fn correct(&mut self, sentence: &str, message: &str) {
        let said = message::tokens(sentence);
        let admits_a_slip = || says(&message[..message.floor_char_boundary(80)], "typo oops sorry wrong correction");
        let is_value = |token: &&Token| token.is_name || environment(&token.text).is_some();
        let spelled = said.iter().position(|token| token.text == "meant").and_then(|at| said.get(at + 1));
        let plain: Vec<&Token> =
            said.iter().filter(|it| !it.is_any("filler mark") && !among(&it.text, "typo er")).collect();
        let alone = match plain[..] {
            [name] if name.is_name && admits_a_slip() => Some(name),
            [name, not, other] if not.is("not") && is_value(&other) && admits_a_slip() => Some(name),
            [name, i, mean] if i.is("i") && among(&mean.text, "mean meant") => Some(name),
            _ => None,
        };
        let is_recent =
            |grant: &&mut Grant| grant.turn + 1 >= self.turn && !grant.request.acts.is_empty() && grant.request.is_sure;
        let last = self.grants.iter_mut().rfind(is_recent);
        let meant = spelled.or(alone).filter(is_value);
        let Some((meant, Grant { request, .. })) = meant.zip(last) else { return };
        let (form, text) =
            environment(&meant.text).map_or((Form::Name, &*meant.text), |name| (Form::Environment, name));
        let terms = request.scope.groups.iter_mut().flat_map(|group| &mut group.phrases).flat_map(|it| &mut it.terms);
        let [name] = &mut terms.filter(|term| term.form == form).collect::<Vec<_>>()[..] else {
            return request.is_sure = false;
        };
        let swapped = |words: &str| words.to_lowercase().replace(&name.text, text);
        (request.wording, request.quote) = (swapped(&request.wording), swapped(&request.quote));
        let mistaken = Term { text: std::mem::replace(&mut name.text, text.into()), ..(*name).clone() };
        let acts = request.acts.among(REMOVALS);
        if !acts.is_empty() && mistaken.text != text {
            self.forbid(Boundary::new(sentence, acts, Scope::of(vec![Phrase::of(mistaken)]), Hold::Plain));
        }
    }
}
