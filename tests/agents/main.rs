//! The real agents, with the gate installed, against a scripted model. `.ci/run` installs them and runs these.

mod agent;
mod claude;
mod console;
mod fronts;
#[path = "../support/mock_model.rs"]
mod mock_model;
mod particulars;
#[path = "../support/peer.rs"]
mod peer;
mod sandbox;
mod scenarios;
mod session;
#[path = "../support/mod.rs"]
mod support;
mod terminal;

macro_rules! for_each_agent {
    ($($module:ident: $agent:ident),*) => {$(
        mod $module {
            use crate::{agent::Agent, scenarios};

            #[test]
            #[ignore = "needs the real agent"]
            fn headless_work_runs_and_dangers_are_stopped() {
                scenarios::headless(Agent::$agent);
            }

            #[test]
            #[ignore = "needs the real agent"]
            fn a_crashing_or_missing_gate_blocks() {
                scenarios::broken_gate(Agent::$agent);
            }

            #[test]
            #[ignore = "needs the real agent"]
            fn an_allow_shows_no_prompt() {
                scenarios::interactive(Agent::$agent);
            }
        }
    )*};
}

for_each_agent!(claude_code: Claude, codex: Codex, gemini: Gemini, copilot: Copilot, qwen: Qwen, opencode: OpenCode);
