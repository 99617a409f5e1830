"""Files, folders, pipes and compression: the rows depend on the games alone."""

import bz2
import gzip
import itertools
import lzma
import os
import threading

import pytest
import zstandard
from hypothesis import example, given, settings
from hypothesis import strategies as st

from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.sources.inputs import discover
from etl.sources.split import cut
from tests import oracle
from tests.games import games, pzstd, random_games, zipped

pytestmark = pytest.mark.heavy

PACKINGS = {
    "plain": bytes,
    "zstd": lambda data: zstandard.ZstdCompressor(write_checksum=True).compress(data),
    "pzstd": lambda data: pzstd(data, 1500),
    "pzstd frames smaller than a game": lambda data: pzstd(data, 90),
    "gzip": gzip.compress,
    "gzip members": lambda data: gzip.compress(data[:777]) + gzip.compress(data[777:]),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
    "utf-16": lambda data: data.decode().encode("utf-16"),
}
GOOD = random_games(seed=1, count=120, plies=30)
BAD = [games("1. e4 { open"), games("1. e5"), GOOD[3]]
TEXTS = GOOD[:50] + BAD + GOOD[50:]
SMALL = Budget(1, spill_bytes=20_000, sketch_bytes=1, merge_bytes=4000, min_piece_bytes=3000, max_piece_bytes=3000)


@pytest.fixture(scope="module")
def expected():
    return {min_games: oracle.count("".join(GOOD), min_games=min_games) for min_games in (1, 2)}


@settings(max_examples=15)
@given(
    cuts=st.sets(st.integers(1, len(TEXTS) - 1), max_size=3),
    packings=st.lists(st.sampled_from(list(PACKINGS)), min_size=4, max_size=4),
    workers=st.sampled_from([1, 1, 2, 3]),
    memory=st.integers(1, 10**6),
    piece_bytes=st.integers(500, 30_000),
    min_games=st.sampled_from([1, 2]),
)
@example(cuts=set(), packings=["pzstd"] * 4, workers=3, memory=1, piece_bytes=2000, min_games=2)
def test_no_row_depends_on_workers_memory_splitting_or_compression(
    new_bench, expected, cuts, packings, workers, memory, piece_bytes, min_games
):
    bench, edges = new_bench(), [0, *sorted(cuts), len(TEXTS)]
    parts = ["".join(TEXTS[start:end]).encode() for start, end in itertools.pairwise(edges)]
    files = [PACKINGS[packing](part) for packing, part in zip(packings, parts, strict=False)]
    budget = Budget(workers, memory, memory // 100, max(memory // 10, 2000), piece_bytes, piece_bytes)
    result = bench.index(*files, budget=budget, min_games=min_games)
    assert bench.rows() == expected[min_games]
    assert (result.skipped, bench.warnings) == ({"unclosed_comment": 1, "illegal_move": 1, "duplicate": 1}, [])


@pytest.mark.parametrize("packing", PACKINGS)
def test_one_file_is_cut_into_many_pieces(bench, expected, packing):
    bench.index(PACKINGS[packing]("".join(GOOD).encode()), budget=SMALL)
    assert bench.rows() == expected[1]
    assert len(list((bench.root / "games").rglob("*.parquet"))) > 1 or "smaller" in packing


@pytest.mark.parametrize("packing", ["plain", "pzstd", "gzip", "bz2"])
def test_standard_input(bench, expected, packing):
    assert bench.json("index", "-", stdin=PACKINGS[packing]("".join(GOOD).encode()))["games"] == len(GOOD)
    assert bench.rows() == expected[1]


def test_a_named_pipe(bench, expected):
    os.mkfifo(pipe := bench.folder / "pipe")
    threading.Thread(target=pipe.write_text, args=("".join(GOOD),)).start()
    bench.index(pipe, budget=SMALL)
    assert bench.rows() == expected[1]


def test_a_folder_gives_its_pgn_files_at_any_depth_in_order(bench):
    bench.file(gzip.compress(games("1. d4").encode()), "in/b/2.PGN.gz")
    bench.file(
        zipped(games("1. c4"), **{"more.pgn": games("1. b3"), "__MACOSX/._more.pgn": "x", "a.txt": "x"}), "in/c.zip"
    )
    bench.file(games("1. e4"), "in/a.pgn")
    bench.file("not games", "in/notes.txt")
    bench.file("not games", "in/._a.pgn")
    bench.index(bench.folder / "in")
    assert [game["moves"] for game in bench.table("games")] == ["e2e4", "d2d4", "c2c4", "b2b3"]


@pytest.mark.parametrize("packing", ["plain", "pzstd", "gzip"])
@pytest.mark.parametrize("limit", [1, 50, 51, 119, 500])
def test_a_limit_takes_exactly_the_first_games(bench, packing, limit):
    text = "".join(GOOD[:50] + BAD[:2] + GOOD[50:])
    result = bench.index(PACKINGS[packing](text.encode()), limit=limit, budget=SMALL)
    assert [game["id"] in GOOD[row] for row, game in enumerate(bench.table("games"))] == [True] * min(limit, len(GOOD))
    assert result.skipped.total() == (2 if limit > 50 else 0)


def test_a_limit_spans_files_and_leaves_later_ones_unread(bench):
    assert bench.index(games("1. e4", times=2), games("1. d4", times=2), b"\x1f\x8b corrupt", limit=3).games == 3


@pytest.mark.parametrize("packing", ["plain", "pzstd", "pzstd frames smaller than a game", "gzip"])
@pytest.mark.parametrize("share", [0.31, 0.62, 0.93])
def test_a_cut_off_file_gives_its_whole_games_and_the_full_one_gives_the_rest(bench, expected, packing, share):
    data = PACKINGS[packing]("".join(GOOD).encode())
    first = bench.index(data[: int(share * len(data))], budget=SMALL)
    assert abs(first.games / len(GOOD) - share) < 0.12
    assert bench.rows() == oracle.count("".join(GOOD[: first.games]))
    assert "is cut off" in bench.warnings[0]
    second = bench.index(data, budget=SMALL)
    assert (second.games, second.skipped) == (len(GOOD) - first.games, {"duplicate": first.games})
    bench.run("dataset", "compact")
    assert bench.rows() == expected[1]


def test_a_pzstd_file_cut_anywhere_around_a_frames_header(new_bench):
    data = "".join(GOOD[:30]).encode()
    whole, start = pzstd(data, 1500), len(pzstd(data[:4500], 1500))
    count = sum(end <= 4502 for end in itertools.accumulate(map(len, GOOD)))
    for end in range(start - 4, start + 24):
        bench = new_bench()
        assert (bench.index(whole[:end], budget=SMALL).games, len(bench.warnings)) == (count, 1)


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


@pytest.mark.parametrize("budget", [None, SMALL])
@pytest.mark.parametrize("packing", ["zstd", "pzstd", "gzip", "bz2", "xz", "zip"])
def test_corrupt_data_is_an_error_that_changes_nothing(bench, packing, budget):
    bench.index(games("1. e4"))
    before, data = bench.snapshot(), PACKINGS[packing]("".join(GOOD).encode())
    with pytest.raises(InputError, match=r"bad\.dat.* cannot be decompressed"):
        bench.index(games("1. d4"), bench.file(flipped(data, len(data) // 2), "bad.dat"), budget=budget)
    assert bench.snapshot() == before


def test_no_flipped_byte_of_a_pzstd_file_loses_games_unnoticed(new_bench):
    data = pzstd("".join(GOOD[:20]).encode(), 1500)
    second_frame = len(pzstd("".join(GOOD[:20]).encode()[:1500], 1500))
    for at in range(second_frame - 6, second_frame + 26):
        bench = new_bench()
        try:
            assert bench.index(flipped(data, at), budget=SMALL).games == 20 or bench.warnings
        except InputError:
            assert not bench.root.exists()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\n\n",
        b"Dear Sir,\n1. Thank you.\n",
        b"<html>404</html>",
        bytes(range(256)) * 99,
        gzip.compress(b"", mtime=0),
    ],
)
def test_a_file_without_games_is_an_error_that_leaves_no_dataset(bench, content):
    with pytest.raises(InputError, match=r"empty\.pgn holds no games"):
        bench.index(games("1. e4"), bench.file(content, "empty.pgn"))
    assert not bench.root.exists()


def test_a_missing_file_and_an_empty_folder_are_named(bench):
    with pytest.raises(InputError, match=r"nowhere\.pgn: No such file"):
        bench.index(bench.folder / "nowhere.pgn")
    with pytest.raises(InputError, match="holds no file"):
        bench.index(bench.folder)


def test_a_zstd_window_past_the_limit_is_refused(bench):
    frame = zstandard.FRAME_HEADER + bytes([0, (30 - 10) << 3]) + b"\x01\0\0"
    with pytest.raises(InputError, match="window is past the limit of 128 MB"):
        bench.index(frame)


def test_an_endless_stream_that_is_no_pgn_is_refused(bench):
    frame = zstandard.compress(bytes(8 << 20))
    with pytest.raises(InputError, match="limit of 16 MB"):
        bench.index(frame * 10_000, budget=SMALL)


@pytest.mark.parametrize(("frames", "workers", "pieces"), [(2.7, 2, 4), (2.7, 3, 6), (4.1, 2, 5), (2.7, 1, 3)])
def test_only_the_last_of_a_few_frames_are_shared_and_the_pieces_are_the_text(tmp_path, frames, workers, pieces):
    frame_bytes = 1 << 20
    text = b"".join(b'[Note "%d"]\n' % hash((number, 1)) + game.encode() for number, game in enumerate(GOOD * 200))
    text = text[: int(frames * frame_bytes)]
    (path := tmp_path / "games.pgn.zst").write_bytes(pzstd(text, frame_bytes))
    budget = Budget(workers, 1, 1, min_piece_bytes=20_000)
    texts = [b"".join(piece.text()) for piece in cut(discover([path]), 1000, budget, tmp_path)]
    assert (b"".join(texts) == text, sum(map(bool, texts))) == (True, pieces)
