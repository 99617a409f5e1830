//! Finds the positions that may have been reached by two games or more.
//!
//! The sketch is a Bloom filter of those positions. Most positions occur once, and it rules out nearly all of them
//! for four bytes of scratch each. It never misses a repeated position. The few single ones that it lets through are
//! dropped after the exact count.

use crate::index::replay::each_game;
use crate::index::spill::{self, bucket};
use crate::{Refusal, Result};
use arrow_array::RecordBatch;

/// With this many bits of memory for each position of a bucket, about one single position in a hundred looks repeated.
const SEEN_BITS: usize = 16;

/// Returns the 32 bits of a key that follow those which choose its bucket.
#[inline]
fn fingerprint(key: u64, bits: u32) -> u32 {
    (key << bits >> 32) as u32
}

/// Returns a fingerprint's word in a Bloom filter of `words` 64-bit words, and its three bits there.
#[inline]
fn probe(fingerprint: u32, words: usize) -> (usize, u64) {
    let mixed = u64::from(fingerprint).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mask = 1 << (mixed >> 58) | 1 << (mixed >> 52 & 63) | 1 << (mixed >> 46 & 63);
    (((u64::from(fingerprint) * words as u64) >> 32) as usize, mask)
}

/// Gathers the keys of games' positions, in the first pass.
#[derive(Default)]
pub struct Sketcher {
    pub keys: Vec<u64>,
}

impl Sketcher {
    pub fn add(&mut self, games: &RecordBatch) -> Result<()> {
        each_game(games, |_, visits| {
            self.keys.extend(visits.iter().map(|visit| visit.key));
            Ok(())
        })
    }

    /// Returns a spill of the fingerprints gathered since the last call.
    pub fn take(&mut self, bits: u32) -> Vec<u8> {
        let spill = spill::of_records(&self.keys, bits, |&key| key, |&key| fingerprint(key, bits).to_le_bytes());
        self.keys.clear();
        spill
    }
}

/// Builds one bucket's part of the sketch, `words` long, from that bucket of every spill.
pub fn repeated(parts: &[&[u8]], words: usize) -> Vec<u8> {
    let positions = parts.iter().map(|part| part.len() / 4).sum::<usize>();
    let mut seen = vec![0u64; positions * SEEN_BITS / 64 + 1];
    let mut again = vec![0u64; words];
    for bytes in parts.iter().flat_map(|part| part.as_chunks::<4>().0) {
        let fingerprint = u32::from_le_bytes(*bytes);
        let (at, mask) = probe(fingerprint, seen.len());
        let was_seen = seen[at] & mask == mask;
        seen[at] |= mask;
        again[probe(fingerprint, words).0] |= mask * u64::from(was_seen);
    }
    again.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// Builds one bucket's part of a Bloom filter of all positions in `parts`, `word_count` words long.
pub fn build_filter(parts: &[&[u8]], word_count: usize) -> Vec<u8> {
    let mut words = vec![0u64; word_count];
    for bytes in parts.iter().flat_map(|part| part.as_chunks::<4>().0) {
        let (index, mask) = probe(u32::from_le_bytes(*bytes), word_count);
        words[index] |= mask;
    }
    words.into_iter().flat_map(u64::to_le_bytes).collect()
}

/// Holds every bucket's part of the sketch, end to end.
pub struct Sketch<'a> {
    words: &'a [[u8; 8]],
    bits: u32,
}

impl<'a> Sketch<'a> {
    pub fn new(bytes: &'a [u8], bits: u32) -> Result<Sketch<'a>> {
        if bytes.is_empty() || !bytes.len().is_multiple_of(8 << bits) {
            return Err(Refusal("the sketch is damaged".into()));
        }
        Ok(Sketch { words: bytes.as_chunks().0, bits })
    }

    #[inline]
    pub fn may_repeat(&self, key: u64) -> bool {
        let (at, mask) = self.probe(key);
        u64::from_le_bytes(self.words[at]) & mask == mask
    }

    /// Starts to bring a key's word into the cache.
    #[inline]
    pub fn prefetch(&self, key: u64) {
        prefetch_index::prefetch_index(self.words, self.probe(key).0);
    }

    #[inline]
    fn probe(&self, key: u64) -> (usize, u64) {
        let words = self.words.len() >> self.bits;
        let (at, mask) = probe(fingerprint(key, self.bits), words);
        (bucket(key, self.bits) * words + at, mask)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Random, buckets, game, key_after, table};

    const BITS: u32 = 2;

    fn sketch_of(spills: &[Vec<u8>], words: usize) -> Vec<u8> {
        let parts = |bucket: usize| spills.iter().map(|spill| buckets(spill, BITS)[bucket]).collect::<Vec<_>>();
        (0..1 << BITS).flat_map(|bucket| repeated(&parts(bucket), words)).collect()
    }

    #[test]
    fn no_repeat_is_missed_at_any_size_and_few_single_positions_pass() {
        let mut random = Random(4);
        let [once, in_one_spill, across] =
            [8000, 300, 300].map(|n| (0..n).map(|_| random.number()).collect::<Vec<_>>());
        let spills = [[&once[..], &in_one_spill, &across, &in_one_spill].concat(), across.clone()]
            .map(|keys| Sketcher { keys }.take(BITS));
        let passing = |keys: &[u64], words| {
            let bytes = sketch_of(&spills, words);
            let sketch = Sketch::new(&bytes, BITS).unwrap();
            keys.iter().filter(|&&key| sketch.may_repeat(key)).count()
        };
        for words in [1, 7, 200] {
            assert_eq!((passing(&in_one_spill, words), passing(&across, words)), (300, 300));
        }
        assert!(passing(&once, 200) < once.len() / 50);
    }

    #[test]
    fn a_position_is_repeated_by_a_second_game_and_not_within_one() {
        let mut sketcher = Sketcher::default();
        sketcher.add(&table(&[game("e2e4 e7e5 g1f3 g8f6 f3g1 f6g8 d2d4"), game("e2e4 c7c5")])).unwrap();
        let bytes = sketch_of(&[sketcher.take(BITS)], 64);
        let sketch = Sketch::new(&bytes, BITS).unwrap();
        assert_eq!(["", "e2e4", "e2e4 e7e5"].map(|line| sketch.may_repeat(key_after(line))), [true, true, false]);
        assert!(sketcher.keys.is_empty());
    }

    #[test]
    fn a_sketch_needs_the_same_number_of_words_for_each_bucket() {
        assert_eq!(
            [0, 24, 32, 33, 64].map(|bytes| Sketch::new(&vec![0; bytes], BITS).is_ok()),
            [false, false, true, false, true]
        );
    }
}
