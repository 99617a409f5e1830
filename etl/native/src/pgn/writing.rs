//! Stored games as PGN. Indexing that text gives the same rows again.

use crate::columns::{column, get};
use crate::pgn::header::{Header, stored_board, stored_start};
use crate::pgn::other_tags::{SITE, parse_other_tags};
use crate::pgn::site::{CHESSCOM, LICHESS, SYNTHETIC, is_short_id};
use crate::pgn::tags::Tags;
use crate::pgn::whole::stored_men;
use crate::rules::Rules;
use crate::{Refusal, Result};
use arrow_array::cast::AsArray;
use arrow_array::types::{ArrowPrimitiveType, Float64Type, Int32Type};
use arrow_array::{Array, BinaryArray, BooleanArray, ListArray, RecordBatch, StringArray};
use arrow_array::{Time32MillisecondArray, UInt16Array};
use shakmaty::Position;
use std::io::Write;

const LINE_BYTES: usize = 79;

/// Returns the text of each game, from the columns of `games`, `whole_games` and `tags`.
pub fn games(games: &RecordBatch, rules: &Rules) -> Result<StringArray> {
    let (mut texts, mut out) = (arrow_array::builder::StringBuilder::new(), Vec::new());
    for row in 0..games.num_rows() {
        out.clear();
        let game = Stored { games, row };
        game.write_tags(rules, &mut out)?;
        game.write_moves(&mut out)?;
        texts.append_value(String::from_utf8_lossy(&out));
    }
    Ok(texts.finish())
}

/// Returns the address at which a site shows a game.
fn address(site: Option<&str>, id: &str) -> Option<String> {
    match site? {
        LICHESS => Some(format!("https://lichess.org/{id}")),
        SYNTHETIC if is_short_id(id) => None,
        CHESSCOM | SYNTHETIC if id.contains('/') => Some(format!("https://www.chess.com/game/{id}")),
        CHESSCOM | SYNTHETIC => Some(format!("https://www.chess.com/game/live/{id}")),
        _ => None,
    }
}

fn tag(out: &mut Vec<u8>, name: &str, value: Option<impl ToString>) {
    if let Some(value) = value {
        let escaped = value.to_string().replace('\\', "\\\\").replace('"', "\\\"").replace(['\r', '\n'], " ");
        writeln!(out, "[{name} \"{escaped}\"]").expect("memory takes any bytes");
    }
}

struct Stored<'a> {
    games: &'a RecordBatch,
    row: usize,
}

impl Stored<'_> {
    fn text(&self, name: &str) -> Result<Option<&str>> {
        Ok(get(column::<StringArray>(self.games, name)?, self.row))
    }

    fn list<T: ArrowPrimitiveType>(&self, name: &str) -> Result<Vec<Option<T::Native>>> {
        let list = get(column::<ListArray>(self.games, name)?, self.row);
        Ok(list.and_then(|list| Some(list.as_primitive_opt::<T>()?.iter().collect())).unwrap_or_default())
    }

    fn write_tags(&self, rules: &Rules, out: &mut Vec<u8>) -> Result<()> {
        let (site, id) = (self.text("site")?, self.text("id")?);
        let address = id.and_then(|id| address(site, id));
        let mut date = self.text("date")?.unwrap_or("????").split('-').chain(["??", "??"]);
        let date = [(); 3].map(|()| date.next().unwrap_or_default()).join(".");
        tag(out, "Event", self.text("event")?.or(Some("?")));
        let (site_tag, other_tags): (Vec<_>, Vec<_>) =
            parse_other_tags(self.text("tags")?)?.into_iter().partition(|(name, _)| name == SITE);
        tag(out, SITE, address.as_deref().or(site_tag.first().map(|(_, value)| value.as_str())).or(Some("?")));
        tag(out, "Date", Some(&date));
        for (name, column) in [("Round", "round"), ("White", "white"), ("Black", "black"), ("Result", "result")] {
            tag(out, name, self.text(column)?.or(Some("?")));
        }
        if let Some(time) = get(column::<Time32MillisecondArray>(self.games, "time")?, self.row) {
            tag(out, "UTCDate", Some(&date));
            tag(
                out,
                "UTCTime",
                Some(format!("{:02}:{:02}:{:02}", time / 3_600_000, time / 60_000 % 60, time / 1000 % 60)),
            );
        }
        for (name, rating) in [("WhiteElo", "white_rating"), ("BlackElo", "black_rating")] {
            tag(out, name, get(column::<UInt16Array>(self.games, rating)?, self.row));
        }
        for (name, column) in [
            ("WhiteTitle", "white_title"),
            ("BlackTitle", "black_title"),
            ("ECO", "eco"),
            ("TimeControl", "time_control"),
            ("Termination", "termination"),
        ] {
            tag(out, name, self.text(column)?);
        }
        other_tags.iter().for_each(|(name, value)| tag(out, name, Some(value)));
        tag(out, "SetUp", self.text("fen")?.map(|_| 1));
        tag(out, "FEN", self.text("fen")?);
        tag(out, "Synthetic", (site == Some(SYNTHETIC)).then_some(true));
        let unsaid = self.unsaid(out, id.filter(|_| address.is_none()), rules)?;
        tag(out, "Tabiya", Some(unsaid.join(" ")).filter(|unsaid| !unsaid.is_empty()));
        out.push(b'\n');
        Ok(())
    }

    /// Lists the columns that a reader of these tags would get wrong, each with its value.
    fn unsaid(&self, written: &[u8], id: Option<&str>, rules: &Rules) -> Result<Vec<String>> {
        let (tags, _) = Tags::read(written, |_, _| {});
        let read = Header::of(&tags, b"", rules);
        let (speed, rated) = (self.text("speed")?, get(column::<BooleanArray>(self.games, "rated")?, self.row));
        // Where the unit of a time control is in doubt, the clocks in the moves would settle it.
        let is_sure = read.speed.map(|at| &rules.speeds[at].0[..]) == speed && read.doubts().next().is_none();
        let unsaid = [
            id.map(|id| format!("id={id}")),
            (!is_sure).then(|| format!("speed={}", speed.unwrap_or_default())),
            (read.rated != rated)
                .then(|| format!("rated={}", rated.map(|rated| rated.to_string()).unwrap_or_default())),
            self.text("cut")?.map(|cut| format!("cut={cut}")),
        ];
        Ok(unsaid.into_iter().flatten().collect())
    }

    fn write_moves(&self, out: &mut Vec<u8>) -> Result<()> {
        let (fen, packed) = (self.text("fen")?, column::<BinaryArray>(self.games, "packed_moves")?.value(self.row));
        let (mut board, mut men) = (stored_board(fen)?, stored_men(fen)?);
        let mut number = u64::from(fen.map(stored_start).transpose()?.map_or(1, |start| start.fullmoves().get()));
        let (clocks, cps) = (self.list::<Float64Type>("clocks")?, self.list::<Int32Type>("cp")?);
        let mates = self.list::<Int32Type>("mate")?;
        let (mut line_start, mut word, mut needs_number) = (out.len(), Vec::new(), true);
        let mut put = |word: &[u8], out: &mut Vec<u8>| {
            if out.len() - line_start + word.len() >= LINE_BYTES && out.len() > line_start {
                out.push(b'\n');
                line_start = out.len();
            } else if out.len() > line_start {
                out.push(b' ');
            }
            out.extend_from_slice(word);
        };
        for (ply, m) in men.moves(packed).enumerate() {
            if !board.is_legal(m) {
                return Err(Refusal("a stored game cannot be replayed".into()));
            }
            word.clear();
            if board.white_moves() || needs_number {
                write!(word, "{number}{} ", if board.white_moves() { "." } else { "..." }).expect("memory");
            }
            number += u64::from(!board.white_moves());
            board.write_san(m, &mut word);
            put(&word, out);
            let at = |values: &[Option<i32>]| values.get(ply).copied().flatten();
            let comment = comment(at(&cps), at(&mates), clocks.get(ply).copied().flatten());
            needs_number = comment.is_some();
            comment.into_iter().for_each(|comment| put(comment.as_bytes(), out));
        }
        if column::<StringArray>(self.games, "cut")?.is_valid(self.row) {
            put(b"{ The dataset has the game only up to here. }", out);
        }
        let result = self.text("result")?.filter(|result| ["1-0", "0-1", "1/2-1/2"].contains(result));
        put(result.unwrap_or("*").as_bytes(), out);
        out.extend(b"\n\n");
        Ok(())
    }
}

fn comment(cp: Option<i32>, mate: Option<i32>, clock: Option<f64>) -> Option<String> {
    let eval = mate.map(|mate| format!("#{mate}")).or(cp.map(|cp| format!("{:.2}", f64::from(cp) / 100.0)));
    let clock = clock.map(|seconds| {
        let (whole, fraction) = (seconds as u64, format!("{:.3}", seconds.fract().abs().min(0.999)));
        let fraction = fraction.trim_matches('0').trim_end_matches('.');
        format!("[%clk {}:{:02}:{:02}{fraction}] ", whole / 3600, whole / 60 % 60, whole % 60)
    });
    let commands: String = [eval.map(|eval| format!("[%eval {eval}] ")), clock].into_iter().flatten().collect();
    (!commands.is_empty()).then(|| format!("{{ {commands}}}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pgn::parser::{Next, Parser};

    fn parsed(text: &str) -> RecordBatch {
        let mut parser = Parser::new(Rules { annotations: true, max_ply: 2, ..Rules::example() }, 9, false);
        parser.feed(text.as_bytes()).and_then(|()| parser.finish(Next::EndOfFile)).unwrap();
        parser.take_games()
    }

    #[test]
    fn what_is_written_is_read_as_the_same_rows() {
        let rows = parsed(concat!(
            "[White \"A \\\"B\\\" \\\\\"][Date \"2024.03\"][UTCTime \"01:02:03\"][WhiteRatingDiff \"+1\"]\n",
            "[GameURL \"https://lichess.org/broadcast/a/b/Round001/Board001\"][TimeControl \"90+30\"]\n",
            "1. e4 {[%clk 1:30:00.5][%eval -0.05]} e5 2. Nf3 {[%eval #-3]} Ke3 1-0\n",
            "[Event \"Rated\"][Link \"https://www.chess.com/game/daily/12\"][ECO \"A00\"][Round \"1.2\"]\n",
            "[FEN \"4k3/8/8/8/8/8/p7/4K2R b K - 0 9\"] 9... a1=Q+ 10. Ke2 0-1\n",
        ));
        let text: String = games(&rows, &Rules::example()).unwrap().iter().flatten().collect();
        assert!(
            text.contains("1. e4 { [%eval -0.05] [%clk 1:30:00.5] } 1... e5") && text.contains("9... a1=Q+ 10. Ke2")
        );
        assert_eq!((rows.num_rows(), parsed(&text)), (2, rows));
    }
}
