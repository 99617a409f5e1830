//! Finds the copies of a dated game between named players, in any file.
//!
//! Games are grouped by a hash of their year, start, result and opening, and compared within each group. Sources spell
//! names differently and omit rounds or days, so the longer the shared moves are, the less the names must agree.

use crate::Result;
use crate::columns::{column, get};
use crate::date::number;
use crate::index::identity::id_code;
use crate::index::players::fold_name;
use crate::index::slice::first_plies;
use crate::index::spill;
use crate::pgn::site::BROADCAST;
use arrow_array::{Array, BinaryArray, RecordBatch, StringArray, Time32MillisecondArray, UInt16Array};
use bytemuck::{Pod, Zeroable};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// Games between the same players that share this many plies are one game, even if their later moves differ.
const OPENING_PLIES: usize = 40;
/// From this length on, names may be spelt differently, and equal games in one file are one game.
const MIN_PLIES_FOR_SIMILAR_NAMES: u16 = 10;
/// From this length on, one similar name suffices between files.
const MIN_PLIES_FOR_ONE_NAME: u16 = 30;
/// From this length on, the moves alone suffice between files.
const MIN_PLIES_FOR_ANY_NAMES: u16 = 60;
/// A larger group is partitioned by exact names, which bounds the number of comparisons.
const MAX_GROUP_SIZE: usize = 256;

fn compute_hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// A player's name, without letter case, accents, punctuation and the order of its words.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct NameSignature {
    /// A bit for each pair of adjacent letters.
    bigrams: u64,
    hash: u32,
    /// A bit for the first letter of each word.
    initials: u32,
    /// A hash of the digits, which tell accounts apart.
    digits: u64,
}

impl NameSignature {
    fn from_name(name: &str) -> NameSignature {
        let folded: String = if name.is_ascii() { name.to_ascii_lowercase() } else { fold_name(name).collect() };
        let mut signature = NameSignature::default();
        for word in folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            signature.hash = signature.hash.wrapping_add(compute_hash(word) as u32);
            signature.initials |= word.chars().next().map_or(0, |initial| 1 << (u32::from(initial) % 32));
            for (first, second) in word.chars().zip(word.chars().skip(1)) {
                let bigram = u64::from(first) << 32 | u64::from(second);
                signature.bigrams |= 1 << ((bigram ^ bigram >> 24).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58);
            }
        }
        signature.digits =
            folded.bytes().filter(u8::is_ascii_digit).fold(0, |hash, c| hash.rotate_left(7) ^ u64::from(c));
        signature
    }

    /// Whether one name may be an abbreviation or a misspelling of the other.
    fn is_similar(&self, other: &NameSignature) -> bool {
        let shared_initials = self.initials & other.initials;
        let shared_bigram_count = (self.bigrams & other.bigrams).count_ones();
        let min_bigram_count = self.bigrams.count_ones().min(other.bigrams.count_ones());
        self.hash == other.hash
            || self.digits == other.digits
                && (shared_initials == self.initials || shared_initials == other.initials)
                && 3 * shared_bigram_count >= 2 * min_bigram_count.max(1)
    }
}

/// What is compared of one game. In the id, the time, the rounds, the month and the day, 0 means unknown.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Signature {
    group: u64,
    row: u64,
    id: u64,
    names: [NameSignature; 2],
    moves_hash: u64,
    time: u32,
    round: u16,
    /// The number after the round's point: the board, or the game of a match.
    sub_round: u16,
    ply_count: u16,
    /// How many plies `group` covers.
    opening_ply_count: u16,
    month: u8,
    day: u8,
    /// It is 1 if the game is not stored to its end.
    is_cut: u16,
}

impl Signature {
    fn get_optional_fields(&self) -> [u64; 5] {
        [self.id, self.time.into(), self.round.into(), self.month.into(), self.day.into()]
    }

    /// Returns how many names and optional fields agree, or `None` if `other` is a different game.
    fn compare(&self, other: &Signature, is_same_file: bool) -> Option<usize> {
        let get_non_null_pairs = || {
            self.get_optional_fields().into_iter().zip(other.get_optional_fields()).filter(|&(a, b)| a != 0 && b != 0)
        };
        if self.id != 0 && self.id == other.id {
            return Some(usize::MAX);
        }
        if get_non_null_pairs().any(|(a, b)| a != b) {
            return None;
        }
        let has_equal_moves = self.moves_hash == other.moves_hash;
        let is_either_cut = self.is_cut != 0 || other.is_cut != 0;
        let shared_plies = if has_equal_moves { self.ply_count } else { self.opening_ply_count };
        if !has_equal_moves && !is_either_cut && usize::from(shared_plies) < OPENING_PLIES {
            return None;
        }
        // Sources number the boards differently, which a long game outweighs.
        let has_other_sub_round = self.sub_round != 0 && other.sub_round != 0 && self.sub_round != other.sub_round;
        if has_other_sub_round && (is_same_file || self.ply_count < MIN_PLIES_FOR_ANY_NAMES) {
            return None;
        }
        let name_pairs = || self.names.iter().zip(&other.names);
        let equal_name_count = name_pairs().filter(|(a, b)| a.hash == b.hash).count();
        let similar_name_count = name_pairs().filter(|(a, b)| a.is_similar(b)).count();
        let has_time_or_round = self.time != 0 && other.time != 0 || self.round != 0 && other.round != 0;
        let is_copy = match (similar_name_count, is_same_file) {
            (2, _) if shared_plies >= MIN_PLIES_FOR_SIMILAR_NAMES => has_equal_moves || !is_same_file || is_either_cut,
            (2, _) => equal_name_count == 2 && (!is_same_file || has_time_or_round && has_equal_moves),
            (1, false) => has_equal_moves && shared_plies >= MIN_PLIES_FOR_ONE_NAME,
            (_, false) => has_equal_moves && shared_plies >= MIN_PLIES_FOR_ANY_NAMES,
            (_, true) => false,
        };
        is_copy.then(|| get_non_null_pairs().count() + equal_name_count + usize::from(has_equal_moves))
    }

    /// Takes the optional fields that only `copy` has, so that a later game must agree with both.
    fn complete(&mut self, copy: &Signature) {
        self.id = self.id.max(copy.id);
        self.time = self.time.max(copy.time);
        self.round = self.round.max(copy.round);
        self.sub_round = self.sub_round.max(copy.sub_round);
        self.month = self.month.max(copy.month);
        self.day = self.day.max(copy.day);
    }
}

/// Whether the game in `row` has a date and both names.
pub fn has_signature(games: &RecordBatch, row: usize) -> Result<bool> {
    let is_valid = |name| Ok(column::<StringArray>(games, name)?.is_valid(row));
    Ok(is_valid("white")? && is_valid("black")? && is_valid("date")?)
}

/// Returns the two numbers of a round like `3.12`, each plus 1. One that is missing or no number is 0.
fn encode_round(round: &str) -> [u16; 2] {
    let mut fields = round.split('.').map(|field| number(field.trim().as_bytes()));
    [(); 2].map(|()| fields.next().flatten().map_or(0, |value| (value % u32::from(u16::MAX)) as u16 + 1))
}

#[derive(Default)]
pub struct Signatures(Vec<Signature>);

impl Signatures {
    /// Adds the games from `first_row` on that have a signature. `whole_games` has the same rows as `games`.
    pub fn add(&mut self, games: &RecordBatch, whole_games: &RecordBatch, first_row: u64) -> Result<()> {
        let get_texts = |name| column::<StringArray>(games, name);
        let (sites, ids, dates) = (get_texts("site")?, get_texts("id")?, get_texts("date")?);
        let (results, fens, lines) = (get_texts("result")?, get_texts("fen")?, get_texts("moves")?);
        let players = [get_texts("white")?, get_texts("black")?];
        let times: &Time32MillisecondArray = column(games, "time")?;
        let (rounds, cuts): (&StringArray, &StringArray) = (column(whole_games, "round")?, column(whole_games, "cut")?);
        let packed_moves: &BinaryArray = column(whole_games, "packed_moves")?;
        let ply_counts: &UInt16Array = column(whole_games, "plies")?;
        for row in 0..games.num_rows() {
            let ([Some(white), Some(black)], Some(date)) = (players.map(|names| get(names, row)), get(dates, row))
            else {
                continue;
            };
            let names = [white, black].map(NameSignature::from_name);
            let opening = first_plies(lines.value(row), OPENING_PLIES);
            let opening_ply_count = opening.split(' ').count() as u16;
            let exact_names = (opening_ply_count < MIN_PLIES_FOR_SIMILAR_NAMES).then(|| names.map(|name| name.hash));
            let get_date_field = |range| date.as_bytes().get(range).and_then(number).unwrap_or(0);
            let [round, sub_round] = encode_round(get(rounds, row).unwrap_or_default());
            let server = get(sites, row).filter(|&site| site != BROADCAST);
            self.0.push(Signature {
                group: compute_hash((get_date_field(0..4), get(fens, row), results.value(row), opening, exact_names)),
                row: first_row + row as u64,
                id: get(ids, row).and_then(|id| id_code(server, id)).unwrap_or(0),
                names,
                moves_hash: compute_hash(packed_moves.value(row)),
                time: get(times, row).map_or(0, |milliseconds| milliseconds.unsigned_abs() + 1),
                round,
                sub_round,
                ply_count: ply_counts.value(row),
                opening_ply_count,
                month: get_date_field(5..7) as u8,
                day: get_date_field(8..10) as u8,
                is_cut: cuts.is_valid(row).into(),
            });
        }
        Ok(())
    }

    /// Returns the memory that the signatures so far will need, spilling included.
    pub fn bytes(&self) -> usize {
        3 * size_of::<Signature>() * self.0.len()
    }

    /// Returns a spill of the signatures added since the last call.
    pub fn take(&mut self, bits: u32) -> Vec<u8> {
        let encode = |&signature: &Signature| bytemuck::cast::<_, [u8; size_of::<Signature>()]>(signature);
        spill::of_records(&std::mem::take(&mut self.0), bits, |signature| signature.group, encode)
    }
}

/// Says which rows are new, and which file each came in.
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct NewFiles {
    /// The first row of each new file. Earlier rows are stored.
    pub first_rows: Vec<u64>,
    /// Whether the games within each file are known to be distinct, as those of another dataset are.
    pub are_deduplicated: bool,
}

/// Returns each new row that is a copy of an earlier game, with that game's row, in ascending order.
///
/// `parts` are the same buckets of every spill.
pub fn find_copies(parts: &[&[u8]], new_files: &NewFiles) -> Vec<(u64, u64)> {
    let records = parts.iter().flat_map(|part| part.as_chunks::<{ size_of::<Signature>() }>().0);
    let mut signatures: Vec<Signature> = records.map(|record| bytemuck::pod_read_unaligned(record)).collect();
    signatures.sort_unstable_by_key(|signature| (signature.group, signature.row));
    let mut copies = Vec::new();
    for group in signatures.chunk_by_mut(|a, b| a.group == b.group).filter(|group| group.len() > 1) {
        let is_large = group.len() > MAX_GROUP_SIZE;
        let get_partition = |signature: &Signature| is_large.then(|| signature.names.map(|name| name.hash));
        group.sort_by_key(get_partition);
        for partition in group.chunk_by(|a, b| get_partition(a) == get_partition(b)) {
            match_games(partition, new_files, &mut copies);
        }
    }
    copies.sort_unstable();
    copies
}

fn match_games(signatures: &[Signature], new_files: &NewFiles, copies: &mut Vec<(u64, u64)>) {
    if signatures.iter().all(|signature| signature.id != 0) {
        return;
    }
    // Each distinct game, with the index of the last file that had it. The stored games are file 0.
    let mut originals: Vec<(Signature, usize)> = Vec::new();
    for signature in signatures {
        let file_index = new_files.first_rows.partition_point(|&start| start <= signature.row);
        let candidates = originals.iter_mut().rev().take_while(|_| file_index > 0);
        let candidates = candidates.filter(|entry| entry.1 != file_index || !new_files.are_deduplicated);
        let matches = candidates.filter_map(|entry| Some((entry.0.compare(signature, entry.1 == file_index)?, entry)));
        match matches.max_by_key(|(agreement, entry)| (*agreement, entry.1 != file_index)) {
            Some((_, (original, last_file_index))) => {
                copies.push((signature.row, original.row));
                original.complete(signature);
                *last_file_index = file_index;
            }
            None => originals.push((*signature, file_index)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_similar_to_its_abbreviations_and_misspellings_and_not_to_a_relative() {
        let is_similar = |a, b| NameSignature::from_name(a).is_similar(&NameSignature::from_name(b));
        for spelling in ["Maria Holmberg", "HOLMBERG,M", "Holmberg, Mária", "Holmburg, Maria", "Holmberg"] {
            assert!(is_similar("Holmberg, Maria", spelling), "{spelling}");
        }
        for other_name in ["Holmberg, Nils", "Hansen, Mette", "Holmberg, Maria 2", "Maria Venn", "-"] {
            assert!(!is_similar("Holmberg, Maria", other_name), "{other_name}");
        }
    }

    #[test]
    fn a_round_is_two_optional_numbers() {
        assert_eq!(["3", "03", "3.12", "-"].map(encode_round), [[4, 0], [4, 0], [4, 13], [0, 0]]);
    }
}
