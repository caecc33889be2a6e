use super::Runner;

const MAKEFILE: &str = "OUT ?= build\nDIRS := $(OUT) $(shell ls tmp)\nDIRS += $(wildcard *.o) # junk\n\
    .PHONY: all\nall: clean all\n\t@echo $@ $$HOME \\\n\tdone\nclean:\n\t-$(RM) -r $(DIRS) $(OTHER)/\n\
    ifeq ($(STAGE),prod)\nDB = live\nelse\nDB = dev\nendif\nreset: ; dropdb $(DB)\nrun-%:\n\t$(MAKE) -C $*\n";
const JUSTFILE: &str = "out := 'a' / \"b\"\nalias c := clean\nall: (clean 'x') && last\n  @echo all\n\n\
    clean dir=out *rest:\n  rm -rf {{ dir }} {{rest}}\nlast:\n  #!/usr/bin/env python3\n  print(1)\n";
const MISE: &str = "[vars]\nout = 'dist'\n[tasks]\nlint = 'ruff'\n\
    [tasks.clean]\nalias = 'c'\ndepends = ['li*']\ndir = 'web'\nrun = ['rm -r {{vars.out}}', 'ls']\n";
const TASKFILE: &str = "vars: {OUT: dist}\ntasks:\n  a: echo {{.WHO}}\n  default:\n    deps: [default]\n    cmds:\n      \
    - task: a\n        vars: {WHO: me}\n      - rm -r {{.OUT}} {{.CLI_ARGS}}\n";

fn commands(runner: Runner, text: &str, call: &str) -> Option<Vec<String>> {
    let mut words = call.split_whitespace();
    let (task, arguments) = (words.next(), words.map(String::from).collect::<Vec<_>>());
    let recipe = runner.recipe(text, task, &arguments);
    let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(runner.recipe(&saved_on_windows, task, &arguments), recipe);
    for (at, _) in text.char_indices() {
        runner.recipe(&text[..at], task, &arguments);
    }
    recipe.map(|recipe| recipe.commands)
}

#[test]
fn json_scripts_include_their_hooks_and_dependencies() {
    let package = r#"{"scripts": {"prex": "a", "x": "b", "postx": "c"}}"#;
    assert_eq!(commands(Runner::Npm, package, "x -- $y").unwrap(), ["a", "b '$y'", "c"]);
    assert_eq!(commands(Runner::Npm, package, "y"), None);
    let deno = "{// note\n\"tasks\": {\"a\": \"one\", \"b\": {\"command\": \"two\", \"dependencies\": [\"a\"]},}}";
    assert_eq!(commands(Runner::Deno, deno, "b").unwrap(), ["one", "two"]);
    let composer = r#"{"scripts": {"a": ["@b", "@a", "A\\B::c"], "b": "@php artisan db:wipe"}}"#;
    assert_eq!(commands(Runner::Composer, composer, "a").unwrap(), ["php artisan db:wipe"]);
}

#[test]
fn make_expands_variables_and_prerequisites() {
    let make = |call| commands(Runner::Make, MAKEFILE, call);
    assert_eq!(make("").unwrap(), ["rm -f -r build $(ls tmp) *.o ${OTHER}/", "echo all $HOME  done"]);
    assert_eq!(make("clean OUT=/ OTHER=x").unwrap(), ["rm -f -r / $(ls tmp) *.o x/"]);
    assert_eq!(make("run-api").unwrap(), ["make -C api"]);
    assert_eq!(make("missing"), None);
}

#[test]
fn make_takes_an_undecided_condition_both_ways() {
    assert_eq!(commands(Runner::Make, MAKEFILE, "reset").unwrap(), ["dropdb live", "dropdb dev"]);
    assert_eq!(commands(Runner::Make, MAKEFILE, "STAGE=test reset").unwrap(), ["dropdb dev"]);
}

#[test]
fn runaway_expansion_is_reported() {
    assert!(Runner::Make.recipe("A = $(A)$(A)$(A)\nx:\n\techo $(A)", None, &[]).unwrap().incomplete);
    assert!(Runner::Just.recipe("a := a + a + a\nx:\n echo {{a}}", None, &[]).unwrap().incomplete);
}

#[test]
fn just_binds_parameters() {
    let just = |call| commands(Runner::Just, JUSTFILE, call).unwrap();
    assert_eq!(just(""), ["rm -rf x", "echo all", "python3 <<'END_OF_TASK'\nprint(1)\nEND_OF_TASK"]);
    assert_eq!(just("c"), ["rm -rf a/b"]);
    assert_eq!(just("clean p q r"), ["rm -rf p q r"]);
}

#[test]
fn mise_and_task_fill_their_templates() {
    let expected = ["ruff", "cd \"web\" || exit\nrm -r dist", "cd \"web\" || exit\nls -l"];
    assert_eq!(commands(Runner::Mise, MISE, "c -l").unwrap(), expected);
    assert_eq!(commands(Runner::Task, TASKFILE, "default OUT=x -- y").unwrap(), ["echo me", "rm -r x y"]);
}

#[test]
fn rake_tasks_give_their_ruby_and_what_they_need() {
    let rakefile = "namespace :data do\n  task wipe: [:environment, :first, 'db:drop'] do\n    sh 'b'\n  end\n  \
        task(:first) { sh 'a' }\nend\ntask :other do\n  sh 'c'\nend\n";
    let found = commands(Runner::Rake, rakefile, "data:wipe").unwrap();
    assert!(
        matches!(&found[..], [a, drop, b] if a.contains("sh 'a'") && drop == "rake db:drop" && b.contains("sh 'b'"))
    );
    assert_eq!(commands(Runner::Rake, rakefile, "wipe"), None);
}

#[test]
fn pyproject_tasks_follow_their_sequences() {
    let file = "[tool.poe.tasks]\na = 'one'\nb = ['a', {shell = 'two'}]\n\
        [tool.pdm.scripts]\npre_c = 'one'\nc = {cmd = ['rm', 'a b']}\n";
    assert_eq!(commands(Runner::Poe, file, "b").unwrap(), ["one", "two"]);
    assert_eq!(commands(Runner::Pdm, file, "c x").unwrap(), ["one", "rm 'a b' x"]);
}

#[test]
fn build_programs_give_the_literal_commands_of_the_named_task() {
    let edn = "{:tasks {a (shell \"one\")\n         b {:depends [a]\n            :task (shell \"git\" \"a b\")}}}\n";
    assert_eq!(commands(Runner::Babashka, edn, "a").unwrap(), ["one"]);
    assert_eq!(commands(Runner::Babashka, edn, "b").unwrap(), ["one", "git 'a b'"]);
    let rules = "rule a:\n    shell: \"rm {output} ${X}\"\nrule b:\n    shell: \"two\"\n";
    assert_eq!(commands(Runner::Snakemake, rules, "a").unwrap(), ["rm $(cat) ${X}"]);
    let earthfile = "ship:\n    RUN inside\n    RUN --push outside\n";
    assert_eq!(commands(Runner::Earthly, earthfile, "+ship --push").unwrap(), ["outside"]);
    let build = "sh_binary(\n    name = \"a\",\n    srcs = [\"a.sh\"],\n)\n";
    assert_eq!(commands(Runner::Bazel, build, "a x").unwrap(), ["bash a.sh x"]);
}

#[test]
fn included_makefiles_are_read_in_place() {
    let text = Runner::Make.with_includes("-include a.mk .env\nall: x\n".into(), |file| format!("x: ; rm {file}\n"));
    assert_eq!(commands(Runner::Make, &text, "all").unwrap(), ["rm a.mk"]);
}
