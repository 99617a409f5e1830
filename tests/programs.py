"""Programs and data files from the operating system's packages. `.ci/run` installs all of them."""

import os
import shutil

import pytest


def report_missing(name):
    """Skip the test, or fail it if `$CI` is set, where a skip would hide a broken installation."""
    report = pytest.fail if os.environ.get("CI") else pytest.skip
    report(f"{name} is not installed")


def find_program(name):
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/games") or report_missing(name)
