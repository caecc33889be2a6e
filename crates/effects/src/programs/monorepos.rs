//! Which packages and scripts the command line of a workspace's runner means.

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
        for task in tasks {
            let (package, task) = task.split_once('#').map_or((project, task), |(package, task)| (Some(package), task));
            let chosen = listed("-F --filter --scope -p --projects").chain(package).map(String::from).collect();
            let members = Some(chosen).filter(|it: &Vec<_>| !it.is_empty()).map_or(Members::All, Members::Chosen);
            self.task_in_members(&members, &[task.into()]);
        }
    }
}
