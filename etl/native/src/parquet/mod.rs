//! Parquet, as far as Tabiya's own tables use it.
//!
//! A general library spends more on a row than counting it takes, and cannot fetch a few rows in microseconds. So the
//! [`writer`] and the reader of a [`file`] code the pages themselves. They know flat columns, version 1 pages with
//! checksums, zstd, and the plain, dictionary and delta encodings. The writer also knows lists.

mod bits;
mod dictionary;
pub mod file;
pub mod layout;
mod page;
pub mod values;
pub mod writer;

use crate::Refusal;

/// Says why a file could not be read.
#[derive(Debug)]
pub enum Error {
    /// Holds the file's name, and the end of a sentence that starts with it.
    Damaged(String, String),
    System(String, std::io::Error),
    /// The source of a remote file failed.
    Source(Box<dyn std::error::Error + Send + Sync>),
    /// The code that took the rows refused them. The file then adds its name.
    Refused(Refusal),
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Error {
        Error::Refused(refusal)
    }
}

pub type Read<T> = Result<T, Error>;

#[cfg(test)]
pub mod tests {
    use super::file::{File, Source};
    use super::layout::{Encoding, Field, Kind, Layout};
    use super::writer::Writer;
    use super::*;
    use crate::columns::batch;
    use crate::fixtures::Random;
    use arrow_array::{ArrayRef, BooleanArray, Int32Array, RecordBatch, StringArray, UInt64Array};
    use std::ops::Range;
    use std::sync::Arc;

    impl Source for Vec<u8> {
        fn with_span(&self, span: Range<u64>, read: &mut dyn FnMut(&[u8]) -> Read<()>) -> Read<()> {
            read(&self[span.start as usize..span.end as usize])
        }
    }

    fn rows(count: usize) -> RecordBatch {
        let mut random = Random(9);
        let mut keys: Vec<_> = (0..count).map(|row| random.number() >> (row / 300 * 20 % 60)).collect();
        keys.sort();
        keys[count / 2..].chunks_mut(5).for_each(|same| same.fill(same[0]));
        let mut some = |row: usize| (row < 200 || random.below(4) > 0).then(|| random.number());
        let drawn: Vec<_> = (0..count).map(&mut some).collect();
        let text = |bound: u64| StringArray::from_iter(drawn.iter().map(|n| n.map(|n| "é".repeat((n % bound) as _))));
        batch([
            ("key", Arc::new(UInt64Array::from(keys)) as ArrayRef),
            ("wide", Arc::new(UInt64Array::from(drawn.clone()))),
            ("signed", Arc::new(Int32Array::from_iter(drawn.iter().map(|n| n.map(|n| n as i32))))),
            ("flag", Arc::new(BooleanArray::from_iter(drawn.iter().map(|n| n.map(|n| n % 2 == 0))))),
            ("few", Arc::new(text(3))),
            ("many", Arc::new(text(40))),
        ])
    }

    fn written(rows: &RecordBatch, encoding: Encoding, zstd: bool, page_rows: Option<usize>) -> Vec<u8> {
        let kinds = [Kind::UInt64, Kind::UInt64, Kind::Int32, Kind::Bool, Kind::Text, Kind::Text];
        let field = |(column, kind): (&arrow_schema::FieldRef, Kind)| Field {
            name: column.name().clone(),
            kind,
            is_list: false,
            required: column.name() == "key",
            encoding: match &column.name()[..] {
                "key" => Encoding::Sorted,
                "flag" => Encoding::Plain,
                _ => encoding,
            },
            zstd,
            page_rows,
            statistics: column.name() == "key",
        };
        let fields = rows.schema().fields().iter().zip(kinds).map(field).collect();
        let mut writer = Writer::new(Layout { fields, group_rows: 300 });
        (0..rows.num_rows()).step_by(70).for_each(|at| {
            writer.add(&rows.slice(at, 70.min(rows.num_rows() - at))).unwrap();
        });
        writer.finish()
    }

    fn opened(bytes: Vec<u8>, rows: usize) -> Read<File> {
        let footer = u32::from_le_bytes(*bytes[bytes.len() - 8..].first_chunk().unwrap()) as usize + 8;
        let checksum = crc32fast::hash(&bytes[bytes.len().saturating_sub(footer)..]);
        File::open("test".into(), bytes.len() as u64, checksum, rows, Some(Box::new(bytes)))
    }

    fn same(ours: &RecordBatch, theirs: &RecordBatch) -> bool {
        ours.columns() == theirs.columns()
    }

    #[test]
    fn any_rows_are_read_back_in_every_encoding() {
        let rows = rows(1000);
        for encoding in [Encoding::Plain, Encoding::Delta, Encoding::Dictionary] {
            for (zstd, page_rows) in [(false, None), (true, Some(64)), (false, Some(7))] {
                let file = opened(written(&rows, encoding, zstd, page_rows), 1000).unwrap();
                let columns = file.all_columns();
                assert_eq!(file.groups(), 4);
                for (group, wanted) in [(0, 0..300), (1, 63..65), (2, 299..300), (3, 1..100), (1, 5..5)] {
                    let read = file.read(group, &columns, std::slice::from_ref(&wanted)).unwrap();
                    assert!(same(&read, &rows.slice(300 * group + wanted.start, wanted.len())), "{encoding:?}");
                }
                let scattered = file.rows_at(&[3, 4, 290, 999], &columns).unwrap();
                for (at, row) in [3, 4, 290, 999].into_iter().enumerate() {
                    assert!(same(&scattered.slice(at, 1), &rows.slice(row, 1)));
                }
            }
        }
    }

    #[test]
    fn a_range_of_keys_gives_its_rows_from_every_group() {
        let rows = rows(1000);
        let keys = crate::fixtures::numbers::<arrow_array::types::UInt64Type>(&rows, "key");
        let file = opened(written(&rows, Encoding::Delta, true, None), 1000).unwrap();
        let found = file.between(&[keys[295]..=keys[604]], &file.all_columns()).unwrap();
        assert!(same(&found, &rows.slice(295, 310)));
        assert_eq!(file.between(&[keys[999] + 1..=u64::MAX], &[0]).unwrap().num_rows(), 0);
    }

    #[test]
    fn a_flipped_bit_in_the_pages_is_refused_or_changes_nothing() {
        let rows = rows(40);
        for encoding in [Encoding::Plain, Encoding::Delta, Encoding::Dictionary] {
            let bytes = written(&rows, encoding, encoding == Encoding::Delta, Some(16));
            let footer = u32::from_le_bytes(*bytes[bytes.len() - 8..].first_chunk().unwrap()) as usize + 8;
            for at in 0..bytes.len() - footer {
                let mut damaged = bytes.clone();
                damaged[at] ^= 1 << (at % 8);
                let file = opened(damaged, 40).unwrap();
                let read = file.read(0, &file.all_columns(), std::slice::from_ref(&(0..40)));
                assert!(read.is_err() || same(&read.unwrap(), &rows), "{encoding:?} at {at}");
            }
        }
    }
}
