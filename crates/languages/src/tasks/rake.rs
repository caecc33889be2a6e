//! Tasks in a Rakefile, found by their indentation.

use super::Recipe;
use super::plan::{Plan, script};

struct Task {
    name: String,
    needs: Vec<String>,
    body: String,
}

pub(super) fn recipe(text: &str, words: &[&str]) -> Option<Recipe> {
    let tasks = tasks(text);
    let is_constant = |line: &&str| line.starts_with(char::is_uppercase) && line.contains(" = ");
    let constants = text.lines().filter(is_constant).collect::<Vec<_>>().join("\n");
    let mut plan = Plan::default();
    let goals = words.iter().filter_map(|word| word.split('[').next()).chain(words.is_empty().then_some("default"));
    let found = goals.filter(|goal| run(&tasks, goal, &constants, &mut plan, 0)).count();
    (found > 0).then(|| plan.finish())
}

/// Whether the task is defined.
fn run(tasks: &[Task], name: &str, constants: &str, plan: &mut Plan, depth: usize) -> bool {
    let named: Vec<&Task> = tasks.iter().filter(|task| task.name == name).collect();
    if named.is_empty() || !plan.start(name, depth) {
        return !named.is_empty();
    }
    let namespace = name.rsplit_once(':').map_or("", |(namespace, _)| namespace);
    for task in named {
        let invoked = task.body.split("Rake::Task[").skip(1).filter_map(|rest| names(rest).next());
        for need in task.needs.iter().map(String::as_str).chain(invoked) {
            let is_own = run(tasks, &format!("{namespace}:{need}"), constants, plan, depth + 1)
                || run(tasks, need, constants, plan, depth + 1);
            // The framework's own database tasks are known by name.
            if !is_own && need.starts_with("db:") {
                plan.run(&format!("rake {need}"), None);
            }
        }
        if !task.body.trim().is_empty() {
            plan.run(&script(&format!("#!ruby\n{constants}\n{}", task.body)), None);
        }
    }
    true
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|letter: char| !letter.is_alphanumeric() && !"_:-".contains(letter));
    words.map(|word| word.trim_matches(':')).filter(|word| !word.is_empty())
}

fn tasks(text: &str) -> Vec<Task> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut namespaces: Vec<(usize, &str)> = Vec::new();
    let mut tasks = Vec::new();
    let mut lines = text.lines().filter(|line| !line.trim().is_empty()).peekable();
    while let Some(line) = lines.next() {
        namespaces.retain(|(outer, _)| *outer < indent(line));
        let (head, inline) = line.split_once(" do").or(line.split_once('{')).unwrap_or((line, ""));
        let mut words = names(head).filter(|_| !head.trim_start().starts_with('#'));
        match (words.next(), words.next()) {
            (Some("namespace"), Some(name)) => namespaces.push((indent(line), name)),
            (Some("task" | "multitask"), Some(name)) => {
                let inside = std::iter::from_fn(|| lines.next_if(|next| indent(next) > indent(line)));
                tasks.push(Task {
                    name: namespaces.iter().map(|(_, name)| *name).chain([name]).collect::<Vec<_>>().join(":"),
                    needs: words.map(String::from).collect(),
                    body: [inline].into_iter().chain(inside).collect::<Vec<_>>().join("\n"),
                });
            }
            _ => {}
        }
    }
    tasks
}
