"""The names, attributes and signatures that docs/python.md gives. Others on the same objects are not public."""

import inspect
from contextlib import suppress
from pkgutil import resolve_name

import chess

import explorer_local
from scoring import backtest, dossier, library, plans, repertoire, review
from tests.compatibility.invented import board_after
from tests.compatibility.surface.example import NODES
from tests.compatibility.surface.facts import REQUIRES, Surface, named

SIGNATURES = {
    "explorer_local": {
        "Explorer": "dataset openings",
        "Explorer.lookup": "board filter",
        "Explorer.lookup_many": "boards filter",
        "Explorer.explore": "board filter player color",
        "Explorer.search": (
            "board filter pieces pawns material either_color player color opponent result eco limit latest workers"
        ),
        "Explorer.game": "game",
        "Found.pgn_games": "",
        "Found.batches": "",
        "Filter": "speeds ratings since until",
        "Counts.points": "color",
        "MoveCounts.points": "color",
        "Answer.to_json": "",
    },
    "scoring.plans": {"find_plans": "explorer board filter pawns workers"},
    "scoring.dossier": {
        "make_dossier": "explorer opponent side filter opponent_pgn repertoire library engines",
        "save_dossier": "dossier path",
    },
    "scoring.library": {
        "Library": "folder",
        "Library.names": "",
        "Library.undo": "name",
        "Library.delete": "name",
        "listing": "library",
        "save_repertoire": "library name repertoire explorer",
        "import_course": "library path name side explorer filter",
        "export_repertoire": "library name path pgn_style explorer",
        "set_move": "library name board move explorer",
        "ban_move": "library name board move lift",
        "write_note": "library name board text",
        "grow": "library name room explorer lines engines",
        "rebuild": "library name explorer filter lines engines",
        "Drill": "library name now",
        "Drill.standing": "",
        "Drill.next_line": "",
        "Drill.answer": "card is_right",
    },
    "scoring.repertoire": {
        "build_repertoire": (
            "explorer side board filter plan method engines pins opponent opponent_pgn fill_gaps holdout "
            "from_games games_pgn"
        ),
        "Plan": "lines cover learn no_gambits strategy depth min_games min_reply_games min_priority max_line_loss",
        "Method": "baseline weighting min_share max_loss",
        "Engines": "path nodes workers enabled",
        "save": "repertoire path pgn_style",
    },
    "scoring.backtest": {
        "backtest": "explorer pgn side board filter holdout check max_loss",
        "compare_strategies": "explorer side board filter holdout test_since plan method engines",
        "Comparison.lead": "entrant",
    },
    "scoring.review": {
        "reviewed_players": "explorer",
        "player_insights": "explorer player filter color model peer_rating library",
        "player_games": "explorer player filter color model",
        "reviewed_game": "explorer game model",
        "player_puzzles": "explorer player filter color mistakes phase opening best",
    },
}
REVIEW_CALLS = (
    ("reviewed_players",),
    ("player_insights", "Student"),
    ("player_games", "Student"),
    ("reviewed_game", "lichess-stud0000"),
    ("reviewed_game", "lichess-stud0004"),
    ("player_puzzles", "Student"),
)
GAME = "url site id white black white_rating black_rating speed rated date time result"


def signatures():
    surface = Surface()
    for module, functions in SIGNATURES.items():
        for name, documented in functions.items():
            with suppress(AttributeError):
                function = resolve_name(f"{module}:{name}")
                surface[f"{module}.{name}()"] = set(_parameters(function, documented.split()))
    return surface


def _parameters(function, documented):
    parameters = [each for each in inspect.signature(function).parameters.values() if each.name != "self"]
    for place, each in enumerate(parameters, 1):
        if each.default is each.empty and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield REQUIRES + each.name
        if each.name in documented and each.kind is not each.KEYWORD_ONLY:
            yield f"takes {each.name} as argument {place}"
        if each.name in documented and each.kind is not each.POSITIONAL_ONLY:
            yield f"takes {each.name} by keyword"


def results(example):
    """Describes what the functions return, by calling them."""
    surface, explorer = Surface(), explorer_local.Explorer(example.bench.root)
    for name, value, attributes in (
        *_explored(explorer),
        *_built(explorer, example),
        *_list_search_results(explorer),
        *_list_library_results(explorer, example),
    ):
        surface[name] |= {named(each, getattr(value, each)) for each in attributes.split() if hasattr(value, each)}
        for module in explorer_local, repertoire, backtest, plans, dossier, library:
            if isinstance(value, getattr(module, name, ())):
                surface[name].add(f"is the class {module.__name__}.{name}")
    surface.add_document("Answer.to_json() gives", explorer.explore(board_after("e4")).to_json())
    for name, *arguments in REVIEW_CALLS:
        surface.add_document(f"scoring.review.{name}() gives", getattr(review, name)(explorer, *arguments))
    return surface


def _explored(explorer):
    """Yields the name, an instance and the documented attributes of each kind of result."""
    board = board_after("e4 c5")
    for counts in explorer.lookup(board), *explorer.lookup_many([board]):
        yield "Counts", counts, "white draws black games points moves"
        yield "MoveCounts", counts.moves[0], "white draws black games points move average_rating"
    answer = explorer.explore(board)
    yield "Answer", answer, "counts opening examples why_empty synthetic to_json"
    yield "Answer", explorer.explore(board, explorer_local.Filter(speeds="bullet")), "why_empty"
    yield "Answer.examples", answer.examples, "top recent"
    yield "Opening", answer.opening, "eco name"
    for move, game in *answer.examples.top, *answer.examples.recent:
        yield "An example's move", move, "uci"
        yield "Game", game, GAME
    try:
        explorer_local.Filter(speeds="no such speed")
    except explorer_local.TabiyaError as error:
        yield "TabiyaError", error, ""


def _built(explorer, example):
    start, engines = board_after("e4"), repertoire.Engines(nodes=NODES, workers=1)
    plan = repertoire.Plan(lines=2, depth=4)
    comparison = backtest.compare_strategies(explorer, chess.BLACK, start, plan=plan, engines=engines)
    yield "Comparison", comparison, "entrants lead"
    for entrant in comparison.entrants:
        yield "Comparison.entrants[]", entrant, "name repertoire test"
        yield "Estimate", comparison.lead(entrant), "value margin interval"

    plan = repertoire.Plan(lines=10, depth=4, strategy="optimal")
    built = repertoire.build_repertoire(explorer, chess.BLACK, start, plan=plan, engines=engines)
    yield "Repertoire", built, "title coverage expected_score shortfall synthetic lines forecast honest_score"
    yield "Repertoire.prospects", built.prospects, "book_moves games_needed"
    yield "Repertoire.forecast", built.forecast, "score baseline curve"

    repertoire.save(built, pgn := example.bench.folder / "saved.pgn")
    tested = backtest.backtest(explorer, pgn, chess.BLACK)
    yield "Backtest", tested, "games coverage overlap score baseline gain"
    for name in "score", "baseline", "gain":
        yield f"Backtest.{name}", getattr(tested, name), "value margin interval"


def _list_search_results(explorer):
    search_result = explorer.search(board_after("e4 e5"))
    yield "Found", search_result, "games white draws black searched cut_short matches to_json pgn_games batches"
    yield "Match", search_result.matches[0], f"{GAME} number ply plies event"
    position_plans = plans.find_plans(explorer, board_after("e4"))
    yield "Plans", position_plans, "games model_games white black to_json"
    yield "Route", position_plans.white[0], "moves kind games share score"
    for model_game in position_plans.model_games:
        yield "ModelGame", model_game, "game winner shows"
    engines = repertoire.Engines(nodes=NODES, workers=1)
    yield "Dossier", dossier.make_dossier(explorer, "Student", chess.WHITE, engines=engines), "opponent side rating"


def _list_library_results(explorer, example):
    store = library.Library(example.bench.folder / "python-library")
    library.import_course(store, example.course, "Course", chess.BLACK, explorer)
    edit = library.set_move(store, "Course", board_after("e4 e5 Nf3"), chess.Move.from_uci("d7d6"), explorer)
    yield "Edited", edit, "changes room"
    yield "Edited.changes[]", edit.changes[0], "kind board old new why"
    drill = library.Drill(store, "Course")
    yield "Drill.standing()", drill.standing(), "due new learnt new_today daily next_due"
    for line_move in drill.next_line().moves:
        yield "Drill.next_line().moves[]", line_move, "move card"
