//! Git's objects, loose and packed. Only the usual forms are read: `None` means that git has to be asked.

use std::cell::{Cell, OnceCell};
use std::cmp::Ordering;
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use autogate_effects::Repository;
use miniz_oxide::inflate::decompress_to_vec_zlib_with_limit as inflate;

use crate::{open_regular, read_bytes};

pub(super) type Id = [u8; 20];

pub(super) const FOLDER: u32 = 0o40000;
pub(super) const SUBMODULE: u32 = 0o160000;

/// Git reads more than this in less time than is spent here, its start included.
const BUDGET_BYTES: usize = 1 << 20;
/// What finding and opening an object costs, in bytes of the budget.
const LOOKUP_BYTES: usize = 4 << 10;
const MAX_PACKS: usize = 64;
/// Git's default is 50.
const MAX_DELTAS: usize = 128;
const COUNTS_AT: u64 = 8;
const IDS_AT: u64 = COUNTS_AT + 256 * 4;

/// An entry of a tree.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Node {
    pub mode: u32,
    pub id: Id,
}

pub(super) struct Commit {
    pub tree: Id,
    pub parents: Vec<Id>,
    pub seconds: u64,
}

pub(super) struct Objects {
    folder: PathBuf,
    packs: OnceCell<Vec<Pack>>,
    budget: Cell<usize>,
}

struct Pack {
    index: File,
    data: PathBuf,
}

pub(super) fn parse_id(hex: &str) -> Option<Id> {
    let (mut id, mut digits) = (Id::default(), hex.chars().map(|digit| digit.to_digit(16)));
    for byte in &mut id {
        *byte = (digits.next()?? << 4 | digits.next()??) as u8;
    }
    digits.next().is_none().then_some(id)
}

/// The number that starts `bytes`, with its high bits first and one added at each step.
pub(super) fn offset_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0_u64;
    loop {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

/// The number that starts `bytes`, with its low bits first.
fn size_varint(bytes: &mut &[u8]) -> Option<usize> {
    let length = bytes.iter().take(4).position(|&byte| byte < 0x80)? + 1;
    Some(bytes.split_off(..length)?.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f)))
}

pub(super) fn tree_entries(mut tree: &[u8]) -> Option<Vec<(&[u8], Node)>> {
    let mut entries = Vec::new();
    while !tree.is_empty() {
        let (header, rest) = tree.split_at(memchr::memchr(0, tree)?);
        let (mode, name) = header.split_at(memchr::memchr(b' ', header)?);
        let (id, after) = rest[1..].split_first_chunk()?;
        let mode = u32::from_str_radix(std::str::from_utf8(mode).ok()?, 8).ok()?;
        entries.push((&name[1..], Node { mode, id: *id }));
        tree = after;
    }
    Some(entries)
}

impl Objects {
    pub fn of(repository: &Repository) -> Self {
        Objects { folder: repository.common_dir.join("objects"), packs: OnceCell::new(), budget: BUDGET_BYTES.into() }
    }

    pub fn commit(&self, id: Id) -> Option<Commit> {
        let bytes = self.read(id, "commit")?;
        let text = String::from_utf8_lossy(&bytes);
        let values = |key| text.lines().take_while(|line| !line.is_empty()).filter_map(move |it| it.strip_prefix(key));
        Some(Commit {
            tree: parse_id(values("tree ").next()?)?,
            parents: values("parent ").map(parse_id).collect::<Option<_>>()?,
            seconds: values("committer ").next()?.rsplit(' ').nth(1)?.parse().ok()?,
        })
    }

    /// No tree is an empty one.
    pub fn tree(&self, id: Option<Id>) -> Option<Vec<u8>> {
        id.map_or(Some(Vec::new()), |id| self.read(id, "tree"))
    }

    /// No blob is an empty one.
    pub fn blob(&self, id: Option<Id>) -> Option<Vec<u8>> {
        id.map_or(Some(Vec::new()), |id| self.read(id, "blob"))
    }

    fn spend(&self, bytes: usize) -> Option<()> {
        self.budget.get().checked_sub(bytes).map(|left| self.budget.set(left))
    }

    fn read(&self, id: Id, kind: &str) -> Option<Vec<u8>> {
        self.spend(LOOKUP_BYTES)?;
        let hex: String = id.iter().flat_map(|byte| [byte >> 4, byte & 15]).flat_map(hex_digit).collect();
        let Ok(packed) = read_bytes(&self.folder.join(&hex[..2]).join(&hex[2..]), self.budget.get() as u64) else {
            let (pack, offset) = self.packs().iter().find_map(|pack| Some((pack, pack.offset(id)?)))?;
            return self.unpack(pack, offset, kind);
        };
        let mut bytes = inflate(&packed, self.budget.get()).ok().filter(|bytes| bytes.starts_with(kind.as_bytes()))?;
        self.spend(bytes.len())?;
        bytes.drain(..=memchr::memchr(0, &bytes)?);
        Some(bytes)
    }

    fn packs(&self) -> &[Pack] {
        self.packs.get_or_init(|| {
            let files = fs::read_dir(self.folder.join("pack")).into_iter().flatten().flatten().map(|file| file.path());
            let indexes = files.filter(|file| file.extension().is_some_and(|it| it == "idx")).take(MAX_PACKS);
            let pack = |file: PathBuf| {
                let pack = Pack { index: open_regular(&file).ok()?.0, data: file.with_extension("pack") };
                (pack.bytes(0)? == *b"\xfftOc\0\0\0\x02").then_some(pack)
            };
            indexes.filter_map(pack).collect()
        })
    }

    fn unpack(&self, pack: &Pack, mut offset: u64, kind: &str) -> Option<Vec<u8>> {
        let (data, mut deltas) = (open_regular(&pack.data).ok()?.0, Vec::<Vec<u8>>::new());
        while deltas.len() < MAX_DELTAS {
            let mut header = [0; 32];
            let read = data.read_at(&mut header, offset).ok()?;
            let (&first, mut rest) = header[..read].split_first()?;
            let size = usize::from(first & 15) | if first < 0x80 { 0 } else { size_varint(&mut rest)? << 4 };
            let base = match (first >> 4 & 7, kind) {
                (1, "commit") | (2, "tree") | (3, "blob") => None,
                (6, _) => Some(offset.checked_sub(offset_varint(&mut rest)?)?),
                (7, _) => Some(pack.offset(rest.split_off(..size_of::<Id>())?.try_into().ok()?)?),
                _ => return None,
            };
            self.spend(size)?;
            // The packed length is not recorded, but deflating adds little even at worst.
            let mut packed = vec![0; size + size / 8 + 64];
            let length = data.read_at(&mut packed, offset + (read - rest.len()) as u64).ok()?;
            let bytes = inflate(&packed[..length], size + 1).ok().filter(|bytes| bytes.len() == size)?;
            let Some(base) = base else {
                return deltas.iter().rev().try_fold(bytes, |base, delta| self.patch(&base, delta));
            };
            deltas.push(bytes);
            offset = base;
        }
        None
    }

    fn patch(&self, base: &[u8], mut delta: &[u8]) -> Option<Vec<u8>> {
        size_varint(&mut delta).filter(|&size| size == base.len())?;
        let size = size_varint(&mut delta).filter(|&size| size <= BUDGET_BYTES)?;
        // Copying is far quicker than inflating.
        self.spend(size / 16)?;
        let mut result = Vec::with_capacity(size);
        while let Some(&order) = delta.split_off_first().filter(|_| result.len() < size) {
            if order < 0x80 {
                result.extend_from_slice(delta.split_off(..usize::from(order))?);
                continue;
            }
            // The order's low bits say which bytes of a four-byte start and a three-byte length follow.
            let mut fields = [0; 8];
            for bit in (0..7).filter(|bit| order >> bit & 1 == 1) {
                fields[bit] = *delta.split_off_first()?;
            }
            let fields = u64::from_le_bytes(fields);
            let length = Some((fields >> 32) as usize).filter(|&length| length > 0).unwrap_or(0x10000);
            result.extend_from_slice(base.get(fields as u32 as usize..)?.get(..length)?);
        }
        (result.len() == size).then_some(result)
    }
}

fn hex_digit(value: u8) -> Option<char> {
    char::from_digit(value.into(), 16)
}

impl Pack {
    fn bytes<const N: usize>(&self, at: u64) -> Option<[u8; N]> {
        let mut bytes = [0; N];
        self.index.read_exact_at(&mut bytes, at).ok().map(|()| bytes)
    }

    fn number(&self, table: u64, place: u64) -> Option<u64> {
        Some(u32::from_be_bytes(self.bytes(table + 4 * place)?).into())
    }

    /// The index has counts by first byte, and then tables of ids, checksums, offsets and large offsets.
    fn offset(&self, id: Id) -> Option<u64> {
        let count_to = |first: u8| self.number(COUNTS_AT, first.into());
        let (mut low, mut high) = (id[0].checked_sub(1).map_or(Some(0), count_to)?, count_to(id[0])?);
        while low < high {
            let middle = low.midpoint(high);
            match self.bytes::<20>(IDS_AT + 20 * middle)?.cmp(&id) {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => {
                    let count = count_to(u8::MAX)?;
                    let offset = self.number(IDS_AT + 24 * count, middle)?;
                    let large = |place: u64| self.bytes(IDS_AT + 28 * count + 8 * place).map(u64::from_be_bytes);
                    return offset.checked_sub(1 << 31).map_or(Some(offset), large);
                }
            }
        }
        None
    }
}
