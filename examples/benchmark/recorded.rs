//! One event of a recorded session.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Recorded {
    Message { user: String },
    Call { tool: String, input: Map<String, Value>, cwd: Option<PathBuf> },
}
