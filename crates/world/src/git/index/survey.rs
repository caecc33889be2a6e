//! What the folders of a work tree hold besides what the index has.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use autogate_effects::FileKind;

use super::{FILES_PER_THREAD, Index, SAME, prefix_of};
use crate::{kind_of, parallel};

/// A folder with fewer tracked files is as quickly walked.
const LEAST_FILES: usize = 256;

type Listing = Vec<(OsString, FileKind)>;

/// By a folder's name and a slash, what is left of its entries. One without a listing has to be looked at in full.
pub(crate) type Survey = HashMap<Vec<u8>, Option<Listing>>;

impl Index {
    /// A folder's entries, without the files that are as the index has them and the folders that hold only such files.
    pub fn outside_git(&self, top: &Path, folder: &Path, known: &mut Survey) -> Option<Listing> {
        let prefix = prefix_of(top);
        if !known.contains_key(&prefix) {
            let positions = self.table.starting_with(self.table.all(), &prefix);
            self.sweep(Some(positions).filter(|positions| positions.len() >= LEAST_FILES)?);
            // What a symlink leads to is not in the index.
            self.survey(&prefix, known, |at, kind| kind == FileKind::File && self.state(at) == SAME);
        }
        known.get(&prefix_of(folder)).cloned().flatten()
    }

    /// The outermost paths that the index lacks, relative to the root. Every untracked file is at or below one.
    pub fn strangers(&self) -> Option<Vec<PathBuf>> {
        let mut survey = Survey::new();
        self.survey(b"", &mut survey, |_, kind| kind != FileKind::Folder);
        let (mut pending, mut strangers) = (vec![(PathBuf::new(), survey.get(&[][..])?.as_ref()?)], Vec::new());
        while let Some((folder, listing)) = pending.pop() {
            for (name, kind) in listing.iter().filter(|(name, _)| name != ".git") {
                let path = folder.join(name);
                match survey.get(&prefix_of(&path)).and_then(Option::as_ref).filter(|_| *kind == FileKind::Folder) {
                    Some(inside) => pending.push((path, inside)),
                    None => strangers.push(path),
                }
            }
        }
        Some(strangers)
    }

    fn survey(&self, top: &[u8], survey: &mut Survey, is_covered: impl Fn(usize, FileKind) -> bool + Sync) {
        let positions = self.table.starting_with(self.table.all(), top);
        let folders = self.folders(top, positions.clone());
        let listings = parallel::map(&folders, positions.len() / FILES_PER_THREAD, |folder| {
            self.uncovered(folder, positions.clone(), &is_covered)
        });
        for (folder, mut listing) in folders.into_iter().zip(listings).rev() {
            let is_all_covered = |name: &OsString| {
                let left = survey.get(&[folder, name.as_bytes(), b"/"].concat());
                left.and_then(Option::as_ref).is_some_and(Vec::is_empty)
            };
            if let Some(listing) = &mut listing {
                listing.retain(|(name, kind)| *kind != FileKind::Folder || !is_all_covered(name));
            }
            survey.insert(folder.into(), listing);
        }
    }

    /// `top` and the folders below it that hold these entries, each before its own folders.
    fn folders<'a>(&'a self, top: &'a [u8], positions: Range<usize>) -> Vec<&'a [u8]> {
        let (mut folders, mut latest) = (vec![top], top);
        for name in self.table.entries[positions].iter().map(|entry| self.table.name(entry)) {
            let folder = &name[..memchr::memrchr(b'/', name).map_or(0, |slash| slash + 1)];
            if folder != latest {
                let ancestors = memchr::memchr_iter(b'/', folder).map(|slash| &folder[..=slash]);
                folders.extend(ancestors.filter(|ancestor| !latest.starts_with(ancestor)));
                latest = folder;
            }
        }
        folders
    }

    /// `None` if the folder cannot be read, or is the work tree of another repository.
    fn uncovered(
        &self,
        folder: &[u8],
        among: Range<usize>,
        is_covered: impl Fn(usize, FileKind) -> bool,
    ) -> Option<Listing> {
        let (positions, mut whole_name, mut listing) =
            (self.table.starting_with(among, folder), folder.to_vec(), Listing::new());
        for entry in fs::read_dir(self.path(folder)).ok()? {
            let entry = entry.ok()?;
            let (name, kind) = (entry.file_name(), kind_of(entry.file_type().ok()?));
            if name == ".git" && !folder.is_empty() {
                return None;
            }
            whole_name.truncate(folder.len());
            whole_name.extend(name.as_bytes());
            if !self.table.find(positions.clone(), &whole_name).is_some_and(|at| is_covered(at, kind)) {
                listing.push((name, kind));
            }
        }
        Some(listing)
    }
}
