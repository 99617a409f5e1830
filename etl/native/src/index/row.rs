//! A row of the positions table, and its form in a spill.

use crate::chess::board::Move;
use crate::index::cell::Cell;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row {
    pub key: u64,
    /// Holds the move in its high bits and the [`Cell`] in its low ones. A position's rows are sorted by it.
    pub place: u64,
    /// Counts White's wins, the draws and Black's wins.
    pub results: [u32; 3],
    pub rating_sum: u64,
    pub expected_sum: u64,
    /// This is the row, in the games table, of the last game that was counted here.
    pub game: u64,
}

/// A spilled row's first byte holds the result of its one game, or this value if it has several games.
const MANY: u8 = 3;
/// This bit of the first byte says that a key follows.
const NEW_KEY: u8 = 4;

/// A spilled row of one game takes this many bytes, with its key.
pub const USUAL_ROW_BYTES: usize = 23;
/// This holds the longest row, with room for its last field to be read as eight bytes.
const WINDOW_BYTES: usize = 48;

impl Row {
    pub fn place(played: Move, cell: Cell) -> u64 {
        u64::from(played.0) << Cell::BITS | u64::from(cell.0)
    }

    pub fn played(&self) -> Move {
        Move((self.place >> Cell::BITS) as u16)
    }

    pub fn cell(&self) -> Cell {
        Cell(self.place as u32 & ((1 << Cell::BITS) - 1))
    }

    pub fn games(&self) -> u64 {
        self.results.iter().map(|&count| u64::from(count)).sum()
    }

    /// Adds the games of another row with the same key and place.
    #[inline]
    pub fn absorb(&mut self, other: &Row) {
        self.results.iter_mut().zip(other.results).for_each(|(sum, count)| *sum = sum.wrapping_add(count));
        self.rating_sum = self.rating_sum.wrapping_add(other.rating_sum);
        self.expected_sum = self.expected_sum.wrapping_add(other.expected_sum);
        self.game = self.game.max(other.game);
    }

    /// Appends the row, without its key if the row before it in the bucket has the same.
    #[inline(always)]
    pub fn write(&self, is_new_key: bool, out: &mut Vec<u8>) {
        let kind = if self.games() == 1 { (self.results[1] + 2 * self.results[2]) as u8 } else { MANY };
        // Each field is stored as eight bytes, of which the next overwrites some.
        let (start, mut at) = (out.len(), 0);
        out.extend_from_slice(&[0; WINDOW_BYTES]);
        let window: &mut [u8; WINDOW_BYTES] = out[start..].first_chunk_mut().expect("it was just added");
        let mut put = |value: u64, bytes: usize| {
            window[at..at + 8].copy_from_slice(&value.to_le_bytes());
            at += bytes;
        };
        put((kind | (NEW_KEY * u8::from(is_new_key))).into(), 1);
        put(self.key, 8 * usize::from(is_new_key));
        put(self.place, 5);
        put(self.game, 5);
        let sum_bytes = if kind == MANY { 6 } else { 2 };
        if kind == MANY {
            self.results.iter().for_each(|&count| put(count.into(), 4));
        }
        put(self.rating_sum, sum_bytes);
        put(self.expected_sum, sum_bytes);
        out.truncate(start + at);
    }

    /// Takes a row off the front of `bytes`. If it was written without its key, it gets `last_key`.
    #[inline(always)]
    pub fn read(bytes: &mut &[u8], last_key: u64) -> Option<Row> {
        let mut padded;
        let window = match bytes.first_chunk::<WINDOW_BYTES>() {
            Some(window) => window,
            None => {
                padded = [0; WINDOW_BYTES];
                padded[..bytes.len()].copy_from_slice(bytes);
                &padded
            }
        };
        let (flags, has_key) = (window[0], window[0] & NEW_KEY != 0);
        let word = |at: usize| u64::from_le_bytes(*window[at..].first_chunk().expect("within the window"));
        let key = std::hint::select_unpredictable(has_key, word(1), last_key);
        let mut at = 1 + 8 * usize::from(has_key);
        let mut take = |bytes: usize| {
            at += bytes;
            word(at - bytes) & ((1 << (8 * bytes)) - 1)
        };
        let mut row = Row { key, place: take(5), game: take(5), ..Row::default() };
        if flags & MANY == MANY {
            row.results = [take(4) as u32, take(4) as u32, take(4) as u32];
            (row.rating_sum, row.expected_sum) = (take(6), take(6));
        } else {
            row.results = [0, 1, 2].map(|result| u32::from(flags & MANY == result));
            (row.rating_sum, row.expected_sum) = (take(2), take(2));
        }
        *bytes = bytes.get(at..)?;
        Some(row)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLACE: u64 = (1 << 39) - 1;

    fn of_one_game(key: u64, results: [u32; 3]) -> Row {
        Row { key, place: PLACE, results, rating_sum: 9999, expected_sum: 1000, game: (1 << 40) - 1 }
    }

    #[test]
    fn rows_are_read_back_as_they_were_written() {
        let sum = (1 << 48) - 1;
        let large = Row { rating_sum: sum, expected_sum: sum, ..of_one_game(u64::MAX, [u32::MAX, 2, 3]) };
        let rows = [of_one_game(7, [1, 0, 0]), of_one_game(7, [0, 1, 0]), of_one_game(u64::MAX, [0, 0, 1]), large];
        let mut spilled = Vec::new();
        for (row, is_new_key) in rows.iter().zip([true, false, true, false]) {
            row.write(is_new_key, &mut spilled);
        }
        let (mut rest, mut last_key) = (&spilled[..], 0);
        for row in rows {
            assert_eq!(Row::read(&mut rest, last_key), Some(row));
            last_key = row.key;
        }
        assert!(rest.is_empty());
    }

    #[test]
    fn a_row_of_one_game_has_the_usual_size_and_is_not_read_from_less() {
        let mut spilled = Vec::new();
        of_one_game(7, [1, 0, 0]).write(true, &mut spilled);
        assert_eq!(spilled.len(), USUAL_ROW_BYTES);
        assert!((0..spilled.len()).all(|end| Row::read(&mut &spilled[..end], 0).is_none()));
    }

    #[test]
    fn adding_rows_adds_their_counts_and_keeps_the_later_game() {
        let mut row = Row { game: 9, ..of_one_game(7, [1, 0, 2]) };
        row.absorb(&Row { game: 4, ..of_one_game(7, [3, 5, 0]) });
        assert_eq!(
            row,
            Row { key: 7, place: PLACE, results: [4, 5, 2], rating_sum: 19_998, expected_sum: 2000, game: 9 }
        );
    }
}
