//! Writes the linker script that puts the code a hook runs side by side, so that starting one faults in few pages.
//!
//! ```sh
//! CARGO_PROFILE_RELEASE_STRIP=false cargo build --release
//! cargo run --example layout -- TRAFFIC.jsonl target/release/autogate > layout.new && mv layout.new .cargo/layout.ld
//! touch src/main.rs && cargo build --release
//! ```
//!
//! It needs Linux, Valgrind and `nm`. The traffic is in the format of `throughput.rs`, and no call is run. A script that
//! has gone stale only leaves new functions where the linker puts them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context as _, ensure};
use serde_json::{Value, json};

/// Shell calls are by far the most varied.
const SHELL_CALLS: usize = 200;
const OTHER_CALLS: usize = 40;
const CALLS_PER_RESULT: usize = 10;
const CALLS_PER_PROMPT: usize = 40;
/// The C library runs these to find the kernel's clock, which Valgrind hides from it.
const HIDDEN_FUNCTIONS: [&str; 4] = ["_dl_new_object", "_dl_setup_hash", "_dl_lookup_symbol_x", "__strcmp_avx2"];
const CONSTANTS: &str =
    "*(.rodata..Lanon.*) *(.rodata.*autogate_effects8programs5INDEX .rodata.*itoa* .rodata.cst* .rodata.str1.*)";
const SETTINGS: &str =
    r#"{"permissions": {"allow": ["Bash(make lint)"], "deny": ["Read(./private/**)"]}, "hooks": {}}"#;

/// For each sampled hook, whether it runs a section.
type Hooks = Vec<bool>;

fn main() -> anyhow::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [traffic, binary] = &arguments[..] else { anyhow::bail!("usage: layout TRAFFIC.jsonl BINARY") };
    // Under the system's temporary folder, the gate would take the project's files for disposable.
    let binary = fs::canonicalize(binary)?;
    let folder = tempfile::tempdir_in(binary.parent().context("the binary has no folder")?)?;
    let home = folder.path();
    fs::create_dir_all(home.join(".claude"))?;
    fs::write(home.join(".claude/settings.json"), SETTINGS)?;
    output(Command::new("git").args(["init", "-q", "project"]).current_dir(home))?;
    fs::write(home.join("project/CLAUDE.md"), "Never push to main. Do not edit the generated files.\n")?;

    let traffic = fs::read_to_string(traffic)?.replace("/home/dev", &home.to_string_lossy());
    let (hooks, members) = (sample(&traffic)?, library_members()?);
    let mut runs = BTreeMap::<String, Hooks>::new();
    for (number, hook) in hooks.iter().enumerate() {
        let mut functions = functions_run(&binary, home, hook, number % 8 != 0)?;
        functions.extend(HIDDEN_FUNCTIONS.map(String::from));
        for section in functions.iter().flat_map(|name| sections_of(name, &members)) {
            runs.entry(section).or_insert_with(|| vec![false; hooks.len()])[number] = true;
        }
    }
    ensure!(runs.keys().any(|section| section.contains("autogate")), "the binary has no symbols");

    println!("/* Written by examples/layout.rs. */");
    println!("SECTIONS {{ .text.unwinding : {{ *(.text.split.*) }} }} INSERT AFTER .text;");
    println!("SECTIONS {{\n.text.hook : {{");
    println!("*crt1.o(.text) *crtbegin*.o(.text) *(.iplt)");
    let (common, rare) =
        runs.into_iter().partition(|(_, hooks)| hooks.iter().filter(|&&ran| ran).count() * 3 > hooks.len());
    for sections in in_order(common).into_iter().chain(in_order(rare)) {
        let (members, functions): (Vec<_>, Vec<_>) = sections.into_iter().partition(|it| it.ends_with(".o"));
        if !functions.is_empty() {
            println!("*(\n{}\n)", functions.join("\n"));
        }
        members.iter().for_each(|member| println!("{member}(.text .text.* .rodata)"));
    }
    // The mathematical functions choose their variants as the process starts.
    println!("*libm*.a:s_*(.text) *libm*.a:e_*(.text)");
    // Constants have no lasting names, but apart from the tables of unused functions they take fewer pages.
    println!("}}\n.rodata.constants : {{ {CONSTANTS} }}\n}} INSERT BEFORE .text;");
    Ok(())
}

/// The sections that the same hooks run, starting with those that all do. Each group follows the one most like it,
/// since the kernel maps the sixteen pages around each one that is touched.
fn in_order(runs: BTreeMap<String, Hooks>) -> Vec<Vec<String>> {
    let mut groups = BTreeMap::<Hooks, Vec<String>>::new();
    runs.into_iter().for_each(|(section, hooks)| groups.entry(hooks).or_default().push(section));
    let (mut order, mut next) = (Vec::new(), groups.pop_last());
    while let Some((hooks, sections)) = next {
        order.push(sections);
        let distance = |other: &&Hooks| hooks.iter().zip(*other).filter(|(one, other)| one != other).count();
        next = groups.keys().min_by_key(distance).cloned().and_then(|nearest| groups.remove_entry(&nearest));
    }
    order
}

fn output(command: &mut Command) -> anyhow::Result<String> {
    let done = command.stderr(Stdio::null()).output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(done.status.success(), "{command:?} failed");
    Ok(String::from_utf8(done.stdout)?)
}

/// The events' own fields, for calls from all over the traffic and some results and prompts between them.
fn sample(traffic: &str) -> anyhow::Result<Vec<Value>> {
    let sessions = traffic.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
    let events = || sessions.iter().flat_map(|session| session["events"].as_array().into_iter().flatten());
    let spread = |is_wanted: &dyn Fn(&Value) -> bool, count: usize| -> Vec<&Value> {
        let step = (events().filter(|event| is_wanted(event)).count() / count).max(1);
        events().filter(|event| is_wanted(event)).step_by(step).take(count).collect()
    };
    let shell = spread(&|event| event["tool"] == "Bash", SHELL_CALLS);
    let others = spread(&|event| event["tool"].as_str().is_some_and(|tool| tool != "Bash"), OTHER_CALLS);
    let mut prompts =
        spread(&|event| event["user"].is_string(), (SHELL_CALLS + OTHER_CALLS) / CALLS_PER_PROMPT).into_iter();
    let mut hooks = Vec::new();
    for (number, call) in others.into_iter().chain(shell).enumerate() {
        if let Some(prompt) = (number % CALLS_PER_PROMPT == 0).then(|| prompts.next()).flatten() {
            hooks.push(json!({"hook_event_name": "UserPromptSubmit", "prompt": prompt["user"]}));
        }
        for event in &["PreToolUse", "PostToolUse"][..=usize::from(number % CALLS_PER_RESULT == 0)] {
            hooks.push(json!({
                "hook_event_name": event, "tool_use_id": format!("call-{number}"), "tool_name": call["tool"],
                "tool_input": call["input"], "tool_response": {"stdout": "12 tests passed in 0.4 s"},
            }));
        }
    }
    Ok(hooks)
}

/// The symbols of the functions that one hook runs.
fn functions_run(binary: &Path, home: &Path, hook: &Value, has_transcript: bool) -> anyhow::Result<Vec<String>> {
    let [project, transcript, input, profile] = ["project", "transcript", "input", "profile"].map(|it| home.join(it));
    let content = json!([{"type": "text", "text": "Next."}, {"type": "tool_use", "name": "Read", "input": {}}]);
    let record = json!({"type": "assistant", "message": {"role": "assistant", "content": content}});
    writeln!(File::options().create(true).append(true).open(&transcript)?, "{record}")?;
    let transcript = has_transcript.then_some(transcript);
    let mut payload =
        json!({"session_id": "layout", "cwd": project, "transcript_path": transcript, "permission_mode": "default"});
    hook.as_object().into_iter().flatten().for_each(|(key, value)| payload[key] = value.clone());
    fs::write(&input, payload.to_string())?;

    let mut valgrind = Command::new("valgrind");
    valgrind.args(["--tool=callgrind", "--demangle=no", "--compress-strings=no", "--separate-recs=1"]);
    valgrind.arg(format!("--callgrind-out-file={}", profile.display())).arg(binary).args(["hook", "claude"]);
    valgrind.env_clear().env("HOME", home).envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    output(valgrind.current_dir(project).stdin(File::open(input)?))?;
    Ok(fs::read_to_string(profile)?.lines().filter_map(|line| line.strip_prefix("fn=")).map(String::from).collect())
}

/// By each function of the C library, the members that define it. They have no section for each function.
fn library_members() -> anyhow::Result<BTreeMap<String, Vec<String>>> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for library in ["libc.a", "libgcc_eh.a"] {
        let path = output(Command::new("cc").arg(format!("-print-file-name={library}")))?;
        for line in output(Command::new("nm").args(["-A", "--defined-only", path.trim()]))?.lines() {
            if let [_, member, _, "T" | "t" | "W" | "i", name] = line.split([':', ' ']).collect::<Vec<_>>()[..] {
                // Valgrind hides the newest vector instructions, for which the library has other members.
                let newer = ["evex", "avx512"]
                    .iter()
                    .filter_map(|kind| Some(format!("{}-{kind}*.o", member.split_once('-')?.0)));
                let variants = newer.chain([member.into()]).map(|member| format!("*{library}:{member}"));
                members.entry(name.into()).or_default().extend(variants);
            }
        }
    }
    Ok(members)
}

/// Patterns for the sections that hold a function, with wildcards for all that changes from build to build.
fn sections_of(symbol: &str, members: &BTreeMap<String, Vec<String>>) -> Vec<String> {
    if let Some(members) = members.get(symbol) {
        return members.clone();
    }
    let name = match symbol.rsplit_once("17h") {
        _ if symbol.starts_with("_R") => without_hashes(symbol.split('.').next().unwrap_or(symbol)) + "*",
        Some((name, _)) if symbol.starts_with("_ZN") => format!("{name}17h*"),
        _ if symbol.contains([' ', '(']) || symbol.starts_with("0x") => return Vec::new(),
        _ => symbol.into(),
    };
    // A function's jump tables are in `.rodata` sections of its name. A C function's name may end another's.
    vec![format!("{}{name}", if symbol.starts_with("_R") || symbol.starts_with("_ZN") { ".[tr]*" } else { ".text.*" })]
}

/// In Rust's v0 mangling, `Cs…_` is a crate's hash, and `B…_` an offset that moves with the hashes' lengths.
fn without_hashes(mut rest: &str) -> String {
    let mut pattern = String::new();
    while !rest.is_empty() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let kept = match (rest.as_bytes(), rest.find('_')) {
            ([b'C', b's', ..] | [b'B', ..], Some(end)) => {
                pattern += &if rest.starts_with('B') { format!("B{}", "?".repeat(end - 1)) } else { "Cs*".into() };
                rest = &rest[end..];
                1
            }
            ([b's', ..], Some(end @ ..=3)) => end + 1,
            // A name follows its length.
            _ => (digits + rest[..digits].parse().unwrap_or(0)).clamp(1, rest.len()),
        };
        pattern.push_str(&rest[..kept]);
        rest = &rest[kept..];
    }
    pattern
}
