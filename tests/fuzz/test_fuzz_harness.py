"""The fuzzers run rarely, so this keeps their targets in step with the code."""

import pytest
from fuzz_seeds import SEEDS
from fuzz_targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_no_seed_is_a_finding(name, tmp_path):
    seeds = SEEDS[name]()
    assert seeds
    for seed in seeds:
        TARGETS[name](seed, tmp_path)
