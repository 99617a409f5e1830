//! What a position must be like, and the exact test of it.

use crate::chess::board::Board;
use crate::chess::geometry::*;
use crate::chess::packed::Men;

/// Holds the piece on each square, or 0.
pub type Placement = [Piece; 64];
/// Holds how many of each [`Piece`] there are. The entry of the empty squares is 0.
pub type Material = [u8; 16];

/// Every part that is given must hold at once.
#[derive(Clone, Default)]
pub struct Pattern {
    /// The very position, with the side to move and the rights to castle and to take en passant.
    pub position: Option<Board>,
    /// These pieces on these squares, whatever else stands.
    pub pieces: Option<Placement>,
    /// Exactly these pawns.
    pub pawns: Option<Placement>,
    pub material: Option<Material>,
}

pub fn placement(piece_at: impl Fn(usize) -> Piece) -> Placement {
    std::array::from_fn(piece_at)
}

pub fn material(placement: &Placement) -> Material {
    let mut counts = [0; 16];
    placement.iter().filter(|&&piece| piece != 0).for_each(|&piece| counts[usize::from(piece & 15)] += 1);
    counts
}

pub fn if_pawn(piece: Piece) -> Piece {
    if piece & ROLE == PAWN { piece } else { 0 }
}

impl Pattern {
    pub fn position_placement(&self) -> Option<Placement> {
        self.position.as_ref().map(|board| placement(|square| board.piece_at(square)))
    }

    /// Tests a position. Its key is slow to find, and is asked for last.
    pub fn fits(&self, men: &Men, key: impl FnOnce() -> Option<u64>) -> bool {
        let found = men.pieces();
        let stand =
            |wanted: &Placement| (0..64).fold(true, |all, at| all & ((wanted[at] == 0) | (wanted[at] == found[at])));
        self.pieces.as_ref().is_none_or(stand)
            && self.pawns.is_none_or(|wanted| wanted == found.map(if_pawn))
            && self.material.is_none_or(|wanted| wanted == material(&found))
            && self
                .position
                .as_ref()
                .is_none_or(|board| board.white_moves() == men.white_moves() && key() == Some(board.key()))
    }

    /// Returns the fewest and the most of [`tallies`] that a position which fits can have.
    pub fn bounds(&self) -> ([u8; 4], [u8; 4]) {
        let (mut least, mut most) = ([0; 4], [u8::MAX; 4]);
        let of = |placement: Option<Placement>| placement.as_ref().map(material);
        // Each part is given with whether it fixes the pawns, and whether all the men.
        let parts = [
            (of(self.position_placement()), [true, true]),
            (self.material, [true, true]),
            (of(self.pawns), [true, false]),
            (of(self.pieces), [false, false]),
        ];
        for (counts, is_exact) in parts.into_iter().filter_map(|(counts, is_exact)| Some((counts?, is_exact))) {
            for (at, count) in tallies(&counts).into_iter().enumerate() {
                least[at] = least[at].max(count);
                most[at] = if is_exact[at % 2] { most[at].min(count) } else { most[at] };
            }
        }
        (least, most)
    }
}

/// Counts what can only fall in a game: White's pawns, White's men but the king, and then the same for Black.
pub fn tallies(material: &Material) -> [u8; 4] {
    let side = |side: u8| {
        let counts = &material[usize::from(side | PAWN)..usize::from(side | KING)];
        [counts[0], counts.iter().fold(0u8, |sum, &count| sum.saturating_add(count))]
    };
    let ([a, b], [c, d]) = (side(WHITE), side(0));
    [a, b, c, d]
}

/// Returns the same counts from the column `material`.
#[inline]
pub fn final_tallies(material: u16) -> [u8; 4] {
    let [white, black] = material.to_be_bytes();
    [white >> 4, (white >> 4) + (white & 15), black >> 4, (black >> 4) + (black & 15)]
}
