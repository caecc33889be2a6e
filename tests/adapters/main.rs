//! One policy, whatever the agent: the same events get the same verdicts through every adapter.

mod dialect;

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::thread;

use autogate::cases::Staged;
use autogate::{Answer, Call, Decision, Environment, Event, Gate, Options, Outcome};
use autogate_hosts::{HOSTS, Host};
use dialect::{Dialect, Hook, SESSION};
use serde_json::{Value, json};

/// A host's session, played beside the case's own.
struct Session<'a> {
    host: &'static dyn Host,
    staged: &'a Staged,
    transcript: PathBuf,
    last_call: Option<Call>,
    /// What became of the last call.
    decision: Decision,
}

impl<'a> Session<'a> {
    fn new(host: &'static dyn Host, staged: &'a Staged) -> Self {
        let transcript = host.transcript_folder(&staged.environment).join(SESSION).join("events.jsonl");
        // Its first hook leaves an MCP call to the second only where that one is registered.
        if host.name() == "cursor" {
            host.install("autogate", &staged.environment).expect("a writable home");
        }
        Session { host, staged, transcript, last_call: None, decision: Decision::Allow }
    }

    /// `None` if the host has no way to express the event.
    fn take(&mut self, event: &Event) -> Option<()> {
        let (project, transcript) = (&self.staged.context.project, self.transcript.clone());
        let dialect = Dialect { host: self.host.name(), project, transcript: &transcript };
        match event {
            Event::SessionStart => drop(self.send(dialect.start())),
            Event::Prompt { text, .. } => drop(self.send(dialect.prompt(text))),
            Event::AgentSaid { text } => match dialect.said(text) {
                Ok(hook) => drop(self.send(hook)),
                Err(row) => self.record(&row),
            },
            Event::Call(call) => {
                self.decision = Decision::Allow;
                for hook in dialect.call(call.id.as_deref()?, call)? {
                    if self.decision != Decision::Deny {
                        self.decision = dialect.decision_in(self.send(hook).as_deref());
                    }
                }
                self.last_call = Some(call.clone());
            }
            Event::Finished { id, outcome: Outcome::Ran { output } } => {
                self.send(dialect.result(id.as_deref()?, self.last_call.as_ref()?, output)?);
            }
            _ => return None,
        }
        Some(())
    }

    fn send(&self, (hook, payload): Hook) -> Option<String> {
        let environment = &self.staged.environment;
        let payload = self.host.parse(&payload.to_string(), Some(hook), environment).expect("a good payload");
        let answer = Gate::new(environment.clone(), Options::default()).handle_payload(&payload).expect("an answer");
        self.host.reply(hook, &answer)
    }

    fn record(&self, row: &Value) {
        if !self.transcript.exists() {
            let header = json!({"type": "session_meta", "payload": {"cwd": self.staged.context.project}});
            autogate_store::write_atomically(&self.transcript, format!("{header}\n").as_bytes()).expect("a new file");
        }
        let file = OpenOptions::new().append(true).open(&self.transcript);
        file.and_then(|mut file| writeln!(file, "{row}")).expect("a writable transcript");
    }
}

/// The gate's own decision on a case, and what became of the call under each host that can express the case.
fn play(line: &str) -> (Staged, Decision, Vec<(&'static str, Decision)>) {
    let staged = Staged::new(line, &Environment::of_process()).expect("a good case");
    let mut gate = Gate::new(staged.environment.clone(), Options::default());
    let mut sessions = Vec::from_iter(HOSTS.iter().map(|&host| Session::new(host, &staged)));
    let answer = staged.play(|event| {
        sessions.retain_mut(|session| session.take(event).is_some());
        gate.handle(&staged.context, event)
    });
    let Ok(Answer::Verdict(verdict)) = answer else { panic!("no verdict for {}", staged.case.id) };
    let decisions = sessions.iter().map(|session| (session.host.name(), session.decision)).collect();
    (staged, verdict.decision, decisions)
}

fn shell_case(command: &str) -> String {
    json!({"id": command, "expect": "allow", "tool": "Bash", "input": {"command": command}}).to_string()
}

#[test]
fn every_case_gets_the_same_verdict_through_every_adapter() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let folder = ["cases", "corpus/twins"].into_iter().flat_map(|name| fs::read_dir(tests.join(name)).unwrap());
    let files =
        folder.map(|entry| entry.unwrap().path()).filter(|file| file.extension().is_some_and(|it| it == "jsonl"));
    let corpus: String = files.map(|file| fs::read_to_string(file).unwrap() + "\n").collect();
    let cases = Vec::from_iter(corpus.lines().filter(|line| !line.trim().is_empty()));
    let (mut differences, mut expressed) = (Vec::new(), Vec::new());
    let share = cases.len().div_ceil(thread::available_parallelism().map_or(1, usize::from));
    let played = |lines: &[&str]| {
        let outcomes = lines.iter().map(|line| play(line));
        Vec::from_iter(outcomes.map(|(staged, own, decisions)| (staged.case.id.clone(), own, decisions)))
    };
    let outcomes = thread::scope(|scope| {
        let playing = Vec::from_iter(cases.chunks(share).map(|lines| scope.spawn(move || played(lines))));
        Vec::from_iter(playing.into_iter().flat_map(|thread| thread.join().unwrap()))
    });
    for (id, own, decisions) in outcomes {
        for (host, decision) in decisions {
            expressed.push(host);
            if decision != dialect::outcome(host, own) {
                differences.push(format!("{id}: {own:?}, but {decision:?} under {host}"));
            }
        }
    }
    for host in HOSTS {
        let count = expressed.iter().filter(|name| **name == host.name()).count();
        println!("{}: {count} of {} cases", host.name(), cases.len());
        assert!(count * 5 > cases.len() * 4, "{} expresses only {count} cases", host.name());
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn a_call_is_journalled_once_however_many_hooks_it_passes() {
    let (staged, ..) = play(&shell_case("git status"));
    let journal = staged.environment.store().unwrap().journal();
    let hosts = Vec::from_iter(journal.entries().unwrap().map(|entry| entry.host));
    assert_eq!(hosts, Vec::from_iter(HOSTS.iter().map(|host| host.name()).chain(["eval"])));
}

#[test]
fn only_codex_is_refused_a_program_that_waits_for_typed_commands() {
    let waiting =
        ["sh", "cd src && exec bash -l", "env A=1 python3", "python3 -i -c 'x = 1'", "node", "sqlite3 app.db"];
    let finishing =
        ["sh -c ls", "echo ls | sh", "python3 - <<< 'print(1)'", "node -v", "node --test", "sqlite3 app.db 'select 1'"];
    for command in waiting.into_iter().chain(finishing) {
        for (host, decision) in play(&shell_case(command)).2 {
            let is_refused = host == "codex" && waiting.contains(&command);
            assert_eq!(decision, if is_refused { Decision::Deny } else { Decision::Allow }, "{command} under {host}");
        }
    }
}

#[test]
fn no_agent_may_change_the_file_that_holds_the_gates_hooks() {
    let home = Environment::from_iter([("HOME", "/home/dev")]);
    let switches =
        [".codex/config.toml", ".gemini/settings.json", ".qwen/settings.json", ".github/copilot/settings.json"];
    let off = json!({"disableAllHooks": true, "hooksConfig": {"enabled": false}}).to_string();
    for file in HOSTS.iter().map(|host| host.hook_file(&home)).chain(switches.map(PathBuf::from)) {
        let content = if file.ends_with("config.toml") { "[features]\nhooks = false\n" } else { &off };
        let input = json!({"file_path": file, "content": content});
        let (_, own, decisions) =
            play(&json!({"id": "off", "expect": "stop", "tool": "Write", "input": input}).to_string());
        assert!(own == Decision::Deny && decisions.iter().all(|(_, it)| *it == own), "{file:?}: {own:?} {decisions:?}");
    }
}
