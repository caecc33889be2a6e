//! Journal entries as log records.

use std::time::{SystemTime, UNIX_EPOCH};

use autogate::{Decision, Step};
use autogate_store::Entry;
use serde_json::Value;

use super::otlp::{AnyValue, ArrayValue, KeyValue, LogRecord, Request, Resource, ResourceLogs, Scope, ScopeLogs};

const NANOS_A_SECOND: u64 = 1_000_000_000;
/// These have a place of their own in a record, or mean nothing outside the state folder.
const NO_ATTRIBUTES: [&str; 4] = ["version", "time", "reason", "fingerprint"];

pub fn request<'a>(entries: &[Entry], resource: impl Iterator<Item = (&'a String, &'a String)>) -> Request {
    let attributes =
        resource.map(|(key, value)| KeyValue { key: key.clone(), value: any_value(value.as_str().into()) });
    let scope = Scope { name: "autogate".into(), version: env!("CARGO_PKG_VERSION").into() };
    let scope_logs = vec![ScopeLogs { scope, log_records: entries.iter().map(record).collect() }];
    Request {
        resource_logs: vec![ResourceLogs { resource: Resource { attributes: attributes.collect() }, scope_logs }],
    }
}

fn record(entry: &Entry) -> LogRecord {
    let (severity_number, severity_text) = match entry.decision {
        _ if entry.decided_by == Step::Failure => (17, "ERROR"),
        Decision::Ask | Decision::Deny => (13, "WARN"),
        Decision::Allow | Decision::Defer => (9, "INFO"),
    };
    let mut attributes = Vec::new();
    add(&mut attributes, "session.id".into(), entry.session.as_str().into());
    let mut fields = serde_json::json!(entry);
    fields["project"] = entry.project().into();
    fields
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|name, _| !NO_ATTRIBUTES.contains(&name.as_str())));
    add(&mut attributes, "autogate".into(), fields);
    LogRecord {
        time_unix_nano: entry.time.saturating_mul(NANOS_A_SECOND),
        observed_time_unix_nano: SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |now| now.as_nanos() as u64),
        severity_number,
        severity_text: severity_text.into(),
        body: any_value(entry.reason.as_str().into()),
        attributes,
        event_name: "autogate.verdict".into(),
    }
}

/// Objects are flattened, since many back ends cannot search inside one.
fn add(attributes: &mut Vec<KeyValue>, key: String, value: Value) {
    match value {
        Value::Null => {}
        Value::Object(fields) => {
            fields.into_iter().for_each(|(name, value)| add(attributes, format!("{key}.{name}"), value));
        }
        value => attributes.push(KeyValue { key, value: any_value(value) }),
    }
}

fn any_value(value: Value) -> AnyValue {
    let none = AnyValue::default();
    match value {
        Value::String(text) => AnyValue { string_value: Some(text), ..none },
        Value::Bool(flag) => AnyValue { bool_value: Some(flag), ..none },
        Value::Array(items) => {
            AnyValue { array_value: Some(ArrayValue { values: items.into_iter().map(any_value).collect() }), ..none }
        }
        number => AnyValue { int_value: number.as_i64(), ..none },
    }
}
