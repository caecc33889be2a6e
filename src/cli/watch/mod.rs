//! `autogate watch`: the console.

mod actions;
mod console;
mod feed;
mod items;
mod keys;
mod rule;
mod view;

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context as _, ensure};
use autogate::Environment;
use ratatui::DefaultTerminal;
use ratatui::crossterm::event::{self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyEventKind};
use ratatui::crossterm::execute;
use tokio::signal::unix::{SignalKind, signal};

use self::console::Console;
use super::front::block_on;

/// How often the journal and the waiting asks are looked at.
const POLL: Duration = Duration::from_millis(100);

static IS_TOLD_TO_END: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
#[command(after_help = "Press ? in the console for its keys.")]
pub struct Args {}

pub fn run(_: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal() && environment.var("TERM") != Some("dumb"),
        "the console needs a terminal; `autogate log --follow` works without one"
    );
    let mut console = Console::open(environment)?;
    thread::Builder::new().spawn(await_termination)?;
    let mut terminal = ratatui::try_init().context("cannot set up the terminal")?;
    // Pasted text must not be taken for keys.
    let shown = execute!(out, EnableBracketedPaste).and_then(|()| show(&mut console, &mut terminal));
    let restored = execute!(out, DisableBracketedPaste).and(ratatui::try_restore());
    Ok(shown.and(restored)?)
}

fn show(console: &mut Console, terminal: &mut DefaultTerminal) -> io::Result<()> {
    let mut has_changed = true;
    while !console.is_closing && !IS_TOLD_TO_END.load(Ordering::Relaxed) {
        // A key acts on what was drawn last, so nothing changes between a drawing and the next key.
        if console.poll() | has_changed {
            console.refresh();
            terminal.draw(|frame| view::draw(frame, console))?;
        }
        has_changed = event::poll(POLL)?;
        if has_changed {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => console.press(key),
                Event::Paste(text) => console.paste(&text),
                _ => {}
            }
        }
    }
    Ok(())
}

/// Lets the terminal be put right before the process ends.
fn await_termination() -> anyhow::Result<()> {
    block_on(async {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        IS_TOLD_TO_END.store(true, Ordering::Relaxed);
        Ok(())
    })
}
