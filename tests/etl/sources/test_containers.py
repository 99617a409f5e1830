"""Folders, archives, joined files and files of other kinds: no game is lost in silence."""

import bz2
import gzip
import io
import itertools
import lzma
import re
import tarfile
import zipfile

import pytest
import zstandard

from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.model.limits import MAX_ARCHIVE_DEPTH, MAX_INNER_ARCHIVE_BYTES
from etl.sources.inputs import discover
from tests.games import archive, games, pzstd, zipped

pytestmark = pytest.mark.heavy

FIRST, SECOND = games("1. e4 e5").encode(), games("1. d4 d5").encode()
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c\0\4" + bytes(40)
RTF = b"{\\rtf1\\ansi\n\\f0\\fs24 " + FIRST.replace(b"\n", b"\\\n") + b"}"
PACKINGS = {
    "plain": bytes,
    "marked": lambda data: b"\xef\xbb\xbf" + data,
    "utf-16": lambda data: b"\xff\xfe" + data.decode().encode("utf-16-le"),
    "utf-16-be": lambda data: b"\xfe\xff" + data.decode().encode("utf-16-be"),
    "zstd": zstandard.compress,
    "pzstd": lambda data: pzstd(data, 90),
    "gzip": lambda data: gzip.compress(data, mtime=0),
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zip": zipped,
}
FAMILIES = {"marked": "plain", "pzstd": "zstd"}


def tar(data):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as written:
        member = tarfile.TarInfo("games.pgn")
        member.size = len(data)
        written.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def first_moves(bench):
    return [row["moves"][:4] for row in bench.table("games")]


@pytest.mark.parametrize(("first", "second"), list(itertools.product(PACKINGS, repeat=2)))
def test_joined_files_give_all_their_games_or_are_refused_as_joined(bench, first, second):
    file = bench.file(PACKINGS[first](FIRST) + PACKINGS[second](SECOND), "both.pgn")
    if FAMILIES.get(first, first) == FAMILIES.get(second, second) != "zip":
        assert (bench.index(file).games, bench.warnings) == (2, [])
    else:
        with pytest.raises(InputError, match=r"both\.pgn .*joined"):
            bench.index(file)


@pytest.mark.parametrize("packing", ["zstd", "gzip", "bz2", "xz", "zip", "utf-16"])
def test_a_join_is_found_in_the_middle_of_a_file_that_workers_share_and_by_a_review(bench, packing):
    text = games("1. c4", times=50).encode()
    file = bench.file(text.rstrip() + PACKINGS[packing](SECOND) + text)
    with pytest.raises(InputError, match="joined"):
        bench.index(file, budget=Budget(1, 20_000, 1, 4000, 3000, 3000))
    assert "joined" in bench.run("review", file, "--no-engine", status=2).stderr


@pytest.mark.parametrize("packing", ["bz2", "xz", "zip", "gzip", "plain"])
def test_padding_is_no_join(bench, packing):
    assert (bench.index(PACKINGS[packing](FIRST) + bytes(512)).games, bench.warnings) == (1, [])


@pytest.mark.parametrize("pack", [bz2.compress, lzma.compress])
def test_a_stream_that_stops_short_after_a_whole_one_is_cut_off(bench, pack):
    assert bench.index(pack(FIRST) + pack(SECOND)[:30]).games == 1
    assert "is cut off" in bench.warnings[0]


def test_chinese_in_utf16_is_no_join(bench):
    bench.index(games("1. e4 {好棋，控制中心}", White="学生").encode("utf-16"))  # noqa: RUF001
    assert bench.table("games")[0]["white"] == "学生"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.7z", SEVEN_ZIP, "is a 7-Zip archive. Unpack it"),
        ("a.pgn", b"Rar!\x1a\x07\x01\0", "is a RAR archive"),
        ("a.tar", tar(FIRST), "is a tar archive"),
        ("a.tar.gz", gzip.compress(tar(FIRST)), "is a tar archive"),
        ("a.tar.zst", zstandard.compress(tar(FIRST)), "is a tar archive"),
        ("a.gz", gzip.compress(bz2.compress(FIRST)), "is compressed twice"),
        ("a.gz", gzip.compress(zipped(FIRST)), "is a .zip archive"),
        ("a.pgn", RTF, "is rich text (RTF)"),
        ("a.pgn", archive({"[Content_Types].xml": "", "word/document.xml": FIRST}), "is a document of Word"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + FIRST, "is a document of Word"),
        ("a.pgn", b"%PDF-1.7\n" + FIRST, "is a PDF"),
        ("a.pgn", b"\n<!DOCTYPE html>\n<pre>\n" + FIRST, "holds no games in PGN: it is a web page"),
        ("a.pgn", b"Scid.si\0\1\x90", "is part of a Scid database"),
        ("a.si5", bytes(56), "is part of a Scid database"),
        ("a.CBV", b"\x08\0\x0e\0", "is part of a ChessBase database"),
        ("a.pgn", FIRST.decode().encode("utf-32"), "cannot be read: it is in UTF-32"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_refused_by_name(bench, name, content, cause):
    file = bench.file(content, name)
    for command in ["index"], ["review", "--no-engine"]:
        assert f"{name} {cause}" in bench.run(*command, file, status=2).stderr


def nested(depth):
    return zipped(SECOND) if depth == 1 else archive({"inner.zip": nested(depth - 1)})


def test_archives_inside_an_archive_are_read_in_order_and_only_once(bench):
    file = bench.file(archive({"a.zip": zipped(FIRST), "b.zip": nested(MAX_ARCHIVE_DEPTH - 1)}), "all.zip")
    bench.index(file)
    assert first_moves(bench) == ["e2e4", "d2d4"]
    assert bench.index(file).already_read == ["all.zip/a.zip/games.pgn", "all.zip/b.zip/inner.zip/games.pgn"]


def test_archives_nested_too_deep_or_too_large_are_refused(bench):
    with pytest.raises(InputError, match="past the limit of 3 nested archives"):
        bench.index(nested(MAX_ARCHIVE_DEPTH + 1))
    padded = zipped(FIRST)[:-2] + b"\xff\xff" + bytes(0xFFFF)
    copies = {f"{number}.zip": padded for number in range(MAX_INNER_ARCHIVE_BYTES // len(padded) + 1)}
    with pytest.raises(InputError, match="past the limit of 64 MB"):
        bench.index(archive(copies))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_two_files_of_one_name_in_an_archive_both_count(bench):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as written:
        written.writestr("games.pgn", FIRST)
        written.writestr("games.pgn", SECOND)
    bench.index(buffer.getvalue())
    assert first_moves(bench) == ["e2e4", "d2d4"]


def test_pgn_in_an_archive_keeps_the_fingerprint_that_it_had_before_json_was_read(bench):
    file = bench.file(archive({"a.json": '{"pgn": "1. c4 1-0"}', "b.pgn": FIRST}))
    assert [item.fingerprint[-2:] for item in discover([file])] == ["/1", "/0"]


MIXED = {
    "empty.pgn": b"",
    "games.pgn": FIRST + SECOND,
    "junk.pgn": b"<html><body>404 Not Found</body></html>",
    "letter.pgn": b"Dear Sir,\n",
    "more.7z": SEVEN_ZIP,
    "more.rtf": RTF,
    "more.txt": FIRST,
    "photos.zip": archive({"a.jpg": "x"}),
    "settings.json": b'{"theme": "dark"}',
    "readme.txt": b"Our games",
    "rules.pdf": b"%PDF-1.7",
}


@pytest.mark.parametrize("command", [["index"], ["review", "--no-engine"]])
@pytest.mark.parametrize("is_archive", [False, True])
def test_files_without_games_among_others_are_named_in_a_warning(bench, command, is_archive):
    for name, content in MIXED.items():
        bench.file(content, f"in/{name}")
    source = bench.file(archive(MIXED), "in.zip") if is_archive else bench.folder / "in"
    result = bench.run(*command, source)
    warning = " ".join(result.stderr.split())
    assert "2 games" in result.stdout
    assert "Passed over 7 files" in warning
    assert [name for name in MIXED if name not in warning] == ["games.pgn", "photos.zip", "readme.txt", "rules.pdf"]


def test_a_folder_in_which_nothing_holds_games_is_an_error_that_says_why(bench):
    bench.file(SEVEN_ZIP, "in/a.7z")
    for number in range(12):
        bench.file("", f"in/b{number:02}.pgn")
    with pytest.raises(InputError, match=r"no file with games.*a\.7z is a 7-Zip.*b08\.pgn is empty. There are 3 more"):
        bench.index(bench.folder / "in")


def test_a_corrupt_file_in_a_folder_is_still_an_error(bench):
    bench.file(FIRST, "in/a.pgn")
    bench.file(b"\x1f\x8b corrupt data", "in/b.pgn.gz")
    with pytest.raises(InputError, match=r"b\.pgn\.gz cannot be decompressed"):
        bench.index(bench.folder / "in")


def test_json_or_parquet_that_cannot_be_read_does_not_stop_a_folder(bench):
    bench.file(FIRST, "in/a.pgn")
    bench.file('{"theme": "dark", // a comment\n}', "in/b.json")
    bench.file(b"PAR1", "in/c.parquet")
    assert bench.index(bench.folder / "in").games == 1
    assert re.search(r"b\.json, line 1, is not valid JSON.*c\.parquet cannot be read as Parquet", bench.warnings[0])


def test_workers_share_the_files_of_an_archive_and_see_it_change(bench):
    for move in "e4", "d4":
        inner = archive({f"{number}.pgn": games(f"1. {move}", times=20) for number in range(30)})
        file = bench.file(archive({"a.pgn": games("1. c4", times=50), "b.zip": inner}), "all.zip")
        assert bench.index(file, budget=Budget(2, 20_000, 1, 4000, 3000, 3000)).games == 650
    assert bench.moves() == {"e4": (600, 0, 0), "d4": (600, 0, 0), "c4": (100, 0, 0)}
