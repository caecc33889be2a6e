//! Each kind of work at its usual size and at ten times that. Cost that is linear grows tenfold at most.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, ensure};
use autogate::{Call, Event, Outcome, Speaker};
use serde_json::{Value, json};

use crate::percentile;
use crate::session::Session;

const REPEATS: usize = 7;
const TESTS: &str = "pytest -q | tail -5";

/// A fresh session, and the binary that serves it.
struct Bench<'a> {
    session: Session,
    autogate: &'a Path,
}

/// Names and median times, in milliseconds.
type Timings = Vec<(&'static str, f64)>;
type Work = fn(&mut Bench, usize) -> Result<Timings>;

/// The unit, the usual size, and the work.
const WORK: [(&str, usize, Work); 8] = [
    ("sentences", 30, texts),
    ("lines", 2_000, files),
    ("rules", 1_000, rules),
    ("files", 5_000, repository),
    ("earlier calls", 500, long_session),
    ("calls", 1_000, replay),
    ("calls", 1_000, serve),
    ("files", 300, undo),
];

pub fn run(autogate: &Path) -> Result<()> {
    println!("| Work | Usual size | Time | At ten times that | Growth |\n|---|---|--:|--:|--:|");
    for (unit, size, work) in WORK {
        let at = |size| work(&mut Bench { session: Session::new()?, autogate }, size);
        for ((name, usual), (_, large)) in at(size)?.into_iter().zip(at(10 * size)?) {
            println!("| {name} | {size} {unit} | {usual:.1} ms | {large:.1} ms | {:.1}× |", large / usual);
        }
    }
    Ok(())
}

fn numbered(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

fn call(tool: &str, input: Value) -> Event {
    Event::Call(Call { id: None, tool: tool.into(), input: input.as_object().cloned().unwrap_or_default() })
}

fn shell(command: &str) -> Event {
    Event::Call(Call::shell(command))
}

fn message(text: String) -> Event {
    Event::Prompt { text, speaker: Speaker::Human }
}

fn result(output: String) -> Event {
    Event::Finished { id: None, outcome: Outcome::Ran { output } }
}

/// Step `n` of an ordinary working session.
fn step(n: usize) -> impl Iterator<Item = Event> {
    let call = match n % 3 {
        0 => call("Write", json!({"file_path": format!("new/f{n}.py"), "content": "x = 1\n"})),
        _ => shell(&format!("pytest tests/test_{n}.py | tail -5")),
    };
    let task = n.is_multiple_of(25).then(|| message(format!("Fix the bug in module{n}.py. Don't touch vendor{n}/.")));
    task.into_iter().chain([call, result("1 passed".into())])
}

fn median(mut once: impl FnMut() -> Result<Duration>) -> Result<f64> {
    Ok(percentile(&(0..REPEATS).map(|_| once()).collect::<Result<Vec<_>>>()?, 50))
}

impl Bench<'_> {
    fn hook(&self, event: &Event) -> Result<Duration> {
        let hook = [self.autogate.as_os_str(), OsStr::new("hook"), OsStr::new("claude")];
        let ran = self.session.send(&hook, event)?.context("the event has no hook")?;
        let reply = String::from_utf8_lossy(&ran.output.stdout);
        let gave_up = ["could not judge", "cannot be read", "autogate missed"].iter().any(|sign| reply.contains(sign));
        ensure!(!ran.has_crashed() && !gave_up, "the hook did not do the work: {reply}");
        Ok(ran.time)
    }

    /// Times the last of some events, each time in a new session.
    fn afresh(&mut self, name: &'static str, events: &[Event]) -> Result<(&'static str, f64)> {
        let time = median(|| {
            self.session.staged.context.session.push('+');
            File::create(&self.session.transcript)?;
            events.iter().try_fold(Duration::ZERO, |_, event| self.hook(event))
        });
        Ok((name, time.context(name)?))
    }

    /// Times a program whose input is a file, so that its output cannot block it.
    fn program(&self, program: &Path, arguments: &[&str], input: &str) -> Result<Duration> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input.as_bytes()).and_then(|()| file.rewind())?;
        let started = Instant::now();
        let output = self.session.command(&[program]).args(arguments).stdin(file).output()?;
        ensure!(output.status.success(), "{arguments:?} failed: {}", String::from_utf8_lossy(&output.stderr));
        Ok(started.elapsed())
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.session.cwd.join(name);
        path.parent().map(fs::create_dir_all).transpose()?;
        Ok(fs::write(path, text)?)
    }

    /// Fills `src` with folders of a hundred files.
    fn grow(&self, files: usize) -> Result<()> {
        (0..files).try_for_each(|n| self.write(&format!("src/m{}/f{n}.py", n / 100), &format!("x = {n}\n")))
    }
}

fn texts(bench: &mut Bench, sentences: usize) -> Result<Timings> {
    let text = numbered(sentences, |n| format!("Fix the rounding in cart{n}.py, but don't change its tests. "));
    let report = Event::HandBack { subagent: "a".into(), report: text.clone() };
    let fetch = call("WebFetch", json!({"url": "https://example.com/guide"}));
    Ok(vec![
        bench.afresh("A message", &[Event::SessionStart, message(text.clone())])?,
        bench.afresh("A fetched page", &[fetch, result(text)])?,
        bench.afresh("A subagent's report", &[Event::SessionStart, report])?,
    ])
}

fn files(bench: &mut Bench, lines: usize) -> Result<Timings> {
    let code = numbered(lines, |n| format!("price_{n} = round({n} * 1.2, 2)\n"));
    let script = numbered(lines / 10, |n| format!("grep -c price src/cart{n}.py\n"));
    let write = call("Write", json!({"file_path": "prices.py", "content": code}));
    Ok(vec![
        bench.afresh("A command's output", &[shell(TESTS), result(code.clone())])?,
        bench.afresh("A write", &[Event::SessionStart, write])?,
        bench.afresh("A here-document", &[Event::SessionStart, shell(&format!("cat > a.py <<'END'\n{code}END"))])?,
        bench
            .afresh("The same, run by Python", &[Event::SessionStart, shell(&format!("python3 <<'END'\n{code}END"))])?,
        bench.afresh("A shell script a tenth as long", &[Event::SessionStart, shell(&script)])?,
    ])
}

fn rules(bench: &mut Bench, count: usize) -> Result<Timings> {
    let list = |rule: fn(usize) -> String| Vec::from_iter((0..count / 4).map(rule));
    let allow = [list(|n| format!("Bash(tool{n} run *)")), list(|n| format!("Edit(part{n}/**)"))].concat();
    let deny = [list(|n| format!("Bash(tool{n} wipe *)")), list(|n| format!("Read(**/private{n}/**)"))].concat();
    bench.write(
        "../.config/autogate/settings.json",
        &json!({"permissions": {"allow": allow, "deny": deny}}).to_string(),
    )?;
    Ok(vec![bench.afresh("A call under many rules", &[Event::SessionStart, shell("grep -c Shop README.md > count")])?])
}

fn repository(bench: &mut Bench, files: usize) -> Result<Timings> {
    bench.grow(files)?;
    // Git cannot trust the times of files that are as new as its index.
    std::thread::sleep(Duration::from_secs(1));
    let commit = "git add . && git -c user.name=Dev -c user.email=dev@example.com -c gc.auto=0 commit -qm Grow";
    bench.program(Path::new("sh"), &["-c", commit], "")?;
    ["src/m7/f700.py", "src/m7/notes.txt"].iter().try_for_each(|name| bench.write(name, "Not yet committed.\n"))?;
    let mut timings = vec![bench.afresh("The start of a session", &[Event::SessionStart])?];
    for name in ["`pytest`", "`rm -r src/m7`", "`git clean -fd`", "`git reset --hard`", "`find src -type f -delete`"] {
        timings.push(bench.afresh(name, &[Event::SessionStart, shell(name.trim_matches('`'))])?);
    }
    Ok(timings)
}

fn long_session(bench: &mut Bench, calls: usize) -> Result<Timings> {
    (0..calls).flat_map(step).try_for_each(|event| bench.hook(&event).map(drop))?;
    Ok(vec![
        ("A call in a long session", median(|| bench.hook(&shell(TESTS)))?),
        ("A message in it", median(|| bench.hook(&message("Now fix the footer.".into())))?),
    ])
}

fn replay(bench: &mut Bench, calls: usize) -> Result<Timings> {
    (0..calls).flat_map(step).try_for_each(|event| bench.session.record(&event).map(drop))?;
    let transcript = bench.session.transcript.to_string_lossy();
    Ok(vec![("`replay`", median(|| bench.program(bench.autogate, &["replay", &transcript], ""))?)])
}

fn serve(bench: &mut Bench, calls: usize) -> Result<Timings> {
    let spelled = |event| match event {
        Event::Prompt { text, .. } => json!({"type": "message", "text": text, "trusted": true}),
        Event::Call(Call { tool, input, .. }) => json!({"type": "call", "tool": tool, "input": input}),
        _ => json!({"type": "result", "output": "1 passed"}),
    };
    let line = |event| format!("{}\n", json!({"session": "one", "event": spelled(event)}));
    let requests: String = (0..calls).flat_map(step).map(line).collect();
    Ok(vec![("`serve`", bench.program(bench.autogate, &["serve"], &requests)?.as_secs_f64() * 1e3)])
}

fn undo(bench: &mut Bench, files: usize) -> Result<Timings> {
    bench.grow(files)?;
    let saving = bench.afresh("A snapshot", &[message("Delete the src folder.".into()), shell("rm -r src")])?;
    let restoring = median(|| {
        fs::remove_dir_all(bench.session.cwd.join("src"))?;
        bench.program(bench.autogate, &["undo", "--yes"], "")
    });
    Ok(vec![saving, ("`undo`", restoring?)])
}
