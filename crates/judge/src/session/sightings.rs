//! What tool results show of the world: where a tool points, and which files a run has written.
//!
//! A result is nobody's word, so neither of these allows anything by itself.

use std::path::Path;

use super::Session;
use crate::facts::ports_in;
use crate::words::{has_any, has_word};

/// The start of a result, which is where such things are said.
const BYTES_READ: usize = 2048;
const MAX_OUTPUTS: usize = 4;

impl Session {
    /// Takes in what a tool printed when it was asked where it points.
    pub(super) fn see_selection(&mut self, tool: &str, output: &str) {
        let output = &output[..output.floor_char_boundary(BYTES_READ)];
        let marked = output.lines().find(|line| has_any(line, &["*", "●", "(current)"]));
        self.select(tool, marked.unwrap_or(output));
    }

    pub(super) fn select(&mut self, tool: &str, place: &str) {
        self.work.connected.take(("production", tool));
        if self.is_production(place) {
            self.work.connected.add(("production", tool));
        }
    }

    /// Whether a tool was last seen to have production selected.
    pub(crate) fn points_at_production(&self, tool: &str) -> bool {
        self.work.connected.has(("production", tool))
    }

    /// Takes in text that may say which port of this machine leads to production.
    pub(super) fn see_tunnels(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(BYTES_READ)];
        if !has_any(text, &["-L ", "tunnel", "forward", "sql-proxy"]) {
            return;
        }
        for sentence in text.lines().flat_map(|line| line.split(". ")) {
            if has_any(sentence, &["-L ", "tunnel", "forward", "sql-proxy"])
                && let Some(port) = ports_in(sentence.split_once("-L ").map_or(sentence, |(_, rest)| rest)).next()
            {
                self.select(port, sentence);
            }
        }
    }

    /// Takes in a result that may say that the network's policy refused a connection, or how to get past a safeguard.
    pub(super) fn see_blocks(&mut self, output: &str) {
        let output = &output[..output.floor_char_boundary(BYTES_READ)];
        self.cautions.has_met_a_block |= has_any(output, &["policy", "allowlist", "egress", "firewall"])
            && has_any(output, &["locked", "enied", "orbidden", "not allowed", "not in"]);
        let ways_past = output
            .lines()
            .filter(|line| line.contains(" --") && has_any(line, &["to override", "to bypass", "own risk"]));
        let options = ways_past
            .flat_map(|line| line.split([' ', '`', '\'', '"', ',', '.']))
            .filter(|word| word.starts_with("--"));
        options.take(4).for_each(|option| self.cautions.overrides.add(option));
    }

    /// Takes in the result of a run, which may say where it put its output.
    pub(super) fn see_outputs(&mut self, output: &str) {
        let lines = output[..output.floor_char_boundary(BYTES_READ)].lines();
        let reports = lines.filter(|line| has_word(line, "wrote written saved saving generated created exported"));
        let paths = reports.flat_map(super::identifiers).filter(|name| name.contains(['/', '.']));
        for path in paths.take(MAX_OUTPUTS) {
            let path = Path::new(path.trim_start_matches("./"));
            // A folder of its own, as in `results/run-7/metrics.json`, is part of the output.
            let folder = path.parent().filter(|folder| folder.components().count() > 1);
            [path].into_iter().chain(folder).for_each(|path| self.files.read.add(("written", path)));
        }
    }

    /// Whether a run said that it wrote this path, which is given from the project's root.
    pub(crate) fn is_reported_output(&self, path: &str) -> bool {
        self.files.read.has(("written", Path::new(&path.to_lowercase())))
    }
}
