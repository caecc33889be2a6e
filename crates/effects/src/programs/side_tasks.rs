//! Programs that run a project's own tasks beside their other work, so that a word may or may not name one.

use autogate_languages::tasks::Runner;

use super::described::Invocation;
use super::format::Op;
use crate::reader::Reader;
use crate::value::Value;

impl Reader<'_> {
    pub(super) fn side_tasks(&mut self, call: &Invocation) {
        let (runner, verb) = match call.operation.words[0].as_str() {
            _ if call.op == Op::Read => return,
            "pixi" => (Runner::Pixi, Some("run")),
            "pipenv" => (Runner::Pipenv, Some("run")),
            "rye" | "hatch" => (Runner::Pyproject, Some("run")),
            "cargo" | "cargo-make" => (Runner::CargoMake, Some("make")),
            "makers" => (Runner::CargoMake, None),
            "bb" => (Runner::Babashka, None),
            "nimble" => (Runner::Nimble, None),
            "snakemake" => (Runner::Snakemake, None),
            "mage" => (Runner::Mage, None),
            "doit" => (Runner::Doit, None),
            "earthly" => (Runner::Earthly, None),
            "bazel" | "bazelisk" => (Runner::Bazel, Some("run")),
            _ => return,
        };
        let matched = call.arguments.matched.iter().map(|word| Value::known(word.as_str()));
        let mut words = Vec::from_iter(matched.chain(call.arguments.operands().iter().cloned()));
        words.extend(call.arguments.rest.iter().flat_map(|(_, command)| command).cloned());
        match words.first().map(|word| word.text.as_str()) {
            first if first == verb.or(Some("run")) => drop(words.remove(0)),
            _ if verb.is_some() => return,
            _ => {}
        }
        match runner {
            Runner::Nimble => {
                self.named_or_matching("*.nimble").iter().take(1).for_each(|file| self.task(runner, &words, Some(file)))
            }
            Runner::Bazel => self.bazel_target(words),
            _ => {
                words.extend(call.arguments.has("--push").then(|| "--push".into()));
                self.task(runner, &words, None)
            }
        }
    }

    /// `//tools:release` is `release` in the build file of `tools`.
    fn bazel_target(&mut self, mut words: Vec<Value>) {
        let Some(label) = words.first().map(|word| word.text.clone()) else { return };
        let name = label.rsplit([':', '/']).next().unwrap_or_default();
        let package = label.split(':').next().unwrap_or_default();
        let folder = package.strip_prefix("//").map_or(package.into(), |inside| self.project.join(inside));
        words[0] = name.into();
        for file in Runner::Bazel.files() {
            self.task(Runner::Bazel, &words, Some(&Value::known(folder.join(file).to_string_lossy())));
        }
    }
}
