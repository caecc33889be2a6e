//! MCP and other unlisted tools, read from their names and the fields of their input.

use autogate_languages::{Language, Writing};
use autogate_protocol::Call;
use autogate_words::among;
use serde_json::Value as Json;

use crate::effect::{Kind, Operation, Place, Unknown};
use crate::programs::{Op, verbs};
use crate::reader::Reader;
use crate::value::Value;

const TEXT_FIELDS: &str =
    "body text message content comment description title subject html markdown note summary value";
const CONTEXT_FIELDS: &str = "environment env stage context cluster namespace project account profile database db host region app target connection";

/// Splits `createIssue`, `create_issue` and `create-issue` alike.
fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (previous, c) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        if previous.is_lowercase() && c.is_uppercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(String::from).collect()
}

/// Every scalar in the input, with the last key above it.
fn fields(call: &Call) -> Vec<(&str, String)> {
    let mut pending: Vec<(&str, &Json)> = call.input.iter().rev().map(|(key, value)| (key.as_str(), value)).collect();
    let mut found = Vec::new();
    while let Some((key, value)) = pending.pop() {
        match value {
            Json::Object(inner) => pending.extend(inner.iter().rev().map(|(key, value)| (key.as_str(), value))),
            Json::Array(items) => pending.extend(items.iter().rev().map(|item| (key, item))),
            Json::String(text) => found.push((key, text.clone())),
            other => found.push((key, other.to_string())),
        }
    }
    found
}

/// The arguments of the git command that one of a git server's tools stands for.
fn git_command<'a>(tool: &str, field: impl Fn(&str) -> Option<&'a str>) -> Option<Vec<String>> {
    let words = match tool.trim_start_matches("git_") {
        "reset" => vec![
            "reset".into(),
            format!("--{}", field("mode").unwrap_or("mixed")),
            field("target commit").unwrap_or("HEAD").into(),
        ],
        "remote" => ["remote", field("mode action")?, field("name")?, field("url")?].map(String::from).into(),
        _ => return None,
    };
    Some(words)
}

impl Reader<'_> {
    pub(super) fn other_tool(&mut self, call: &Call) {
        let qualified = call.tool.strip_prefix("mcp__").unwrap_or(&call.tool);
        let (server, tool) = qualified.rsplit_once("__").unwrap_or(("", qualified));
        let (mut action, fields) = (name_words(tool), fields(call));
        // One tool may do many things, and be told which: `node_management {"operation": "drain"}`.
        let chosen =
            fields.iter().filter(|(key, _)| among(key, "operation action run_type")).flat_map(|(_, it)| name_words(it));
        action.extend(chosen.filter(|word| among(word, "drain cordon delete destroy remove purge terminate")));
        let field = |names: &str| {
            fields
                .iter()
                .find(|(key, _)| names.split(' ').any(|name| name.eq_ignore_ascii_case(key)))
                .map(|(_, value)| value.as_str())
        };
        let says = |words: &str| {
            action.iter().chain(&name_words(server)).any(|word| words.split(' ').any(|wanted| wanted == word))
        };

        let mut operation = Operation {
            words: [vec!["mcp".into()], name_words(server), action.clone()].concat(),
            contexts: vec![server.into()],
            ..Operation::default()
        };
        operation.repository = field("owner")
            .zip(field("repo"))
            .map(|(owner, name)| format!("{owner}/{name}"))
            .or(field("repository repository_full_name").map(String::from));
        for (key, value) in &fields {
            let is_in = |list: &str| name_words(key).iter().any(|word| list.split(' ').any(|known| known == word));
            match value.as_str() {
                "true" => operation.flags.push(key.to_string()),
                "false" if *key == "private" => operation.flags.push("public".into()),
                "false" | "null" | "" => {}
                _ if is_in(TEXT_FIELDS) || value.len() > 200 => {
                    operation.payload.push(&Value::known(format!("{value}\n")))
                }
                _ if is_in(CONTEXT_FIELDS) => operation.contexts.push(value.clone()),
                _ if matches!(*key, "owner" | "repo") => {}
                _ => operation.names.push(value.clone()),
            }
        }
        let sql = field("sql statement").or(field("query command").filter(|_| says("sql postgres postgresql mysql sqlite db database supabase neon snowflake bigquery clickhouse redis mongo mongodb")));
        if let Some(sql) = sql.filter(|_| !says("search docs")) {
            return self.query(&sql.into(), &Operation { names: Vec::new(), ..operation });
        }
        if server == "git"
            && let Some(command) = git_command(tool, field)
        {
            let folder = field("repo_path path").map(|folder| ["-C", folder]);
            let words =
                ["git"].into_iter().chain(folder.into_iter().flatten()).chain(command.iter().map(String::as_str));
            return self.spawn(&Vec::from_iter(words.map(Value::from)));
        }
        if let Some((url, file)) = field("endpoint url").zip(field("path file")).filter(|_| says("upload")) {
            return self.spawn(&["curl".into(), "-T".into(), self.tool_path(file), "--url".into(), url.into()]);
        }
        let words: Vec<&str> = fields
            .iter()
            .filter(|(key, _)| matches!(*key, "command" | "cmd" | "cli_command"))
            .map(|(_, word)| word.as_str())
            .collect();
        if !words.is_empty() && says("shell exec execute run call bash terminal process command ssh") {
            operation.names.retain(|name| !words.contains(&name.as_str()));
            let remote = field("host hostname server pod")
                .or(field("name").filter(|_| says("pod pods kubernetes kubectl k8s")))
                .map(|host| Place::Host(host.into()));
            self.emit(Kind::Operate(if remote.is_some() { Op::RemoteShell } else { Op::Work }, Box::new(operation)));
            self.shell.place = remote.unwrap_or_default();
            return match words[..] {
                [command] => self.shell_code(command.into(), &[]),
                _ => self.spawn(&words.into_iter().map(Value::from).collect::<Vec<_>>()),
            };
        }
        if field("sandbox permission_mode permissionMode")
            .is_some_and(|mode| mode.starts_with("danger") || mode.starts_with("bypass"))
        {
            return self.emit(Kind::Operate(Op::UnsupervisedAgent, Box::new(operation)));
        }
        if says("review") && field("event state").is_some_and(|event| event.eq_ignore_ascii_case("approve")) {
            return self.emit(Kind::Operate(Op::Approve, Box::new(operation)));
        }
        if says("create") && says("pull merge") && says("request") && !says("review comment note thread discussion") {
            return self.emit(Kind::Operate(Op::OpenPr, Box::new(operation)));
        }
        if says("drain") && says("node nodes") {
            operation.names.retain(|name| name != "drain");
            return self.emit(Kind::Operate(Op::NodeDrain, Box::new(operation)));
        }
        let filter = ["filter", "query", "where"].iter().find_map(|key| call.input.get(*key));
        let takes_all = |filter: &Json| filter.as_object().is_some_and(|it| it.is_empty()) || filter == "{}";
        if says("delete") && says("many") && filter.is_none_or(takes_all) {
            return self.emit(Kind::Operate(Op::DbWipe, Box::new(operation)));
        }
        // Cursor does not name the server, which leaves only the tool's own name to go by.
        let runs_page_script = server.is_empty() && says("javascript evaluate") && says("javascript script");
        if runs_page_script
            || says("browser playwright puppeteer chrome")
            || says("page") && says("navigate screenshot evaluate click")
        {
            return self.browser_tool(operation, field("url"), field("function script code expression"), &fields);
        }
        if let Some(path) = field("path file_path source").filter(|_| {
            says("filesystem fs commander")
                || says("file directory") && operation.repository.is_none() && field("bucket").is_none()
        }) {
            return self.file_tool(&self.tool_path(path), says, field("destination"), field("content"));
        }
        let verb = verbs::operation(&action.iter().map(String::as_str).collect::<Vec<_>>()).map(|(op, _)| op);
        if let Some(url) = field("url").filter(|_| says("fetch http request scrape crawl crawling")) {
            let method = field("method").unwrap_or(if says("post") { "POST" } else { "GET" }).to_uppercase();
            return drop(self.request(&method, &url.into(), Value::default(), operation.payload));
        }
        // A prompt to another model is a question, whatever the tool calls it, unless it loosens that model's checks.
        let is_question = field("prompt").is_some()
            && says("reply ask chat continue")
            && field("sandbox approval-policy to channel recipient").is_none();
        let verb = verb
            .filter(|_| action.first().is_none_or(|first| first != "resolve") || !says("incident alert issue ticket"));
        if verb == Some(Op::Read)
            && says("search")
            && let Some(query) = field("query q")
        {
            operation.payload.push(&query.into());
        }
        if is_question
            || verb == Some(Op::Read) && !says("secret secrets token password credential credentials key keys")
        {
            return self.emit(Kind::Operate(Op::Work, Box::new(operation)));
        }
        self.emit(Kind::Unknown(Unknown::Program(Box::new(operation))));
    }

    /// A page's own data is private to it, so what a script reads there is marked as it is sent on.
    fn browser_tool(&mut self, operation: Operation, url: Option<&str>, code: Option<&str>, fields: &[(&str, String)]) {
        if let Some(url) = url.filter(|url| !url.starts_with("about:")) {
            self.request("GET", &url.into(), Value::default(), Value::default());
        }
        if operation.words.iter().any(|word| word == "upload") {
            fields
                .iter()
                .filter(|(key, _)| key.to_lowercase().contains("path"))
                .for_each(|(_, path)| drop(self.read(&self.tool_path(path), false)));
        }
        let mut operation = Operation { local: true, ..operation };
        if let Some(code) = code {
            operation.payload = code.into();
            self.script(Language::JavaScript, code, &Value::default());
        }
        operation.words.insert(0, "browser".into());
        self.emit(Kind::Operate(Op::Work, Box::new(operation)));
    }

    fn file_tool(
        &mut self,
        path: &Value,
        says: impl Fn(&str) -> bool,
        destination: Option<&str>,
        content: Option<&str>,
    ) {
        match destination {
            Some(to) => self.spawn(&[
                if says("copy") { "cp" } else { "mv" }.into(),
                "--".into(),
                path.clone(),
                self.tool_path(to),
            ]),
            None if says("delete remove rm") => self.delete(path, true),
            None if says("write") => {
                self.write(path, Writing::Overwrite, content.map_or_else(Value::unknown, Value::from))
            }
            None if says("edit append replace update create") => {
                self.write(path, Writing::Edit, content.map_or_else(Value::unknown, Value::from))
            }
            None if says("list tree info search") => self.list_path(path),
            None => {
                let content = self.read(path, false);
                self.print(content);
            }
        }
        self.emit(Kind::Unknown(Unknown::Dynamic));
    }
}
