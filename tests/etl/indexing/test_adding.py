"""A dataset that grows: duplicates, settings and compaction."""

import gzip
import json

import pytest

from etl.indexing import counting
from etl.indexing.compact import compact
from etl.model import manifest
from etl.model.errors import InputError
from etl.model.filter import Filter
from etl.sources.inputs import SAMPLE
from tests import oracle
from tests.games import games, random_games

pytestmark = pytest.mark.heavy

NAMELESS = "".join(random_games(seed=2, count=60, plies=12, ids=False)) + games("1. e4", Site="?", times=3)


def test_later_sources_add_up(bench):
    bench.index(games("1. e4", times=2))
    assert bench.index(games("1. e4", "0-1")).games == 1
    assert bench.moves() == {"e4": (2, 0, 1)}


def test_the_same_file_is_skipped_under_any_name(bench):
    text = games("1. e4", Site="?")
    assert bench.index(text, text).games == 1
    before = bench.snapshot()
    result = bench.index(bench.file(text, "copy.pgn"))
    assert (result.games, result.already_read, bench.snapshot()) == (0, ["copy.pgn"], before)


def test_an_id_counts_once_within_a_file_across_files_and_across_runs(bench):
    one, two, three = games("1. e4"), games("1. d4"), games("1. c4", Site="x", Link="https://www.chess.com/game/live/7")
    assert bench.index(one + one + three, three + one).skipped == {"duplicate": 3}
    assert bench.index(three + two + one).skipped == {"duplicate": 2}
    assert bench.moves() == {"e4": (1, 0, 0), "d4": (1, 0, 0), "c4": (1, 0, 0)}


def test_equal_numbers_on_other_sites_are_other_games(bench):
    sites = "lichess.org/12345678", "chess.com/game/live/12345678", "chess.com/game/daily/12345678"
    assert bench.index("".join(games("1. e4", Site=site) for site in sites)).games == 3


def test_equal_games_without_ids_all_count(bench):
    bench.index(games("1. e4", Site="?", times=3))
    bench.index(games("1. e4", Site="?", times=2))
    assert bench.moves() == {"e4": (5, 0, 0)}


@pytest.mark.parametrize(
    ("first", "options"),
    [
        (NAMELESS, {"limit": 61}),
        (NAMELESS, {"keep": Filter(speeds="blitz,rapid")}),
        (NAMELESS[:9000], {}),
        (gzip.compress(NAMELESS.encode()), {}),
    ],
    ids=["limited", "filtered", "cut off", "recompressed"],
)
def test_a_file_without_ids_that_is_read_again_adds_only_the_rest(bench, first, options):
    assert bench.index(first, **options).games + bench.index(NAMELESS).games == 63
    assert sum(map(sum, bench.moves().values())) == 63


def club(*numbers, **tags):
    """Games without ids, each of its own player."""
    return "".join(games("1. e4 e5", Site="Town hall", White=f"Member {number}", **tags) for number in numbers)


@pytest.mark.parametrize(
    ("readings", "total"),
    [
        ([club(1), club(1, 2), club(1, 2, 3)], 3),
        ([club(1, 2, 3), club(1, 2)], 3),
        ([club(1, 3), club(1, 2, 3)], 3),
        ([club(2, 1), club(3, 2, 1), club(4, 3, 2, 1)], 4),
        ([club(1, 1, 2), club(1, 1, 2, 2)], 4),
        ([club(1, 2, 3), club(1, 2, 3).replace("\n", "\r\n")], 3),
        (
            [club(*range(99)), "\ufeffOur games\r\n\r\n" + club(*range(100), Annotator="Coach").replace("\n", "\r\n")],
            100,
        ),
        ([club(1, 2, 3), club(4, 2, 5)], 6),
    ],
    ids=["grown", "shrunk", "filled in", "grown at the top", "twins", "CRLF", "large and saved anew", "unrelated"],
)
@pytest.mark.parametrize("in_one_run", [False, True])
def test_a_file_without_ids_is_known_again_by_its_games(bench, readings, total, in_one_run):
    runs = [readings] if in_one_run else [[text] for text in readings]
    assert sum(bench.index(*texts).games for texts in runs) == total
    assert bench.moves() == {"e4": (total, 0, 0)}


def test_a_small_file_is_known_again_under_another_filter_after_it_has_grown(bench):
    grown = club(1) + club(2, TimeControl="180") + club(3, TimeControl="180")
    bench.index(club(1))
    bench.index(grown, keep=Filter(speeds="rapid"))
    bench.index(grown, keep=Filter(speeds="blitz"))
    assert bench.index(grown).games == 0
    assert bench.moves() == {"e4": (3, 0, 0)}


def test_a_broadcasts_game_counts_once_in_whatever_file_it_comes(bench):
    def board(number, result="1-0"):
        url = f"https://lichess.org/broadcast/open/round-1/Round001/Board00{number}"
        return games("1. e4", result, Site="Town hall", GameURL=url)

    bench.index(board(1) + board(2, "*"))
    assert bench.index(board(3) + board(2, "0-1") + board(1) + board(4)).skipped == {"duplicate": 1}
    assert [(game["site"], game["id"][-1]) for game in bench.table("games")] == [("broadcast", n) for n in "1324"]


def test_a_broadcast_that_was_stored_without_ids_gives_only_its_new_games(bench):
    def relayed(*numbers):
        return "".join(club(n, GameURL=f"https://lichess.org/broadcast/a/b/Round001/Board00{n}") for n in numbers)

    bench.index(club(1, 2))
    assert [bench.index(text).skipped for text in (relayed(1, 2, 3), relayed(1, 2, 3, 4))] == [
        {"duplicate": 2},
        {"duplicate": 3},
    ]
    assert bench.moves() == {"e4": (4, 0, 0)}


def test_only_the_stored_games_of_the_same_months_are_read(bench):
    bench.index(games("1. e4", UTCDate="2024.01.01"))
    next((bench.root / "games").rglob("*.parquet")).write_bytes(b"unreadable")
    assert bench.index(games("1. d4", UTCDate="2024.02.01")).games == 1


def test_compacting_gives_what_one_build_would(bench):
    texts = random_games(seed=3, count=90, plies=10)
    for start in 0, 30, 60:
        bench.index("".join(texts[start : start + 30]), min_games=2)
    ids = [game["id"] for game in bench.table("games")]
    after = compact(bench.root)
    assert bench.rows() == oracle.count("".join(texts), min_games=2)
    assert [game["id"] for game in bench.table("games")] == ids
    assert set(bench.root.rglob("*.parquet")) == {bench.root / file.path for file in after.files}
    assert len(after.games) == len(after.positions) == 1


def test_min_games_follows_the_builds_size_until_it_is_given(bench, monkeypatch):
    monkeypatch.setattr(counting, "LARGE_BUILD", 3)
    assert bench.index(games("1. e4 e5", times=2)).min_games == 1
    assert bench.index(games("1. d4", times=3)).min_games == 2
    assert bench.index(games("1. c4"), min_games=5).min_games == 5
    assert bench.index(games("1. b3")).min_games == 5


def test_compacting_says_first_that_it_drops_rare_positions(bench):
    bench.index(games("1. e4 e5") + games("1. d4 d5"))
    compact(bench.root, min_games=2, progress=bench.warnings)
    assert "drops the positions that fewer than 2 games reached" in bench.warnings[0]
    assert bench.moves("e4") == {}
    compact(bench.root, min_games=1)
    assert bench.moves("e4") == {"e5": (1, 0, 0)}


def test_max_ply_is_the_datasets(bench):
    bench.index(games("1. e4 e5 2. Nf3"), max_ply=2)
    bench.index(games("1. d4 d5 2. c4"))
    assert bench.table("games")[1]["moves"] == "d2d4 d7d5"
    with pytest.raises(InputError, match="counts 2 plies"):
        bench.index(games("1. c4"), max_ply=3)


def test_real_games_replace_the_sample_and_never_mix_with_synthetic_ones(bench):
    assert bench.index(SAMPLE, limit=100).synthetic
    bench.index(games("1. e4"))
    assert (bench.moves(), manifest.load(bench.root).synthetic) == ({"e4": (1, 0, 0)}, False)
    assert "take the place of the synthetic sample" in bench.warnings[0]
    with pytest.raises(InputError, match="never counted together"):
        bench.index(SAMPLE, limit=100)


def test_a_dataset_can_be_moved(bench):
    bench.index(games("1. e4"))
    assert not any(str(bench.folder).encode() in content for content in bench.snapshot().values())
    bench.root = bench.root.rename(bench.folder / "moved")
    assert bench.moves() == {"e4": (1, 0, 0)}


def test_a_folder_of_other_files_is_not_made_a_dataset(bench):
    bench.file("Mine.", "dataset/README.md")
    with pytest.raises(InputError, match="holds other files"):
        bench.index(games("1. e4"))
    assert [path.name for path in bench.root.iterdir()] == ["README.md"]


def test_a_newer_format_is_refused_by_name(bench):
    bench.index(games("1. e4"))
    (bench.root / "manifest.json").write_text(json.dumps({"format": 99, "games": "of another shape"}))
    for command in ["explore"], ["dataset", "info"], ["index", bench.file(games("1. d4"))]:
        assert "format 99" in bench.run(*command, status=2).stderr
