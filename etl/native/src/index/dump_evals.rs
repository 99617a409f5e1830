//! Gathers the dumps' own `[%eval]` comments by key, and reduces them to one for each position that is kept.

use crate::columns::batch;
use crate::index::spill;
use crate::pgn::comment::Score;
use arrow_array::*;
use std::sync::Arc;

const SOURCE: &str = "dump";

pub fn spill(evals: &[(u64, Score)], bits: u32) -> Vec<u8> {
    spill::of_records(
        evals,
        bits,
        |eval| eval.0,
        |&(key, score)| {
            let mut record = [0; 12];
            record[..8].copy_from_slice(&key.to_le_bytes());
            record[8..].copy_from_slice(&score.0.to_le_bytes());
            record
        },
    )
}

/// Returns rows of the evals table with the median score of each position in `parts` that is among the sorted `keys`.
///
/// Without `keys`, every position is returned.
pub fn medians(parts: &[&[u8]], mut keys: Option<&[u64]>) -> RecordBatch {
    let records = parts.iter().flat_map(|part| part.as_chunks::<12>().0);
    let mut evals: Vec<_> = records
        .map(|&[key @ .., a, b, c, d]| (u64::from_le_bytes(key), Score(i32::from_le_bytes([a, b, c, d]))))
        .collect();
    evals.sort_unstable();
    let kept: Vec<_> = evals
        .chunk_by(|a, b| a.0 == b.0)
        .map(|same| same[same.len() / 2])
        .filter(|&(key, _)| {
            keys = keys.map(|keys| &keys[keys.iter().take_while(|&&kept| kept < key).count()..]);
            keys.is_none_or(|keys| keys.first() == Some(&key))
        })
        .collect();
    let cp = kept.iter().map(|(_, score)| score.mate().is_none().then_some(score.0));
    batch([
        ("key", Arc::new(UInt64Array::from_iter_values(kept.iter().map(|eval| eval.0))) as ArrayRef),
        ("cp", Arc::new(Int32Array::from_iter(cp))),
        ("mate", Arc::new(Int32Array::from_iter(kept.iter().map(|(_, score)| score.mate())))),
        ("moves", Arc::new(StringArray::new_null(kept.len()))),
        ("depth", Arc::new(UInt16Array::new_null(kept.len()))),
        ("nodes", Arc::new(UInt64Array::new_null(kept.len()))),
        ("rank", Arc::new(UInt8Array::from_value(1, kept.len()))),
        ("lines", Arc::new(UInt8Array::from_value(1, kept.len()))),
        ("source", Arc::new(StringArray::from_iter_values(std::iter::repeat_n(SOURCE, kept.len())))),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{buckets, nullable, numbers};
    use arrow_array::types::{Int32Type, UInt64Type};

    fn score(eval: &str) -> Score {
        Score::of_comment(format!("[%eval {eval}]").as_bytes()).unwrap()
    }

    #[test]
    fn each_kept_position_gets_the_median_of_its_evals_with_mates_at_the_ends() {
        let first = [(1, "#3"), (2, "0.1"), (5, "#-2"), (1, "-0.5"), (u64::MAX, "0.7")];
        let second = [(5, "-9.0"), (1, "0.25"), (5, "#-1")];
        let spills = [&first[..], &second]
            .map(|evals| spill(&evals.iter().map(|&(key, eval)| (key, score(eval))).collect::<Vec<_>>(), 1));
        let parts: Vec<_> = spills.iter().flat_map(|spill| buckets(spill, 1)).collect();
        let rows = medians(&parts, Some(&[1, 1, 3, 5, u64::MAX]));
        assert_eq!(numbers::<UInt64Type>(&rows, "key"), [1, 5, u64::MAX]);
        assert_eq!(nullable::<Int32Type>(&rows, "cp"), [Some(25), None, Some(70)]);
        assert_eq!(nullable::<Int32Type>(&rows, "mate"), [None, Some(-2), None]);
    }
}
