"""The library in the page, in Chromium: building, editing and drilling."""

import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from scoring.settings import Engines
from tests.courses import random_course
from tests.jobs.server.conftest import MARKUP
from tests.jobs.server.gestures import click_move, expect_moves, press
from tests.jobs.server.serving import eventually, finished, serving


@pytest.fixture
def server(page, club, bench):
    """It shares its library with `bench`."""
    with serving(club.root, engines=Engines(enabled=False), library=bench.library) as client:
        yield client
        page.goto("about:blank")


def build(page, client, query="play=e2e4", lines=2):
    page.goto(f"{client.url}/?view=repertoire&{query}")
    page.get_by_text("Build a repertoire").wait_for()
    if not page.get_by_label("Strategy").is_visible():
        press(page, "New")
    page.get_by_label("Strategy").select_option("popular")
    page.get_by_label("Lines", exact=True).fill(str(lines))
    press(page, "Build")
    expect(page.get_by_label("Strategy")).to_be_hidden()


def expect_tree(page, text):
    expect(page.locator(".tree .move")).to_have_text([re.compile(f"{re.escape(san)}$") for san in text.split()])


def expect_menu(page, *labels):
    expect(page.get_by_label("Repertoire", exact=True).locator("option")).to_have_text(list(labels))


def write_note(page, text):
    page.get_by_label("Note").fill(text)
    page.keyboard.press("Enter")
    expect(page.locator(".tree .noted")).to_have_count(1)


@contextmanager
def own_process(bench, port):
    """The server as a user starts it. It is killed at the end."""
    options = "--dataset", bench.root, "--library", bench.library, "--port", port, "--nodes", 2000, "--workers", 1
    command = [sys.executable, "-m", "jobs", "serve", "--json", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.kill()


def test_the_whole_loop_on_real_games_outlasts_the_server_and_the_terminal_shows_the_same(page, january, bench, shared):
    shutil.copytree(january.root, bench.root)
    games = shared / "players" / "lichess_export.pgn"
    bench.run("review", games, "--player", "Student", "--no-engine", "--since", "2025-01")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    prompt, note = page.locator(".prompt h2"), "Do not take on e4 at once."

    with own_process(bench, port) as url:
        page.goto(f"{url}/?view=repertoire&play=e2e4")
        page.get_by_label("Lines", exact=True).fill("4")
        page.get_by_label("Keep the moves of").fill("Student")
        page.get_by_label("Name", exact=True).fill("Mine")
        press(page, "Build")
        expect(page.locator("#panel")).to_contain_text("games of Student", timeout=120_000)
        page.locator(".tree .move").first.click()
        expect(page.locator(".remark")).to_contain_text("You played this in 18 of your last 20 games")
        click_move(page, "g1f3")
        expect(page.locator(".candidates .ours")).to_contain_text("d6")
        click_move(page, "g8f6")
        press(page, "Make it my move")
        expect(page.locator(".was").first).to_be_visible()
        write_note(page, note)
        expect(page.locator(".candidates .prepared").first).to_be_visible(timeout=120_000)
        expect(page.locator(".progress:visible")).to_have_count(0)
        tree, figures = (page.locator(part).all_inner_texts() for part in (".tree .move", ".figures b"))

        page.get_by_role("link", name="Drill 10 cards").click()
        expect(prompt).to_contain_text("Your move")
        click_move(page, "e7e5")
        expect_moves(page, "e4 e5 Nf3")
        click_move(page, "d7d6")
        expect(prompt).to_have_text("Not that. The move is 2... Nf6")
        expect(page.locator(".log")).to_contain_text(re.compile(f"games.*{note}"))
        expect(page.locator(".figures b")).to_have_text(["1", "8", "1"])
        page.goto("about:blank")

    with own_process(bench, port) as url:
        page.goto(f"{url}/?view=repertoire&play=e2e4,e7e5,g1f3,g8f6")
        expect(page.get_by_label("Note")).to_have_value(note)
        expect(page.locator(".tree .move")).to_have_text(tree)
        expect(page.locator(".figures b")).to_have_text(figures)
        page.goto(f"{url}/?view=drill")
        expect(prompt).to_have_text("Your move")
        expect_moves(page, "e4 e5 Nf3")
        expect(page.locator(".figures b")).to_have_text(["1", "8", "1"])
        page.goto("about:blank")

    [listed] = bench.json("library", "list")["repertoires"]
    assert [listed[field] for field in ("name", "lines", "moves", "due")] == ["Mine", *map(int, figures[:2]), 1]
    shown = bench.run("drill", "Mine", stdin="?\n").stdout
    assert shown.index("1. e4 e5 2. Nf3") < shown.index("The move is 2... Nf6") < shown.index(note)


def test_reading_editing_undoing_and_downloading(page, server):
    build(page, server)
    expect_tree(page, "e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6 Nc3 Nf6 f4 d5")
    expect(page.locator(".tree .share")).to_have_text(["73%", "24%"])
    page.locator(".tree .move").first.click()
    expect(page.locator(".remark")).to_contain_text(re.compile("1…e5.*41 games.*most played", re.IGNORECASE))
    write_note(page, MARKUP)
    press(page, "Drop Nc3")
    expect_tree(page, "e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6")
    expect(page.locator(".figures div").nth(2)).to_have_text("73.2%coveragewas 97.6%")
    press(page, "Undo")
    press(page, "Add Bc4")
    expect(page.locator(".candidates .prepared")).to_have_count(3)
    with page.expect_download() as download:
        press(page, "Download")
    assert re.search(f"{re.escape(MARKUP)}.*2. Bc4.*Nc6", download.value.path().read_text())

    page.keyboard.press("ArrowLeft")
    press(page, "Ban e5")
    expect(page.locator(".candidates .ours")).to_contain_text("c5")
    press(page, "Rebuild")
    expect(page.locator("#panel")).to_contain_text(re.compile("You rebuilt it|Nothing has changed"))
    assert not page.locator("img").count()


def test_a_days_drill_ends_and_practice_goes_on(page, server, bench):
    bench.run("library", "import", bench.file("1. e4 e5 2. Nf3 Nc6"), "Short", "--side", "black")
    page.goto(f"{server.url}/?view=drill")
    for button, asked in ("Next line", "Your move, in a new position"), (None, "Your move"):
        for uci, moves in ("e7e5", "e4"), ("b8c6", "e4 e5 Nf3"):
            expect_moves(page, moves)
            expect(page.locator(".prompt h2")).to_have_text(asked)
            click_move(page, uci)
        expect(page.locator(".prompt h2")).to_have_text("Line complete")
        if button:
            press(page, button)
            expect(page.locator(".log")).to_contain_text("The next card falls due on")
            press(page, "Practise anyway")
    page.get_by_label("New cards a day").fill("25")
    page.keyboard.press("Enter")
    eventually(lambda: bench.json("drill", "Short")["daily"] == 25)


def test_a_reply_that_a_game_met_is_added_with_a_click(page, server, bench):
    build(page, server, lines=1)
    bench.run("review", bench.file('[Black "Bea"]\n\n1. e4 e5 2. Nc3 d6 1-0'), "--player", "Bea", "--no-engine")
    page.reload()
    press(page, "Add a line")
    expect_tree(page, "e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6 Nc3 Nf6 f4 d5")
    expect(page.get_by_role("button", name="Add a line")).to_have_count(0)


def test_every_build_is_kept_and_a_deleted_one_comes_back(page, server):
    build(page, server, "speeds=rapid")
    build(page, server, "speeds=blitz")
    page.reload()
    expect_menu(page, "White", "White (2)")
    expect(page.locator(".tree .move").first).to_contain_text("d4")
    page.get_by_label("Repertoire", exact=True).select_option("White")
    expect(page.locator(".tree .move").first).to_contain_text("e4")
    press(page, "Delete")
    expect(page.get_by_role("heading", name="White (2)")).to_be_visible()
    page.get_by_text("White is deleted").get_by_role("button").click()
    expect_menu(page, "White", "White (2)")


def test_a_new_build_says_that_it_had_too_few_games_and_what_more_lines_would_add(page, server):
    page.goto(f"{server.url}/?view=repertoire&play=e2e4")
    page.get_by_label("Strategy").select_option("optimal")
    page.get_by_label("Lines", exact=True).fill("50")
    press(page, "Build")
    expect(page.get_by_text("Too few games: this request needs about")).to_be_visible()
    expect(page.get_by_text("10 more lines would add")).to_be_visible()


def test_a_build_that_ends_while_the_page_is_closed_is_there_afterwards(page, server):
    page.goto(f"{server.url}/?view=repertoire&play=e2e4")
    page.route(re.compile(r"/api/jobs/\w{16}"), lambda route: None)  # The page never hears that it has ended.
    press(page, "Build")
    expect(page.locator(".progress")).to_be_visible()
    page.goto("about:blank")
    eventually(lambda: not server.get("/api/about").json()["running"])
    page.unroute_all(behavior="ignoreErrors")
    page.goto(f"{server.url}/?view=repertoire")
    expect(page.get_by_role("heading", name="Black after 1. e4")).to_be_visible()


@pytest.mark.parametrize(("answer", "kept"), [("Add to the library", 2), ("No, thanks", 0)])
def test_the_repertoires_that_a_browser_holds_are_offered_once(page, server, bench, answer, kept):
    order = {"side": "black", "play": "e2e4", "lines": 2, "strategy": "popular"}
    job = server.post("/api/jobs/repertoire", json=order).json()
    finished(server, job)
    graph = server.get(f"/api/jobs/{job['id']}/graph").json()
    released = {name: graph[name] for name in ("title", "about", "side", "fen", "play", "nodes")}
    page.goto(server.url)
    held = json.dumps([released | {"job": "a"}, graph | {"job": "b"}])
    page.evaluate("(held) => localStorage.setItem('tabiya.repertoires', held)", held)
    page.goto(f"{server.url}/?view=repertoire")
    press(page, answer)
    if kept:
        expect_menu(page, "Black after 1. e4", "Black after 1. e4 (2)")
        expect_tree(page, "e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6 Nc3 Nf6 f4 d5")
        assert "most played" in bench.json("library", "show", "Black after 1. e4", "--moves", "e4 e5")["note"]
    page.reload()
    page.get_by_text("Build a repertoire").wait_for()
    expect(page.get_by_text("This browser holds")).to_have_count(0)
    assert len(bench.json("library", "list")["repertoires"]) == kept
    assert page.evaluate("localStorage.getItem('tabiya.repertoires')") == held


def test_a_large_course_is_imported_folded_and_fits_a_phone(page, server, bench):
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(f"{server.url}/?view=repertoire")
    text = random_course(2, 700) + f"1. e4 {{ {'Long. ' * 50_000} }} *"
    page.get_by_label("File", exact=True).set_input_files(bench.file(text.encode("utf-16"), "My course.pgn"))
    press(page, "Import")
    expect(page.get_by_role("heading", name="My course")).to_be_visible()
    page.locator(".tree .move").first.click()
    expect(page.locator(".tree [aria-current]")).to_have_count(1)
    assert page.locator(".tree .move").count() < 50
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_puzzles_become_homework_in_the_same_drill(page, server):
    page.goto(f"{server.url}/?view=puzzles&player=anna&phase=opening&best=5")
    press(page, "Keep 1 puzzle for the drill")
    expect(page.get_by_role("heading", name="Homework")).to_be_visible()
    expect(page.locator(".prompt h2")).to_have_text("Find a better move for Black")
    click_move(page, "g7g6")
    expect(page.locator(".prompt h2")).to_have_text("g6 is right")
    expect(page.locator(".log")).to_contain_text(MARKUP)
    expect(page.locator(".figures b")).to_have_text(["0", "0", "1"])


def test_making_it_my_move_takes_the_whole_typed_line(page, server, bench):
    bench.run("library", "import", bench.file("1. Nf3 d5 2. g3 *"), "Mine", "--side", "white")
    page.goto(f"{server.url}/?view=repertoire&name=Mine&play=d2d4,d7d5,c1f4")
    press(page, "Make it my move")
    expect(page.locator(".tree")).to_contain_text("Bf4")
    lines = bench.json("library", "show", "Mine")["line_moves"]
    assert {tuple(line[:3]) for line in lines if line[:2] == ["d4", "d5"]} == {("d4", "d5", "Bf4")}
