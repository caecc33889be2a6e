//! Which packages and scripts the command line of a workspace's runner means.

use std::path::Path;

use autogate_languages::tasks::{Runner, nx_commands, turbo_tasks};
use autogate_words::among;

use super::described::Invocation;
use crate::reader::Reader;
use crate::value::Value;
use crate::workspaces::Members;

const SELECTORS: &str = "-F --filter -w --workspace --scope";
const EVERYWHERE: &str = "-r --recursive -ws --workspaces";

/// The members that a package manager runs a script in, unless it stays in its own package.
pub(super) fn members(call: &Invocation, script: &[Value]) -> Option<Members> {
    let own = &call.operation.words;
    // npm also takes its own options after the script's name.
    let later = script.split(|word| word.text == "--").next().filter(|_| own[0] == "npm").unwrap_or_default();
    let later = super::Arguments::plain("-w --workspace", later);
    let mut chosen: Vec<String> =
        call.arguments.values(SELECTORS).chain(later.values(SELECTORS)).map(|it| it.text.clone()).collect();
    if own.get(1).is_some_and(|word| word == "workspace") {
        chosen.extend(own.get(2).or(call.operation.names.first()).cloned());
    }
    let is_everywhere =
        call.arguments.has(EVERYWHERE) || later.has(EVERYWHERE) || own.get(1).is_some_and(|word| word == "workspaces");
    if chosen.is_empty() { is_everywhere.then_some(Members::All) } else { Some(Members::Chosen(chosen)) }
}

impl Reader<'_> {
    /// Follows the scripts that Turborepo, Lerna or Nx runs across the workspace.
    pub(super) fn orchestrated_tasks(&mut self, call: &Invocation) {
        let (own, arguments) = (&call.operation.words, &call.arguments);
        if !among(&own[0], "turbo lerna nx") {
            return;
        }
        let words = own[1..].iter().map(String::as_str).chain(arguments.operands().iter().map(|it| it.text.as_str()));
        let words: Vec<&str> = words.collect();
        let listed = |options| arguments.values(options).flat_map(|it| it.text.split([',', ' ']));
        let (tasks, project): (Vec<&str>, Option<&str>) = match (own[0].as_str(), &words[..]) {
            ("nx", ["run-many" | "affected", ..]) => (listed("-t --target --targets").collect(), None),
            ("nx", ["run", target, ..]) if let Some((project, task)) = target.split_once(':') => {
                (vec![task], Some(project))
            }
            ("nx", [task, project]) => (vec![task], Some(project)),
            ("turbo" | "lerna", ["run", tasks @ ..]) | ("turbo", tasks) => (tasks.into(), None),
            _ => return,
        };
        let members = |package: Option<&str>| {
            let chosen = listed("-F --filter --scope -p --projects")
                .map(String::from)
                .chain(package.map(String::from))
                .collect();
            Some(chosen).filter(|it: &Vec<_>| !it.is_empty()).map_or(Members::All, Members::Chosen)
        };
        let graph = (own[0] == "turbo").then(|| self.text_nearby("turbo.json")).flatten().unwrap_or_default();
        for task in tasks.into_iter().flat_map(|task| turbo_tasks(&graph, task)) {
            match task.split_once('#').map_or((project, &*task), |(package, task)| (Some(package), task)) {
                (Some("//"), task) => self.task(Runner::Npm, &[task.into()], None),
                (package, task) if self.task_in_members(&members(package), &[task.into()]) => {}
                (package, target) if own[0] == "nx" => {
                    let configuration = arguments.values("-c --configuration").next().map(|it| it.text.as_str());
                    self.nx_target(&members(package), target, configuration)
                }
                _ => {}
            }
        }
    }

    fn nx_target(&mut self, projects: &Members, target: &str, configuration: Option<&str>) {
        for folder in self.folders_of(projects, "project.json", |_| true) {
            let file = Path::new(&folder).join("project.json");
            let commands = nx_commands(&self.task_text(&file).unwrap_or_default(), target, configuration);
            if !self.running.contains(&file) {
                self.inside(file, |reader| commands.iter().for_each(|it| reader.shell_code(it.as_str().into(), &[])));
            }
        }
    }

    /// Follows the command of `pnpm -r exec` or `lerna exec` in each member. Returns whether there is any.
    pub(super) fn command_in_members(&mut self, call: &Invocation, words: &[Value]) -> bool {
        let program = &call.operation.words[0];
        let chosen = among(program, "npm pnpm yarn lerna").then(|| members(call, &[])).flatten();
        let Some(members) = chosen.or((program == "lerna").then_some(Members::All)) else { return false };
        let folders = self.folders_of(&members, "package.json", |_| true);
        self.in_each(&folders, |reader| reader.spawn(words))
    }
}

/// The words that reach a script. npm keeps for itself every option that comes before `--`.
pub(super) fn passed_on(call: &Invocation, words: &[Value]) -> Vec<Value> {
    let own = words.iter().position(|word| word.text == "--").unwrap_or(words.len());
    let is_kept = |at: usize| call.operation.words[0] == "npm" && at < own && words[at].text.starts_with('-');
    (0..words.len()).filter(|&at| !is_kept(at)).map(|at| words[at].clone()).collect()
}
