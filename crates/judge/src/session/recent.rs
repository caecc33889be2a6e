//! A set that forgets its oldest members, so that a session's state stays small however long it runs.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

/// The same within one build, which is as long as session state lives.
pub(crate) fn key_of(item: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    item.hash(&mut hasher);
    hasher.finish()
}

/// The hashes of the last `N` things put in. They are kept as one string of hexadecimal digits, which is read back
/// in one copy where numbers would be decoded one by one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Recent<const N: usize>(String);

const WIDTH: usize = 12;

impl<const N: usize> Recent<N> {
    fn member(item: impl Hash) -> [u8; WIDTH] {
        let key = key_of(item);
        std::array::from_fn(|at| b"0123456789abcdef"[(key >> (60 - 4 * at)) as usize & 0xf])
    }

    fn position(&self, member: &[u8; WIDTH]) -> Option<usize> {
        self.0.as_bytes().as_chunks().0.iter().position(|known| known == member).map(|index| index * WIDTH)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has(&self, item: impl Hash) -> bool {
        !self.is_empty() && self.position(&Self::member(item)).is_some()
    }

    pub fn add(&mut self, item: impl Hash) {
        let member = Self::member(item);
        if self.position(&member).is_none() {
            self.0.drain(..(self.0.len() + WIDTH).saturating_sub(N * WIDTH));
            self.0.extend(member.map(char::from));
        }
    }

    /// Returns whether it was there.
    pub fn take(&mut self, item: impl Hash) -> bool {
        self.position(&Self::member(item)).map(|at| drop(self.0.drain(at..at + WIDTH))).is_some()
    }
}

/// Appends to a list that keeps only its last `limit` items.
pub(crate) fn push_bounded<T>(list: &mut Vec<T>, item: T, limit: usize) {
    list.drain(..(list.len() + 1).saturating_sub(limit));
    list.push(item);
}
