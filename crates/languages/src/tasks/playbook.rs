//! An Ansible playbook that only looks or runs commands, as the calls of `ansible` that it amounts to.

use autogate_words::among;
use yaml_rust2::Yaml;

use super::Recipe;
use super::plan::{UNKNOWN, fill, with_arguments};
use super::yaml::{list, recipe_in};

const LOOKING: &str = "ping setup debug stat assert gather_facts service_facts package_facts";
const RUNNING: &str = "command shell";
const OF_A_PLAY: &str = "name hosts tasks become gather_facts vars serial remote_user";
const OF_A_TASK: &str = "name register when become changed_when failed_when ignore_errors tags";

fn keys(map: &Yaml) -> Option<Vec<&str>> {
    map.as_hash()?.keys().map(Yaml::as_str).collect()
}

/// `None` if it may do anything else.
pub fn ad_hoc_calls(text: &str, options: &[String]) -> Option<Vec<String>> {
    let calls = |file: &Yaml| {
        let mut commands = Vec::new();
        for play in list(file) {
            keys(play)?.iter().all(|key| among(key, OF_A_PLAY)).then_some(())?;
            for task in play["tasks"].as_vec()? {
                let mut modules = keys(task)?.into_iter().filter(|key| !among(key, OF_A_TASK));
                let key = modules.next().filter(|_| modules.next().is_none())?;
                let module = key.trim_start_matches("ansible.builtin.");
                let start = with_arguments("ansible", &[play["hosts"].as_str()?, "-m"]);
                let call = if among(module, LOOKING) {
                    format!("{start} ping")
                } else {
                    let line = task[key].as_str().or(task[key]["cmd"].as_str()).filter(|_| among(module, RUNNING))?;
                    with_arguments(&start, &["shell", "-a", &fill(line, |_| UNKNOWN.into())])
                };
                commands.push(with_arguments(&call, options));
            }
        }
        Some(Recipe { commands, ..Recipe::default() })
    };
    recipe_in(text, calls).map(|recipe| recipe.commands).filter(|commands| !commands.is_empty())
}
