//! What a push would carry, for the usual few small commits. `None` means that git has to be asked.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use imara_diff::{Algorithm, Diff, InternedInput};

use super::objects::{Commit, FOLDER, Id, Node, Objects, tree_entries};

/// Git takes a file for binary if this much of it holds a NUL.
const SNIFFED_BYTES: usize = 8000;
const MAX_COMMITS: usize = 50;

/// Each file that the commits which only `tip` leads to add to, with the added text, newest commit first.
pub(super) fn added_text(objects: &Objects, root: &Path, tip: Id, remotes: &[Id]) -> Option<Vec<(PathBuf, String)>> {
    let mut files = Vec::new();
    for commit in unpushed(objects, tip, remotes)? {
        let before = match commit.parents[..] {
            [] => None,
            [parent] => Some(objects.commit(parent)?.tree),
            // As in `git log`, a merge adds nothing of its own.
            _ => continue,
        };
        let changes = changes(objects, before, commit.tree)?;
        // It may be a renaming, which adds no text.
        if changes.values().any(|(old, _)| old.is_none()) && changes.values().any(|(_, new)| new.is_none()) {
            return None;
        }
        for (name, (old, new)) in changes.into_iter().filter(|(_, (_, new))| new.is_some()) {
            let (old, new) = (objects.blob(old)?, objects.blob(new)?);
            if old != new {
                files.push((root.join(OsStr::from_bytes(&name)), added_lines(&old, &new)));
            }
        }
    }
    Some(files)
}

/// Walks back by date from all the tips at once, until everything in sight is on a remote.
pub(super) fn unpushed(objects: &Objects, tip: Id, remotes: &[Id]) -> Option<Vec<Commit>> {
    let mut walk = Walk { objects, seen: HashMap::new(), queue: BinaryHeap::new() };
    if !remotes.contains(&tip) {
        remotes.iter().try_for_each(|&id| walk.reach(id, true))?;
        walk.reach(tip, false)?;
    }
    let (mut listed, mut oldest) = (Vec::new(), u64::MAX);
    // A remote's commit of the same second may yet lead to one that is listed.
    while walk.queue.iter().any(|(seconds, id)| !walk.seen[id].1 || *seconds >= oldest) {
        let (seconds, id) = walk.queue.pop()?;
        let (commit, is_pushed) = &walk.seen[&id];
        let (parents, is_pushed) = (commit.parents.clone(), *is_pushed);
        if !is_pushed {
            listed.push(Some(id).filter(|_| listed.len() < MAX_COMMITS)?);
            oldest = oldest.min(seconds);
        }
        parents.into_iter().try_for_each(|parent| walk.reach(parent, is_pushed))?;
    }
    let listed = listed.iter().filter_map(|id| walk.seen.remove(id));
    Some(listed.filter(|(_, is_pushed)| !is_pushed).map(|(commit, _)| commit).collect())
}

struct Walk<'a> {
    objects: &'a Objects,
    /// Each commit, and whether a remote is known to have it.
    seen: HashMap<Id, (Commit, bool)>,
    queue: BinaryHeap<(u64, Id)>,
}

impl Walk<'_> {
    fn reach(&mut self, id: Id, is_pushed: bool) -> Option<()> {
        let (commit, _) = match self.seen.entry(id) {
            Entry::Vacant(place) => place.insert((self.objects.commit(id)?, is_pushed)),
            Entry::Occupied(known) if is_pushed && !known.get().1 => {
                let known = known.into_mut();
                known.1 = true;
                known
            }
            Entry::Occupied(_) => return Some(()),
        };
        self.queue.push((commit.seconds, id));
        Some(())
    }
}

/// By each changed file's name, its contents before and after.
type Changes = BTreeMap<Vec<u8>, (Option<Id>, Option<Id>)>;

fn changes(objects: &Objects, before: Option<Id>, after: Id) -> Option<Changes> {
    let (mut pending, mut changes) = (vec![(Vec::new(), before, Some(after))], Changes::new());
    while let Some((folder, before, after)) = pending.pop() {
        let trees = [objects.tree(before)?, objects.tree(after)?];
        let mut nodes = HashMap::<&[u8], [Option<Node>; 2]>::new();
        for (side, tree) in trees.iter().enumerate() {
            for (name, node) in tree_entries(tree)? {
                nodes.entry(name).or_default()[side] = Some(node);
            }
        }
        for (name, sides) in nodes.into_iter().filter(|(_, [old, new])| old != new) {
            let [old, new] = sides.map(|side| side.map(|node| node.id));
            let modes = || sides.iter().flatten().map(|node| node.mode);
            if modes().all(|mode| mode == FOLDER) {
                pending.push(([&folder, name, b"/"].concat(), old, new));
            } else if modes().all(|mode| matches!(mode, 0o100644 | 0o100755)) {
                changes.insert([&folder, name].concat(), (old, new));
            } else {
                return None;
            }
        }
    }
    Some(changes)
}

fn added_lines(old: &[u8], new: &[u8]) -> String {
    if [old, new].iter().any(|bytes| bytes[..bytes.len().min(SNIFFED_BYTES)].contains(&0)) {
        return String::new();
    }
    let (old, new) = (String::from_utf8_lossy(old), String::from_utf8_lossy(new));
    let input = InternedInput::new(&*old, &*new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    new.lines().zip(0..).filter(|(_, number)| diff.is_added(*number)).flat_map(|(line, _)| [line, "\n"]).collect()
}
