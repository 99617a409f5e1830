"""`review --player` without a file."""

from explorer_local import Explorer
from scoring.review import player_games, reviewed_game
from tests.games import games

MATE = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#"
CLOCKED = "1. e4 {[%clk 0:09:00]} e5 {[%clk 0:08:00]} 2. Nf3"
ANALYSED = "1. e4 {[%eval 0.3]} e5 {[%eval 0.3]} 2. Qh5 {[%eval -0.4] Nf3 was best.} Nc6 {[%eval -0.3]}"
STORED = "review", "--player", "anna"


def engine(nodes):
    return "--nodes", nodes, "--workers", 1


def reviews(bench):
    explorer = Explorer(bench.root)
    return [reviewed_game(explorer, game["game"]) for game in player_games(explorer, "Anna")]


def test_stored_games_are_reviewed_to_their_end_as_the_same_games_as_in_their_file(bench, stockfish):
    file = bench.file(
        games(MATE, White="Anna") + games("1. d4 d5 2. c4", Black="Anna", Site="?", Round="-") + games("1. c4")
    )
    bench.index(file, max_ply=2)
    found = bench.json(*STORED, *engine(500))["games"]
    assert [(game["number"], game["plies"], game["ending"]) for game in found] == [
        (1, 3, "resignation"),
        (0, 7, "checkmate"),
    ]
    assert bench.json(*STORED, *engine(500))["stored"] == 2
    assert bench.json("review", file, "--player", "anna", *engine(500))["searched"] == 0
    assert len(reviews(bench)) == 2


def test_a_review_with_more_evals_or_more_nodes_is_kept(bench, stockfish):
    bench.index(file := bench.file(games(ANALYSED, White="Anna")))
    bench.run("review", file, "--no-engine")
    before = reviews(bench)
    assert (bench.json(*STORED, "--no-engine")["stored"], reviews(bench)) == (1, before)
    bench.run(*STORED, *engine(2000))
    deeper = reviews(bench)
    assert deeper[0]["nodes"] == 2000
    assert (bench.json(*STORED, *engine(500))["stored"], reviews(bench)) == (1, deeper)


def test_a_better_review_keeps_the_clocks_and_the_opening_that_only_the_file_had(bench, stockfish):
    bench.index(file := bench.file(games(CLOCKED, White="Anna", Opening="Anna's Own")))
    bench.run("review", file, "--no-engine")
    bench.run(*STORED, *engine(500))
    [review] = reviews(bench)
    assert (review["nodes"], review["opening"]) == (500, "Anna's Own")
    assert [move["clock"] for move in review["moves"]] == [540, 480, None]


def test_a_game_that_is_stored_in_part_has_no_known_ending_and_replaces_no_longer_review(bench):
    broken = "1. e4 e5 2. Bc4 Ke3"
    bench.index(
        games(broken, White="Anna", Site="https://lichess.org/abcdefgh") + games(broken, White="Anna", Site="?"),
        max_ply=2,
    )
    result = bench.run(*STORED, "--no-engine")
    assert "only the start of 2 games" in result.stderr
    assert [(review["plies"], review["ending"]) for review in reviews(bench)] == [(3, "other")]
    bench.run("review", bench.file(games(MATE, White="Anna", Site="https://lichess.org/abcdefgh")), "--no-engine")
    bench.run(*STORED, "--no-engine")
    assert [(review["plies"], review["ending"]) for review in reviews(bench)] == [(7, "checkmate")]


def test_without_a_file_it_needs_a_player_who_has_games(bench):
    bench.index(games(MATE, White="Anna Smith"))
    assert "--player NAME" in bench.run("review", status=2).stderr
    assert "Did you mean 'Anna Smith'?" in bench.run(*STORED, "--no-engine", status=2).stderr
    assert (
        "passes" in bench.run("review", "--player", "Anna Smith", "--speeds", "bullet", "--no-engine", status=2).stderr
    )
