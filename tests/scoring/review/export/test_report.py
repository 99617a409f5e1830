"""The HTML report of `tabiya insights`."""

from html.parser import HTMLParser

import pytest

from tests.scoring.review.club import FOE, ME, insights

pytestmark = pytest.mark.heavy


def test_the_report_has_charts_fetches_nothing_and_keeps_names_as_text(club, leaky):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            tags.append(tag)
            links.extend(value for name, value in attributes if name.endswith(("src", "href")))

        def handle_data(self, data):
            words.append(data)

    tags, links, words = [], [], []
    for bench in club, leaky:
        bench.run("insights", "--player", ME, "-o", bench.folder / "r.html")
        Page().feed((bench.folder / "r.html").read_text())
    assert "With your f6, peers score 0 of 6." in words
    assert (tags.count("svg"), tags.count("img"), tags.count("script")) == (11, 1, 0)
    assert all(link.startswith(("#", "data:")) for link in links)
    assert {f"Insights for {ME}", FOE, f"{FOE}, White (1)"} <= set(words)


def test_the_report_words_the_filter_that_json_gives_as_options(club):
    found = insights(club, "--speeds", "rapid,blitz", "--color", "black", "-o", path := club.folder / "black.html")
    assert found["filter"] == "--speeds blitz,rapid --color black"
    assert found["filter_description"] == "blitz or rapid, as Black"
    assert "4 games, 2024-01-15, blitz or rapid, as Black, model chessmetrics." in path.read_text()
    assert "--speeds" not in path.read_text()
