//! The conversation that the reviewer sees: the host's transcript, or else what the gate was told.

use std::collections::HashMap;
use std::time::Duration;

use autogate_hosts::Filter;
use autogate_review::Turn as Seen;
use autogate_secrets::redact;

use super::Turn;
use crate::{Context, Event};

/// Far more than fit in a prompt.
const MAX_REMEMBERED_CALLS: usize = 1000;
const MAX_STORED_MESSAGES: usize = 200;
const STORED_MESSAGES_LIFE: Duration = Duration::from_secs(24 * 60 * 60);

/// The events of the sessions that have no transcript, by host and id.
#[derive(Default)]
pub(super) struct Histories(HashMap<(String, String), Vec<Seen>>);

impl Histories {
    pub fn note(&mut self, context: &Context, event: &Event) {
        if context.transcript.is_some() || is_subagents_task(context, event) {
            return;
        }
        let history = self.0.entry((context.host.clone(), context.session.clone())).or_default();
        history.extend(Seen::of(event));
        if history.len() > 2 * MAX_REMEMBERED_CALLS {
            let recent = history.split_off(history.len() - MAX_REMEMBERED_CALLS);
            history.retain(|seen| !matches!(seen, Seen::Call(_)));
            history.extend(recent);
        }
    }
}

fn is_subagents_task(context: &Context, event: &Event) -> bool {
    context.subagent.is_some() && matches!(event, Event::Prompt { .. })
}

impl Turn<'_> {
    pub(super) fn history(&self) -> Vec<Seen> {
        let mut history = self.transcribed().unwrap_or_else(|| {
            let remembered = self.histories.0.get(&(self.context.host.clone(), self.context.session.clone()));
            remembered.cloned().unwrap_or_default()
        });
        if !history.iter().any(|seen| matches!(seen, Seen::User(_) | Seen::Task(_))) {
            let stored = self.stored_messages().into_iter();
            history
                .splice(..0, stored.map(|(text, is_human)| if is_human { Seen::User(text) } else { Seen::Task(text) }));
        }
        let trusts_tasks = self.trusts_unattended_prompts();
        let doubts_user = !trusts_tasks && self.is_secretly_headless();
        let trusted = |seen| match seen {
            Seen::Task(text) if trusts_tasks => Seen::User(text),
            Seen::User(text) if doubts_user => Seen::Task(text),
            other => other,
        };
        history.into_iter().map(trusted).collect()
    }

    fn transcribed(&self) -> Option<Vec<Seen>> {
        let host = autogate_hosts::named(&self.context.host).ok()?;
        let (mut records, _) = host.read_from(self.context.transcript.as_ref()?, 0, Filter::Everything).ok()?;
        records.retain(|record| record.subagent.is_none() || matches!(record.event, Event::Call(_)));
        Some(records.iter().flat_map(|record| Seen::of(&record.event)).collect())
    }

    /// A hook forgets everything when it exits, so where its host keeps no transcript, the messages go in the store.
    pub(super) fn store_message(&self, text: &str, is_human: bool) {
        if let (Some(store), None) = (self.store, &self.context.transcript)
            && self.policy().0.reviewer().is_some()
        {
            let mut messages = self.stored_messages();
            messages.drain(..messages.len().saturating_sub(MAX_STORED_MESSAGES - 1));
            messages.push((redact(text).into(), is_human));
            // Without them the reviewer sees no consent, and the ledger still holds the boundaries.
            let _ = store.remember(&self.messages_key(), &messages, STORED_MESSAGES_LIFE);
        }
    }

    fn stored_messages(&self) -> Vec<(String, bool)> {
        self.store.and_then(|store| store.recall(&self.messages_key())).unwrap_or_default()
    }

    fn messages_key(&self) -> String {
        format!("messages\0{}\0{}", self.context.host, self.context.session)
    }
}
