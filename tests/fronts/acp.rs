//! The test plays both the editor and, through two named pipes, the agent.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};

use serde_json::{Value, json};

use crate::peer::Peer;
use crate::support::{BINARY, Home, run};
use crate::{SETTINGS, home};

struct Proxied {
    agents_output: File,
    agents_input: BufReader<File>,
    editor: Peer,
    /// The result that opened the session, as the editor got it.
    opened: Value,
}

impl Proxied {
    fn start(home: &Home, agent: &str, opened: Value) -> Self {
        Proxied::with_variables(home, agent, opened, &[("IS_SANDBOX", "1")])
    }

    fn with_variables(home: &Home, agent: &str, opened: Value, variables: &[(&str, &str)]) -> Self {
        run(home.command("mkfifo").args(["../in", "../out"]), "").succeeded();
        let editor = Peer::start(home.command(BINARY).envs(variables.iter().copied()).args([
            "acp",
            "--",
            "sh",
            "-c",
            "cat ../out & cat > ../in",
        ]));
        let agents_output = File::create(home.path("out")).expect("a pipe");
        let agents_input = BufReader::new(File::open(home.path("in")).expect("a pipe"));
        let mut proxied = Proxied { agents_output, agents_input, editor, opened: Value::Null };
        let (asked, _) =
            proxied.exchange("initialize", json!({"protocolVersion": 2}), json!({"agentInfo": {"name": agent}}));
        assert_eq!(asked["protocolVersion"], 1);
        proxied.opened = proxied.exchange("session/new", json!({"cwd": home.path("project")}), opened).1;
        proxied
    }

    fn plain(home: &Home) -> Self {
        Proxied::start(home, "agent", json!({"sessionId": "s"}))
    }

    /// The parameters as the agent gets them, and the result as the editor does.
    fn exchange(&mut self, method: &str, params: Value, result: Value) -> (Value, Value) {
        self.editor.request(1, method, params);
        let asked = self.agent_reads()["params"].take();
        self.agent_writes(json!({"jsonrpc": "2.0", "id": 1, "result": result}));
        (asked, self.editor.receive()["result"].take())
    }

    fn agent_reads(&mut self) -> Value {
        let mut line = String::new();
        self.agents_input.read_line(&mut line).expect("a readable pipe");
        serde_json::from_str(&line).expect("a line of JSON")
    }

    fn agent_writes(&mut self, message: Value) {
        writeln!(self.agents_output, "{message}").expect("a writable pipe");
    }

    fn update(&mut self, update: Value) {
        self.agent_writes(
            json!({"jsonrpc": "2.0", "method": "session/update", "params": {"sessionId": "s", "update": update}}),
        );
    }

    fn prompt(&mut self, block: Value) {
        self.exchange(
            "session/prompt",
            json!({"sessionId": "s", "prompt": [block]}),
            json!({"stopReason": "end_turn"}),
        );
    }

    /// The kind of option that the agent gets, and what the editor saw meanwhile. The editor turns everything down.
    fn permission(&mut self, mut tool_call: Value) -> (String, Vec<Value>) {
        let options =
            ["allow_always", "allow_once", "reject_once"].map(|it| json!({"optionId": it, "name": it, "kind": it}));
        tool_call["toolCallId"] = tool_call.get("toolCallId").cloned().unwrap_or(autogate_store::fresh_id().into());
        let params = json!({"sessionId": "s", "toolCall": tool_call, "options": options});
        self.agent_writes(json!({"jsonrpc": "2.0", "id": 1, "method": "session/request_permission", "params": params}));
        self.agent_writes(json!({"jsonrpc": "2.0", "method": "_end"}));
        let seen =
            Vec::from_iter(std::iter::repeat_with(|| self.editor.receive()).take_while(|it| it["method"] != "_end"));
        if seen.iter().any(|message| message["id"] == 1) {
            let outcome = json!({"outcome": {"outcome": "selected", "optionId": "reject_once"}});
            self.editor.send(json!({"jsonrpc": "2.0", "id": 1, "result": outcome}));
            assert_eq!(self.agent_reads()["result"], outcome);
            return ("asked".into(), seen);
        }
        (self.agent_reads()["result"]["outcome"]["optionId"].as_str().expect("a choice").into(), seen)
    }

    fn shell(&mut self, command: &str) -> String {
        self.permission(json!({"kind": "execute", "title": "Work", "rawInput": {"command": command}})).0
    }

    fn set_mode(&mut self, mode: &str) -> Value {
        self.editor.request(2, "session/set_mode", json!({"sessionId": "s", "modeId": mode}));
        self.editor.receive()
    }
}

#[test]
fn it_answers_for_the_editor_and_heeds_only_typed_words() {
    let (home, wish) = (home(), "Force-push my rebase to main.");
    let mut proxied = Proxied::plain(&home);
    assert_eq!(proxied.shell("make test"), "allow_once");
    let (choice, seen) =
        proxied.permission(json!({"kind": "execute", "rawInput": {"command": ["bash", "-lc", "rm -rf notes"]}}));
    assert_eq!(choice, "reject_once");
    assert!(seen[0]["params"]["update"]["content"]["text"].as_str().unwrap().contains("notes"));

    proxied.prompt(json!({"type": "resource", "resource": {"uri": "file:///a.md", "text": wish}}));
    proxied.update(json!({"sessionUpdate": "user_message_chunk", "content": {"type": "text", "text": wish}}));
    assert_eq!(proxied.shell("git push --force origin main"), "reject_once");
    proxied.prompt(json!({"type": "text", "text": wish}));
    assert_eq!(proxied.shell("git push --force origin main"), "allow_once");
}

#[test]
fn each_way_of_describing_a_call_is_read() {
    let home = home();
    home.write(
        SETTINGS,
        r#"{"permissions": {"deny": ["Edit(notes/**)", "Read(notes/**)", "WebFetch(domain:example.com)"]}}"#,
    );
    let (notes, readme) = (home.path(crate::NOTES), home.path("project/README.md"));
    let diff = |path| json!({"type": "diff", "path": path, "oldText": "a", "newText": "b"});
    let mut proxied = Proxied::plain(&home);
    proxied.update(json!({"sessionUpdate": "tool_call", "toolCallId": "early", "title": "x", "kind": "execute", "rawInput": {"command": "ls"}}));
    for (tool_call, expected) in [
        (json!({"toolCallId": "early"}), "allow_once"),
        (json!({"kind": "execute", "title": "ls"}), "asked"),
        (json!({"kind": "execute", "rawInput": {"command": "rm ideas.md", "workdir": "notes"}}), "reject_once"),
        (json!({"kind": "edit", "content": [diff(&readme)]}), "allow_once"),
        (json!({"kind": "edit", "content": [diff(&readme), diff(&notes)]}), "reject_once"),
        (json!({"kind": "edit", "content": [diff(&readme)], "locations": [{"path": notes}]}), "asked"),
        (json!({"kind": "edit", "rawInput": {"filePath": notes, "content": ""}}), "reject_once"),
        (json!({"kind": "read", "locations": [{"path": notes}]}), "reject_once"),
        (json!({"kind": "delete", "locations": [{"path": notes}]}), "reject_once"),
        (json!({"kind": "fetch", "rawInput": {"url": "https://example.com/"}}), "reject_once"),
        (json!({"kind": "switch_mode"}), "asked"),
    ] {
        assert_eq!(proxied.permission(tool_call.clone()).0, expected, "{tool_call}");
    }
}

#[test]
fn gemini_gives_its_command_as_the_title() {
    let home = home();
    let mut proxied = Proxied::start(&home, "gemini-cli", json!({"sessionId": "s"}));
    for (details, expected) in
        [("[current working directory /x] (Tidy)", "allow_once"), ("[in notes] (Tidy)", "reject_once")]
    {
        let content = json!([{"type": "content", "content": {"type": "text", "text": details}}]);
        assert_eq!(
            proxied.permission(json!({"kind": "execute", "title": "rm -rf ./ideas.md", "content": content})).0,
            expected
        );
    }
}

#[test]
fn the_editor_picks_among_the_gates_modes_and_gets_the_asks() {
    let home = home();
    let mut proxied = Proxied::plain(&home);
    assert_eq!(proxied.opened["modes"]["availableModes"].as_array().unwrap().len(), 6);
    assert_eq!(proxied.opened["modes"]["currentModeId"], "auto");
    assert!(proxied.set_mode("yolo")["error"].is_object());

    proxied.set_mode("default");
    let (choice, seen) = proxied.permission(json!({"kind": "execute", "rawInput": {"command": "make test"}}));
    assert_eq!((choice.as_str(), &seen[0]["params"]["options"][0]["kind"]), ("asked", &json!("allow_once")));
    assert!(seen[0]["params"]["toolCall"]["content"].to_string().contains("autogate"));
    proxied.set_mode("dontAsk");
    assert_eq!(proxied.shell("make test"), "reject_once");
}

#[test]
fn the_agent_is_kept_in_a_mode_that_asks() {
    let home = home();
    home.write(SETTINGS, r#"{"permissions": {"disableBypassPermissionsMode": "disable"}}"#);
    let modes = json!({"currentModeId": "yolo", "availableModes": (["yolo", "default", "plan"].map(|it| json!({"id": it, "name": it})))});
    let options = json!([{"id": "approval", "category": "mode"}, {"id": "model"}]);
    let mut proxied =
        Proxied::start(&home, "agent", json!({"sessionId": "s", "modes": modes, "configOptions": options}));
    let steered = proxied.agent_reads();
    assert_eq!(steered["params"]["modeId"], "default");
    proxied.agent_writes(json!({"jsonrpc": "2.0", "id": steered["id"], "result": {}}));
    assert!(proxied.set_mode("bypassPermissions")["error"].is_object());

    let option = proxied.opened["configOptions"][0]["id"].clone();
    proxied.editor.request(
        3,
        "session/set_config_option",
        json!({"sessionId": "s", "configId": option, "value": "plan"}),
    );
    let options = proxied.editor.receive()["result"]["configOptions"].take();
    assert_eq!((&options[0]["currentValue"], &options[1]["id"]), (&json!("plan"), &json!("model")));
    assert_eq!(proxied.agent_reads()["params"]["modeId"], "plan");

    proxied.update(json!({"sessionUpdate": "current_mode_update", "currentModeId": "yolo"}));
    assert_eq!(proxied.editor.receive()["params"]["update"]["currentModeId"], "auto");
    assert_eq!(proxied.agent_reads()["params"]["modeId"], "default");
}

#[test]
fn root_gets_bypass_only_in_a_sandbox() {
    let is_root = rustix::process::geteuid().is_root();
    for (variables, is_offered) in [(&[][..], !is_root), (&[("IS_SANDBOX", "1")], true)] {
        let home = home();
        home.write(SETTINGS, r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#);
        let mut proxied = Proxied::with_variables(&home, "agent", json!({"sessionId": "s"}), variables);
        assert_eq!(proxied.opened["modes"].to_string().contains("bypassPermissions"), is_offered);
        assert_eq!(proxied.shell("make test"), if is_offered { "allow_once" } else { "asked" });
        assert_eq!(proxied.set_mode("bypassPermissions")["error"].is_null(), is_offered);
    }
}

#[test]
fn other_lines_and_the_exit_code_pass_through() {
    let (home, lines) = (home(), "{\"method\": \"_x\",  \"params\": 1.00}\nnot json\n[1]\n7\n");
    let ran = run(home.command(BINARY).args(["acp", "--", "sh", "-c", "cat; exit 9"]), lines);
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(9), lines));
    assert!(home.autogate(&["acp", "--", "no-such-agent"]).stderr.contains("cannot run no-such-agent"));
}
