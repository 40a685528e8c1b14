"""Things that a test needs and that the repository does not hold."""

import os
from pathlib import Path

import pytest


def missing(reason):
    """A skip on a developer's machine, and a failure in CI, where a skip would hide lost coverage."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def folder_from(variable, *, holding, what):
    folder = os.environ.get(variable)
    if not folder or not Path(folder, holding).exists():
        missing(f"Set {variable} to {what}; it must hold {holding}.")
    return Path(folder).resolve()
