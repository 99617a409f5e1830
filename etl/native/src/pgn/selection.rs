//! Selects games by their tags and measures them, without playing a move, so that only those need a tree.

use crate::chess::board::Move;
use crate::pgn::game::Game;
use crate::pgn::header::Header;
use crate::pgn::reader::Sink;
use crate::pgn::tags::Tags;
use crate::pgn::text::known;
use crate::pgn::walk::Visitor;
use crate::rules::Rules;
use std::collections::HashMap;

/// Other players' names are counted, for suggestions, until there are this many.
const MAX_ACCOUNT_COUNT: usize = 100_000;

/// A player's name and the game's site.
pub type Account = (String, Option<&'static str>);
type NamePredicate = dyn Fn(Option<&str>) -> bool + Send + Sync;

#[cfg_attr(feature = "python", derive(pyo3::IntoPyObject))]
pub struct SelectedGame {
    /// Its position among all games of the file, from 1.
    pub number: usize,
    pub text: Vec<u8>,
    /// An upper bound of the nodes in its tree.
    pub node_count: usize,
    pub is_cut_off: bool,
}

pub struct Selector {
    is_player: Box<NamePredicate>,
    pub game_count: usize,
    /// Counts the player's games that fail the rules' filter.
    pub filtered_count: usize,
    /// Each account's rank by first appearance, and its number of games.
    account_counts: HashMap<Account, (usize, usize)>,
    pub games: Vec<SelectedGame>,
}

impl Selector {
    /// Selects the games that pass the filter, and in which `is_player` accepts either name.
    pub fn new(is_player: impl Fn(Option<&str>) -> bool + Send + Sync + 'static) -> Selector {
        let (account_counts, games) = Default::default();
        Selector { is_player: Box::new(is_player), game_count: 0, filtered_count: 0, account_counts, games }
    }

    /// Returns each account with its number of games, in the order of first appearance.
    pub fn list_accounts(&self) -> Vec<(Account, usize)> {
        let mut accounts: Vec<_> = self.account_counts.iter().collect();
        accounts.sort_unstable_by_key(|&(_, &(rank, _))| rank);
        accounts.into_iter().map(|(account, &(_, game_count))| (account.clone(), game_count)).collect()
    }
}

impl Visitor for Selector {
    const READS_ALL: bool = false;

    fn play(&mut self, _word: &[u8], _m: Move, _key_before: u64, _key_after: u64) {}
}

impl Sink for Selector {
    fn begin(&mut self, _text: &[u8], _tags: &Tags, _header: &Header, _rules: &Rules) -> bool {
        false
    }

    fn end(&mut self, text: &[u8], game: &Game, is_cut_off: bool, rules: &Rules) {
        self.game_count += 1;
        let names = [game.tags.white, game.tags.black].map(known);
        let has_player = names.iter().any(|name| (self.is_player)(name.as_deref()));
        if has_player || self.account_counts.len() < MAX_ACCOUNT_COUNT {
            for name in names.into_iter().flatten() {
                let rank = self.account_counts.len();
                self.account_counts.entry((name.into(), game.header.site)).or_insert((rank, 0)).1 += 1;
            }
        }
        if has_player && !game.header.passes(rules) {
            self.filtered_count += 1;
        } else if has_player {
            let (number, node_count) = (self.game_count, game.walk.node_count);
            self.games.push(SelectedGame { number, text: text.to_vec(), node_count, is_cut_off });
        }
    }
}
