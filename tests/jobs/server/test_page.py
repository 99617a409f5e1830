"""The page, in Chromium. Every test fails on a console error, and on a request that leaves the server."""

import re

from playwright.sync_api import expect

from etl.sources.inputs import SAMPLE
from jobs.server.routes.page import FILES
from scoring.output.synthetic import SYNTHETIC_GAMES
from scoring.settings import Engines
from tests.games import games
from tests.jobs.server.conftest import MARKUP
from tests.jobs.server.gestures import click_move, expect_moves, press, square
from tests.jobs.server.serving import serving

VIEWS = {
    "explore": "table",
    "search": "form",
    "repertoire": "form",
    "drill": "h2",
    "insights": "table",
    "games": "svg",
    "puzzles": "h2",
}
PASTE = """(text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
}"""


def expect_table(page, *moves):
    expect(page.locator(".move-table .move")).to_have_text(list(moves))


def test_moves_by_click_drag_table_text_and_keys(page, client):
    page.goto(client.url)
    click_move(page, "e2e4")
    expect_table(page, "e5", "c5")
    square(page, "e7").drag_to(square(page, "e4"))
    square(page, "e7").drag_to(square(page, "e5"))
    page.get_by_role("row", name="Nf3").first.click()
    expect_moves(page, "e4 e5 Nf3")
    page.keyboard.press("/")
    page.keyboard.type("Nc6 Bc4 Bc5\n")
    expect(page.locator("#panel h2").first).to_contain_text("Giuoco Piano")
    click_move(page, "e1h1")
    expect_table(page, "Nf6")
    square(page, "g8").focus()
    for key in "Enter", "ArrowDown", "ArrowDown", "ArrowLeft", "Enter":
        page.keyboard.press(key)
    expect_moves(page, "e4 e5 Nf3 Nc6 Bc4 Bc5 O-O Nf6")

    square(page, "a4").click()
    for key in "Home", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft", "f":
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile(r"side=black.*play=e2e4,e7e5$"))
    page.reload()
    expect_table(page, "Nf3", "Nc3", "Bc4")
    expect(page.locator("#board .square").first).to_have_attribute("aria-label", "h1, white rook")


def test_a_pasted_fen_and_a_promotion(page, client):
    page.goto(client.url)
    expect_table(page, "e4", "d4", "b3", "c4")
    page.evaluate(PASTE, "8/P1k5/8/8/8/8/7P/4K3 w - - 0 1")
    click_move(page, "a7a8")
    page.keyboard.press("Escape")
    click_move(page, "a7a8")
    press(page, "knight")
    expect_moves(page, "a8=N+")
    expect(square(page, "c7")).to_have_class(re.compile("check"))


def test_filters_and_sources_change_the_moves(page, client):
    page.goto(client.url)
    expect(page.locator(".chart .column")).to_have_text(["160048", "200025"])
    page.get_by_text("Filters").click()
    page.get_by_label("Blitz").check()
    expect_table(page, "d4")
    page.get_by_label("1600", exact=True).check()
    expect(page.locator(".empty")).to_contain_text("none passes")
    page.goto(f"{client.url}/?source=player&player=anna")
    expect_table(page, "b3", "c4")
    page.get_by_label("Masters").check()
    expect_table(page, "d4")
    page.get_by_role("button", name="Replay").first.click()
    expect_moves(page, "d4 d5 c4 c6 cxd5 cxd5")


def test_analysing_fills_in_evals_and_complexity(page, client):
    page.goto(f"{client.url}/?play=d2d4,d7d5")
    expect(page.locator(".move-table th").last).to_have_text("Rating")
    press(page, "Analyse")
    expect(page.locator(".move-table th").last).to_have_text("Compl.")
    expect(page.locator(".progress")).to_be_hidden()


def test_a_build_outlasts_a_reload_and_can_be_cancelled(page, club):
    with serving(club.root, engines=Engines(nodes=10**12, workers=1)) as client:
        page.goto(f"{client.url}/?view=repertoire")
        press(page, "Build")
        expect(page.locator(".progress")).to_contain_text("Fitting the prior: 0 of 6")
        page.reload()
        press(page, "Cancel")
        expect(page.get_by_role("alert")).to_contain_text("Cancelled")
        expect(page.get_by_role("button", name="Build")).to_be_enabled()


def test_solving_a_puzzle_and_seeing_its_game(page, client):
    [puzzle] = client.get("/api/reviews/puzzles?player=anna").json()["puzzles"]
    page.goto(f"{client.url}/?view=puzzles&player=anna")
    prompt = page.locator(".prompt h2")
    expect(prompt).to_have_text("Find a better move for Black")
    click_move(page, "g8f6")
    expect(prompt).to_contain_text("That is the game's move")
    expect(page.locator(".story")).to_contain_text(MARKUP)
    page.reload()
    expect(prompt).to_have_text("Find a better move for Black")
    click_move(page, puzzle["solution_uci"])
    expect(prompt).to_have_text(f"{puzzle['solution']} is right")
    expect(page.get_by_text("1 of 1 solved")).to_be_visible()

    press(page, "See the game")
    expect(page.locator(".reason")).to_contain_text("3…Nf6?? Blunder")
    expect(page.locator("#panel")).to_contain_text("By the model chessmetrics, a blunder loses 10 pawns")
    expect(page.locator(".graph circle.blunder")).to_have_count(1)
    page.locator(".graph").click(position={"x": 1, "y": 60})
    expect(square(page, "e2")).to_have_attribute("aria-label", "e2, white pawn")


def test_insights_follow_the_stored_reviews(page, bench):
    pgn = bench.file(games("1. e4 { [%eval 0.3] } e5 { [%eval 0.3] }", White="Bea", times=2))
    bench.index(pgn)
    with serving(bench.root) as client:
        page.clock.install()
        page.goto(f"{client.url}/?view=insights")
        expect(page.locator("#panel h2")).to_have_text("No games are reviewed yet")
        bench.run("review", pgn, "--no-engine")
        page.clock.fast_forward(5000)
        expect(page.locator(".figures b")).to_contain_text(["2", "2 of 2"])
        bench.run("review", bench.file(games("1. d4 { [%eval 0.2] }", "0-1", White="Bea")), "--no-engine")
        page.clock.fast_forward(5000)
        expect(page.locator(".figures b")).to_contain_text(["3", "2 of 3"])
        page.goto("about:blank")


def test_insights_draw_the_charts_and_the_leaks_that_the_server_states(page, bench):
    bench.index(games("e4 e5", "1/2-1/2", 30) + games("d4 d5", "1/2-1/2", 30))
    lost, won = (
        f"{moves} {{ [%eval 0.3] }} h3 {{ [%eval 0.3] }}" for moves in ("e4 {[%eval 0]} e5", "d4 {[%eval 0]} d5")
    )
    bench.run(
        "review", bench.file(games(lost, "1-0", 20, Black="Bea") + games(won, "0-1", 80, Black="Bea")), "--no-engine"
    )
    with serving(bench.root) as client:
        charts = client.get("/api/reviews/insights?player=bea").json()["charts"]
        page.goto(f"{client.url}/?view=insights&player=bea")
        shares = zip(*(series["values"] for series in charts["classes"]["series"]), strict=True)
        classes = page.locator(".card", has_text="Move classes")
        expect(classes.locator(".length")).to_have_text([f"{x:.1%}" for pair in shares for x in pair])
        expect(page.get_by_role("img", name="Won 80%, Drawn 0%, Lost 20%")).to_be_visible()
        exits = page.locator(".card", has_text="Leaving the book").locator(".column")
        expect(exits).to_have_text(charts["book"]["labels"])
        expect(page.locator(".weak-positions article")).to_contain_text(["you score 0% (0-16%) in 20 games"])
        assert "months" not in charts
        page.goto("about:blank")


def test_a_dot_of_the_timeline_opens_its_game(page, bench):
    first = games("1. e4 { [%eval 0.3] } e5 { [%eval 0.3] }", Black="Bea", UTCDate="2024.01.01")
    second = games("1. d4 { [%eval 0.3] } g5 { [%eval 2] }", Black="Bea", UTCDate="2024.01.02")
    bench.run("review", bench.file(first + second), "--no-engine")
    with serving(bench.root) as client:
        page.goto(f"{client.url}/?view=insights&player=bea")
        page.locator(".cloud circle").first.click()
        expect_moves(page, "e4 e5")
        page.goto("about:blank")


def test_the_page_says_in_words_which_games_it_shows(page, bench):
    pgn = bench.file(games("1. e4 { [%eval 0.3] } e5 { [%eval 0.3] }", White="Bea", Site="Chess.com"))
    bench.index(SAMPLE, limit=10)
    bench.run("review", pgn, "--no-engine")
    with serving(bench.root) as client:
        page.goto(f"{client.url}/?view=insights&player=bea&speeds=rapid&as=white")
        expect(page.locator("#synthetic")).to_have_text(SYNTHETIC_GAMES)
        expect(page.get_by_text("Rapid, as White")).to_be_visible()
        expect(page.locator("#panel")).to_contain_text("Enter its equivalent as the peers' rating.")
        expect(page.locator("#panel")).not_to_contain_text(re.compile("--[a-z]"))
        page.goto(f"{client.url}/?source=masters")
        expect(page.locator(".empty")).to_have_text("This server has no master games.")
        page.goto("about:blank")


def test_the_pages_files_name_no_option():
    scripts = [*FILES.rglob("*.js"), FILES / "index.html"]
    assert [flag for path in scripts for flag in re.findall(r"(?<![\w(-])--[a-z]+", path.read_text())] == []


def test_every_view_fits_a_phone_and_names_stay_text(page, client):
    page.set_viewport_size({"width": 360, "height": 740})
    page.emulate_media(color_scheme="dark")
    page.goto(f"{client.url}/?play=e2e4,e7e5,f1c4&player={MARKUP}")
    for view, last in VIEWS.items():
        page.get_by_role("navigation").get_by_text(view).click()
        expect(page).to_have_title(f"{view.title()} · Tabiya")
        page.locator(f"#panel :is({last}, .empty)").first.wait_for(state="attached")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not page.locator("img").count()
        if view in ("explore", "insights", "games"):
            expect(page.locator("#panel")).to_contain_text(MARKUP)


def test_a_pattern_is_set_up_on_the_board_and_its_game_opens_whole_at_the_match(page, client):
    page.goto(f"{client.url}/?view=search")
    page.get_by_label("Pieces", exact=True).check()
    page.get_by_role("radio", name="white queen").check()
    page.locator(".set-up [data-square=h5]").click()
    press(page, "Find games")
    expect(page.locator(".stored-games tbody tr")).to_have_count(1)
    expect(page.locator(".stored-games")).to_contain_text(MARKUP)
    press(page, "Replay")
    expect_moves(page, "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#")
    expect(square(page, "h5")).to_have_attribute("aria-label", "h5, white queen")
    page.reload()
    expect(page.get_by_label("As text")).to_have_value("8/8/8/7Q/8/8/8/8")


def test_the_plans_of_the_position_on_the_board(page, client):
    page.goto(f"{client.url}/?view=search&play=e2e4,e7e5")
    press(page, "Show plans")
    expect(page.locator(".plans").get_by_role("row", name="f4")).to_contain_text("10")
    expect(page.get_by_role("heading", name="Model games")).to_be_visible()


def test_a_pawn_structure_starts_from_the_board(page, client):
    page.goto(f"{client.url}/?view=search&play=e2e4,c7c5")
    page.get_by_label("Pawn structure").check()
    expect(page.get_by_label("As text")).to_have_value("8/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/8")
    press(page, "Find games")
    expect(page.locator(".stored-games tbody tr")).to_have_count(5)


def test_one_player_finds_a_master_s_games(page, client):
    page.goto(f"{client.url}/?source=player&player=A, B.&color=white")
    expect_table(page, "d4")


def test_a_pasted_game_keeps_its_names_comments_and_variations(page, client):
    page.goto(client.url)
    expect_table(page, "e4", "d4", "b3", "c4")
    page.evaluate(PASTE, f'[White "Anna"]\n[Black "{MARKUP}"]\n\n1. e4 {{Main}} e5 (1... c5 {{Sharp}} 2. Nf3) 2. Nc3')
    expect_moves(page, "e4 e5 Nc3")
    page.reload()
    for text in "Anna", MARKUP, "Main", "Sharp":
        expect(page.locator("#pasted")).to_contain_text(text)
    page.locator("#pasted .variation .move").last.click()
    expect_moves(page, "e4 c5 Nf3")
    page.locator("#pasted").get_by_role("button", name="Close").click()
    expect(page.locator("#pasted")).to_be_hidden()
