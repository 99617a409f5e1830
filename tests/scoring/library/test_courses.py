"""Importing a course, and getting it back."""

import random

import chess
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer_local.notation.position import parse_position
from scoring.library import Library, ban_move, export_repertoire, import_course, set_move, write_note
from scoring.library.recording import course_positions
from scoring.repertoire.course import read_course
from tests.courses import contents, random_course

pytestmark = pytest.mark.heavy

COURSE = """[Event "Introduction"]
[FEN "8/8/8/8/8/8/8/8 w - - 0 1"]

{ Read this first. } *

[Event "Open games"]
[Annotator "Somebody"]

{ Our main weapon. } 1. e4 e5 2. Nf3 Nc6! { Natural. [%cal Gc6d4] [%clk 0:05:00] } ( 2... d6 { Passive. } 3. d4 )
3. Bb5 ( { Or } 3. Bc4 Bc5 += ) 3... a6 *

[Event "Threats"]

1. e4 e5 2. Qh5 Nc6 3. Bc4 g6 ( 3... -- 4. Qxf7# ) *

[Event "A model game"]
[Result "0-1"]

1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Ba4 Nf6 5. O-O Be7 0-1
"""


def exported(bench, name="Course"):
    export_repertoire(Library(bench.library), name, out := bench.folder / "out.pgn")
    return out.read_text()


@pytest.fixture
def course(bench):
    bench.run("library", "import", bench.file(COURSE), "Course", "--side", "black")
    return bench


def test_a_course_comes_back_as_it_was_and_only_its_own_lines_are_to_learn(course):
    assert exported(course) == COURSE
    shown = course.json("library", "show", "Course")
    assert [" ".join(line[2:]) for line in shown["line_moves"]] == [
        "Nf3 Nc6 Bb5 a6",
        "Nf3 Nc6 Bc4 Bc5",
        "Qh5 Nc6 Bc4 g6",
    ]
    assert (shown["moves"], shown["coverage"]) == (6, None)


def test_an_edit_rewrites_only_its_own_chapter_which_keeps_all_else(course):
    course.run("library", "note", "Course", "Never } 1-0 [%eval 9]", "--moves", "e4 e5 Nf3 Nc6 Bc4 Bc5")
    text = exported(course)
    assert all(part in text for part in COURSE.split("\n\n") if "Natural" not in part)
    for kept in "Our main weapon.", "Natural. [%cal Gc6d4] [%clk 0:05:00]", "Passive.", "{ Or }", "+=", "Nc6 $1":
        assert kept in text
    course.run("library", "import", course.file(text), "Again", "--side", "black")
    again = course.json("library", "show", "Again", "--moves", "e4 e5 Nf3 Nc6 Bc4 Bc5")
    assert "Never ) 1-0 (%eval 9)" in again["note"]


def test_a_banned_move_of_a_course_gives_way_to_its_alternative(course):
    course.run("library", "ban", "Course", "Nc6", "--moves", "e4 e5 Nf3")
    course.run("library", "import", course.file(exported(course)), "Again", "--side", "black")
    for name in "Course", "Again":
        moves = course.json("library", "show", name, "--moves", "e4 e5 Nf3")["moves"]
        assert [move["san"] for move in moves] == ["d6", "Nc6"]


def test_chapters_from_several_positions_are_exported_in_every_format(bench):
    ending = '[FEN "8/8/8/8/8/4k3/4p3/4K3 b - - 0 60"]\n\n60... Kd3 61. Kf2 Kd2 *'
    bench.run("library", "import", bench.file(f"1. e4 e5 *\n\n{ending}"), "Two", "--side", "black")
    files = [bench.folder / f"a.{extension}" for extension in ("pgn", "bin", "html", "apkg", "json")]
    done = bench.run("library", "export", "Two", "--pgn-style", "lines", *(w for path in files for w in ("-o", path)))
    assert len(read_course(files[0], chess.BLACK).our_moves) == 3 == files[1].stat().st_size // 16
    assert "first of 2 starts" in done.stderr


def test_a_file_of_tabiyas_keeps_its_reasons_and_is_measured_as_it_was_built(club):
    club.run("library", "export", "Black", "-o", out := club.folder / "a.pgn")
    assert club.json("library", "import", out, "Copy", "--side", "black")["coverage"] == club.built["coverage"]
    own, copy = (club.json("library", "show", name, "--moves", "e4 e5 Nf3") for name in ("Black", "Copy"))
    assert (copy["moves"][0]["remark"], copy["note"]) == (own["moves"][0]["remark"], "")


def test_a_course_that_had_no_games_is_measured_by_a_rebuild_and_keeps_its_moves(course, club_games):
    done = course.json("library", "rebuild", "Course", "--dataset", club_games.root)
    assert (done["before"]["coverage"], done["changes"]) == (None, [])
    assert done["coverage"] == pytest.approx(470 / 540)
    assert exported(course) == COURSE


def edit_at_random(library, rng):
    _, board = rng.choice(list(library.read("Course").boards()))
    position = library.read("Course").positions[library.read("Course").key_of(board)]
    written = [chess.Move.from_uci(move.uci) for move in position.moves]
    moves = written if written and rng.random() < 0.5 else list(board.legal_moves)
    if not moves or rng.random() < 0.3:
        write_note(library, "Course", board, rng.choice(["", "New words."]))
    else:
        rng.choice([set_move, ban_move])(library, "Course", board, rng.choice(moves))


@pytest.mark.parametrize("positions", [800, pytest.param(5000, marks=pytest.mark.slow)])
def test_a_large_course_loses_nothing_though_every_chapter_is_written_anew(bench, positions):
    text, library = random_course(1, positions), Library(bench.library)
    saved = import_course(library, bench.file(text), "Course", chess.WHITE)
    assert len(saved.positions) >= positions
    assert exported(bench) == text
    wanted, start = contents(text), chess.Board()
    for uci, said in wanted[start.epd()].items():
        write_note(library, "Course", parse_position(moves=uci), "First.")
        wanted[start.epd()][uci] = {"First."} | {
            each for each in said if each in ("[%cal", "Ge2e4]") or isinstance(each, int)
        }
    assert all(a != b for a, b in zip(text.split("\n\n")[1::2], exported(bench).split("\n\n")[1::2], strict=True))
    assert contents(exported(bench)) == wanted


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(0, 12))
def test_after_any_edits_the_export_reads_back_as_the_library_has_it_and_undo_restores_the_file(new_bench, seed, edits):
    bench, text, rng = new_bench(), random_course(seed, 120, chapters=3), random.Random(seed)
    import_course(library := Library(bench.library), bench.file(text), "Course", chess.WHITE)
    for _ in range(edits):
        edit_at_random(library, rng)
    saved, out = library.read("Course"), exported(bench)
    _, again = course_positions(read_course(bench.file(out), chess.WHITE), [])

    def notes(positions):
        moves = ((key, move) for key, position in positions.items() for move in position.moves)
        return {(key, m.uci): (set(m.note.comments), set(m.note.drawings), set(m.note.nags)) for key, m in moves}

    assert notes(again) == notes(saved.positions)
    ours = {key: move.uci for key, each in saved.positions.items() if each.is_ours and (move := saved.chosen(key))}
    assert {key: again[key].moves[0].uci for key in ours} == ours
    while library.last_edit("Course"):
        library.undo("Course")
    assert exported(bench) == text
