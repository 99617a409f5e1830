"""Notices as the command line words them, naming its options and commands."""

from etl.model.notice import Notice, Part, Remedy

REMEDIES = {
    Remedy.NAME_NEW_FOLDER: "Give --dataset a new or empty folder.",
    Remedy.MERGE_EVALS_ONLY: "--evals-only takes just its evals.",
    Remedy.VERIFY_DATASET: "`tabiya dataset verify` lists all damage.",
    Remedy.PULL_DATASET: "`tabiya dataset pull` gets a copy of a shared folder or archive.",
    Remedy.TRY_OTHER_SITE: "--site names the other site.",
    Remedy.CHECK_TOKEN: "Check --token or $LICHESS_TOKEN, or download without a token.",
    Remedy.GIVE_CONTACT: "Set $TABIYA_CONTACT to your e-mail address or your user name.",
    Remedy.KEEP_RARE_POSITIONS: "`tabiya dataset compact --min-games 1` brings rare positions back.",
    Remedy.KEEP_MAX_PLY: "Leave --max-ply out, or give --dataset a new folder.",
    Remedy.GIVE_CLOCK_UNIT: "Run the command again with --clock-unit minutes or --clock-unit seconds.",
    Remedy.MAKE_DATASET: "Make one with `tabiya index`, or name one with --dataset.",
    Remedy.MERGE_DATASETS: "Give --dataset a new folder, or add to it with `tabiya dataset merge`.",
    Remedy.EXPORT_FEWER_PLIES: "Export the deeper one with the other's --max-ply first.",
    Remedy.AGREE_ON_MIN_GAMES: "Make them agree with `tabiya dataset compact --min-games N`.",
    Remedy.FREE_DISK: "Free some, choose another --dataset, or give --limit or a filter.",
    Remedy.FREE_CACHE_DISK: "Free some, or give a smaller --holdout. On Linux, XDG_CACHE_HOME moves that folder.",
    Remedy.LOWER_MEMORY: "If memory ran out, lower --memory.",
    Remedy.WIDEN_FILTER: "Widen the filter, start from another position, or index more games.",
    Remedy.RAISE_MAX_PLY: "A new dataset can count more (--max-ply).",
    Remedy.DROP_LIMIT: "They were indexed with --limit: index them again without it.",
    Remedy.GIVE_PLAYER_AND_COLOR: "Give both --player and --color.",
    Remedy.EXPORT_WITH_GAMES: "It must be exported without --no-games.",
    Remedy.EXPORT_REVIEWS: "--reviews includes them, with their players' names.",
    Remedy.SWITCH_COLOR: "Give the other --color.",
    Remedy.CHECK_PLAYER: "Check the spelling of --player.",
    Remedy.CHECK_OPENINGS: "Check --openings.",
    Remedy.CHANGE_HOLDOUT: "Give another --holdout.",
    Remedy.SPLIT_BY_MONTH: "In place of --holdout, build with --until and test with --since.",
    Remedy.CHOOSE_TEST_GAMES: (
        "Give either --holdout, above 0, or a --test-since that lies within --since and --until."
    ),
    Remedy.GIVE_SAME_HOLDOUT: "Give the same --holdout here.",
    Remedy.TEST_ON_OTHER_GAMES: "Test on other months with --since, or build and test with the same --holdout.",
    Remedy.CHECK_SIDE: "Check --side.",
    Remedy.USE_ENGINE: "Drop --no-engine, or run `tabiya evals fill`.",
    Remedy.SKIP_BROKEN_LINES: "Mend the line, or give --skip-broken.",
    Remedy.TRY_OTHER_ENGINE: "Try another --engine.",
    Remedy.INSTALL_ENGINE: (
        "Install Stockfish, name a UCI engine with --engine, or use stored evals alone with --no-engine."
    ),
    Remedy.WAIT_FOR_ENGINE: "To wait longer, set $TABIYA_ENGINE_SECONDS.",
    Remedy.KEEP_WHOLE_COURSE: "Raise --lines, or give the file to --fill-gaps, which keeps all its lines.",
    Remedy.SPLIT_INTO_CHAPTERS: "For a study, give --pgn-style study.",
    Remedy.NAME_OPPONENT: "--opponent-pgn needs --opponent.",
    Remedy.DROP_HOLDOUT_OR_OPPONENT: "Leave out --holdout, or --opponent and --from-games.",
    Remedy.RAISE_DEPTH: "Raise --depth.",
    Remedy.LOWER_MIN_PRIORITY: "Lower --min-priority.",
    Remedy.LIST_CONFLICTS: "`tabiya backtest --json` lists them all.",
    Remedy.PICK_OTHER_START: "--moves or --fen picks another start.",
    Remedy.ALLOW_MORE_LINES: (
        "Index more games, widen the filter, raise --depth, or lower --min-games and --min-reply-games."
    ),
    Remedy.ASK_FOR_LESS: "Index more games, widen the filter, or ask for a smaller repertoire.",
    Remedy.GIVE_OPPONENT_GAMES: "Give their games with --opponent-pgn.",
    Remedy.REVIEW_GAMES: "Run `tabiya review` on your games first.",
    Remedy.LIST_IN_JSON: "--json lists them all.",
    Remedy.GIVE_BOOK: "Run `tabiya index`, or give --book.",
    Remedy.GIVE_PEER_RATING: "Give its equivalent with --peer-rating.",
    Remedy.NAME_OWN_GAMES: "--games-pgn needs --from-games.",
    Remedy.GIVE_OWN_GAMES: "Run `tabiya review` on them first, or give them with --games-pgn.",
    Remedy.FILL_LIBRARY: "Add one with `tabiya repertoire --save NAME` or `tabiya library import`.",
    Remedy.REPLACE_IN_LIBRARY: "Choose another name, or run `tabiya library delete` on it first.",
    Remedy.DROP_HOLDOUT_OR_SAVE: "Leave out --holdout or --save.",
    Remedy.MEASURE_LATER: "Once you have a dataset, `tabiya library rebuild` measures it.",
    Remedy.CHECK_LIBRARY: "Check --library or $TABIYA_LIBRARY.",
    Remedy.NAME_PLAYER: "Give --player or --opponent with --color.",
    Remedy.MAKE_GAMES_WHOLE: "Run `tabiya index` on their files again to make them whole. Nothing is counted twice.",
    Remedy.SET_OWNER: "`tabiya library owner NAME...` names its owner's accounts.",
    Remedy.GIVE_PATTERN: "Give --moves, --fen or --pawns.",
}


def for_terminal(*parts: Part) -> str:
    return Notice(*parts).worded(REMEDIES, spell=str)
