"""What a user does in the page."""

import re

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def square(page, name):
    return page.locator(f"#board [data-square={name}]")


def click_move(page, uci):
    expect(square(page, uci[:2])).to_have_class(re.compile("movable"))
    square(page, uci[:2]).click()
    square(page, uci[2:4]).click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def expect_moves(page, text):
    expect(page.locator("#moves .move")).to_have_text([re.compile(f"{re.escape(san)}$") for san in text.split()])
