//! The players table, which says in which rows of a file of games a name stands. Its keys are stored data.
//!
//! Spellings that differ only in case, accents, spaces or punctuation share a key. So a reader must still compare names.

use crate::Result;
use crate::columns::{batch, column};
use arrow_array::{ArrayRef, RecordBatch, StringArray, UInt32Array};
use caseless::Caseless;
use std::sync::Arc;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// A key starts with a hash of this many letters of one of the name's words, so that similar names stand together.
const WORD_LETTERS: usize = 4;
/// Masks the rest of a key: a hash of the whole name, and then a bit that is set for White.
pub const NAME_BITS: u32 = (1 << 20) - 1;
/// A later word needs this many letters to have a key, which leaves out initials.
const LEAST_LETTERS: usize = 3;

/// Hashes letters by 32-bit FNV-1a.
#[derive(Clone, Copy)]
struct Hash(u32);

impl Hash {
    const EMPTY: Hash = Hash(0x811c_9dc5);

    fn with(self, letter: char) -> Hash {
        Hash((self.0 ^ u32::from(letter)).wrapping_mul(0x0100_0193))
    }
}

/// Replaces `keys` with those of a name as Black, one for each word. The first is the one to look the name up by.
pub fn name_keys(name: &str, keys: &mut Vec<u32>) {
    if name.is_ascii() {
        return keys_of(name.bytes().map(|letter| char::from(letter.to_ascii_lowercase())), keys);
    }
    keys_of(fold_name(name), keys)
}

/// Returns the characters of `name` in lower case and without accents.
pub fn fold_name(name: &str) -> impl Iterator<Item = char> {
    name.nfd().default_case_fold().nfkd().default_case_fold().nfkd().filter(|&letter| !is_combining_mark(letter))
}

fn keys_of(letters: impl Iterator<Item = char>, keys: &mut Vec<u32>) {
    let (mut whole, mut word, mut length) = (Hash::EMPTY, Hash::EMPTY, 0);
    keys.clear();
    for letter in letters.chain([' ']) {
        if letter.is_alphanumeric() {
            word = if length < WORD_LETTERS { word.with(letter) } else { word };
            (whole, length) = (whole.with(letter), length + 1);
        } else if length > 0 && (letter == ',' || letter.is_whitespace() || letter.is_control()) {
            let key = word.0.wrapping_mul(0x9e37_79b9) & !NAME_BITS;
            if keys.is_empty() || length >= LEAST_LETTERS && !keys.contains(&key) {
                keys.push(key);
            }
            (word, length) = (Hash::EMPTY, 0);
        }
    }
    keys.resize(keys.len().max(1), 0);
    keys.iter_mut().for_each(|key| *key |= whole.0.wrapping_mul(0x9e37_79b9) >> 12 & !1);
}

/// Gathers the names of one file of games.
#[derive(Default)]
pub struct Players {
    /// Holds each key, and then its row.
    entries: Vec<u64>,
    rows: u64,
}

impl Players {
    pub fn add(&mut self, games: &RecordBatch) -> Result<()> {
        let mut keys = Vec::new();
        for (side, is_white) in [("black", 0), ("white", 1)] {
            for (name, row) in column::<StringArray>(games, side)?.iter().zip(self.rows..) {
                if let Some(name) = name {
                    name_keys(name, &mut keys);
                    self.entries.extend(keys.iter().map(|key| u64::from(key | is_white) << 32 | row));
                }
            }
        }
        self.rows += games.num_rows() as u64;
        Ok(())
    }

    pub fn table(&mut self) -> RecordBatch {
        self.entries.sort_unstable();
        let half = |shift: u32| UInt32Array::from_iter_values(self.entries.iter().map(|entry| (entry >> shift) as u32));
        batch([("key", Arc::new(half(32)) as ArrayRef), ("row", Arc::new(half(0)))])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(name: &str) -> Vec<u32> {
        let mut keys = Vec::new();
        name_keys(name, &mut keys);
        keys
    }

    #[test]
    fn spellings_of_a_name_share_their_keys() {
        for spelling in ["MÜLLER,  STRASSE", "Mu\u{308}ller, Straße", "Ｍuller,strasse"] {
            assert_eq!(keys(spelling), keys("muller strasse"), "{spelling}");
        }
        assert_ne!(keys("Muller"), keys("Mullen"));
    }

    #[test]
    fn each_word_leads_to_the_names_that_have_one_like_it() {
        let words = |name| keys(name).into_iter().map(|key| key & !NAME_BITS).collect::<Vec<_>>();
        assert_eq!(words("Carlsen,M"), words("carlson"));
        assert_eq!(words("Magnus Carlsen")[1..], words("Carlsen"));
        assert_eq!(keys("---").len(), 1);
    }
}
