use std::fs::{self, OpenOptions};
use std::io::Write;
use std::net::{TcpListener, TcpStream};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::support::{BINARY, Home, Ran, run};
use crate::terminal::Terminal;
use crate::{JOURNAL, entry, lines, viewers};

/// Far above what a loaded machine needs.
const PATIENCE: Duration = Duration::from_secs(120);
const TAKEN: (u16, &str) = (200, "{}");

/// Answers one request at a time, as the test says.
struct Mock(Server);

impl Mock {
    fn new() -> Self {
        Mock(Server::http("127.0.0.1:0").expect("a loopback port"))
    }

    /// The request's body, with its `path` and `headers` added.
    fn answer(&self, (status, answer): (u16, &str)) -> Value {
        let mut request = self.0.recv_timeout(PATIENCE).ok().flatten().expect("a request");
        let mut body: Value = serde_json::from_reader(request.as_reader()).expect("JSON");
        body["path"] = request.url().into();
        body["headers"] = request.headers().iter().map(ToString::to_string).collect();
        request.respond(Response::from_string(answer).with_status_code(status)).expect("a client that waits");
        body
    }

    fn exporter(&self, home: &Home) -> Command {
        let mut command = home.command(BINARY);
        command.arg("export").env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{}/", self.0.server_addr()));
        command.env("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json").env("OTEL_BLRP_MAX_EXPORT_BATCH_SIZE", "2");
        command
    }

    fn serve(&self, command: &mut Command, answers: &[(u16, &str)]) -> (Ran, Vec<Value>) {
        thread::scope(|scope| {
            let running = scope.spawn(|| run(command, ""));
            let requests = answers.iter().map(|answer| self.answer(*answer)).collect();
            (running.join().expect("an export"), requests)
        })
    }
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn append(home: &Home, numbers: Range<usize>) {
    fs::create_dir_all(home.path(".local/state/autogate")).expect("a state folder");
    let mut file = OpenOptions::new().create(true).append(true).open(home.path(JOURNAL)).expect("a journal");
    file.write_all(lines(numbers.map(|number| entry(number, "deny", "rm -rf data"))).as_bytes()).expect("room");
}

fn rotate(home: &Home) {
    fs::rename(home.path(JOURNAL), home.path(JOURNAL).with_extension("1.jsonl")).expect("a journal");
}

fn records(request: &Value) -> &[Value] {
    request["resourceLogs"][0]["scopeLogs"][0]["logRecords"].as_array().expect("records")
}

/// The numbers of the entries in some requests.
fn numbers(requests: &[Value]) -> Vec<usize> {
    let number = |record: &Value| record["body"]["stringValue"].as_str()?.strip_prefix("reason ")?.parse().ok();
    requests.iter().flat_map(records).filter_map(number).collect()
}

#[test]
fn the_standard_variables_shape_the_request() {
    let (home, mock) = (Home::new(), Mock::new());
    append(&home, 0..1);
    let mut command = mock.exporter(&home);
    command.env("OTEL_EXPORTER_OTLP_HEADERS", "a=1").env("OTEL_EXPORTER_OTLP_LOGS_HEADERS", " Api-Key = b%20c== ,");
    command.env("OTEL_SERVICE_NAME", "gate").env("OTEL_RESOURCE_ATTRIBUTES", "team=shop,service.name=lost");
    let (ran, requests) = mock.serve(&mut command, &[TAKEN]);
    assert!(ran.succeeded().stdout.starts_with("Sent 1 verdict to http://127.0.0.1:"));

    let has = |list: &Value, item: Value| list.as_array().is_some_and(|list| list.contains(&item));
    let text = |key, value| json!({"key": key, "value": {"stringValue": value}});
    let (request, record) = (&requests[0], &records(&requests[0])[0]);
    assert_eq!(request["path"], "/v1/logs");
    assert!(has(&request["headers"], json!("api-key: b c==")) && !has(&request["headers"], json!("a: 1")));
    let resource = &request["resourceLogs"][0]["resource"]["attributes"];
    assert!(has(resource, text("service.name", "gate")) && has(resource, text("team", "shop")));
    assert_eq!((&record["timeUnixNano"], &record["severityText"]), (&json!("1780000000000000000"), &json!("WARN")));
    assert!(has(&record["attributes"], text("autogate.subject", "rm -rf data")));
    assert!(has(&record["attributes"], json!({"key": "autogate.micros", "value": {"intValue": "90"}})));
}

#[test]
fn it_goes_on_where_it_stopped_across_rotation() {
    let (home, mock) = (Home::new(), Mock::new());
    append(&home, 0..5);
    let mut command = mock.exporter(&home);
    command.env("OTEL_EXPORTER_OTLP_HEADERS", "authorization=Bearer%20opensesame");
    let (ran, _) = mock.serve(&mut command, &[TAKEN, (401, "opensesame is no key")]);
    assert!(ran.code == Some(1) && ran.stderr.contains("answered 401: [redacted] is no key; 2 verdicts"), "{ran:?}");
    let (ran, _) = mock.serve(&mut command, &[(200, "<html>Sign in</html>")]);
    assert!(ran.stderr.contains("does not answer as a collector"), "{ran:?}");

    rotate(&home);
    append(&home, 5..6);
    let (ran, requests) = mock.serve(&mut command, &[(503, ""), TAKEN, TAKEN]);
    assert_eq!((ran.code, numbers(&requests)), (Some(0), vec![2, 3, 2, 3, 4, 5]));
    assert!(run(&mut command, "").succeeded().stdout.starts_with("Sent 0 verdicts"));

    for number in [6, 7] {
        rotate(&home);
        append(&home, number..number + 1);
    }
    let dropped = r#"{"partialSuccess": {"rejectedLogRecords": "1", "errorMessage": "too old"}}"#;
    let (ran, requests) = mock.serve(&mut command, &[(200, dropped)]);
    assert_eq!((ran.code, numbers(&requests)), (Some(1), vec![6, 7]));
    assert!(ran.stderr.contains("has left the journal") && ran.stderr.contains("dropped 1 of 2: too old"), "{ran:?}");
    assert_eq!(numbers(&mock.serve(command.arg("--all"), &[TAKEN]).1), [6, 7]);
}

#[test]
fn following_waits_out_an_outage_and_keeps_others_out() {
    let (home, mock) = (Home::new(), Mock::new());
    append(&home, 0..1);
    let follower = mock.exporter(&home).arg("--follow").stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    let _follower = Running(follower.expect("an export"));
    let requests = [(503, ""), (503, ""), (503, ""), TAKEN].map(|answer| mock.answer(answer));
    assert_eq!(numbers(&requests), [0; 4]);
    assert!(run(&mut mock.exporter(&home), "").stderr.contains("another export"));
    rotate(&home);
    append(&home, 1..2);
    assert_eq!(numbers(&[mock.answer(TAKEN)]), [1]);
}

#[test]
fn a_bad_variable_is_named_and_nothing_is_sent() {
    let (home, mock) = (Home::new(), Mock::new());
    append(&home, 0..1);
    for (name, value, cause) in [
        ("ENDPOINT", "", "name your collector"),
        ("ENDPOINT", "collector", "no URL"),
        ("PROTOCOL", "grpc", "OTEL_EXPORTER_OTLP_PROTOCOL is \"grpc\""),
        ("TIMEOUT", "10s", "no whole number"),
        ("HEADERS", "key=a%0D%0Ax: y", "key=value"),
        ("CLIENT_KEY", "key.pem", "go together"),
    ] {
        let ran = run(mock.exporter(&home).env(format!("OTEL_EXPORTER_OTLP_{name}"), value), "");
        assert!(ran.code == Some(1) && ran.stderr.contains(cause), "{ran:?}");
    }
    assert!(mock.0.try_recv().expect("a mock").is_none());
}

/// otel-tui is a build of the OpenTelemetry Collector, with its own OTLP receiver, that shows what it takes in.
#[test]
#[ignore = "needs tmux and .ci/install-viewers"]
fn the_collectors_receiver_takes_both_encodings() {
    let home = Home::new();
    let free = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").expect("a loopback port"));
    let [http, grpc] = free.map(|listener| listener.local_addr().expect("its address").port().to_string());
    let mut collector = home.command(viewers().join("collector/bin/otel-tui"));
    collector.args(["--host", "127.0.0.1", "--http", &http, "--grpc", &grpc, "--disable-internal-metrics"]);
    let terminal = Terminal::start(collector.env("LANG", "C.UTF-8"));
    terminal.wait_until(|| TcpStream::connect(format!("127.0.0.1:{http}")).is_ok());

    for (number, protocol) in [(1, "http/protobuf"), (2, "http/json")] {
        append(&home, number..number + 1);
        let mut export = home.command(BINARY);
        export.args(["export", "--endpoint", &format!("http://127.0.0.1:{http}")]);
        let ran = run(export.env("OTEL_EXPORTER_OTLP_PROTOCOL", protocol), "").succeeded();
        assert!(ran.stdout.starts_with("Sent 1 verdict "), "{ran:?}");
    }
    terminal.press_until("Tab", || terminal.shows("reason 1") && terminal.shows("reason 2"));
    for shown in ["autogate.subject: rm -rf data", "autogate.micros: 90", "service.name: autogate", "WARN", "2026"] {
        assert!(terminal.shows(shown), "no {shown} in\n{}", terminal.screen());
    }
}
