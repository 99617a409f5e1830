//! Builds Arrow batches from named columns, and finds columns by name.

use crate::{Refusal, Result};
use arrow_array::{Array, ArrayRef, RecordBatch};

pub fn batch<const N: usize>(columns: [(&str, ArrayRef); N]) -> RecordBatch {
    RecordBatch::try_from_iter_with_nullable(columns.map(|(name, column)| (name, column, true))).expect("equal lengths")
}

/// Returns the columns of two batches of the same rows as one.
pub fn beside(left: &RecordBatch, right: &RecordBatch) -> RecordBatch {
    let fields = left.schema_ref().fields().iter().chain(right.schema_ref().fields()).cloned();
    let schema = arrow_schema::Schema::new(fields.collect::<Vec<_>>());
    let options = arrow_array::RecordBatchOptions::new().with_row_count(Some(left.num_rows()));
    RecordBatch::try_new_with_options(schema.into(), [left.columns(), right.columns()].concat(), &options)
        .expect("equal lengths")
}

pub fn column<'a, T: Array + 'static>(games: &'a RecordBatch, name: &str) -> Result<&'a T> {
    games
        .column_by_name(name)
        .and_then(|column| column.as_any().downcast_ref())
        .ok_or_else(|| Refusal(format!("the column {name} is missing or of another type")))
}

/// Returns the value in a row, unless it is null.
pub fn get<A: arrow_array::ArrayAccessor>(column: A, row: usize) -> Option<A::Item> {
    column.is_valid(row).then(|| column.value(row))
}
