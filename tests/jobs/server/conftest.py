import pytest
from playwright.sync_api import sync_playwright

from tests.games import games
from tests.jobs.server.serving import serving
from tests.programs import find_program

MARKUP = "<img src=x onerror=alert(1)>"
ONLY_LOOPBACK = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
CASTLING = "1. e4 e5 2. Nf3 Nc6 3. Bc4 Bc5 4. O-O Nf6"


@pytest.fixture(scope="session")
def club(new_bench, stockfish):
    """A few openings in two rating bins and three months, and Anna's games, of which one is reviewed."""
    bench = new_bench()
    blunder = games("1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#", White=MARKUP, Black="Anna", UTCDate="2024.04.02")
    bench.index(
        games(CASTLING, times=30)
        + games("1. e4 e5 2. Nc3 Nf6 3. f4 d5", "0-1", times=10, UTCDate="2024.03.01")
        + games("1. e4 c5 2. Nf3 d6", "1/2-1/2", times=5)
        + games("1. d4 d5 2. c4 e6", "0-1", times=25, WhiteElo=2100, BlackElo=2100, TimeControl="180+0")
        + games("1. c4 e5", White="Anna", BlackElo=1800)
        + games("1. b3 e5", "0-1", White="Anna", Event="Casual game")
        + blunder
    )
    bench.run("review", bench.file(blunder), "--nodes", 20_000, "--workers", 1)
    return bench


@pytest.fixture(scope="session")
def masters(new_bench):
    bench = new_bench()
    over_the_board = {"Site": "Wijk aan Zee", "TimeControl": None, "UTCDate": None, "White": "A, B.", "Black": "C, D."}
    slav = "1. d4 d5 2. c4 c6 3. cxd5"
    bench.index(
        "".join(
            games(
                f"{slav} cxd5", "1/2-1/2" if year % 2 else "1-0", Date=f"{year}.01.20", WhiteElo=year, **over_the_board
            )
            for year in range(2001, 2021)
        )
        + games(f"{slav} Nf6", "0-1", Date="1999.05.01", **over_the_board)
    )
    return bench


@pytest.fixture(scope="session")
def client(club, masters):
    with serving(club.root, masters.root) as client:
        yield client


@pytest.fixture(scope="module")
def context(club):
    """The club's games are reviewed first, since engines cannot start inside Playwright's event loop."""
    chromium = find_program("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=ONLY_LOOPBACK)
        yield browser.new_context(viewport={"width": 1300, "height": 900}, reduced_motion="reduce")
        browser.close()


@pytest.fixture
def page(context):
    page, faults = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("request", lambda request: "//127.0.0.1:" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults
