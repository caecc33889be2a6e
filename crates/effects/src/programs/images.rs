//! What a new container runs, where the words after its image do not say it all.

use autogate_languages::tasks::{Runner, compose_profiled};
use autogate_words::among;

use super::described::Invocation;
use super::format::{Op, Role};
use super::{built_in, is_shell};
use crate::reader::Reader;
use crate::value::Value;

/// The program that gets `command` as its arguments: the one given by option, or the tool that the image is named after.
pub(super) fn entry_point(call: &Invocation, command: &[Value]) -> Option<Value> {
    let image = call.arguments.in_role(Role::Container).next()?;
    call.operation.words.last().filter(|verb| among(verb, "run create"))?;
    if let Some(given) = call.arguments.values("--entrypoint").last() {
        return (!given.text.is_empty()).then(|| given.clone());
    }
    let name = image.text.split('@').next()?.rsplit('/').next()?.split(':').next()?.trim_end_matches("-cli");
    let name = if name == "azure" { "az" } else { name };
    let first = &command.first()?.text;
    let has_subcommands = name == "git"
        || built_in(name)
            .is_some_and(|tool| tool.does == Op::ByVerb || tool.rules.iter().any(|it| !it.when.is_empty()));
    let is_program = first == name || is_shell(first) || first.contains('/');
    (has_subcommands && !is_program).then(|| name.into())
}

impl Reader<'_> {
    /// The services that `compose up` starts only on request. The others are the project's everyday set-up.
    pub(super) fn requested_services(&mut self, call: &Invocation) {
        let operands = call.arguments.operands().iter().map(|word| word.text.as_str());
        let words = Vec::from_iter(call.operation.words.iter().map(String::as_str).chain(operands));
        if !words.contains(&"up") || !words.iter().any(|word| word.ends_with("compose")) {
            return;
        }
        let set = self.variable("COMPOSE_PROFILES").text;
        let given = call.arguments.values("--profile").map(|profile| profile.text.as_str());
        let profiles = Vec::from_iter(given.chain(set.split(',')));
        // Docker's own `-f` takes no value, which leaves Compose's among the operands.
        let given_files = call.arguments.values("-f --file").chain(call.arguments.operands());
        let mut files =
            Vec::from_iter(given_files.filter(|it| it.text.ends_with(".yml") || it.text.ends_with(".yaml")).map(Some));
        files.extend(files.is_empty().then_some(None));
        for named in files {
            let Some((_, text)) = self.chosen_task_file(Runner::Compose, named) else { continue };
            for service in compose_profiled(&text, &profiles, &words) {
                self.task(Runner::Compose, &[Value::known(service)], named);
            }
        }
    }
}
