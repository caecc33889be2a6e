//! `mcp`: a permission-prompt tool for Claude Code, and a gated shell for any MCP client.

mod job;
mod session;
mod tools;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use autogate::{Call, Decision, Environment};
use rmcp::handler::server::tool::parse_json_object;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, JsonObject, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Mutex;

use self::job::Job;
use self::session::Session;
use self::tools::{Command, Output, Permission};
use super::front::{GateArgs, block_on};
use super::places::current_folder;
use super::run::refusal;

const MAX_WATCHES: usize = 64;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    gate: GateArgs,
}

struct Server {
    session: Mutex<Session>,
    watches: Mutex<HashMap<String, Arc<Job>>>,
}

/// The text of a tool's result, or of its failure.
type Told = Result<String, String>;

pub fn run(args: Args, environment: Environment) -> anyhow::Result<()> {
    let session = Session::start(args.gate.standalone_gate(environment), current_folder()?);
    let server = Server { session: Mutex::new(session), watches: Mutex::default() };
    // Ending by a signal would leave the commands running.
    block_on(async {
        let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let mut hang_up = signal(SignalKind::hangup())?;
        let serving = async { anyhow::Ok(server.serve(rmcp::transport::stdio()).await?.waiting().await?) };
        tokio::select! {
            ended = serving => ended.map(drop),
            _ = interrupt.recv() => Ok(()),
            _ = terminate.recv() => Ok(()),
            _ = hang_up.recv() => Ok(()),
        }
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("autogate", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let told = tokio::select! {
            told = self.dispatch(&request.name, request.arguments.unwrap_or_default()) => told?,
            () = context.ct.cancelled() => Err("The call was cancelled.".into()),
        };
        Ok(match told {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]).into(),
            Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]).into(),
        })
    }
}

impl Server {
    async fn dispatch(&self, tool: &str, input: JsonObject) -> Result<Told, ErrorData> {
        Ok(match tool {
            tools::PERMISSION => Ok(self.permission(parse_json_object(input)?).await),
            tools::BASH => self.bash(parse_json_object(input)?).await,
            tools::MONITOR => self.monitor(parse_json_object(input)?).await,
            tools::MONITOR_OUTPUT => self.monitor_output(parse_json_object(input)?).await,
            _ => return Err(ErrorData::invalid_params(format!("there is no tool {tool:?}"), None)),
        })
    }

    async fn permission(&self, asked: Permission) -> String {
        let call = Call { id: asked.tool_use_id, tool: asked.tool_name, input: asked.input };
        let verdict = self.session.lock().await.judge_clients(call.clone()).await;
        let answer = match verdict.decision {
            Decision::Allow => {
                json!({"behavior": "allow", "updatedInput": verdict.rewritten.map_or(call.input, |input| *input)})
            }
            _ => json!({"behavior": "deny", "message": refusal(verdict)}),
        };
        answer.to_string()
    }

    async fn bash(&self, command: Command) -> Told {
        let job = self.start("Bash", command, tools::USUAL_BASH_MS).await?;
        job.end().await;
        let news = job.news();
        let text = self.session.lock().await.screen(&job.id, news.text);
        if news.has_failed { Err(text) } else { Ok(text) }
    }

    async fn monitor(&self, command: Command) -> Told {
        if self.watches.lock().await.len() >= MAX_WATCHES {
            return Err(format!("There are {MAX_WATCHES} watches already. Stop one with {}.", tools::MONITOR_OUTPUT));
        }
        let job = self.start("Monitor", command, tools::USUAL_MONITOR_MS).await?;
        let text = format!("Watch {} has started, with a deadline of {:?}.", job.id, job.limit);
        self.watches.lock().await.insert(job.id.clone(), Arc::new(job));
        Ok(text)
    }

    async fn monitor_output(&self, asked: Output) -> Told {
        let unknown = || format!("There is no watch {:?}, or its end was reported already.", asked.id);
        let job = self.watches.lock().await.get(&asked.id).cloned().ok_or_else(unknown)?;
        if asked.stop {
            job.stop().await;
        } else {
            // Nothing new is an answer too.
            let _ = tokio::time::timeout(Duration::from_millis(asked.wait_ms), job.change()).await;
        }
        let news = job.news();
        // Of readers that wait together, only one hears of the end.
        if news.has_ended {
            self.watches.lock().await.remove(&asked.id).ok_or_else(unknown)?;
        }
        Ok(self.session.lock().await.screen(&job.id, news.text))
    }

    /// Judges a command as a call of `tool`, and starts it if it may run.
    async fn start(&self, tool: &str, command: Command, usual_ms: u64) -> Result<Job, String> {
        let (id, limit_ms) = (autogate_store::fresh_id(), command.timeout_ms.map_or(usual_ms, u64::from));
        let limit_ms = limit_ms.min(tools::LONGEST_MS);
        let mut call = Call { id: Some(id.clone()), tool: tool.into(), ..Call::shell(&command.command) };
        call.input.extend(command.allowed_domains.map(|hosts| ("allowed_domains".into(), hosts.into())));
        call.input.extend((tool == "Monitor").then(|| ("timeout_ms".into(), limit_ms.into())));

        let mut session = self.session.lock().await;
        let verdict = session.judge_own(call).await;
        if verdict.decision != Decision::Allow {
            return Err(refusal(verdict));
        }
        let rewritten = verdict.rewritten_command();
        Job::start(id, rewritten.unwrap_or(&command.command), session.project(), Duration::from_millis(limit_ms))
            .map_err(|error| format!("Error: cannot run bash: {error}"))
    }
}
