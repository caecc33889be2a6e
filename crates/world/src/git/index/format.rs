//! The bytes of an index file.

use std::collections::HashMap;
use std::ops::Range;

use autogate_effects::ContentId;

use crate::git::objects::{Id, offset_varint};

/// Where an entry's id starts, after its times, mode, owner and size.
const ID_AT: usize = 40;
const MODE_AT: usize = 24;
const HAS_MORE_FLAGS: u8 = 0x40;
const MERGE_STAGE: u8 = 0x30;
/// Version 4 shares the starts of names, so a small file could unpack to any size.
const MAX_UNPACKED_BYTES: usize = 2 << 30;

/// Places in [`Table::bytes`]. The fields are read when they are needed, which for most entries is never.
pub(super) struct Entry {
    at: u32,
    name: Range<u32>,
}

#[derive(Default)]
pub(super) struct Table {
    bytes: Vec<u8>,
    /// Sorted by name.
    pub entries: Vec<Entry>,
    /// The extension that gives the tree of each folder in which nothing has been staged.
    trees: Range<usize>,
    /// It was read from the file itself, and holds no conflict.
    pub is_merged: bool,
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

impl Table {
    /// Versions 2 to 4. `None` for any other form, and for a split index.
    pub fn parse(mut bytes: Vec<u8>, id_length: usize) -> Option<Table> {
        let version = number(&bytes, 4).filter(|version| bytes.starts_with(b"DIRC") && (2..=4).contains(version))?;
        let count = number(&bytes, 8)? as usize;
        let (mut entries, mut at) = (Vec::with_capacity(count.min(bytes.len() / 64)), 12);
        let (mut unpacked, mut previous, mut is_merged) = (Vec::new(), 0..0, true);
        for _ in 0..count {
            let flags = *bytes.get(at + ID_AT + id_length)?;
            is_merged &= flags & MERGE_STAGE == 0;
            let start = at + ID_AT + id_length + if flags & HAS_MORE_FLAGS == 0 { 2 } else { 4 };
            let mut rest = bytes.get(start..)?;
            let (name, next) = if version == 4 {
                let kept = previous.len().checked_sub(offset_varint(&mut rest)?.try_into().ok()?)?;
                let (ending, begins) = (&rest[..memchr::memchr(0, rest)?], unpacked.len());
                unpacked.extend_from_within(previous.start..previous.start + kept);
                unpacked.extend_from_slice(ending);
                previous = Some(begins..unpacked.len()).filter(|name| name.end < MAX_UNPACKED_BYTES)?;
                (bytes.len() + previous.start..bytes.len() + previous.end, bytes.len() - rest.len() + ending.len() + 1)
            } else {
                let end = start + memchr::memchr(0, rest)?;
                (start..end, at + ((end - at + 8) & !7))
            };
            entries.push(Entry { at: at as u32, name: name.start as u32..name.end as u32 });
            at = next;
        }
        let mut trees = 0..0;
        while at + 8 + id_length <= bytes.len() {
            let body = at + 8..at + 8 + number(&bytes, at + 4)? as usize;
            match &bytes[at..at + 4] {
                b"link" => return None,
                b"TREE" => trees = body.clone(),
                _ => {}
            }
            at = body.end;
        }
        bytes.append(&mut unpacked);
        Some(Table { bytes, entries, trees, is_merged })
    }

    /// From `git ls-files --stage`. That gives no times, so each file is compared by its contents.
    pub fn listed(listing: &[u8]) -> Option<Table> {
        let mut table = Table::default();
        for line in listing.split(|&byte| byte == 0).filter(|line| !line.is_empty()) {
            let mode = u32::from_str_radix(std::str::from_utf8(line.get(..6)?).ok()?, 8).ok()?;
            let mut fields = [0; ID_AT + size_of::<Id>()];
            fields[MODE_AT..][..4].copy_from_slice(&mode.to_be_bytes());
            fields[ID_AT..][..8].copy_from_slice(&crate::git::id_from_hex(line.get(7..)?)?.to_be_bytes());
            let at = table.bytes.len() as u32;
            table.bytes.extend(fields.iter().chain(&line[memchr::memchr(b'\t', line)? + 1..]));
            table.entries.push(Entry { at, name: at + fields.len() as u32..table.bytes.len() as u32 });
        }
        Some(table)
    }

    fn field(&self, entry: &Entry, at: usize) -> u32 {
        number(&self.bytes, entry.at as usize + at).unwrap_or_default()
    }

    pub fn name(&self, entry: &Entry) -> &[u8] {
        &self.bytes[entry.name.start as usize..entry.name.end as usize]
    }

    /// When the inode last changed, in seconds and nanoseconds. `touch` and `cp -p` cannot set it back.
    pub fn changed(&self, entry: &Entry) -> (u32, u32) {
        (self.field(entry, 0), self.field(entry, 4))
    }

    pub fn modified(&self, entry: &Entry) -> (u32, u32) {
        (self.field(entry, 8), self.field(entry, 12))
    }

    pub fn mode(&self, entry: &Entry) -> u32 {
        self.field(entry, MODE_AT)
    }

    pub fn size(&self, entry: &Entry) -> u32 {
        self.field(entry, 36)
    }

    pub fn id(&self, entry: &Entry) -> &[u8] {
        &self.bytes[entry.at as usize + ID_AT..][..size_of::<Id>()]
    }

    pub fn content_id(&self, entry: &Entry) -> ContentId {
        u64::from(self.field(entry, ID_AT)) << 32 | u64::from(self.field(entry, ID_AT + 4))
    }

    /// The positions, among these, of the entries whose names start so.
    pub fn starting_with(&self, among: Range<usize>, prefix: &[u8]) -> Range<usize> {
        let start = among.start + self.entries[among.clone()].partition_point(|entry| self.name(entry) < prefix);
        start..start + self.entries[start..among.end].partition_point(|entry| self.name(entry).starts_with(prefix))
    }

    pub fn find(&self, among: Range<usize>, name: &[u8]) -> Option<usize> {
        let at = among.start + self.entries[among].partition_point(|entry| self.name(entry) < name);
        (self.name(self.entries.get(at)?) == name).then_some(at)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.entries.len()
    }

    /// The tree that each folder's entries are known to make. A folder's name ends in a slash, and the root's is empty.
    pub fn trees(&self) -> Option<HashMap<Vec<u8>, Id>> {
        let (mut rest, mut trees) = (self.bytes.get(self.trees.clone())?, HashMap::new());
        // For each folder that is still open, the length of its name and how many of its folders are to come.
        let (mut folder, mut open) = (Vec::new(), Vec::<(usize, u32)>::new());
        while let Some(end) = memchr::memchr(0, rest) {
            let line_end = end + memchr::memchr(b'\n', &rest[end..])?;
            let (entries, folders) = std::str::from_utf8(&rest[end + 1..line_end]).ok()?.split_once(' ')?;
            while open.pop_if(|(_, to_come)| *to_come == 0).is_some() {}
            if let Some((length, to_come)) = open.last_mut() {
                *to_come -= 1;
                folder.truncate(*length);
                folder.extend(rest[..end].iter().chain(b"/"));
            }
            open.push((Some(folder.len()).filter(|&length| length < 4096)?, folders.parse().ok()?));
            rest = &rest[line_end + 1..];
            if !entries.starts_with('-') {
                let (id, after) = rest.split_first_chunk()?;
                trees.insert(folder.clone(), *id);
                rest = after;
            }
        }
        Some(trees)
    }
}
