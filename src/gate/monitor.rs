//! How long a `Monitor` call may watch.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::Call;

const USUAL_WATCH: Duration = Duration::from_mins(5);
const LONGEST_WATCH: Duration = Duration::from_mins(30);
const LONGEST_UNATTENDED_WATCH: Duration = Duration::from_mins(10);

/// `None` for any other tool.
pub(super) fn watch_limit(call: &Call, attended: bool) -> Option<Duration> {
    let longest = if attended { LONGEST_WATCH } else { LONGEST_UNATTENDED_WATCH };
    (call.tool == "Monitor").then(|| asked_watch(call).min(longest))
}

fn asked_watch(call: &Call) -> Duration {
    if call.input.get("persistent") == Some(&Value::Bool(true)) {
        return Duration::MAX;
    }
    let milliseconds = call.input.get("timeout_ms").and_then(Value::as_f64).filter(|milliseconds| *milliseconds >= 1.0);
    milliseconds.map_or(USUAL_WATCH, |milliseconds| Duration::from_millis(milliseconds as u64))
}

/// The fields that hold a watch to `limit`. The host ends it then, and tells the agent.
pub(super) fn held_to(call: &Call, limit: Duration) -> Map<String, Value> {
    let mut changes = Map::new();
    if asked_watch(call) > limit {
        changes.insert("timeout_ms".into(), (limit.as_millis() as u64).into());
        changes.extend(call.input.get("persistent").map(|_| ("persistent".into(), false.into())));
    }
    changes
}
