"""A dump in Parquet gives what its PGN gives."""

import gzip
import io
import re

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from etl.model.budget import Budget
from etl.model.errors import InputError
from etl.sources.inputs import discover
from tests.games import archive, games, random_games

pytestmark = pytest.mark.heavy

TEXT = "".join(random_games(seed=2, count=120, plies=30)) + games("1. e4 {[%eval 0.3] [%clk 0:01:00]} e5")
TEXT = TEXT.replace("[WhiteElo ", '[UTCTime "23:01:02"]\n[WhiteElo ')


def strings(text):
    """The games with a column of text for each tag."""
    parts = text.strip().split("\n\n")
    rows = [
        dict(re.findall(r'\[(\w+) "(.*)"\]', tags)) | {"movetext": moves}
        for tags, moves in zip(parts[::2], parts[1::2], strict=True)
    ]
    return pl.DataFrame(rows, infer_schema_length=None)


def typed(text):
    """The same with numbers, dates and times as such."""
    table = strings(text).with_columns(
        pl.col("^.*(Elo|RatingDiff)$").cast(pl.Int16, strict=False),
        pl.col("UTCDate").str.to_date("%Y.%m.%d"),
        pl.col("UTCTime").str.to_time("%H:%M:%S"),
    )
    return cast(table.to_arrow(), UTCTime=pa.time32("ms"))


def cast(table, **types):
    return pa.table({name: table[name].cast(types.get(name, table[name].type)) for name in table.column_names})


def written(table, **options):
    pq.write_table(pa.table(table), buffer := io.BytesIO(), **{"row_group_size": 10} | options)
    return buffer.getvalue()


def tables(bench):
    return bench.table("games"), bench.rows(), bench.table("evals")


@pytest.fixture(scope="module")
def expected(new_bench):
    bench = new_bench()
    bench.index(TEXT)
    return tables(bench)


FORMS = {
    "typed": lambda: written(typed(TEXT)),
    "strings": lambda: written(strings(TEXT)),
    "data frame": lambda: written(
        cast(
            typed(TEXT),
            WhiteElo=pa.float64(),
            UTCDate=pa.timestamp("ns"),
            UTCTime=pa.time64("us"),
            Result=pa.dictionary(pa.int32(), pa.string()),
        ).append_column("__index_level_0__", pa.array(range(121)))
    ),
    "lower case, reversed": lambda: written(strings(TEXT).rename(str.lower)[:, ::-1]),
    "no last result": lambda: written(strings(TEXT).with_columns(pl.col("movetext").str.replace(r"\S+$", ""))),
    "no dictionary": lambda: written(typed(TEXT), use_dictionary=False, compression="zstd", write_page_index=True),
    "gzip": lambda: gzip.compress(written(typed(TEXT))),
    "zip": lambda: archive({"month=01/train.parquet": written(typed(TEXT))}),
}


@pytest.mark.parametrize("form", FORMS)
def test_parquet_gives_the_tables_of_its_pgn(bench, expected, form):
    assert (bench.index(FORMS[form]()).skipped, bench.warnings) == ({}, [])
    assert tables(bench) == expected


def test_workers_share_the_row_groups(bench, expected):
    bench.index(written(typed(TEXT)), budget=Budget(2, 20_000, 1, 4000, 3000, 3000))
    assert bench.rows() == expected[1]
    assert len(list((bench.root / "games").rglob("*.parquet"))) == 13


def test_a_limit_takes_the_first_rows_and_the_pgn_then_adds_only_the_rest(bench):
    assert bench.index(written(typed(TEXT)), limit=25, budget=Budget(1, 20_000, 1, 4000, 3000, 3000)).games == 25
    assert bench.index(TEXT).skipped == {"duplicate": 25}


def test_parquet_is_reviewed_as_its_pgn_is_also_from_a_pipe(bench):
    from_pgn = bench.json("review", bench.file(TEXT), "--no-engine")["games"]
    assert bench.json("review", "-", "--no-engine", stdin=written(typed(TEXT)))["games"] == from_pgn


def test_values_stay_text(bench):
    names = ['A"]\n[BlackTitle "BOT', "A\\", 'A\\"][Result "0-1', "Élève", None]
    moves = ["1. e4 1-0"] * 4 + ['1. e4 {See\n\n[Event "x"]\n\n1. d4} 1-0']
    assert bench.index(written({"White": names, "Result": ["1-0"] * 5, "movetext": moves})).skipped == {}
    assert [(row["white"], row["result"]) for row in bench.table("games")] == [
        (name and name.replace("\n", " "), "1-0") for name in names
    ]


def test_rows_without_moves_and_bots_are_skipped(bench):
    table = {"Event": ["a"] * 3, "WhiteTitle": [None, None, "BOT"], "movetext": [None, "", "1. e4 1-0"]}
    assert bench.index(written(table)).skipped == {"no_moves": 2, "bot": 1}


@pytest.mark.parametrize("table", ["games", "positions", "evals"])
def test_a_table_of_a_dataset_is_refused_as_such(bench, table):
    bench.index(TEXT)
    with pytest.raises(InputError, match=f"table of {table} of a Tabiya dataset"):
        bench.index(next((bench.root / table).rglob("*.parquet")))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda _: written({"PuzzleId": ["a"], "FEN": ["b"]}), "without the text column `movetext`.*PuzzleId, FEN"),
        (lambda _: written({"movetext": [["e4"]]}), "without the text column `movetext`"),
        (lambda _: written(typed(TEXT)[:0]), "holds no games"),
        (lambda data: data[:-100], "may be cut off"),
        (lambda data: gzip.compress(data)[:-100], "is cut off"),
        (lambda data: data[:4] + bytes(400) + data[404:], "corrupt"),
        (lambda data: data + data, "several Parquet files that were joined"),
        (lambda data: data + TEXT.encode(), "joined to another file"),
    ],
)
def test_other_parquet_is_refused_with_the_cause(bench, change, cause):
    with pytest.raises(InputError, match=f"my.parquet.*{cause}"):
        bench.index(bench.file(change(written(typed(TEXT))), "my.parquet"))


@pytest.mark.parametrize(
    ("limit", "pack", "cause"),
    [
        ("MAX_SOURCE_ROW_GROUP_BYTES", bytes, "row group past"),
        ("MAX_PARQUET_COPY_BYTES", gzip.compress, "a stream"),
    ],
)
def test_parquet_past_a_limit_is_refused(bench, monkeypatch, limit, pack, cause):
    monkeypatch.setattr(f"etl.sources.lichess_parquet.{limit}", 500)
    with pytest.raises(InputError, match=cause):
        bench.index(pack(written(typed(TEXT))))


def test_a_long_value_that_many_rows_share_is_not_copied_for_them_all(bench):
    moves = pa.DictionaryArray.from_arrays(pa.array([0] + [1] * 9999), ["1. e4 1-0", "x" * (8 << 20)])
    [source] = discover([bench.file(written({"movetext": moves}, row_group_size=10_000, store_schema=False))])
    before, blocks = pa.total_allocated_bytes(), source.text()
    assert next(blocks).startswith(b"\n1. e4 1-0")
    assert pa.total_allocated_bytes() - before < 200 << 20


@pytest.mark.slow
def test_january_2013_in_parquet_gives_the_tables_of_its_pgn(bench, january, january_dump):
    [source] = discover([january_dump])
    bench.index(written(typed(b"".join(source.text()).decode()), row_group_size=1000))
    for table in "games", "positions", "evals":
        found, wanted = (pl.read_parquet(each.root / table / "**/*.parquet") for each in (bench, january))
        assert found.equals(wanted)
