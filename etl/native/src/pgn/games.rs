//! The games table as Arrow columns.

use crate::columns::batch;
use crate::pgn::game::Game;
use crate::pgn::header::fen_of;
use crate::pgn::text::known;
use crate::rules::Rules;
use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, BooleanBuilder, StringBuilder, Time32MillisecondBuilder, UInt16Builder};
use shakmaty::Chess;

#[derive(Default)]
pub struct GamesBuilder {
    site: StringBuilder,
    id: StringBuilder,
    white: StringBuilder,
    black: StringBuilder,
    white_rating: UInt16Builder,
    black_rating: UInt16Builder,
    speed: StringBuilder,
    time_control: StringBuilder,
    rated: BooleanBuilder,
    date: StringBuilder,
    time: Time32MillisecondBuilder,
    result: StringBuilder,
    termination: StringBuilder,
    fen: StringBuilder,
    moves: StringBuilder,
    date_text: String,
}

impl GamesBuilder {
    pub fn rows(&self) -> usize {
        self.moves.len()
    }

    pub fn push(&mut self, game: &Game, start: &Chess, moves: &[u8], rules: &Rules) {
        let Game { tags, header, .. } = game;
        self.site.append_option(header.site);
        self.id.append_option(header.id.as_ref());
        self.white.append_option(known(tags.white));
        self.black.append_option(known(tags.black));
        self.white_rating.append_option(header.white_rating);
        self.black_rating.append_option(header.black_rating);
        self.speed.append_option(header.speed.map(|speed| &rules.speeds[speed].0));
        self.time_control.append_option(known(tags.time_control));
        self.rated.append_option(header.rated);
        self.date_text.clear();
        self.date.append_option(header.date.map(|date| date.write(&mut self.date_text)).map(|()| &self.date_text));
        self.time.append_option(header.time);
        self.result.append_value(game.outcome.as_str());
        self.termination.append_option(known(tags.termination));
        let is_set_up = tags.fen.is_some() && *start != Chess::new();
        self.fen.append_option(is_set_up.then(|| fen_of(start)));
        self.moves.append_value(str::from_utf8(moves).expect("UCI is ASCII"));
    }

    /// The rows pushed since the last call.
    pub fn take(&mut self) -> RecordBatch {
        let next_moves = StringBuilder::with_capacity(self.rows(), self.moves.values_slice().len() * 9 / 8);
        let columns: [(&str, &mut dyn ArrayBuilder); 15] = [
            ("site", &mut self.site),
            ("id", &mut self.id),
            ("white", &mut self.white),
            ("black", &mut self.black),
            ("white_rating", &mut self.white_rating),
            ("black_rating", &mut self.black_rating),
            ("speed", &mut self.speed),
            ("time_control", &mut self.time_control),
            ("rated", &mut self.rated),
            ("date", &mut self.date),
            ("time", &mut self.time),
            ("result", &mut self.result),
            ("termination", &mut self.termination),
            ("fen", &mut self.fen),
            ("moves", &mut self.moves),
        ];
        let taken = batch(columns.map(|(name, builder)| (name, builder.finish())));
        self.moves = next_moves;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::columns::{column, get};
    use crate::pgn::parser::{Next, Parser};
    use crate::pgn::test_rules;
    use arrow_array::StringArray;

    #[test]
    fn a_row_has_what_the_tags_say_and_null_for_the_rest() {
        let fen = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 9";
        let text = format!(
            "[White \"A \\\"B\\\"\"][Black \"?\"][Date \"2024.03.??\"][TimeControl \"600\"][FEN \"{fen}\"] 9. e4 Kd7 0-1"
        );
        let mut parser = Parser::new(test_rules(), 9, false);
        parser.feed(text.as_bytes()).and_then(|()| parser.finish(Next::EndOfFile)).unwrap();
        let games: RecordBatch = parser.games.take();
        let row = ["white", "black", "date", "speed", "fen", "moves", "result", "id"]
            .map(|name| get(column::<StringArray>(&games, name).unwrap(), 0));
        assert_eq!(
            row,
            [Some("A \"B\""), None, Some("2024-03"), Some("rapid"), Some(fen), Some("e2e4 e8d7"), Some("0-1"), None]
        );
        assert_eq!(parser.games.rows(), 0);
    }
}
