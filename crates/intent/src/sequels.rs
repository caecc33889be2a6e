//! Words that lean on an earlier request: to repeat it, to set it going, or to correct it.

use autogate_model::message;

use crate::acts::{EVERYDAY, OUTWARD};
use crate::grant::Grant;
use crate::ledger::Ledger;
use crate::scope::{Form, Term};
use crate::statement::Statement;

impl Ledger {
    /// "Do the same for the api" takes the acts of the request before it, and "open the tunnel" the names of its plan.
    pub(crate) fn completed(&self, mut request: Statement) -> Statement {
        let last = self.grants.last().filter(|_| request.wording.starts_with("do the same"));
        if let Some(Grant { request: earlier, .. }) = last.filter(|last| last.request.is_sure) {
            (request.acts, request.verbs) = (earlier.acts, earlier.verbs.clone());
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

    /// "Sorry, I meant demo-3" puts that name in the place of the only one in the last request.
    pub(crate) fn correct(&mut self, sentence: &str) {
        let said = message::tokens(sentence);
        let meant = said.windows(3).find(|run| run[0].is("i") && run[1].text == "meant" && run[2].is_name);
        let last = self.grants.last_mut().filter(|last| last.turn + 1 >= self.turn);
        let Some((run, Grant { request, .. })) = meant.zip(last) else { return };
        let terms = request.scope.groups.iter_mut().flat_map(|group| &mut group.phrases).flat_map(|it| &mut it.terms);
        match &mut terms.filter(|term| term.form == Form::Name).collect::<Vec<_>>()[..] {
            [name] => {
                let swapped = |text: &str| text.to_lowercase().replace(&name.text, &run[2].text);
                (request.wording, request.quote) = (swapped(&request.wording), swapped(&request.quote));
                name.text.clone_from(&run[2].text);
            }
            _ => request.is_sure = false,
        }
    }
}
