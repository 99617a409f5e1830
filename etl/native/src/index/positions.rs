//! [`Row`]s to the columns of the positions table, and back.

use crate::chess::board::{Move, uci_moves};
use crate::columns::column;
use crate::date::month_name;
use crate::index::cell::{Cell, CellColumns};
use crate::index::row::Row;
use crate::parquet::values::Values;
use crate::parquet::writer::Writer;
use crate::rules::Rules;
use crate::{Refusal, Result};
use arrow_array::{RecordBatch, StringArray, UInt32Array, UInt64Array};

const COLUMNS: usize = 11;
/// Rows are turned into columns this many at a time, which is few enough for the cache.
const WAITING_ROWS: usize = 512;

/// Hands rows to a writer of the positions table. Texts go as numbers, which are spelt once for each row group.
pub struct RowWriter<'a> {
    writer: &'a mut Writer,
    rules: &'a Rules,
    waiting: Vec<Row>,
}

impl<'a> RowWriter<'a> {
    pub fn new(writer: &'a mut Writer, rules: &'a Rules) -> Result<RowWriter<'a>> {
        let [_, uci, speed, _, month, ..] = columns(writer)?;
        let speeds = rules.speeds.clone();
        uci.spelling = Some(Box::new(|code, out| Move(code as u16).write(out)));
        speed.spelling = Some(Box::new(move |index, out| out.extend(speeds[index as usize].0.bytes())));
        month.spelling = Some(Box::new(|month, out| out.extend(month_name(month as u32).bytes())));
        Ok(RowWriter { writer, rules, waiting: Vec::with_capacity(WAITING_ROWS) })
    }

    #[inline]
    pub fn push(&mut self, row: &Row) {
        self.waiting.push(*row);
        if self.waiting.len() >= WAITING_ROWS.min(self.writer.room()) {
            self.flush();
        }
    }

    pub fn flush(&mut self) {
        let [key, uci, speed, rating, month, white, draws, black, rating_sum, expected_sum, game] =
            columns(self.writer).expect("they were counted at the start");
        let (rows, rules) = (&self.waiting[..], self.rules);
        required(key, rows, |row| row.key);
        required(uci, rows, |row| row.played().0.into());
        optional(speed, rows, |cell| cell.speed().filter(|&at| at < rules.speeds.len()).map(|at| at as u64));
        optional(rating, rows, |cell| rules.rating_bins.get(cell.bin()?).map(|&edge| edge.into()));
        optional(month, rows, |cell| cell.month().map(u64::from));
        for (result, column) in [white, draws, black].into_iter().enumerate() {
            required(column, rows, |row| row.results[result].into());
        }
        required(rating_sum, rows, |row| row.rating_sum);
        required(expected_sum, rows, |row| row.expected_sum);
        required(game, rows, |row| row.game);
        self.writer.added(rows.len());
        self.waiting.clear();
    }
}

fn columns(writer: &mut Writer) -> Result<&mut [Values; COLUMNS]> {
    writer.columns.as_mut_slice().try_into().map_err(|_| Refusal("the writer is not one of positions".into()))
}

#[inline]
fn required(column: &mut Values, rows: &[Row], value: impl Fn(&Row) -> u64) {
    column.numbers.extend(rows.iter().map(value));
}

#[inline]
fn optional(column: &mut Values, rows: &[Row], value: impl Fn(Cell) -> Option<u64>) {
    let before = column.numbers.len();
    column.numbers.extend(rows.iter().filter_map(|row| value(row.cell())));
    if column.numbers.len() - before == rows.len() {
        column.levels.resize(column.levels.len() + rows.len(), 1);
    } else {
        column.levels.extend(rows.iter().map(|row| u8::from(value(row.cell()).is_some())));
    }
}

/// Appends the rows of a batch of the positions table.
pub fn read_rows(batch: &RecordBatch, rules: &Rules, out: &mut Vec<Row>) -> Result<()> {
    let (cells, moves) = (CellColumns::of_positions(batch, rules)?, column::<StringArray>(batch, "uci")?);
    let results: [&UInt32Array; 3] = [column(batch, "white")?, column(batch, "draws")?, column(batch, "black")?];
    let [keys, rating_sums, expected_sums, games]: [&UInt64Array; 4] =
        [column(batch, "key")?, column(batch, "rating_sum")?, column(batch, "expected_sum")?, column(batch, "game")?];
    for at in 0..batch.num_rows() {
        let played = uci_moves(moves.value(at).as_bytes()).next().flatten();
        out.push(Row {
            key: keys.value(at),
            place: Row::place(played.ok_or_else(|| Refusal("a move is not in UCI".into()))?, cells.cell(at)),
            results: results.map(|column| column.value(at)),
            rating_sum: rating_sums.value(at),
            expected_sum: expected_sums.value(at),
            game: games.value(at),
        });
    }
    Ok(())
}
