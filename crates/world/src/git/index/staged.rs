//! How the index differs from a commit.

use std::collections::HashMap;
use std::path::PathBuf;

use autogate_effects::ContentId;

use super::Index;
use crate::git::objects::{FOLDER, Id, Objects, SUBMODULE, tree_entries};

impl Index {
    /// The files that `tree` has otherwise or not at all, with its contents. No tree has no files. `None` where
    /// only git can tell.
    pub(in crate::git) fn staged(
        &self,
        objects: &Objects,
        tree: Option<Id>,
    ) -> Option<Vec<(PathBuf, Option<ContentId>)>> {
        let table = Some(&self.table).filter(|table| table.is_merged)?;
        let known_trees = table.trees()?;
        let (mut pending, mut staged) = (vec![(&[][..], table.all(), tree)], Vec::new());
        while let Some((folder, mut positions, tree)) = pending.pop() {
            if tree.is_some() && known_trees.get(folder) == tree.as_ref() {
                continue;
            }
            let bytes = objects.tree(tree)?;
            let committed: HashMap<_, _> = tree_entries(&bytes)?.into_iter().collect();
            while let Some(at) = positions.next() {
                let entry = &table.entries[at];
                let (whole_name, mode) = (table.name(entry), table.mode(entry));
                let name = whole_name.get(folder.len()..)?;
                // A sparse index has entries for whole folders.
                if mode == FOLDER {
                    return None;
                } else if let Some(slash) = memchr::memchr(b'/', name) {
                    let inner = &whole_name[..=folder.len() + slash];
                    let end = table.starting_with(positions.clone(), inner).end;
                    let tree = committed.get(&name[..slash]).filter(|node| node.mode == FOLDER);
                    pending.push((inner, at..end, tree.map(|node| node.id)));
                    positions.start = end;
                } else if mode != SUBMODULE {
                    let before = committed.get(name).filter(|node| node.mode != FOLDER);
                    if before.is_none_or(|node| node.mode != mode || node.id != table.id(entry)) {
                        staged.push((at, before.and_then(|node| node.id.first_chunk().copied())));
                    }
                }
            }
        }
        staged.sort_unstable();
        let path = |at| self.path(table.name(&table.entries[at]));
        Some(staged.into_iter().map(|(at, before)| (path(at), before.map(ContentId::from_be_bytes))).collect())
    }
}
