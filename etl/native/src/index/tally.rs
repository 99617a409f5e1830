//! Counts the positions of some games into a sorted spill of rows. This is the second pass.

use crate::index::cell::Cell;
use crate::index::facts::GameColumns;
use crate::index::replay::each_game_foretold;
use crate::index::row::{Row, USUAL_ROW_BYTES};
use crate::index::sketch::Sketch;
use crate::index::sort::Sorter;
use crate::index::spill::{self, bucket};
use crate::rules::Rules;
use crate::{Refusal, Result};
use arrow_array::RecordBatch;
use prefetch_index::prefetch_index;

/// A visit holds the index of its game in this many bits.
const GAME_BITS: u32 = 24;
/// Visits are dealt into groups by so many bits of their keys, so that each group can be sorted within the cache.
const GROUP_BITS: u32 = 9;
/// A group grows by so many visits at a time, and so never has to be moved.
const BLOCK_VISITS: usize = 128;
/// Sorted visits name their games at random, so each game is fetched this many visits before it is needed.
const AHEAD: usize = 24;

/// Keeps a game's row in the games table, and those of its facts that its visits do not hold.
struct Game {
    row: u64,
    result: u8,
    /// Holds Black's rating and then White's, so that a visit's lowest bit picks the mover's.
    ratings: [u16; 2],
    expected: u16,
}

/// From the top, a visit holds the key, the move, the cell, the game's index, and whether White is to move.
/// Sorting therefore brings the visits of each row together.
#[derive(Clone, Default)]
struct Group {
    full: Vec<Vec<u128>>,
    open: Vec<u128>,
}

impl Group {
    #[inline(always)]
    fn push(&mut self, visit: u128) {
        if self.open.len() == self.open.capacity() {
            self.full.push(std::mem::replace(&mut self.open, Vec::with_capacity(BLOCK_VISITS)));
        }
        self.open.push(visit);
    }
}

#[inline]
fn game_of(visit: u128) -> usize {
    visit as usize >> 1 & ((1 << GAME_BITS) - 1)
}

pub struct Tally {
    rules: Rules,
    games: Vec<Game>,
    groups: Vec<Group>,
    visits: usize,
}

impl Tally {
    pub fn new(rules: Rules) -> Tally {
        Tally { rules, games: Vec::new(), groups: vec![Group::default(); 1 << GROUP_BITS], visits: 0 }
    }

    /// Returns the memory that the visits so far will need, sorting and spilling included.
    pub fn bytes(&self) -> usize {
        (size_of::<u128>() + USUAL_ROW_BYTES) * self.visits + size_of::<Game>() * self.games.len()
    }

    /// Adds games that stand from `first_row` on in the games table. Without a sketch every position is kept.
    pub fn add(&mut self, batch: &RecordBatch, first_row: u64, sketch: Option<&Sketch>) -> Result<()> {
        let columns = GameColumns::of(batch, &self.rules)?;
        if self.games.len() + batch.num_rows() > 1 << GAME_BITS {
            return Err(Refusal("too many games for one spill".into()));
        }
        // The sketch is far larger than the cache.
        let prefetch = |key| sketch.into_iter().for_each(|sketch| sketch.prefetch(key));
        each_game_foretold(batch, prefetch, |row, visits| {
            let facts = columns.facts(row);
            let tail = (u64::from(facts.cell.0) << GAME_BITS | self.games.len() as u64) << 1;
            self.games.push(Game {
                row: first_row + row as u64,
                result: facts.result.ok_or_else(|| Refusal("a stored game has no result".into()))?,
                ratings: [facts.black_rating, facts.white_rating],
                expected: facts.expected,
            });
            for visit in visits.iter().filter(|visit| sketch.is_none_or(|sketch| sketch.may_repeat(visit.key))) {
                let low =
                    u64::from(visit.played.0) << (Cell::BITS + GAME_BITS + 1) | tail | u64::from(visit.white_moves);
                self.groups[bucket(visit.key, GROUP_BITS)].push(u128::from(visit.key) << 64 | u128::from(low));
                self.visits += 1;
            }
            Ok(())
        })
    }

    /// Returns a spill of the games added since the last call.
    pub fn take(&mut self, bits: u32) -> Vec<u8> {
        let mut out = Vec::with_capacity(spill::header_bytes(bits) + USUAL_ROW_BYTES * self.visits);
        out.resize(spill::header_bytes(bits), 0);
        let (mut offsets, mut last_key, mut sorter) = (Vec::new(), None, Sorter::default());
        for at in 0..self.groups.len() {
            let Group { mut full, open } = std::mem::take(&mut self.groups[at]);
            full.push(open);
            let sorted = sorter.sorted(&full);
            let mut ahead = sorted.iter().skip(AHEAD);
            for visits in sorted.chunk_by(|a, b| a >> (GAME_BITS + 1) == b >> (GAME_BITS + 1)) {
                ahead.by_ref().take(visits.len()).for_each(|&visit| prefetch_index(&self.games, game_of(visit)));
                let row = self.row_of(visits);
                offsets.resize(offsets.len().max(bucket(row.key, bits) + 1), out.len());
                row.write(last_key.replace(row.key) != Some(row.key), &mut out);
            }
        }
        offsets.resize((1 << bits) + 1, out.len());
        spill::write_header(&mut out, offsets.into_iter());
        self.games.clear();
        self.visits = 0;
        out
    }

    #[inline]
    fn row_of(&self, visits: &[u128]) -> Row {
        let mut row =
            Row { key: (visits[0] >> 64) as u64, place: visits[0] as u64 >> (GAME_BITS + 1), ..Row::default() };
        for &visit in visits {
            let game = &self.games[game_of(visit)];
            (0..).zip(&mut row.results).for_each(|(result, count)| *count += u32::from(game.result == result));
            row.rating_sum += u64::from(game.ratings[visit as usize & 1]);
            row.expected_sum += u64::from(game.expected);
            row.game = game.row;
        }
        row
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixtures::{self, JANUARY_2024, buckets, game, key_after, table};
    use crate::index::sketch::{Sketcher, repeated};

    /// Reads a tally's spill back, and checks that each row is in its key's bucket.
    fn rows_of(tally: &mut Tally) -> Vec<Row> {
        let mut rows: Vec<Row> = Vec::new();
        for (index, mut bytes) in buckets(&tally.take(3), 3).into_iter().enumerate() {
            let mut last_key = 0;
            while let Some(row) = Row::read(&mut bytes, last_key) {
                assert_eq!(bucket(row.key, 3), index);
                last_key = row.key;
                rows.push(row);
            }
        }
        rows
    }

    #[test]
    fn games_of_one_cell_share_a_row_that_sums_the_movers_ratings() {
        let mut tally = Tally::new(Rules::example());
        tally.add(&table(&[game("e2e4 e7e5")]), 100, None).unwrap();
        tally.add(&table(&[fixtures::Game { result: "0-1", ..game("e2e4 e7e5") }]), 200, None).unwrap();
        let [first, second] = rows_of(&mut tally)[..] else { panic!("there should be two rows") };
        assert_eq!((first.key, first.rating_sum), (key_after(""), 2 * 1900));
        assert_eq!((second.key, second.rating_sum), (key_after("e2e4"), 2 * 1500));
        assert_eq!(second.played().uci(&mut Vec::new()), "e7e5");
        assert_eq!(second.cell(), Cell::new(Some(1), Some(1), Some(JANUARY_2024)));
        assert_eq!((second.results, second.expected_sum, second.game), ([1, 0, 1], 2 * 909, 200));
        assert!(rows_of(&mut tally).is_empty());
    }

    #[test]
    fn another_move_or_cell_makes_another_row_and_rows_come_sorted() {
        let games = [game("e2e4 e7e5"), game("d2d4 d7d5"), fixtures::Game { speed: None, ..game("e2e4 e7e5") }];
        let mut tally = Tally::new(Rules::example());
        tally.add(&table(&games), 0, None).unwrap();
        let rows = rows_of(&mut tally);
        assert_eq!(rows.len(), 6);
        assert!(rows.is_sorted_by_key(|row| (row.key, row.place)));
    }

    #[test]
    fn a_sketch_leaves_out_single_positions_however_long_the_games() {
        let shared = fixtures::Random(5).line(100, 99);
        let games = table(&[game(&shared), game(&shared), game("h2h3 h7h6 a2a3")]);
        let mut sketcher = Sketcher::default();
        sketcher.add(&games).unwrap();
        let sketch = repeated(&buckets(&sketcher.take(0), 0), 1000);
        let mut tally = Tally::new(Rules::example());
        tally.add(&games, 0, None).unwrap();
        let mut expected = rows_of(&mut tally);
        expected.retain(|row| row.games() > 1 || row.key == key_after(""));
        tally.add(&games, 0, Some(&Sketch::new(&sketch, 0).unwrap())).unwrap();
        assert_eq!(rows_of(&mut tally), expected);
        assert!(expected.len() > 64);
    }

    #[test]
    fn an_unfinished_game_is_refused() {
        let games = table(&[fixtures::Game { result: "*", ..game("e2e4") }]);
        assert_eq!(Tally::new(Rules::example()).add(&games, 0, None).unwrap_err().0, "a stored game has no result");
    }
}
