"""Fixtures for the whole suite."""

import pytest

from acceptance.conftest import api, other_api, project
from support.prerequisites import folder_from

__all__ = ["api", "other_api", "project"]


@pytest.fixture(scope="session")
def real_specs():
    """Real products' specs, which belong to their makers and so are kept outside the repository."""
    return folder_from("TOOLCHEF_SPECS", holding="INDEX.tsv", what="the folder of real specs")
