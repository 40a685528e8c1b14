"""Things that a test needs and that the repository does not hold."""

import os
import shutil
from pathlib import Path

import pytest

NODE_MODULES = Path(__file__).parents[1] / "node" / "node_modules"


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


def find_program(name):
    """Looks in the install that .ci/run makes, then on PATH, then where Debian puts servers."""
    install = os.environ.get("TOOLCHEF_PROGRAMS", "/opt/toolchef-programs")
    found = shutil.which(name, path=os.pathsep.join([f"{install}/bin", *os.get_exec_path(), "/usr/sbin"]))
    if not found:
        missing(f"Install {name} (see .ci/run), on PATH or in the bin folder under TOOLCHEF_PROGRAMS.")
    return Path(found)


def find_in_node_modules(path):
    find_program("node")
    if not (NODE_MODULES / path).exists():
        missing("Run `npm install --prefix tests/node --no-package-lock --ignore-scripts`.")
    return NODE_MODULES / path
