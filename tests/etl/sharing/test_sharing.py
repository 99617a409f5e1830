"""Export, pull and merge, and a stranger's datasets."""

import io
import json
import re
import shutil
import tarfile
import zipfile

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard
from msgspec.structs import asdict

from etl.dataset.verify import fault_of
from etl.files import parquet
from etl.model.filter import Filter
from etl.model.schema import POSITIONS, Table
from etl.sources.inputs import SAMPLE
from tests.games import games, random_games

pytestmark = pytest.mark.heavy

TEXTS = [*random_games(3, 150, plies=24), games("1. e4 { [%eval 0.3] } e5", White="Wilhelmina")]
ALL = "".join(TEXTS)


@pytest.fixture(scope="module")
def original(new_bench):
    bench = new_bench()
    bench.index(bench.file(ALL, "wilhelmina.pgn"))
    return bench


def answers(bench, *options):
    return [bench.json("explore", "--moves", moves, *options) for moves in ("", "Nh3", "e4", "Nf3 Nh6")]


def evals(bench):
    return sorted((row["key"], row["cp"]) for row in bench.table("evals"))


@pytest.mark.parametrize("name", ["out", "out.zip", "out.tar", "OUT.TAR.GZ"])
@pytest.mark.parametrize("by_web", [False, True])
def test_export_pull_and_explore_give_the_original_answers(original, bench, site, name, by_web):
    original.run("dataset", "export", site.folder / name)
    site.faults = [None, ("drop", 100), 503]
    bench.run("dataset", "pull", f"{site.url}/{name}" if by_web else site.folder / name)
    assert answers(bench) == answers(original)
    assert sorted(bench.snapshot().values()) == sorted(original.snapshot().values())
    assert {path.name for path in site.folder.iterdir()} == {name}
    assert bench.json("index", bench.file(ALL))["games"] == 0


@pytest.mark.parametrize(
    "options",
    [
        {"keep": Filter(speeds="bullet,rapid", ratings="1400-2000")},
        {"keep": Filter(since="2024-01", until="2024-01"), "min_games": 2},
        {"max_ply": 3},
    ],
)
def test_a_slice_is_what_indexing_with_those_options_gives(original, bench, new_bench, options):
    flags = [word for name, value in options.items() for word in f"--{name.replace('_', '-')} {value}".split()]
    original.run("dataset", "export", bench.root, *(word for word in flags if word != "--keep"))
    (reference := new_bench()).index(ALL, **options)
    assert (bench.rows(), bench.table("games")) == (reference.rows(), reference.table("games"))
    assert bench.json("dataset", "info")["sources"][0]["games"] == len(reference.table("games"))
    assert bench.json("dataset", "verify")["ok"]


@pytest.fixture
def checked(monkeypatch):
    """The path of each file that is copied and checked, as often as it is."""
    paths = []

    def noting(path, file, manifest):
        paths.append(file.path)
        return fault_of(path, file, manifest)

    monkeypatch.setattr("etl.sharing.other_dataset.fault_of", noting)
    return paths


def test_a_slice_reads_local_games_in_place_and_copies_those_at_a_url(original, bench, site, checked):
    original.run("dataset", "export", site.folder)
    copied = {"evals", "games", "whole_games", "players"}
    for name, dataset, tables in ("a", original.root, {"evals"}), ("b", site.url, copied):
        checked.clear()
        bench.run("dataset", "export", bench.folder / name, "--speeds", "rapid", "--dataset", dataset)
        assert {path.partition("/")[0] for path in checked} == tables
    assert (bench.folder / "a/manifest.json").read_text() == (bench.folder / "b/manifest.json").read_text()


@pytest.mark.parametrize(
    ("table", "options", "status"),
    [("games", "", 2), ("positions", "", 2), ("evals", "--max-ply 3", 2), ("games", "--max-ply 3", 1)],
)
def test_no_export_is_made_of_a_damaged_or_missing_file(original, bench, table, options, status):
    shutil.copytree(original.root, bench.root)
    [path] = (bench.root / table).rglob("*.parquet")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    for _ in "damaged", "missing":
        refusal = bench.run("dataset", "export", bench.folder / "out", *options.split(), status=status).stderr
        assert str(path.relative_to(bench.root)) in refusal
        assert [path.name for path in bench.folder.iterdir()] == ["dataset"]
        path.unlink(missing_ok=True)


def test_without_games_no_player_is_named(original, bench):
    original.run("dataset", "export", bench.root, "--no-games", "--no-evals")
    assert {path.name for path in bench.root.iterdir()} == {"positions", "manifest.json", "README.md"}
    assert not any(b"wilhelmina" in data.lower() for data in bench.snapshot().values())
    assert bench.json("dataset", "info")["games"] == len(TEXTS)
    for command in ("index", bench.file(ALL)), ("dataset", "compact"), ("dataset", "export", "x.zip", "--max-ply", 2):
        assert "without its games" in bench.run(*command, status=2).stderr


def test_reviews_go_only_when_asked_for(bench):
    bench.index(ALL)
    bench.run("review", bench.file(TEXTS[-1]), "--no-engine")
    assert bench.json("dataset", "export", bench.folder / "a")["reviews"] == 0
    assert not (bench.folder / "a" / "reviews").exists()
    assert bench.json("dataset", "export", bench.folder / "b", "--reviews")["reviews"] == 1


def test_the_card_of_lichess_s_dumps_alone_says_cc0(bench):
    bench.index(bench.file(ALL, "lichess_db_standard_rated_2024-01.pgn"))
    assert DatasetCard.load(bench.root / "README.md").data.license == "cc0-1.0"


def test_the_card_is_hugging_faces_and_its_examples_run(original, bench, monkeypatch, capsys):
    original.run("dataset", "export", bench.root)
    monkeypatch.chdir(bench.root)
    card = DatasetCard.load(bench.root / "README.md")
    assert (card.data.license, card.data.size_categories) == ("unknown", ["1K<n<10K"])
    listed = {
        config["config_name"]: len(list(bench.root.glob(config["data_files"]))) for config in card.data["configs"]
    }
    assert listed == {"positions": 1, "games": 1, "whole_games": 1, "players": 1, "evals": 1}
    sql, python = re.findall(r"```\w+\n(.*?)```", card.text, re.DOTALL)
    assert sorted(row[1:] for row in duckdb.sql(sql).fetchall()) == sorted(original.moves().values())
    exec(python, {})
    assert "g1f3" in capsys.readouterr().out


def test_an_export_overwrites_nothing(original, bench):
    for taken in bench.file("mine", "a.zip"), bench.file("mine", "b/notes.txt").parent, original.root:
        assert "exists already" in original.run("dataset", "export", taken, status=2).stderr
    assert "No game" in original.run("dataset", "export", bench.root, "--since", "2030", status=2).stderr
    assert {path.name for path in bench.folder.iterdir()} == {"a.zip", "b"}


def test_a_pull_resumes(original, bench, site, monkeypatch):
    monkeypatch.setattr("etl.sharing.other_dataset.BLOCK_BYTES", 1000)
    original.run("dataset", "export", site.folder)
    site.faulty, site.faults = "positions", [("drop", 5000)] + [("drop", 0)] * 5
    bench.run("dataset", "pull", site.url, status=1)
    assert not (bench.root / "manifest.json").exists()
    bench.run("dataset", "pull", site.url)
    assert site.sent(".parquet") == original.json("dataset", "info")["bytes"]
    assert answers(bench) == answers(original)


def test_a_pull_replaces_the_sample_but_no_ones_games(original, bench, new_bench):
    bench.index(SAMPLE, limit=10)
    bench.run("dataset", "pull", original.root)
    bench.run("dataset", "pull", original.root)
    assert answers(bench) == answers(original)
    (other := new_bench()).index(games("1. d4"))
    assert "dataset merge" in other.run("dataset", "pull", original.root, status=2).stderr


def test_the_sample_goes_only_once_every_file_is_checked_and_none_is_checked_twice(original, bench, checked):
    bench.index(SAMPLE, limit=10)
    before = bench.snapshot()
    shutil.rmtree(shutil.copytree(original.root, bench.folder / "broken") / "evals")
    assert "is missing" in bench.run("dataset", "pull", bench.folder / "broken", status=2).stderr
    assert bench.snapshot() == before
    checked.clear()
    bench.run("dataset", "pull", original.root)
    assert sorted(checked) == sorted(str(path.relative_to(bench.root)) for path in bench.root.rglob("*.parquet"))


def test_a_merge_that_adds_no_game_leaves_the_manifest_as_it_was(bench, new_bench):
    bench.index(ALL)
    (other := new_bench()).index("".join(TEXTS[:20]))
    before = bench.snapshot()
    assert bench.json("dataset", "merge", other.root) == {"games": 0, "duplicates": 20, "evals": 0, "reviews": 0}
    assert bench.snapshot() == before


@pytest.mark.parametrize("min_games", [1, 2])
def test_merging_two_halves_equals_one_build(bench, new_bench, min_games):
    other, whole = new_bench(), new_bench()
    for each, texts in (bench, TEXTS[:90]), (other, TEXTS[60:]), (whole, TEXTS):
        each.index("".join(texts), min_games=min_games)
    before = other.snapshot()
    merged = bench.json("dataset", "merge", other.root)
    assert (merged["games"], merged["duplicates"]) == (len(TEXTS) - 90, 30)
    assert (bench.rows(), bench.table("games"), evals(bench)) == (whole.rows(), whole.table("games"), evals(whole))
    sources = json.loads((bench.root / "manifest.json").read_text())["sources"]
    assert [(source["first_row"], source["games"]) for source in sources] == [(0, 90), (90, len(TEXTS) - 90)]
    after = bench.snapshot()
    assert bench.json("dataset", "merge", other.root)["games"] == 0
    assert (bench.snapshot(), other.snapshot()) == (after, before)
    assert bench.json("dataset", "verify")["ok"]


@pytest.mark.parametrize("min_games", [1, 2])
def test_other_games_with_the_same_positions_are_other_games(bench, new_bench, min_games):
    for each in bench, (other := new_bench()):
        each.index(games("1. e4"), min_games=min_games)
    bench.run("dataset", "merge", other.root)
    assert bench.moves() == {"e4": (2, 0, 0)}


def test_two_peoples_evals_become_one_table(original, bench, new_bench, scripted):
    other = new_bench()
    for each, moves, cp in (bench, "Nf3", 11), (other, "Nh3", -22):
        original.run("dataset", "export", each.root, "--no-games")
        each.run("evals", "fill", "--positions", 1, "--moves", moves, "--engine", scripted({moves: cp}))
    assert bench.json("dataset", "merge", other.root)["games"] == 0
    assert [bench.json("evals", "show", "--moves", moves)["eval"] for moves in ("Nf3", "Nh3")] == [0.11, -0.22]


def test_evals_alone_leave_room_for_later_builds(original, bench):
    assert bench.json("dataset", "merge", original.root, "--evals-only")["games"] == 0
    bench.index(games("1. d4 { [%eval 0.2] } d5"))
    assert [bench.json("evals", "show", "--moves", moves)["eval"] for moves in ("e4", "d4")] == [0.3, 0.2]
    assert bench.json("dataset", "verify")["ok"]


def test_games_without_ids_merge_only_where_it_is_sure_which_are_new(bench, new_bench):
    first, second, third = (games(f"1. {move}", Site="?", Event=move) for move in ("e4", "d4", "c4"))
    start = games("1. a3", Site="?", times=40)
    bench.index(start + first)
    for text, status in (start + first + second, 0), (third, 0), (games("1. h3", Site="?") + first, 2):
        (other := new_bench()).index(text)
        result = bench.run("dataset", "merge", other.root, status=status)
    assert "might be counted twice" in result.stderr
    assert bench.moves() == {"a3": (40, 0, 0), "e4": (1, 0, 0), "d4": (1, 0, 0), "c4": (1, 0, 0)}


def test_without_games_only_other_months_merge(original, bench):
    def export(name, *options):
        original.run("dataset", "export", bench.folder / name, "--no-games", *options)
        return bench.folder / name

    export("dataset", "--until", "2023-12")
    bench.run("dataset", "merge", export("later", "--since", "2024-01"))
    counts = [bench.json("explore")[side] for side in ("white", "draws", "black")]
    assert counts == [original.json("explore", "--since", "2023")[side] for side in ("white", "draws", "black")]
    assert "month 2024-02" in bench.run("dataset", "merge", export("again", "--since", "2024-02"), status=2).stderr
    assert "cost this dataset its own" in original.run("dataset", "merge", bench.root, status=2).stderr


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (games("1. e4"), {"max_ply": 10}, "50 plies a game"),
        (games("1. e4"), {"min_games": 3}, "from 2 games on"),
        (games("1. e4", Synthetic="true"), {}, "Synthetic"),
    ],
)
def test_settings_that_conflict_are_refused(bench, new_bench, text, options, cause):
    bench.index(ALL, min_games=2)
    (other := new_bench()).index(text, **options)
    before = bench.snapshot()
    assert cause in bench.run("dataset", "merge", other.root, status=2).stderr
    assert bench.snapshot() == before


def rewritten(change, table=POSITIONS):
    """Other positions, under a manifest that vouches for them."""

    def tamper(root, listed):
        path = root / (entry := listed["positions"][0]["files"][0])["path"]
        entry |= asdict(parquet.write(path, table, [change(pq.read_table(path))]))

    return tamper


def flip(root, listed):
    data = bytearray((path := root / listed["games"][0]["path"]).read_bytes())
    data[100] ^= 1
    path.write_bytes(data)


TAMPERINGS = {
    "'../../x.parquet' is not a path": lambda _, listed: listed["games"][0].update(path="../../x.parquet"),
    "'/games/x.parquet' is not a path": lambda _, listed: listed["games"][0].update(path="/games/x.parquet"),
    "dataset format 4": lambda _, listed: listed.update(format=4),
    "000.parquet fails its SHA-256": flip,
    "000.parquet is missing": lambda root, _: shutil.rmtree(root / "evals"),
    "000.parquet does not have the columns of positions": rewritten(
        lambda rows: rows.select([0]), Table("positions", POSITIONS.columns[:1], 4096)
    ),
    "unsorted keys": rewritten(lambda rows: rows.sort_by("uci")),
    "not in UCI": rewritten(lambda rows: rows.set_column(1, "uci", pa.array(["<b>"] * len(rows)))),
    "names a game": rewritten(lambda rows: rows.set_column(10, "game", pa.array([999] * len(rows), pa.uint64()))),
}


@pytest.mark.parametrize("cause", TAMPERINGS)
def test_a_strangers_dataset_is_refused_by_name_with_nothing_written(original, bench, site, cause):
    original.run("dataset", "export", site.folder)
    listed = json.loads((site.folder / "manifest.json").read_text())
    TAMPERINGS[cause](site.folder, listed)
    site.put("manifest.json", json.dumps(listed))
    archive = shutil.make_archive(bench.folder / "packed", "zip", bench.folder, "site")
    for command in ("pull", site.url), ("merge", site.folder), ("pull", archive):
        assert cause in bench.run("dataset", *command, status=2).stderr
        assert {path.name for path in bench.folder.iterdir()} == {"site", "packed.zip"}


@pytest.mark.parametrize("entry", ["../escaped", "/escaped", "a\\..\\..\\escaped", "link"])
def test_an_archive_that_leaves_its_folder_is_refused(original, bench, entry):
    for name in "a.zip", "a.tar":
        original.run("dataset", "export", bench.folder / name)
    with zipfile.ZipFile(bench.folder / "a.zip", "a") as packed, tarfile.open(bench.folder / "a.tar", "a") as tar:
        zipped, tarred = zipfile.ZipInfo(entry), tarfile.TarInfo(entry)
        if entry == "link":
            zipped.external_attr, tarred.type, tarred.linkname = 0o120777 << 16, tarfile.SYMTYPE, ".."
        packed.writestr(zipped, "..")
        tar.addfile(tarred, io.BytesIO())
    for name in "a.zip", "a.tar":
        assert repr(entry) in bench.run("dataset", "pull", bench.folder / name, status=2).stderr
    assert {path.name for path in bench.folder.iterdir()} == {"a.zip", "a.tar"}


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tgz"])
def test_a_cut_off_archive_is_named(original, bench, name):
    original.run("dataset", "export", path := bench.folder / name)
    path.write_bytes(path.read_bytes()[:9000])
    assert name in bench.run("dataset", "pull", path, status=2).stderr
