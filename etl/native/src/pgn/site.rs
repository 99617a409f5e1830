//! A game's id on Lichess, in one of its broadcasts or on Chess.com, from its address.

use crate::pgn::tags::Tags;
use memchr::memmem;
use std::borrow::Cow;
use std::sync::LazyLock;

pub const LICHESS: &str = "lichess";
pub const BROADCAST: &str = "broadcast";
pub const CHESSCOM: &str = "chesscom";
pub const SYNTHETIC: &str = "synthetic";
/// Chess.com numbers its daily games apart from its live ones.
pub const DAILY: &str = "daily/";

/// The values of a `Synthetic` tag that do not mark a game as synthetic.
const DENIALS: [&[u8]; 11] = [b"false", b"f", b"no", b"n", b"off", b"0", b"0.0", b"none", b"null", b"-", b"?"];
/// Lichess's pages whose names look like ids.
const PAGES: [&[u8]; 6] = [b"analysis", b"training", b"practice", b"streamer", b"insights", b"features"];

static LICHESS_HOST: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(b"lichess.org/"));

/// The site that a game comes from, and its id there.
pub fn identify<'a>(tags: &Tags<'a>) -> (Option<&'static str>, Option<Cow<'a, str>>) {
    let addresses = || [tags.site, tags.link, tags.game_url].into_iter().flatten();
    let (site, id) = if let Some(id) = addresses().find_map(lichess_id) {
        (Some(LICHESS), Some(id.into()))
    } else if let Some(id) = addresses().find_map(chesscom_id) {
        (Some(CHESSCOM), Some(id.into()))
    } else if let Some(id) = addresses().find_map(broadcast_id) {
        (Some(BROADCAST), Some(id.into()))
    } else if let Some(id) = tags.stated("id").filter(|id| is_short_id(id)) {
        (Some(BROADCAST), Some(id.into())) // An export does not have a broadcast's address.
    } else {
        (None, None)
    };
    let is_synthetic = tags.synthetic.is_some_and(|value| !DENIALS.iter().any(|no| value.eq_ignore_ascii_case(no)));
    (if is_synthetic { Some(SYNTHETIC) } else { site }, id)
}

/// Eight letters and digits, which a player's own link follows with four more, or with a colour.
fn lichess_id(address: &[u8]) -> Option<&str> {
    let path = &address[LICHESS_HOST.find(address)? + LICHESS_HOST.needle().len()..];
    let (name, rest) = path.split_at(path.iter().take_while(|c| c.is_ascii_alphanumeric()).count());
    let ends =
        matches!(rest, [] | [b'/'] | [b'#' | b'?', ..]) || rest.starts_with(b"/white") || rest.starts_with(b"/black");
    (matches!(name.len(), 8 | 12) && ends && !PAGES.contains(&name)).then(|| str::from_utf8(&name[..8]).ok())?
}

/// The end of `/broadcast/EVENT/ROUND/ROUND-ID/GAME-ID`. A shorter address is that of a round or an event.
fn broadcast_id(address: &[u8]) -> Option<&str> {
    let path = str::from_utf8(&address[LICHESS_HOST.find(address)? + LICHESS_HOST.needle().len()..]).ok()?;
    let id = path.strip_prefix("broadcast/")?.split(['?', '#']).next()?.split('/').nth(3)?;
    is_short_id(id).then_some(id)
}

pub fn is_short_id(id: &str) -> bool {
    id.len() == 8 && id.bytes().all(|c| c.is_ascii_alphanumeric())
}

/// The number that ends `/game/live/N`, `/live/game/N`, `/game/daily/N` and their like.
fn chesscom_id(address: &[u8]) -> Option<String> {
    let address = str::from_utf8(address).ok()?.to_ascii_lowercase();
    let path = address.split_once("chess.com/")?.1.split(['?', '#']).next()?;
    let has = |name: &str| path.split('/').any(|part| part == name);
    let number = path.split('/').find_map(|part| part.parse::<u64>().ok()).filter(|&number| number < 1 << 56)?;
    (has("game") && !has("computer")).then(|| format!("{}{number}", if has("daily") { DAILY } else { "" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn identity(text: &str) -> (Option<&'static str>, Option<String>) {
        let (site, id) = identify(&Tags::read(text.as_bytes(), |_, _| {}).0);
        (site, id.map(String::from))
    }

    #[test]
    fn an_id_is_taken_from_a_games_address_only() {
        assert_eq!(
            identity("[Site \"https://lichess.org/abcdEFG1wxyz/black\"]"),
            (Some(LICHESS), Some("abcdEFG1".into()))
        );
        assert_eq!(
            identity("[Link \"https://www.chess.com/game/daily/12\"]"),
            (Some(CHESSCOM), Some("daily/12".into()))
        );
        assert_eq!(identity("[Site \"https://lichess.org/analysis\"]"), (None, None));
        assert_eq!(identity("[Link \"https://www.chess.com/game/computer/12\"]"), (None, None));
    }

    #[test]
    fn a_broadcast_game_has_the_id_that_ends_its_address_and_not_that_of_its_round() {
        let round = "https://lichess.org/broadcast/open/round-1/Round001";
        for tag in ["GameURL", "Site"] {
            assert_eq!(
                identity(&format!("[{tag} \"{round}/Board001#4\"]")),
                (Some(BROADCAST), Some("Board001".into()))
            );
            assert_eq!(identity(&format!("[{tag} \"{round}\"]")), (None, None));
        }
    }

    #[test]
    fn a_synthetic_tag_marks_a_game_unless_it_says_no() {
        for (value, site) in
            [("true", Some(SYNTHETIC)), ("1", Some(SYNTHETIC)), ("FALSE", None), ("no", None), ("0", None), ("", None)]
        {
            assert_eq!(identity(&format!("[Synthetic \"{value}\"]")).0, site, "{value}");
        }
    }
}
