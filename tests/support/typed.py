"""Checks that a generated project is clean, typed Python."""

import sys

from support.recipes import succeed


def assert_clean_and_typed(folder):
    for command in (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy", "--strict", "src")):
        succeed(sys.executable, "-m", *command, cwd=folder)
