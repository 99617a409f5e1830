//! Counts what each side goes on to play after a pattern.
//!
//! A route is one to three moves that one man makes in a row, whatever the others do meanwhile. It is known by the
//! piece and the squares that it goes to. A capture or a promotion is no part of a route, and neither is a way back.

use crate::chess::geometry::*;
use crate::chess::packed::{Man, Men, spread};
use crate::columns::{column, get};
use crate::index::facts::GameColumns;
use crate::parquet::Read;
use crate::pgn::whole::stored_men;
use crate::query::stored::Stored;
use crate::search::matches::strengths;
use crate::search::scan::{Search, with_games};
use arrow_array::{BinaryArray, StringArray};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

const LONGEST: usize = 3;
const COLUMNS: [&str; 8] =
    ["white_rating", "black_rating", "speed", "date", "result", "termination", "fen", "packed_moves"];
/// A game that one of these words ended is no model.
const UNFINISHED: [&str; 3] = ["time", "abandon", "infraction"];

/// Holds a piece in four bits, and then each square plus one in seven. One of no squares stands for all of a side's games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Route(u32);

impl Route {
    /// Stands for the role of a king that castles.
    pub const CASTLING: u8 = 7;
    /// Every game has this one.
    pub const ANY: Route = Route(0);

    fn new(piece: Piece, squares: &[u8]) -> Route {
        Route(squares.iter().rev().fold(0, |code, &square| code << 7 | (u32::from(square) + 1)) << 4 | u32::from(piece))
    }

    pub fn piece(self) -> Piece {
        self.0 as u8 & 15
    }

    pub fn squares(self) -> Vec<usize> {
        (0..LONGEST).filter_map(|at| (self.0 as usize >> (4 + 7 * at) & 127).checked_sub(1)).collect()
    }
}

/// Sums over the games with a route, from the side that played it.
#[derive(Clone, Default)]
#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct Tally {
    /// Counts its wins, draws and losses.
    pub results: [u64; 3],
    /// Adds up what Elo's formula expected of it beyond half a point, in thousandths.
    pub lead: i64,
    /// Counts the games in which the route's last move made a pawn attack a pawn.
    pub breaks: u64,
    /// Holds the best game that it won: whether that was played out, its strength, its row and the pattern's ply.
    pub model: Option<(bool, u64, usize, usize)>,
}

impl Tally {
    fn add(&mut self, other: &Tally) {
        self.results.iter_mut().zip(other.results).for_each(|(sum, count)| *sum += count);
        self.lead += other.lead;
        self.breaks += other.breaks;
        self.model = self.model.max(other.model);
    }
}

#[derive(Default)]
pub struct Multiplying(u64);

impl Hasher for Multiplying {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, number: u32) {
        self.0 = (self.0 ^ u64::from(number)).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// Holds a tally for each pattern and route.
#[derive(Default)]
pub struct Plans(pub HashMap<(u32, Route), Tally, BuildHasherDefault<Multiplying>>);

impl Plans {
    /// Follows the games of some rows of a file for `plies` after their match. The file starts at `first_row`.
    pub fn of(search: &Search, stored: &Stored, rows: &[usize], first_row: usize, plies: usize) -> Read<Plans> {
        let (mut plans, mut played) = (Plans::default(), Vec::new());
        search.scan(stored, rows, |hits| {
            let (games, placed) = with_games(stored, hits, &COLUMNS)?;
            let (facts, strengths) = (GameColumns::of(&games, &search.rules)?, strengths(&games)?);
            let (fens, endings): (&StringArray, &StringArray) =
                (column(&games, "fen")?, column(&games, "termination")?);
            let packed: &BinaryArray = column(&games, "packed_moves")?;
            for (at, hit) in placed {
                let (mut men, mut rest, facts) = (stored_men(get(fens, at))?, packed.value(at), facts.facts(at));
                let Some(result) = facts.result.map(usize::from) else { continue };
                (0..hit.ply).for_each(|_| _ = men.unpack(&mut rest, &mut ()));
                let is_long = routes(men, rest, plies, &mut played);
                let ending = get(endings, at).unwrap_or_default().to_ascii_lowercase();
                let is_played_out = is_long && !UNFINISHED.iter().any(|word| ending.contains(word));
                let lead = if facts.cell.bin().is_some() { i64::from(facts.expected) - 500 } else { 0 };
                for &(route, is_break) in &played {
                    let (result, lead) = if route.piece() & WHITE != 0 { (result, lead) } else { (2 - result, -lead) };
                    plans.0.entry((hit.pattern as u32, route)).or_default().add(&Tally {
                        results: [0, 1, 2].map(|index| u64::from(index == result)),
                        lead,
                        breaks: is_break.into(),
                        model: (result == 0).then_some((is_played_out, strengths[at], first_row + hit.row, hit.ply)),
                    });
                }
            }
            Ok(())
        })?;
        Ok(plans)
    }

    pub fn add(&mut self, other: &Plans) {
        other.0.iter().for_each(|(key, tally)| self.0.entry(*key).or_default().add(tally));
    }
}

/// Replaces `played` with each route of the next plies, and whether it was a break. Returns whether all were played.
fn routes(mut men: Men, mut packed: &[u8], plies: usize, played: &mut Vec<(Route, bool)>) -> bool {
    // Each man's trail is how many squares he has stood on since he last captured, and the last of them.
    let mut trails = [(0, [0u8; LONGEST + 1]); 128];
    played.clear();
    played.extend([WHITE, 0].map(|side| (Route::new(side, &[]), false)));
    let mut left = plies;
    while left > 0 {
        let before = men.clone();
        let Some(m) = men.unpack(&mut packed, &mut ()) else { break };
        let (from, to, promotion) = m.parts();
        let (man, piece): (Man, Piece) = (men.at(spread(to)), before.piece_at(from));
        let (length, trail) = &mut trails[usize::from(man & 127)];
        left -= 1;
        if piece & ROLE == KING && from.abs_diff(to) == 2 {
            played.push((Route::new(piece | Route::CASTLING, &[to as u8]), false));
        } else if before.piece_at(to) != 0 || promotion != 0 || piece & ROLE == PAWN && from % 8 != to % 8 {
            *length = 0;
        } else {
            trail[LONGEST] = from as u8;
            trail.rotate_left(1);
            let known = (*length).clamp(1, LONGEST);
            let since_last_here = trail[LONGEST - known..LONGEST].iter().rev().position(|&was| was == to as u8);
            trail[LONGEST] = to as u8;
            *length = since_last_here.unwrap_or(known) + 1;
            let is_attacked = |square| men.piece_at(square as usize) == piece ^ WHITE;
            let is_break =
                piece & ROLE == PAWN && shakmaty::Bitboard(origins(piece ^ WHITE, to)).into_iter().any(is_attacked);
            played.extend((1..*length).map(|moves| (Route::new(piece, &trail[LONGEST + 1 - moves..]), is_break)));
        }
    }
    played.sort_unstable_by_key(|&(route, is_break)| (route, !is_break));
    played.dedup_by_key(|played| played.0);
    left == 0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chess::board::uci_moves;

    fn whites_routes(line: &str) -> Vec<String> {
        let (mut men, mut packed, mut played) = (Men::default(), Vec::new(), Vec::new());
        uci_moves(line.as_bytes()).flatten().for_each(|m| men.pack(m, &mut packed));
        assert!(!routes(Men::default(), &packed, 99, &mut played));
        let name = |(route, is_break): &(Route, bool)| {
            let squares: String =
                route.squares().iter().map(|&at| shakmaty::Square::new(at as u32).to_string()).collect();
            format!(
                "{}{squares}{}",
                ["", "", "N", "B", "R", "Q", "K", "O"][usize::from(route.piece() & ROLE)],
                if *is_break { "!" } else { "" }
            )
        };
        let mut names: Vec<_> = played.iter().filter(|played| played.0.piece() > WHITE).map(name).collect();
        names.sort();
        names
    }

    #[test]
    fn a_route_is_one_mans_quiet_moves_and_a_break_attacks_a_pawn() {
        assert_eq!(whites_routes("b2b4 c7c6 g1f3 h7h6 b4b5 c6b5"), ["Nf3", "b4", "b4b5!", "b5!"]);
        assert_eq!(whites_routes("g1f3 e7e5 f3e5 h7h6 e5c4"), ["Nc4", "Nf3"]);
    }

    #[test]
    fn a_way_back_is_no_route() {
        assert_eq!(whites_routes("g1f3 a7a6 f3h4 b7b6 h4f3"), ["Nf3", "Nf3h4", "Nh4"]);
        assert_eq!(whites_routes("b1c3 a7a6 c3e4 b7b6 e4g3 c7c6 g3f5").iter().map(String::len).max(), Some(7));
    }
}
