//! The `tags` table: a JSON object for each game, with the tags that have no column of their own.

use crate::columns::batch;
use crate::pgn::game::Game;
use crate::pgn::site::BROADCAST;
use crate::pgn::text::{decode, known};
use crate::{Refusal, Result};
use arrow_array::RecordBatch;
use arrow_array::builder::{ArrayBuilder, StringBuilder};
use serde_json::{Map, Value};

pub const SITE: &str = "Site";
/// The tags that an export writes from other columns. `Site` has a rule of its own, and `PlyCount` may be outdated.
const EXCLUDED_NAMES: [&str; 22] = [
    "Event",
    SITE,
    "Date",
    "Round",
    "White",
    "Black",
    "Result",
    "UTCDate",
    "UTCTime",
    "WhiteElo",
    "BlackElo",
    "WhiteTitle",
    "BlackTitle",
    "ECO",
    "TimeControl",
    "Termination",
    "SetUp",
    "FEN",
    "Synthetic",
    "Tabiya",
    "Variant",
    "PlyCount",
];

#[derive(Default)]
pub struct OtherTagsBuilder {
    /// The members of the current game's object, each after a comma.
    members: Vec<u8>,
    column: StringBuilder,
}

impl OtherTagsBuilder {
    /// Adds a tag of the current game, unless another column holds it.
    pub fn add_tag(&mut self, name: &[u8], value: &[u8]) {
        if !value.is_empty() && !EXCLUDED_NAMES.iter().any(|excluded| name.eq_ignore_ascii_case(excluded.as_bytes())) {
            self.add_member(&decode(name), &decode(value));
        }
    }

    /// Appends the current game's row. Its `Site` is kept unless the game's URL replaces that in an export.
    pub fn push_game(&mut self, game: &Game) {
        if (game.header.id.is_none() || game.header.site == Some(BROADCAST))
            && let Some(site) = known(game.tags.site)
        {
            self.add_member(SITE, &site);
        }
        if self.members.is_empty() {
            return self.column.append_null();
        }
        self.members[0] = b'{';
        self.members.push(b'}');
        self.column.append_value(str::from_utf8(&self.members).expect("JSON is UTF-8"));
    }

    pub fn clear_tags(&mut self) {
        self.members.clear();
    }

    /// Returns the rows pushed since the last call.
    pub fn take_batch(&mut self) -> RecordBatch {
        batch([("tags", ArrayBuilder::finish(&mut self.column))])
    }

    fn add_member(&mut self, name: &str, value: &str) {
        for (separator, text) in [(b',', name), (b':', value)] {
            self.members.push(separator);
            serde_json::to_writer(&mut self.members, text).expect("a Vec accepts any write");
        }
    }
}

/// Returns the name and value of each tag in a row of the table. A name that is not valid in PGN is skipped.
pub fn parse_other_tags(json: Option<&str>) -> Result<Vec<(String, String)>> {
    let Some(json) = json else { return Ok(Vec::new()) };
    let object: Map<String, Value> =
        serde_json::from_str(json).map_err(|_| Refusal("a value of the column tags is not a JSON object".into()))?;
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    let tags = object.into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.to_owned())));
    Ok(tags.filter(|(name, _)| is_name(name)).collect())
}
