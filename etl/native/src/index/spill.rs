//! A spill is a scratch file of records, grouped into buckets by the top bits of their keys.
//! A later task reads the same bucket of every spill, and so sees all records of those keys.
//!
//! It holds `buckets + 1` little-endian 64-bit offsets from its own start, then the buckets' bytes.

/// Returns which of the `1 << bits` buckets a key is in.
#[inline]
pub fn bucket(key: u64, bits: u32) -> usize {
    // It shifts twice, since a single shift by 64 would overflow where `bits` is 0.
    (key >> 1 >> (63 - bits)) as usize
}

/// Returns where each bucket starts among `items` once they are grouped, and where the last one ends.
fn bounds<T>(items: &[T], bits: u32, key: impl Fn(&T) -> u64) -> Vec<usize> {
    let mut bounds = vec![0; (1 << bits) + 1];
    items.iter().for_each(|item| bounds[bucket(key(item), bits) + 1] += 1);
    (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
    bounds
}

pub fn header_bytes(bits: u32) -> usize {
    8 * ((1 << bits) + 1)
}

/// Fills in the offsets at the start of a spill.
pub fn write_header(spill: &mut [u8], offsets: impl Iterator<Item = usize>) {
    for (slot, offset) in spill.as_chunks_mut::<8>().0.iter_mut().zip(offsets) {
        *slot = (offset as u64).to_le_bytes();
    }
}

/// Returns a spill of fixed-size records, which keep their order within each bucket.
pub fn of_records<T, const N: usize>(
    items: &[T],
    bits: u32,
    key: impl Fn(&T) -> u64,
    record: impl Fn(&T) -> [u8; N],
) -> Vec<u8> {
    let mut next = bounds(items, bits, &key);
    let mut spill = vec![0; header_bytes(bits) + N * items.len()];
    write_header(&mut spill, next.iter().map(|start| header_bytes(bits) + N * start));
    let records = spill[header_bytes(bits)..].as_chunks_mut::<N>().0;
    for item in items {
        let slot = &mut next[bucket(key(item), bits)];
        records[*slot] = record(item);
        *slot += 1;
    }
    spill
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{Random, buckets};

    #[test]
    fn a_bucket_is_the_top_bits_of_a_key() {
        assert_eq!([0, 1, 6].map(|bits| bucket(u64::MAX, bits)), [0, 1, 63]);
        assert_eq!([(1 << 58) - 1, 1 << 58].map(|key| bucket(key, 6)), [0, 1]);
    }

    #[test]
    fn each_bucket_gives_back_its_records_in_their_order() {
        let mut random = Random(3);
        for count in [0, 5, 500] {
            let keys: Vec<_> = (0..count).map(|_| random.number()).collect();
            let spill = of_records(&keys, 4, |&key| key, |key| key.to_le_bytes());
            assert_eq!(spill.len(), 8 * (17 + count));
            for (top_bits, bytes) in (0..).zip(buckets(&spill, 4)) {
                let expected = keys.iter().filter(|&key| key >> 60 == top_bits).flat_map(|key| key.to_le_bytes());
                assert_eq!(bytes, expected.collect::<Vec<_>>());
            }
        }
    }
}
