"""Words notices for the page. Remedies that only the command line offers are left out."""

from etl.model.errors import TabiyaError
from etl.model.notice import Notice, Part, Remedy

REMEDIES = {
    Remedy.WIDEN_FILTER: "Widen the filter, or start from another position.",
    Remedy.ALLOW_MORE_LINES: "Widen the filter, or add more games to the dataset.",
    Remedy.ASK_FOR_LESS: "Widen the filter, add more games, or ask for fewer lines.",
    Remedy.SWITCH_COLOR: "Choose the other colour.",
    Remedy.CHECK_PLAYER: "Check the spelling of the name.",
    Remedy.REVIEW_GAMES: "Review your games first.",
    Remedy.GIVE_PEER_RATING: "Enter its equivalent as the peers' rating.",
    Remedy.USE_ENGINE: "The server was started without an engine.",
    Remedy.INSTALL_ENGINE: "Install Stockfish where the server runs.",
    Remedy.GIVE_OWN_GAMES: "Review those games first.",
    Remedy.REPLACE_IN_LIBRARY: "Choose another name, or delete that one first.",
    Remedy.MAKE_GAMES_WHOLE: "Indexing their files again makes them whole.",
}


def for_page(*parts: Part) -> str:
    return Notice(*parts).worded(REMEDIES)


def error_for_page(error: Exception) -> str:
    return for_page(error.notice) if isinstance(error, TabiyaError) else str(error)
