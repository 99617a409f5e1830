"""A game counts once, in whatever file it comes, and a better copy completes the stored one."""

import json

import pytest

from explorer_local import Explorer
from tests.games import games

SHORT = "1. e4 e5 2. Nf3"
RUY_LOPEZ = "1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 6. Re1 b5"
CLUB_TAGS = {"Site": "Town hall", "White": "Holm, Maria", "Black": "Venn, Orla", "UTCDate": None, "Date": "2024.03.05"}


def create_game(moves=RUY_LOPEZ, result="1-0", **tags):
    return games(moves, result, **CLUB_TAGS | tags)


def split_games(text):
    return [f"[Event {game}" for game in text.split("[Event ")[1:]]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: "".join(split_games(text)[1:5]),
        lambda text: "".join(reversed(split_games(text))),
        lambda text: text.replace("Garry Kasparov", "Kasparov, Garry"),
        lambda text: text.replace("Garry Kasparov", "Kasparow,G").replace("Deep Blue (Computer)", "Deep Blue"),
        lambda text: text.replace("Deep Blue (Computer)", "IBM"),
        lambda text: text.replace("1997.??.??", "1997.05.??").replace('[Round "?"]', '[Round "1"]'),
    ],
    ids=["subset", "reordered", "name reordered", "both names respelt", "name replaced", "better tags"],
)
@pytest.mark.parametrize("in_one_run", [False, True])
def test_the_match_has_six_games_in_any_form(bench, match_pgn, edit, in_one_run):
    texts = [match_pgn, edit(match_pgn)]
    runs = [texts] if in_one_run else [[text] for text in texts]
    assert sum(bench.index(*sources).games for sources in runs) == 6
    assert sum(map(sum, bench.moves().values())) == 6


def test_a_concatenation_and_an_own_export_add_no_games(bench, match_pgn):
    assert bench.index(f"{match_pgn}\n{match_pgn}").games == 6
    bench.run("search", "--result", "1/2-1/2", "-o", export := bench.folder / "draws.pgn")
    result = bench.index(export)
    assert (result.games, result.completed, result.skipped) == (0, 0, {"duplicate": 3})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"Round": "1.1"}, {"Round": "1.3"}),
        ({"Round": "1"}, {"Round": "2"}),
        ({"UTCTime": "10:00:00"}, {"UTCTime": "10:20:00"}),
        ({}, {"Date": "2024.03.06"}),
        ({}, {"Black": "Venn, Piet"}),
        ({"Black": "Rival 1"}, {"Black": "Rival 2"}),
        ({}, {"White": "Venn, Orla", "Black": "Holm, Maria"}),
        ({}, {"result": "0-1"}),
        ({"Site": "https://lichess.org/aaaaaaaa"}, {"Site": "https://lichess.org/bbbbbbbb"}),
    ],
)
def test_equal_moves_are_two_games_if_the_tags_tell_them_apart(bench, first, second):
    assert [bench.index(create_game(**tags)).games for tags in (first, second)] == [1, 1]


def test_a_very_short_game_may_recur_in_one_file_and_is_matched_one_to_one_between_files(bench):
    assert [bench.index(create_game(SHORT, times=times)).games for times in (2, 1, 3)] == [2, 0, 1]


def test_a_game_with_and_without_its_id_is_one_game(bench):
    bench.index(create_game())
    assert bench.index(create_game(Site="https://lichess.org/abcdefgh")).completed == 1
    assert [(game["site"], game["id"]) for game in bench.table("games")] == [("lichess", "abcdefgh")]


@pytest.mark.parametrize("in_one_run", [False, True])
@pytest.mark.parametrize("typo", [RUY_LOPEZ.replace("Re1", "Re3"), RUY_LOPEZ.replace("O-O", "Rg1")])
def test_a_mended_move_completes_the_game(bench, typo, in_one_run):
    texts = [create_game(typo), create_game()]
    for sources in [texts] if in_one_run else [[text] for text in texts]:
        bench.index(*sources, max_ply=6)
    assert [(row["plies"], row["cut"]) for row in bench.table("whole_games")] == [(12, None)]
    assert bench.index(create_game(typo, Annotator="Coach")).completed == 0
    assert bench.json("dataset", "verify")["ok"]


def test_a_better_copy_gives_the_counts_of_indexing_it_alone(bench, new_bench):
    bench.index(games("1. d4") + create_game(WhiteElo=None, TimeControl=None, Date="2024.??.??"))
    assert bench.index(create_game()).completed == 1
    (reference := new_bench()).index(games("1. d4") + create_game())
    assert bench.rows() == reference.rows()
    assert bench.json("search", "--since", "2024-03")["games"] == 1


def test_a_corrected_name_replaces_the_stored_one_and_an_abbreviation_does_not(bench):
    for name in "Holm, Marya", "Holm, Maria", "Holm,M":
        bench.index(create_game(White=name))
    assert [game["white"] for game in bench.table("games")] == ["Holm, Maria"]
    assert bench.json("search", "--player", "Holm, Maria")["games"] == 1


@pytest.mark.parametrize("annotations", [False, True])
def test_an_analysed_copy_adds_its_evals_once(bench, annotations):
    tags = {"Site": "https://lichess.org/abcdefgh"}
    bench.index(games("1. e4 { [%clk 0:10:00] } e5 2. Nf3", **tags), annotations=annotations)
    for annotator in "first", "second":
        analysed = games("1. e4 { [%eval 0.3] } e5 { [%eval 0.2] } 2. Nf3", Annotator=annotator, **tags)
        bench.index(analysed, annotations=annotations)
    assert sorted(row["cp"] for row in bench.table("evals")) == [20, 30]
    expected = ([600, None, None], [30, 20, None]) if annotations else (None, None)
    assert [(row["clocks"], row["cp"]) for row in bench.table("whole_games")] == [expected]


def test_the_clock_unit_settles_the_speed_of_stored_games(bench):
    bench.index(source := bench.file(create_game(TimeControl="90+30")))
    assert [row["speed"] for row in bench.table("games")] == [None]
    for unit, speed in ("minutes", "classical"), ("seconds", "rapid"):
        assert bench.index(source, clock_unit=unit).completed == 1
        assert {row["speed"] for row in bench.table("positions")} == {speed}


def test_the_site_is_kept_and_annotations_keep_every_tag(bench, new_bench):
    text = create_game(Site="Hastings ENG", WhiteFideId=100, Opening='King\'s \\"pawn\\"') + games("1. d4")
    bench.index(source := bench.file(text))
    headers = Explorer(bench.root).game(0).headers
    assert (headers["Site"], "Opening" in headers) == ("Hastings ENG", False)
    assert bench.index(source, annotations=True).completed == 1
    expected = {"Site": "Hastings ENG", "WhiteFideId": "100", "Opening": 'King\'s "pawn"'}
    assert [row["tags"] and json.loads(row["tags"]) for row in bench.table("tags")] == [expected, None]

    bench.run("dataset", "export", export := bench.folder / "all.pgn")
    (other := new_bench()).index(export, annotations=True)
    assert json.loads(other.table("tags")[0]["tags"]) == expected
    bench.run("dataset", "export", (copy := new_bench()).root, "--max-ply", 4)
    assert (copy.table("tags"), copy.json("dataset", "verify")["ok"]) == (bench.table("tags"), True)


def test_games_from_a_server_need_no_table_of_tags(bench):
    bench.index(games("1. e4", Opening="King's Pawn"))
    assert (bench.table("tags"), bench.json("dataset", "info")["format"]) == ([], 2)
