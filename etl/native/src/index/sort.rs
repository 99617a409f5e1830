//! Sorts records whose top 64 bits are a hash, and so are spread evenly over their range.

/// A bin of more records than this holds one key many times, and is left to the standard sort.
const FEW: usize = 24;

/// Keeps its memory from one sort to the next.
#[derive(Default)]
pub struct Sorter {
    starts: Vec<u32>,
    sorted: Vec<u128>,
}

impl Sorter {
    /// Deals the records into about as many bins, which leaves few of them out of place. They should fit the cache.
    pub fn sorted(&mut self, blocks: &[impl AsRef<[u128]>]) -> &[u128] {
        let records = || blocks.iter().flat_map(AsRef::as_ref);
        let count: usize = blocks.iter().map(|block| block.as_ref().len()).sum();
        let key = |record: &u128| (record >> 64) as u64;
        let (least, greatest) = records().map(key).fold((u64::MAX, 0), |(a, b), key| (a.min(key), b.max(key)));
        let bits = (2 * count.max(1)).ilog2();
        let shift = (u64::BITS - greatest.saturating_sub(least).leading_zeros()).saturating_sub(bits);
        let bin = |record: &u128| ((key(record) - least) >> shift) as usize;
        self.starts.clear();
        self.starts.resize(1 << bits, 0);
        records().for_each(|record| self.starts[bin(record)] += 1);
        let (mut end, mut crowded) = (0, Vec::new());
        for start in &mut self.starts {
            let count = std::mem::replace(start, end);
            end += count;
            if count as usize > FEW {
                crowded.push(*start as usize..end as usize);
            }
        }
        self.sorted.resize(self.sorted.len().max(count), 0);
        let sorted = &mut self.sorted[..count];
        records().for_each(|record| {
            let slot = &mut self.starts[bin(record)];
            sorted[*slot as usize] = *record;
            *slot += 1;
        });
        crowded.into_iter().for_each(|bin| sorted[bin].sort_unstable());
        // Neighbours are put in order without a branch, which settles most records before the insertion sees them.
        for next in 1..sorted.len() {
            let (a, b) = (sorted[next - 1], sorted[next]);
            let (record, mut at) = (a.min(b), next - 1);
            sorted[next] = a.max(b);
            while at > 0 && sorted[at - 1] > record {
                sorted[at] = sorted[at - 1];
                at -= 1;
            }
            sorted[at] = record;
        }
        sorted
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::Random;

    #[test]
    fn records_are_sorted_however_their_keys_are_spread() {
        let (mut random, mut sorter) = (Random(12), Sorter::default());
        for (count, shift) in [(0, 0), (1, 0), (2, 0), (3000, 0), (3000, 54), (500, 63), (700, 30)] {
            let mut record = || u128::from(random.number() >> shift) << 64 | u128::from(random.number() % 9);
            let mut records: Vec<_> = (0..count).map(|_| record()).collect();
            let sorted = sorter.sorted(&records.chunks(100).collect::<Vec<_>>()).to_vec();
            records.sort();
            assert_eq!(sorted, records);
        }
    }
}
