//! The two stages.

use std::collections::HashMap;
use std::time::Instant;

use autogate_policy::ReviewerSettings;
use autogate_protocol::ReviewCost;
use serde_json::Value;

use crate::dialect::{Completion, Dialect};
use crate::endpoint::Endpoint;
use crate::prompt::Stage;
use crate::transport::{Post, TlsFiles, Transport};
use crate::variables::Variables;
use crate::{Failure, Opinion, Prompt};

/// A configured model. Making one does no work.
#[derive(Clone, Copy)]
pub struct Reviewer<'a> {
    pub(crate) settings: &'a ReviewerSettings,
    variables: Variables<'a>,
}

/// The outcome of one review.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Review {
    pub opinion: Result<Opinion, Failure>,
    pub cost: ReviewCost,
}

impl<'a> Reviewer<'a> {
    /// Credentials and proxies come from `variables`, not from the process.
    pub fn new(settings: &'a ReviewerSettings, variables: &'a HashMap<String, String>) -> Self {
        Reviewer { settings, variables: Variables(variables) }
    }

    /// Returns within the settings' timeout.
    pub fn review(self, prompt: &Prompt) -> Review {
        let started = Instant::now();
        let mut cost = ReviewCost::default();
        let authority = self.settings.ca_file.as_ref().map(|path| self.variables.path(path));
        let tls_files = TlsFiles { authority, authority_setting: "reviewer.caFile", identity: None };
        let transport = Transport::new(tls_files, self.variables, started + self.settings.timeout());
        let opinion = Endpoint::new(self.settings, self.variables, &transport).and_then(|endpoint| {
            Exchange { settings: self.settings, transport, endpoint, prompt, cost: &mut cost }.both_stages()
        });
        cost.millis = started.elapsed().as_millis().try_into().unwrap_or(u64::MAX);
        Review { opinion, cost }
    }
}

struct Exchange<'a> {
    settings: &'a ReviewerSettings,
    transport: Transport<'a>,
    endpoint: Endpoint<'a>,
    prompt: &'a Prompt,
    cost: &'a mut ReviewCost,
}

impl Exchange<'_> {
    fn both_stages(mut self) -> Result<Opinion, Failure> {
        match self.ask(Stage::Screen) {
            Ok(Completion { text, is_whole }) => {
                if let Some(opinion) = Opinion::of_first_stage(&text).filter(|_| is_whole) {
                    return Ok(opinion);
                }
            }
            // Some reasoning models reject so short a limit. Any other fault in the request will show again.
            Err(Failure::Rejected { status: 400, .. }) => {}
            Err(failure) => return Err(failure),
        }
        match self.ask(Stage::Reason) {
            Ok(Completion { text, is_whole }) => {
                Opinion::of_second_stage(&text).filter(|_| is_whole).ok_or(Failure::Garbled)
            }
            Err(Failure::Outage { .. }) if self.transport.time_left().is_zero() => Err(Failure::Slow),
            Err(failure) => Err(failure),
        }
    }

    fn ask(&mut self, stage: Stage) -> Result<Completion, Failure> {
        let Endpoint { url, model, dialect, credentials } = &self.endpoint;
        let mut body = dialect.request(model, self.prompt, stage);
        if let (Value::Object(fields), Some(extra)) = (&mut body, &self.settings.extra_body) {
            fields.extend(extra.clone());
        }
        let mut post = Post::new(url.clone(), "application/json", body.to_string());
        if *dialect == Dialect::Messages {
            post.add_header("anthropic-version", "2023-06-01");
        }
        credentials.authorise(&mut post);
        match self.transport.send(&post, &mut self.cost.requests) {
            Ok(reply) => dialect.completion(&reply, self.cost),
            Err(Failure::Rejected { status: 400, message })
                if *dialect == Dialect::CHAT && message.contains("max_completion_tokens") =>
            {
                self.endpoint.dialect = Dialect::NEWER_CHAT;
                self.ask(stage)
            }
            Err(failure) => Err(failure),
        }
    }
}
