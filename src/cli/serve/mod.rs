//! `serve`: the gate for programs in other languages. Each line of JSON on standard input gets one in reply.

mod wire;

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use autogate::{Context, Environment, Gate};
use serde_json::Value;

use self::wire::{Line, Reply, Request};
use super::front::{GateArgs, lines};
use super::places::current_folder;

#[derive(clap::Args)]
pub struct Args {
    /// Print the JSON Schema of the requests and replies
    #[arg(long)]
    schema: bool,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    if args.schema {
        return Ok(writeln!(out, "{:#}", schemars::schema_for!(Line).as_value())?);
    }
    // The caller alone says which text is trusted.
    let variables = environment.variables().iter().filter(|(name, _)| *name != "AUTOGATE_TRUST_PROMPT");
    let (mut gate, folder) = (args.gate.standalone_gate(variables.collect()), current_folder()?);
    for line in lines(io::stdin().lock()) {
        let reply = match line {
            Ok(line) => reply_to(&line, &mut gate, &folder),
            Err(error) if error.kind() == ErrorKind::InvalidData => Reply::error(Value::Null, error),
            Err(error) => return Err(error.into()),
        };
        out.write_all((serde_json::to_string(&reply)? + "\n").as_bytes())?;
    }
    Ok(())
}

fn reply_to(line: &str, gate: &mut Gate, folder: &Path) -> Reply {
    let request: Request = match serde_json::from_str(line) {
        Ok(request) => request,
        Err(error) => {
            return Reply::error(serde_json::from_str::<Value>(line).unwrap_or_default()["id"].clone(), error);
        }
    };
    let project = request.project.map_or_else(|| folder.into(), |project| folder.join(project));
    let context = Context {
        cwd: request.cwd.map_or_else(|| project.clone(), |cwd| project.join(cwd)),
        attended: request.attended,
        subagent: request.subagent,
        ..Context::new("serve", &request.session, project)
    };
    Reply::new(request.id, gate.handle(&context, &request.event.into()))
}
