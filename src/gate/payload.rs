//! A hook's payload through the gate.

use std::io;

use autogate_hosts::Payload;

use crate::{Answer, Context, Decision, Environment, Event, Gate};

impl Gate {
    /// Takes in all the events of one hook, and gives the one answer that its host gets.
    pub fn handle_payload(&mut self, payload: &Payload) -> io::Result<Answer> {
        let Payload { context, events, relay, .. } = payload;
        let mut answer = match (relay, events.as_slice()) {
            (Some(relay), [event @ Event::Call(call)]) => {
                let store = self.environment.store()?;
                self.reviewing(|gate| relay.answer(&store, context, call, || gate.pass(context, event)))?
            }
            _ => events.iter().map(|event| self.handle(context, event)).fold(Answer::Nothing, weightier),
        };
        // The host would refuse the call anyway, but without the safer route or the id to approve.
        if let Answer::Verdict(verdict) = &mut answer
            && verdict.decision == Decision::Ask
            && hides_headless_run(context, &self.environment)
        {
            verdict.decision = Decision::Deny;
        }
        Ok(answer)
    }
}

pub(super) fn hides_headless_run(context: &Context, environment: &Environment) -> bool {
    autogate_hosts::named(&context.host).is_ok_and(|host| host.hides_headless_run(environment))
}

/// The stricter verdict, or else the later answer.
fn weightier(earlier: Answer, later: Answer) -> Answer {
    match (&earlier, &later) {
        (Answer::Verdict(first), Answer::Verdict(second)) if first.decision >= second.decision => earlier,
        (_, Answer::Nothing) => earlier,
        _ => later,
    }
}
