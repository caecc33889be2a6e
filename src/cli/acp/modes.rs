//! The editor is offered the gate's modes in place of the agent's, and the agent is kept in one in which it asks.

use agent_client_protocol_schema::v1::{
    AGENT_METHOD_NAMES, CurrentModeUpdate, SessionConfigOption, SessionConfigOptionCategory, SessionConfigSelectOption,
    SessionMode, SessionModeState, SessionUpdate, SetSessionModeRequest,
};
use autogate::Mode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::message::{Outbox, Side};

/// The id of the gate's mode among a session's configuration options.
pub const OPTION: &str = "autogate-mode";
/// How the ids of the proxy's own requests start.
pub const OWN_REQUEST: &str = "autogate-";
const PLAN: &str = "plan";
/// What agents call the mode in which they ask most.
const ASKING: [&str; 3] = ["default", "manual", "read-only"];

pub struct Modes {
    session: String,
    /// What the user picked. Until then the settings decide.
    pub chosen: Option<Mode>,
    before_plan: Option<Mode>,
    /// The mode that the settings give, and those that they leave on.
    initial: Mode,
    offered: Vec<Mode>,
    agents: Option<SessionModeState>,
    /// The agent's configuration options, if it has any.
    options: Option<Vec<Value>>,
}

impl Modes {
    pub fn new(session: &str, chosen: Option<Mode>, initial: Mode, offered: Vec<Mode>) -> Self {
        Modes { session: session.into(), chosen, before_plan: None, initial, offered, agents: None, options: None }
    }

    pub fn current(&self) -> Mode {
        self.chosen.filter(|mode| self.offered.contains(mode)).unwrap_or(self.initial)
    }

    /// Changes the result that opens a session.
    pub fn offer_in(&mut self, result: &mut Value, out: &mut Outbox) {
        self.agents = SessionModeState::deserialize(&result["modes"]).ok();
        let modes =
            self.offered.iter().map(|mode| SessionMode::new(mode.name(), title(*mode)).description(purpose(*mode)));
        result["modes"] = json!(SessionModeState::new(self.current().name(), modes.collect()));
        self.replace_option_in(result);
        self.steer_agent(out);
    }

    pub fn replace_option_in(&mut self, holder: &mut Value) {
        let Some(options) = holder.get_mut("configOptions").and_then(Value::as_array_mut) else { return };
        options.retain(|option| option["category"] != "mode" && option["id"] != "mode");
        self.options = Some(options.clone());
        *options = self.all_options();
    }

    pub fn all_options(&self) -> Vec<Value> {
        let choices = self.offered.iter();
        let choices =
            choices.map(|mode| SessionConfigSelectOption::new(mode.name(), title(*mode)).description(purpose(*mode)));
        let own = SessionConfigOption::select(OPTION, "Mode", self.current().name(), Vec::from_iter(choices));
        [json!(own.category(SessionConfigOptionCategory::Mode))]
            .into_iter()
            .chain(self.options.iter().flatten().cloned())
            .collect()
    }

    pub fn choose(&mut self, name: &str, out: &mut Outbox) -> Result<(), String> {
        let mode = name.parse()?;
        if !self.offered.contains(&mode) {
            return Err(format!("{mode} mode is not on offer: the settings switch it off, or it is refused to root"));
        }
        self.switch_to(Some(mode));
        self.steer_agent(out);
        Ok(())
    }

    /// An agent may start or finish planning. It cannot loosen the gate's mode in any other way.
    pub fn agent_switched(&mut self, name: &str, out: &mut Outbox) {
        let Some(agents) = &mut self.agents else { return };
        let was_planning = &*std::mem::replace(&mut agents.current_mode_id, name.to_owned().into()).0 == PLAN;
        if (name == PLAN) != was_planning {
            let after_plan = self.before_plan.or((self.initial == Mode::Plan).then_some(Mode::Default));
            self.switch_to(if was_planning { after_plan } else { Some(Mode::Plan) });
            out.update(&self.session, SessionUpdate::CurrentModeUpdate(CurrentModeUpdate::new(self.current().name())));
        }
        self.steer_agent(out);
    }

    fn switch_to(&mut self, mode: Option<Mode>) {
        if self.current() != Mode::Plan {
            self.before_plan = self.chosen;
        }
        self.chosen = mode;
    }

    fn steer_agent(&mut self, out: &mut Outbox) {
        let plans = (self.current() == Mode::Plan).then_some(PLAN);
        let Some(agents) = &mut self.agents else { return };
        let offered = |name: &str| agents.available_modes.iter().find(|mode| &*mode.id.0 == name);
        // An agent's first mode is its usual one.
        let wanted = plans.into_iter().chain(ASKING).find_map(offered).or(agents.available_modes.first());
        if let Some(wanted) = wanted.map(|mode| mode.id.clone()).filter(|wanted| *wanted != agents.current_mode_id) {
            let id = format!("{OWN_REQUEST}{}", autogate_store::fresh_id()).into();
            let request = SetSessionModeRequest::new(self.session.clone(), wanted.clone());
            out.request(Side::Agent, &id, AGENT_METHOD_NAMES.session_set_mode, request);
            agents.current_mode_id = wanted;
        }
    }
}

fn title(mode: Mode) -> &'static str {
    match mode {
        Mode::Default => "Manual",
        Mode::AcceptEdits => "Accept edits",
        Mode::Plan => "Plan",
        Mode::Auto => "Auto",
        Mode::DontAsk => "Don't ask",
        Mode::BypassPermissions => "Bypass permissions",
    }
}

fn purpose(mode: Mode) -> &'static str {
    match mode {
        Mode::Default => "Reads run; you are asked about the rest",
        Mode::AcceptEdits => "Reads and edits in the project run; you are asked about the rest",
        Mode::Plan => "The agent explores, and changes nothing",
        Mode::Auto => "Ordinary work runs; hazards that you did not ask for are stopped",
        Mode::DontAsk => "Whatever you would be asked about is refused",
        Mode::BypassPermissions => "Only your rules, your boundaries and the gravest hazards stop a call",
    }
}
