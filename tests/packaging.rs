//! What ships beside the binary: completions, manual pages, the settings' schema, and the plugin.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use autogate::{Environment, Mode};
use autogate_policy::{Document, KEYS, Origin, Scope};
use serde_json::{Value, json};
use support::{BINARY, Home, run};

const PLUGIN: &str = "packaging/claude-code/autogate";

fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn json_in(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).expect("a readable file")).expect("a file of JSON")
}

fn schema() -> Value {
    Home::new().autogate(&["generate", "schema"]).succeeded().stdout.parse().expect("a schema in JSON")
}

/// Each key's dotted name, with its own schema.
fn leaves<'a>(schema: &'a Value, prefix: &str) -> Vec<(String, &'a Value)> {
    let Some(fields) = schema["properties"].as_object() else { return vec![(prefix[1..].into(), schema)] };
    fields.iter().flat_map(|(field, inner)| leaves(inner, &format!("{prefix}.{field}"))).collect()
}

/// Knows just the keywords that the schema uses, and fails on any other.
fn fits(schema: &Value, value: &Value) -> bool {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    schema.as_object().into_iter().flatten().all(|(keyword, wanted)| match keyword.as_str() {
        "type" => match value {
            Value::Bool(_) => wanted == "boolean",
            Value::Number(number) => wanted == "integer" && !number.is_f64(),
            Value::String(_) => wanted == "string",
            Value::Array(_) => wanted == "array",
            Value::Object(_) => wanted == "object",
            Value::Null => false,
        },
        "enum" => list(wanted).contains(value),
        "minimum" => value.as_f64() >= wanted.as_f64(),
        "maximum" => value.as_f64() <= wanted.as_f64(),
        "items" => list(value).iter().all(|item| fits(wanted, item)),
        "required" => list(wanted).iter().filter_map(Value::as_str).all(|field| value.get(field).is_some()),
        "properties" => value.as_object().into_iter().flatten().all(|(field, inner)| fits(&wanted[field], inner)),
        "$schema" | "title" | "description" | "default" => true,
        other => panic!("unknown keyword {other}"),
    })
}

fn parses(settings: &Value) -> bool {
    Document::parse(Origin { scope: Scope::User, path: "settings.json".into() }, &settings.to_string()).is_ok()
}

#[test]
fn the_schema_and_the_parser_accept_the_same_values_for_every_key() {
    let schema = schema();
    let leaves = leaves(&schema, "");
    let missing = Vec::from_iter(KEYS.iter().map(|key| key.name).filter(|key| leaves.iter().all(|(it, _)| it != key)));
    assert!(missing.is_empty(), "add {missing:?} to src/cli/generate/schema.rs");

    let odd = json!([
        true, -1, 0, 1, 1.5, 25, 26, 65535, 65536, "word", "manual", [], ["word"], [1], {}, {"a": 1}, [{}],
        [{"path": "a"}], [{"name": "A", "mode": "mask"}], [{"path": "a", "name": "A", "mode": "word"}],
    ]);
    let named = leaves.iter().flat_map(|(_, leaf)| leaf["enum"].as_array()).chain(odd.as_array()).flatten().cloned();
    let values = Vec::from_iter(named.chain(Mode::ALL.map(|mode| mode.name().into())));
    for (name, leaf) in &leaves {
        assert!(leaf.get("default").is_none_or(|default| fits(leaf, default)), "{name}");
        for value in &values {
            let settings = name.rsplit('.').fold(value.clone(), |inner, field| json!({ field: inner }));
            assert_eq!(fits(&schema, &settings), parses(&settings), "{settings}");
        }
    }
}

#[test]
fn every_example_of_settings_in_the_docs_fits_the_schema() {
    let (schema, mut examples) = (schema(), 0);
    let pages = fs::read_dir(in_repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.chain([in_repository("README.md")]).filter(|page| page.extension().is_some_and(|it| it == "md")) {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```json\n").skip(1).filter_map(|rest| rest.split("```").next()) {
            for example in serde_json::Deserializer::from_str(block).into_iter::<Value>().map_while(Result::ok) {
                let fields = Vec::from_iter(example.as_object().into_iter().flatten().map(|(field, _)| field));
                if fields.iter().any(|field| schema["properties"].get(field).is_some()) {
                    assert!(fits(&schema, &example) && parses(&example), "{page:?}: {example}");
                    examples += 1;
                }
            }
        }
    }
    assert!(examples >= 3, "found only {examples} examples");
}

#[test]
fn every_command_has_a_manual_page_and_is_completed() {
    let home = Home::new();
    let help = home.autogate(&["--help"]).succeeded().stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = Vec::from_iter(listed.map_while(|line| line.split_whitespace().next()).filter(|it| *it != "help"));
    assert!(commands.contains(&"check"), "{help}");

    home.autogate(&["generate", "man", "../man/man1"]).succeeded();
    home.write("completions", &home.autogate(&["generate", "completions", "Bash"]).succeeded().stdout);
    let complete = r#". ../completions; COMP_WORDS=(autogate "") COMP_CWORD=1; _autogate autogate "" autogate
        printf '%s\n' "${COMPREPLY[@]}""#;
    let offered = run(home.command("bash").args(["-c", complete]), "").succeeded().stdout;
    for command in commands {
        assert!(home.read(&format!("man/man1/autogate-{command}.1")).contains(".SH SYNOPSIS"));
        assert!(offered.lines().any(|word| word == command), "{command} is not in {offered}");
    }
    assert!(home.autogate(&["generate", "man", "README.md"]).stderr.contains("cannot write the pages into README.md"));
}

#[test]
fn the_plugin_has_this_version_and_the_hooks_that_install_writes() {
    let (home, plugin) = (Home::new(), in_repository(PLUGIN));
    let environment = Environment::from_iter([("HOME", home.path("").to_string_lossy())]);
    autogate_hosts::named("claude").unwrap().install("autogate", &environment).unwrap();
    assert_eq!(json_in(&plugin.join("hooks/hooks.json")), json_in(&home.path(".claude/settings.json")));
    assert_eq!(json_in(&plugin.join(".claude-plugin/plugin.json"))["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_plugin_and_install_never_both_judge_a_call_unnoticed() {
    let (home, enabled) = (Home::new(), json!({"autogate@autogate": true}));
    let doctor = || {
        let path = format!("{}:/usr/bin:/bin", Path::new(BINARY).parent().unwrap().display());
        run(home.command(BINARY).args(["doctor", "claude"]).env("PATH", path), "")
    };
    home.autogate(&["install", "claude"]).succeeded();
    let mut settings = json_in(&home.path(".claude/settings.json"));
    settings["enabledPlugins"] = enabled.clone();
    home.write(".claude/settings.json", &settings.to_string());
    assert!(doctor().stdout.contains("judged twice"));

    home.autogate(&["uninstall", "claude"]).succeeded();
    home.autogate(&["install", "claude"]).succeeded();
    assert_eq!(json_in(&home.path(".claude/settings.json")), json!({"enabledPlugins": enabled}));
    doctor().succeeded();
}

#[test]
fn an_agent_cannot_switch_the_plugin_off() {
    let home = Home::new();
    home.write("plugin/hooks/hooks.json", "{}");
    let path = format!("{}:/usr/bin:/bin", home.path("bin").display());
    let decider = |command| {
        let mut check = home.command(BINARY);
        check.args(["check", "--json", command]).env("CLAUDE_PLUGIN_ROOT", home.path("plugin")).env("PATH", &path);
        run(&mut check, "").json_lines().remove(0)["decided_by"].take()
    };
    for command in [
        "claude plugin disable autogate@autogate",
        "claude plugins disable --all",
        "claude plugin marketplace remove autogate",
        r#"echo '{"enabledPlugins": {"autogate@team": false}}' > .claude/settings.local.json"#,
        "echo {} > ~/plugin/hooks/hooks.json",
        "echo {} > ~/.claude/plugins/installed_plugins.json",
        "cp /bin/true ~/bin/autogate",
    ] {
        assert_eq!(decider(command), "self-protection", "{command}");
    }
    for command in ["claude plugin disable other", "cp /bin/true ~/bin/other", "autogate generate schema"] {
        assert_ne!(decider(command), "self-protection", "{command}");
    }
}

#[test]
fn the_binary_passes_the_check_that_a_release_must() {
    run(Home::new().command(in_repository("packaging/try-binary")).arg(BINARY), "").succeeded();
}
