//! The cell that a game is counted in: its speed, its rating bin and its month.
//!
//! [`CellColumns`] reads cells from either table, and [`CellsBuilder`] spells them out as Arrow columns.

use crate::Result;
use crate::columns::{column, get};
use crate::date::{Month, month_name, month_of};
use crate::rules::Rules;
use arrow_array::builder::{StringBuilder, UInt16Builder};
use arrow_array::{Array, RecordBatch, StringArray, UInt16Array};

/// Holds the speed in 3 bits, the rating bin in 4 and the month in 17. Each is its index plus one, or 0 if unknown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell(pub u32);

impl Cell {
    pub const BITS: u32 = 24;

    pub fn new(speed: Option<usize>, bin: Option<usize>, month: Option<Month>) -> Cell {
        let field = |index: Option<usize>| index.map_or(0, |index| index as u32 + 1);
        Cell(field(speed) << 21 | field(bin) << 17 | month.map_or(0, |month| month + 1))
    }

    pub fn speed(self) -> Option<usize> {
        (self.0 as usize >> 21 & 7).checked_sub(1)
    }

    pub fn bin(self) -> Option<usize> {
        (self.0 as usize >> 17 & 15).checked_sub(1)
    }

    pub fn month(self) -> Option<Month> {
        (self.0 & 0x1_ffff).checked_sub(1)
    }
}

/// Holds the columns of a batch that decide the cell of each of its rows.
pub struct CellColumns<'a> {
    rules: &'a Rules,
    speeds: &'a StringArray,
    white_ratings: &'a UInt16Array,
    black_ratings: &'a UInt16Array,
    dates: &'a StringArray,
}

impl<'a> CellColumns<'a> {
    /// Finds the columns in rows of the games table.
    pub fn of_games(games: &'a RecordBatch, rules: &'a Rules) -> Result<CellColumns<'a>> {
        Ok(CellColumns {
            rules,
            speeds: column(games, "speed")?,
            white_ratings: column(games, "white_rating")?,
            black_ratings: column(games, "black_rating")?,
            dates: column(games, "date")?,
        })
    }

    /// Finds the columns in rows of the positions table, where a bin's lower edge stands for both ratings.
    pub fn of_positions(rows: &'a RecordBatch, rules: &'a Rules) -> Result<CellColumns<'a>> {
        let edges = column(rows, "rating")?;
        Ok(CellColumns {
            rules,
            speeds: column(rows, "speed")?,
            white_ratings: edges,
            black_ratings: edges,
            dates: column(rows, "month")?,
        })
    }

    /// Says whether a row has both ratings. Only such games have a rating bin, and only they add to the two sums.
    #[inline]
    pub fn is_rated(&self, row: usize) -> bool {
        self.white_ratings.is_valid(row) && self.black_ratings.is_valid(row)
    }

    /// Returns White's and Black's rating, if the row has both.
    #[inline(always)]
    pub fn ratings(&self, row: usize) -> Option<(u16, u16)> {
        self.is_rated(row).then(|| (self.white_ratings.value(row), self.black_ratings.value(row)))
    }

    /// Returns the indexes of a row's speed and rating bin, and its month.
    #[inline(always)]
    fn parts(&self, row: usize) -> (Option<usize>, Option<usize>, Option<Month>) {
        (
            get(self.speeds, row).and_then(|speed| self.rules.speed_named(speed)),
            self.ratings(row).and_then(|(white, black)| self.rules.rating_bin(white, black)),
            get(self.dates, row).and_then(month_of),
        )
    }

    #[inline(always)]
    pub fn cell(&self, row: usize) -> Cell {
        let (speed, bin, month) = self.parts(row);
        Cell::new(speed, bin, month)
    }

    /// Says whether the rules' filter keeps a row.
    #[inline(always)]
    pub fn is_kept(&self, row: usize) -> bool {
        if self.rules.keeps_all() {
            return true;
        }
        let (speed, bin, month) = self.parts(row);
        self.rules.keeps(speed, bin, month)
    }
}

/// Writes cells as the columns `speed`, `rating` and `month` of the positions table.
pub struct CellsBuilder {
    pub speed: StringBuilder,
    pub rating: UInt16Builder,
    pub month: StringBuilder,
    /// Holds the name of each month so far, in the order of the months.
    month_names: Vec<(Month, String)>,
}

impl CellsBuilder {
    pub fn with_capacity(rows: usize) -> CellsBuilder {
        CellsBuilder {
            speed: StringBuilder::with_capacity(rows, 7 * rows),
            rating: UInt16Builder::with_capacity(rows),
            month: StringBuilder::with_capacity(rows, 7 * rows),
            month_names: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, cell: Cell, rules: &Rules) {
        self.speed.append_option(cell.speed().and_then(|speed| rules.speeds.get(speed)).map(|(name, _)| name));
        self.rating.append_option(cell.bin().and_then(|bin| rules.rating_bins.get(bin).copied()));
        let Some(month) = cell.month() else { return self.month.append_null() };
        let at = self.month_names.binary_search_by_key(&month, |named| named.0).unwrap_or_else(|at| {
            self.month_names.insert(at, (month, month_name(month)));
            at
        });
        self.month.append_value(&self.month_names[at].1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::columns::batch;
    use crate::fixtures::{Game, JANUARY_2024, game, table};
    use std::sync::Arc;

    #[test]
    fn a_cell_gives_back_its_parts_up_to_the_greatest_that_fit() {
        for speed in [None, Some(0), Some(6)] {
            for bin in [None, Some(0), Some(14)] {
                for month in [None, Some(0), Some(12 * 9999 + 11)] {
                    let cell = Cell::new(speed, bin, month);
                    assert_eq!((cell.speed(), cell.bin(), cell.month()), (speed, bin, month));
                    assert_eq!(cell.0 >> Cell::BITS, 0);
                }
            }
        }
    }

    #[test]
    fn what_a_game_does_not_say_in_full_is_unknown() {
        let vague = Game { speed: None, ratings: [Some(1900), None], date: Some("2024"), ..game("") };
        let (games, rules) = (table(&[game(""), vague]), Rules::example());
        let columns = CellColumns::of_games(&games, &rules).unwrap();
        assert_eq!(columns.cell(0), Cell::new(Some(1), Some(1), Some(JANUARY_2024)));
        assert_eq!(columns.cell(1), Cell::new(None, None, None));
        assert_eq!([columns.ratings(0), columns.ratings(1)], [Some((1900, 1500)), None]);
    }

    #[test]
    fn cells_are_read_back_from_the_columns_that_they_are_written_to() {
        let rules = Rules::example();
        let cells = [
            Cell::new(Some(2), Some(0), Some(JANUARY_2024)),
            Cell::new(None, Some(2), Some(JANUARY_2024 - 1)),
            Cell::new(None, None, None),
            Cell::new(Some(0), None, Some(JANUARY_2024)),
        ];
        let mut builder = CellsBuilder::with_capacity(0);
        cells.iter().for_each(|&cell| builder.push(cell, &rules));
        let rows = batch([
            ("speed", Arc::new(builder.speed.finish())),
            ("rating", Arc::new(builder.rating.finish())),
            ("month", Arc::new(builder.month.finish())),
        ]);
        let columns = CellColumns::of_positions(&rows, &rules).unwrap();
        assert_eq!([0, 1, 2, 3].map(|row| columns.cell(row)), cells);
    }

    #[test]
    fn the_wrong_table_is_refused_with_the_name_of_a_missing_column() {
        let refusal = CellColumns::of_positions(&table(&[]), &Rules::example()).err().unwrap();
        assert_eq!(refusal.0, "the column rating is missing or of another type");
    }
}
