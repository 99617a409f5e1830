//! One column's values in the plain form that pages are coded from and decoded to, and the way to and from Arrow.

use crate::parquet::layout::{Field, Kind};
use crate::{Refusal, Result};
use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, BinaryArray, BooleanArray, GenericByteArray, PrimitiveArray, StringArray};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use std::sync::Arc;

/// Appends the text that a number stands for.
pub type Spelling = Box<dyn Fn(u64, &mut Vec<u8>) + Send + Sync>;

#[derive(Default)]
pub struct Values {
    /// Holds the definition level of each row, or of each element of a list. A required column has none.
    pub levels: Vec<u8>,
    /// Holds 0 for each level that starts a list, and 1 for the others.
    pub repetitions: Vec<u8>,
    /// Holds each value that is not null. For a text, it holds where that ends in `bytes`.
    pub numbers: Vec<u64>,
    pub bytes: Vec<u8>,
    /// With this, the numbers stand for texts, which saves a writer from spelling and hashing each.
    pub spelling: Option<Spelling>,
}

impl Values {
    pub fn clear(&mut self) {
        self.levels.clear();
        self.repetitions.clear();
        self.numbers.clear();
        self.bytes.clear();
    }

    /// Returns where a text starts in `bytes`.
    #[inline]
    pub fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.numbers[before] as usize)
    }

    #[inline]
    pub fn text(&self, index: usize) -> &[u8] {
        &self.bytes[self.start(index)..self.numbers[index] as usize]
    }

    pub fn append(&mut self, field: &Field, column: &dyn Array) -> Result<()> {
        let appended = if field.is_list { self.append_lists(field, column) } else { self.append_flat(field, column) };
        appended.ok_or_else(|| Refusal(format!("the column {} has nulls, or is of another type", field.name)))
    }

    fn append_flat(&mut self, field: &Field, column: &dyn Array) -> Option<()> {
        match column.nulls().filter(|nulls| nulls.null_count() > 0) {
            Some(_) if field.required => return None,
            Some(nulls) => self.levels.extend(nulls.iter().map(u8::from)),
            None if field.required => {}
            None => self.levels.resize(self.levels.len() + column.len(), 1),
        }
        self.append_present(field.kind, column)
    }

    fn append_lists(&mut self, field: &Field, column: &dyn Array) -> Option<()> {
        let lists = column.as_list_opt::<i32>()?;
        for row in 0..lists.len() {
            self.repetitions.push(0);
            if lists.is_null(row) || lists.value_length(row) == 0 {
                self.levels.push(u8::from(lists.is_valid(row)));
                continue;
            }
            let list = lists.value(row);
            self.levels.extend((0..list.len()).map(|at| 2 + u8::from(list.is_valid(at))));
            self.repetitions.resize(self.levels.len(), 1);
            self.append_present(field.kind, &list)?;
        }
        Some(())
    }

    fn append_present(&mut self, kind: Kind, column: &dyn Array) -> Option<()> {
        fn numbers<T: ArrowPrimitiveType>(
            out: &mut Vec<u64>,
            column: &dyn Array,
            bits: impl Fn(T::Native) -> u64,
        ) -> Option<()> {
            let column = column.as_primitive_opt::<T>()?;
            match column.null_count() {
                0 => out.extend(column.values().iter().copied().map(bits)),
                _ => out.extend(column.iter().flatten().map(bits)),
            }
            Some(())
        }
        let out = &mut self.numbers;
        match kind {
            Kind::Text => column.as_string_opt::<i32>().map(|texts| self.append_bytes(texts)),
            Kind::Binary => column.as_binary_opt::<i32>().map(|texts| self.append_bytes(texts)),
            Kind::Bool => column.as_boolean_opt().map(|flags| out.extend(flags.iter().flatten().map(u64::from))),
            Kind::UInt8 => numbers::<UInt8Type>(out, column, u64::from),
            Kind::UInt16 => numbers::<UInt16Type>(out, column, u64::from),
            Kind::UInt32 => numbers::<UInt32Type>(out, column, u64::from),
            Kind::UInt64 => numbers::<UInt64Type>(out, column, u64::from),
            Kind::Int32 => numbers::<Int32Type>(out, column, |value| u64::from(value as u32)),
            Kind::Time => numbers::<Time32MillisecondType>(out, column, |value| u64::from(value as u32)),
            Kind::Float => numbers::<Float64Type>(out, column, f64::to_bits),
        }
    }

    fn append_bytes<T: ByteArrayType<Offset = i32>>(&mut self, texts: &GenericByteArray<T>) {
        if texts.null_count() > 0 {
            for text in texts.iter().flatten() {
                self.bytes.extend_from_slice(text.as_ref());
                self.numbers.push(self.bytes.len() as u64);
            }
            return;
        }
        let (offsets, before) = (texts.value_offsets(), self.bytes.len() as u64);
        self.bytes.extend_from_slice(&texts.value_data()[offsets[0] as usize..offsets[texts.len()] as usize]);
        self.numbers.extend(offsets[1..].iter().map(|end| before + (end - offsets[0]) as u64));
    }

    /// Returns a flat column as Arrow, unless its text is not UTF-8.
    pub fn into_array(mut self, kind: Kind) -> Option<ArrayRef> {
        fn numbers<T: ArrowPrimitiveType>(
            values: Vec<u64>,
            nulls: Option<NullBuffer>,
            native: impl Fn(u64) -> T::Native,
        ) -> ArrayRef {
            Arc::new(PrimitiveArray::<T>::new(values.into_iter().map(native).collect::<Vec<_>>().into(), nulls))
        }
        if self.numbers.is_empty() && kind == Kind::Text {
            return Some(Arc::new(StringArray::new_null(self.levels.len())));
        }
        let has_nulls = self.levels.len() > self.numbers.len();
        let nulls = has_nulls.then(|| NullBuffer::from_iter(self.levels.iter().map(|&level| level != 0)));
        if has_nulls {
            // A null repeats the value before it, which makes it an empty text.
            let (mut present, mut last) = (self.numbers.into_iter(), 0);
            let next = |&level: &u8| {
                last = if level != 0 { present.next().unwrap_or(last) } else { last };
                last
            };
            self.numbers = self.levels.iter().map(next).collect();
        }
        let values = self.numbers;
        let ends = || OffsetBuffer::new(std::iter::once(0).chain(values.iter().map(|&end| end as i32)).collect());
        Some(match kind {
            Kind::Text => Arc::new(StringArray::try_new(ends(), self.bytes.into(), nulls).ok()?),
            Kind::Binary => Arc::new(BinaryArray::try_new(ends(), self.bytes.into(), nulls).ok()?),
            Kind::Bool => Arc::new(BooleanArray::new(values.iter().map(|&value| value != 0).collect(), nulls)),
            Kind::UInt8 => numbers::<UInt8Type>(values, nulls, |value| value as u8),
            Kind::UInt16 => numbers::<UInt16Type>(values, nulls, |value| value as u16),
            Kind::UInt32 => numbers::<UInt32Type>(values, nulls, |value| value as u32),
            Kind::UInt64 => numbers::<UInt64Type>(values, nulls, |value| value),
            Kind::Int32 => numbers::<Int32Type>(values, nulls, |value| value as i32),
            Kind::Time => numbers::<Time32MillisecondType>(values, nulls, |value| value as i32),
            Kind::Float => numbers::<Float64Type>(values, nulls, f64::from_bits),
        })
    }
}
