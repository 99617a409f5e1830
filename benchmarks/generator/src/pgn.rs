//! A game as the dumps write it: tags, clocks, and evals in some.

use crate::play::{Played, play};
use crate::{Model, RESULTS, mix, normal, weighted};
use fastrand::Rng;
use std::fmt::Write;

/// Base, increment, the name in `Event`, and the share of games in percent.
const CONTROLS: [(u32, u32, &str, f64); 12] = [
    (15, 0, "UltraBullet", 0.6),
    (30, 0, "Bullet", 1.6),
    (60, 0, "Bullet", 25.0),
    (120, 1, "Bullet", 7.0),
    (180, 0, "Blitz", 19.0),
    (180, 2, "Blitz", 9.0),
    (300, 0, "Blitz", 12.0),
    (300, 3, "Blitz", 6.0),
    (600, 0, "Rapid", 13.0),
    (600, 5, "Rapid", 4.0),
    (900, 10, "Rapid", 1.8),
    (1800, 0, "Classical", 1.0),
];
const MEAN_PLIES: f64 = 67.0;
const SHORT_PLIES: usize = 20;
const WITH_EVALS: f64 = 0.06;
const PLAYERS: f64 = 1_500_000.0;
const DAYS: u64 = 28;
const LETTERS: &[u8; 62] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

pub struct Dump {
    pub seed: u64,
    pub total: u64,
    pub month: String,
    /// Few tags, round ratings, no clocks, and the opening alone: for the bundled sample.
    pub short: bool,
}

fn letters(mut number: u64, count: usize, base: u64) -> String {
    (0..count)
        .map(|_| {
            let letter = LETTERS[(number % base) as usize];
            number /= base;
            char::from(letter)
        })
        .collect()
}

impl Dump {
    pub fn write_game(&self, model: &Model, number: u64, out: &mut String) {
        let rng = &mut Rng::with_seed(mix(self.seed, number));
        let (base, increment, speed, _) = CONTROLS[weighted(CONTROLS.iter().map(|control| control.3), rng)];
        let (mean, gap) = ((1660.0 + 390.0 * normal(rng)).clamp(600.0, 3000.0), 35.0 * normal(rng));
        let unit = if self.short { 50.0 } else { 1.0 };
        let ratings = [mean + gap, mean - gap].map(|rating| (rating / unit).round() * unit);
        // A sum of five exponential draws has about the spread of real games' lengths.
        let plies = (0..5).map(|_| -MEAN_PLIES / 5.0 * (1.0 - rng.f64()).ln()).sum::<f64>() as usize + 1;
        let game = play(model, if self.short { plies.min(SHORT_PLIES) } else { plies }, ratings[0] - ratings[1], rng);

        let second = number * DAYS * 86_400 / self.total;
        let date = format!("{}.{:02}", self.month, second / 86_400 + 1);
        let mut tag = |name: &str, value: &dyn std::fmt::Display| {
            writeln!(out, "[{name} \"{value}\"]").expect("a string takes any text")
        };
        if self.short {
            tag("Event", &"Synthetic game");
        } else {
            tag("Event", &format_args!("Rated {speed} game (synthetic)"));
            // An odd multiplier keeps the numbers distinct in 47 bits, which eight letters can hold.
            let id = number.wrapping_add(mix(self.seed, u64::MAX)).wrapping_mul(0x5851_f42d_4c95_7f2d) % (1 << 47);
            tag("Site", &format_args!("https://lichess.org/{}", letters(id, 8, 62)));
            tag("Date", &date);
            tag("Round", &"-");
            for side in ["White", "Black"] {
                let player = mix((PLAYERS * rng.f64().powi(3)) as u64, 0);
                tag(side, &format_args!("synth_{}", letters(player, 5 + (player >> 60) as usize % 5, 26)));
            }
        }
        tag("Result", &RESULTS[game.result]);
        tag("UTCDate", &date);
        if !self.short {
            tag("UTCTime", &format_args!("{:02}:{:02}:{:02}", second / 3600 % 24, second / 60 % 60, second % 60));
        }
        tag("WhiteElo", &ratings[0]);
        tag("BlackElo", &ratings[1]);
        if !self.short {
            let change = [rng.i32(4..8), 0, -rng.i32(4..8)][game.result];
            tag("WhiteRatingDiff", &format_args!("{change:+}"));
            tag("BlackRatingDiff", &format_args!("{:+}", rng.i32(0..2) - change));
            tag("ECO", &format_args!("{}{:02}", char::from(b'A' + (game.opening % 5) as u8), game.opening % 97));
            tag("Opening", &format_args!("Synthetic Opening: {} Line", letters(game.opening % 997, 6, 26)));
        }
        tag("TimeControl", &format_args!("{base}+{increment}"));
        if !self.short {
            tag("Termination", &if rng.f64() < 0.3 { "Time forfeit" } else { "Normal" });
        }
        tag("Synthetic", &"true");
        out.push('\n');
        self.write_moves(&game, base, increment, rng, out).expect("a string takes any text");
    }

    fn write_moves(
        &self,
        game: &Played,
        base: u32,
        increment: u32,
        rng: &mut Rng,
        out: &mut String,
    ) -> std::fmt::Result {
        let mut clocks = [f64::from(base); 2];
        let mut eval = (rng.f64() < WITH_EVALS).then_some(0.2);
        for (ply, san) in game.moves.iter().enumerate() {
            match ply % 2 {
                0 => write!(out, "{}. ", ply / 2 + 1)?,
                _ if !self.short => write!(out, "{}... ", ply / 2 + 1)?,
                _ => {}
            }
            san.append_to_string(out);
            out.push(' ');
            if self.short {
                continue;
            }
            let clock = &mut clocks[ply % 2];
            if ply >= 2 {
                let usual = (*clock / 35.0 + f64::from(increment)) * (0.25 + ply as f64 / 30.0).min(1.0);
                *clock = (*clock + f64::from(increment) + usual * (1.0 - rng.f64()).ln()).max(0.0);
            }
            out.push_str("{ ");
            if let Some(eval) = &mut eval {
                *eval += (0.1 + ply as f64 / 80.0) * normal(rng);
                write!(out, "[%eval {eval:.2}] ")?;
            }
            let seconds = clock.round() as u32;
            write!(out, "[%clk {}:{:02}:{:02}] }} ", seconds / 3600, seconds / 60 % 60, seconds % 60)?;
        }
        writeln!(out, "{}\n", RESULTS[game.result])
    }
}
