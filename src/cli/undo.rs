//! `autogate undo`: lists, previews and restores snapshots.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use anyhow::{Context as _, bail};
use autogate::{Environment, settings};
use autogate_hosts::printable;
use autogate_undo::{Action, Cause, Restoration, Revival, Snapshots, Summary};

use super::places::{current_folder, open_store};
use super::style::{Style, call_summary, count, shown, summary, timestamp};
use super::warn;

const MAX_PREVIEW_LINES: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// Restore without asking
    #[arg(long, short)]
    yes: bool,
    /// List this workspace's snapshots, newest first
    #[arg(long, conflicts_with_all = ["yes", "id"])]
    list: bool,
    /// List the snapshots of every workspace
    #[arg(long, requires = "list")]
    all: bool,
    /// The snapshot to restore [default: this workspace's latest]
    id: Option<String>,
}

pub fn run(args: &Args, environment: &Environment, out: &mut impl Write) -> anyhow::Result<()> {
    let here = current_folder()?;
    // Broken settings must not stand between the user and their work.
    let (policy, _) = settings::load_trusting(environment, &here, None, |_, _, _| false);
    let store = open_store(environment)?;
    let snapshots = Snapshots::new(&store, policy.undo_limits());
    let style = Style::of_stdout(environment);

    if args.list {
        let listed = if args.all { snapshots.list()? } else { of_workspace(snapshots.list()?, &here) };
        if listed.is_empty() {
            writeln!(out, "No snapshots{}.", if args.all { "" } else { " of this workspace" })?;
        }
        return listed.iter().try_for_each(|snapshot| Ok(writeln!(out, "{}", line(snapshot, args.all, style))?));
    }

    let id = args.id.clone().map_or_else(|| latest(&snapshots, &here), Ok)?;
    let restoration = snapshots.restoration(&id)?;
    let id = restoration.summary.id.clone();
    let changes = preview(&restoration, &here);
    // A reader that stops early, such as `head`, must not keep the restore from happening.
    super::print_report(out, &format!("{}\n{changes}", line(&restoration.summary, false, style)))?;
    if changes.is_empty() {
        return Ok(writeln!(out, "Everything in it is already as it was.")?);
    }
    if !args.yes && !confirmed(out)? {
        return Ok(writeln!(out, "Nothing was changed. To restore: autogate undo --yes {id}")?);
    }

    let mut way_back = None;
    let restored = restoration.apply(|saved| way_back = Some(saved.id.clone()));
    let way_back = way_back.map(|id| format!("What was replaced is saved: autogate undo {id}"));
    if let Err(error) = restored {
        way_back.inspect(|way_back| warn(way_back));
        bail!("cannot finish restoring {id}: {error}. Nothing is lost, and the same command carries on");
    }
    writeln!(out, "Restored.")?;
    Ok(way_back.map_or(Ok(()), |way_back| writeln!(out, "{way_back}"))?)
}

/// Passes over what `undo` itself saved, so that running it again finishes a restore instead of reversing it.
fn latest(snapshots: &Snapshots, here: &Path) -> anyhow::Result<String> {
    let mut candidates = of_workspace(snapshots.list()?, here).into_iter();
    let latest = candidates.find(|snapshot| matches!(snapshot.cause, Cause::Call { .. }));
    Ok(latest.context("this workspace has no snapshots; `autogate undo --list --all` lists the others")?.id)
}

/// Keeps the snapshots of sessions that started in this repository or, outside one, in the nearest folder with any.
fn of_workspace(mut snapshots: Vec<Summary>, here: &Path) -> Vec<Summary> {
    let real = |snapshot: &Summary| snapshot.workspace.canonicalize().unwrap_or_else(|_| snapshot.workspace.clone());
    let workspaces: Vec<_> = snapshots.iter().map(real).collect();
    let repository = here.ancestors().find(|folder| folder.join(".git").exists());
    let nearest = here.ancestors().find(|folder| workspaces.iter().any(|workspace| workspace == folder));
    let mut belongs = workspaces.iter().map(|workspace| match repository {
        Some(root) => {
            workspace.ancestors().find(|folder| *folder == root || folder.join(".git").exists()) == Some(root)
        }
        None => Some(workspace.as_path()) == nearest,
    });
    snapshots.retain(|_| belongs.next() == Some(true));
    snapshots
}

/// What a snapshot holds, in words.
pub fn held(snapshot: &Summary) -> String {
    match (snapshot.files, snapshot.revisions) {
        (files, 0) => count(files, "file"),
        (0, revisions) => count(revisions, "revision"),
        (files, revisions) => format!("{}, {}", count(files, "file"), count(revisions, "revision")),
    }
}

/// The call that a snapshot was taken before, on one line.
pub fn cause(snapshot: &Summary) -> String {
    match &snapshot.cause {
        Cause::Call { tool, subject } => call_summary(tool, subject),
        Cause::Undo { id } => format!("autogate undo {id}"),
    }
}

fn line(snapshot: &Summary, with_workspace: bool, style: Style) -> String {
    let (held, cause) = (held(snapshot), cause(snapshot));
    let place = if with_workspace { format!("  in {}", shown(&snapshot.workspace)) } else { String::new() };
    format!(
        "{}  {}  {held}  before: {cause}{}",
        snapshot.id,
        style.faint(&timestamp(snapshot.time.as_secs())),
        style.faint(&place)
    )
}

/// A line for each change. Those that replace something come first, so that a long list does not hide them.
pub fn preview(restoration: &Restoration, here: &Path) -> String {
    let revivals = restoration.revivals().map(|Revival { branch, commit, subject }| match branch {
        Some(branch) => format!("  branch   {} at {commit:.10} {}\n", printable(branch), summary(subject)),
        None => format!("  stash    {}\n", summary(subject)),
    });
    let verbs = [(Action::Replace, "replace"), (Action::SetMode, "set mode"), (Action::Create, "create")];
    let changes = verbs.into_iter().flat_map(|(action, verb)| {
        restoration.changes.iter().filter(move |change| change.action == action).map(move |change| {
            let relative = change.path.strip_prefix(here).ok().filter(|path| !path.as_os_str().is_empty());
            format!("  {verb:8} {}\n", shown(relative.unwrap_or(&change.path)))
        })
    });
    let hidden = restoration.changes.len().saturating_sub(MAX_PREVIEW_LINES);
    let more = (hidden > 0).then(|| format!("  and {hidden} more\n"));
    revivals.chain(changes.take(MAX_PREVIEW_LINES)).chain(more).collect()
}

fn confirmed(out: &mut impl Write) -> io::Result<bool> {
    if !io::stdin().is_terminal() || !io::stdout().is_terminal() {
        return Ok(false);
    }
    write!(out, "Restore? [y/N] ")?;
    out.flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
