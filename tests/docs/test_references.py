"""Whatever the manual links to or names exists."""

import re
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, ROOT, options_of, prose

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
SOURCE_FOLDERS = (".ci", "benchmarks", "docs", "etl", "explorer_local", "jobs", "scoring", "tests")
BENCHMARK_OPTIONS = {"--rounds", "--games", "--short", "--also"}


def links(page):
    """The file and the anchor of each relative link."""
    for target in re.findall(r"\]\((?!https://)([^)]+)\)", prose(page)):
        path, _, anchor = target.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(page):
    return re.findall(r"`([^`]+)`", prose(page))


@each_page
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [path for path, _ in links(page) if not path.exists()] == []
    assert [(path.name, anchor) for path, anchor in links(page) if anchor and anchor not in anchors(path)] == []


def test_the_readme_links_to_every_page_and_some_page_to_every_other_file():
    readme, *manual = PAGES
    assert set(manual) <= {path for path, _ in links(readme)}
    files = {path for path in (ROOT / "docs").rglob("*") if path.is_file()}
    assert files <= {path for page in PAGES for path, _ in links(page)}


@each_page
def test_every_path_in_the_source_that_is_named_exists(page):
    paths = [Path(text) for text in code(page) if "/" in text and text.split("/")[0] in SOURCE_FOLDERS]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_map_names_every_folder_of_python():
    packages = [ROOT / name for name in ("etl", "explorer_local", "scoring", "jobs")]
    folders = {f"{path.parent.relative_to(ROOT)}/" for package in packages for path in package.rglob("__init__.py")}
    assert folders - set(code(ROOT / "docs" / "development.md")) == set()


@each_page
def test_every_option_and_make_target_that_is_named_exists(page):
    options = {option for text in code(page) for option in re.findall(r"--[a-z][a-z-]*", text)}
    assert options - options_of([]) - BENCHMARK_OPTIONS == set()
    targets = {text.split()[1] for text in code(page) if text.startswith("make ")}
    assert targets <= set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
