//! The snapshot that goes before a call which may run.

use std::collections::BTreeMap;

use autogate_judge::{Endangered, Plan};
use autogate_policy::Policy;
use autogate_store::Store;
use autogate_undo::{Cause, Error, Revisions, Snapshots, Summary};

use super::Turn;
use crate::{Call, Decision, Mode, Step, Verdict};

impl Turn<'_> {
    /// Saves what the call endangers, and stops a call that was let through only because of that if it cannot be saved.
    pub(super) fn snapshot(&self, call: &Call, plan: &mut Plan, policy: &Policy, mode: Mode) {
        let Plan { verdict, endangered, relies_on_snapshot, .. } = plan;
        if verdict.decision == Decision::Deny || endangered.paths.is_empty() && endangered.revisions.is_empty() {
            return;
        }
        let taken = match self.store {
            _ if !policy.undo_enabled() => Err("undo.enabled is false".into()),
            Some(store) => self.take_snapshot(store, call, endangered, policy).map_err(|error| error.to_string()),
            None => Ok(None),
        };
        let was_needed = *relies_on_snapshot && verdict.decided_by != Step::Consent && mode != Mode::BypassPermissions;
        match taken {
            Ok(None) => {}
            Ok(Some(Summary { id, .. })) => {
                verdict.reason = format!("{}; `autogate undo {id}` brings back what it destroys", verdict.reason);
                verdict.snapshot = Some(id);
            }
            Err(cause) if was_needed && verdict.decision < Decision::Ask => {
                let can_ask = self.context.attended && mode != Mode::DontAsk && !self.options.inline;
                let reason = format!("this would discard uncommitted work, and no snapshot could be taken: {cause}");
                *verdict = Verdict {
                    safer_route: Some("Stash or commit the work first.".into()),
                    ..Verdict::new(if can_ask { Decision::Ask } else { Decision::Deny }, Step::Hazard, reason)
                };
                self.spend_approval(call, verdict);
            }
            Err(cause) if policy.undo_enabled() => {
                verdict.reason =
                    format!("{}; it cannot be undone, as no snapshot could be taken: {cause}", verdict.reason);
            }
            Err(_) => {}
        }
    }

    /// A denial that is only observed may run after all.
    pub(super) fn snapshot_observed(&self, call: &Call, plan: &mut Plan, policy: &Policy) {
        if let Some(store) = self.store.filter(|_| policy.undo_enabled()) {
            let taken = self.take_snapshot(store, call, &plan.endangered, policy);
            plan.verdict.snapshot = taken.ok().flatten().map(|summary| summary.id);
        }
    }

    pub(super) fn prune_snapshots(&self, policy: &Policy) {
        self.store.inspect(|store| Snapshots::new(store, policy.undo_limits()).prune());
    }

    fn take_snapshot(
        &self,
        store: &Store,
        call: &Call,
        endangered: &Endangered,
        policy: &Policy,
    ) -> Result<Option<Summary>, Error> {
        let mut names = BTreeMap::<_, Vec<_>>::new();
        for (repository, name) in endangered.revisions.iter().cloned() {
            names.entry(repository).or_default().push(name);
        }
        let revisions: Vec<_> = names.into_iter().map(|(repository, names)| Revisions { repository, names }).collect();
        let cause = Cause::Call { tool: call.tool.clone(), subject: call.subject().into_owned() };
        Snapshots::new(store, policy.undo_limits()).take(&self.context.project, cause, &endangered.paths, &revisions)
    }
}
