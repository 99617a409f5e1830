//! One file of games, with its file of whole games if it has one, read as a single table.

use crate::columns::{batch, beside, column};
use crate::parquet::{Read, file::File};
use crate::pgn::whole::{of_openings, spelt};
use arrow_array::RecordBatch;
use std::sync::Arc;

pub struct Stored {
    pub games: Arc<File>,
    pub whole: Option<Arc<File>>,
    pub max_ply: usize,
}

impl Stored {
    /// Reads flat columns of either table, for some ascending rows of the file.
    ///
    /// Without a file of whole games, its columns are made from the plies that the games table has.
    pub fn read(&self, rows: &[usize], names: &[&str]) -> Read<RecordBatch> {
        // `moves` has one page to a row group, so a few games are quicker to spell out.
        let is_spelt = |name: &str| name == "moves" && self.whole.is_some();
        let (own, others): (Vec<&str>, Vec<&str>) =
            names.iter().filter(|name| !is_spelt(name)).partition(|name| self.games.column_named(name).is_some());
        let mut found = self.games.rows_at(rows, &self.games.columns_named(&own)?)?;
        if !others.is_empty() {
            found = beside(&found, &self.whole_columns(rows, &others)?);
        }
        if names.iter().any(|name| is_spelt(name)) {
            let lines = self.read(rows, &["fen", "packed_moves"])?;
            let moves = spelt(column(&lines, "fen")?, column(&lines, "packed_moves")?, self.max_ply);
            let moves = moves.map_err(|refusal| self.games.named(refusal.into()))?;
            found = beside(&found, &batch([("moves", Arc::new(moves))]));
        }
        Ok(projected(&found, names))
    }

    fn whole_columns(&self, rows: &[usize], names: &[&str]) -> Read<RecordBatch> {
        if let Some(whole) = &self.whole {
            return whole.rows_at(rows, &whole.columns_named(names)?);
        }
        let made = of_openings(&self.read(rows, &["fen", "moves"])?, self.max_ply);
        Ok(projected(&made.map_err(|refusal| self.games.named(refusal.into()))?, names))
    }
}

fn projected(rows: &RecordBatch, names: &[&str]) -> RecordBatch {
    let columns: Vec<_> = names.iter().filter_map(|name| rows.schema_ref().index_of(name).ok()).collect();
    rows.project(&columns).expect("columns that it has")
}
