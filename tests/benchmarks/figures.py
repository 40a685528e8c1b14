"""What a measure gives back, and the ways of counting that measures share."""

import json
import statistics
import time
from dataclasses import dataclass, field

from support.recipes import ROOT, succeed

# For servers that are started and listed, but never called.
UNCALLED_URL = "http://api.invalid"


@dataclass(frozen=True)
class Goal:
    """`value` must be at most `limit`, or with `at_least`, at least that."""

    what: str
    value: float
    limit: float
    at_least: bool = False

    def row(self):
        met = self.value >= self.limit if self.at_least else self.value <= self.limit
        shown = f"{self.value:.2f}" if self.value < 10 and self.value % 1 else f"{self.value:.0f}"
        return [self.what, f"{'≥' if self.at_least else '≤'} {self.limit:g}", shown, "met" if met else "**missed**"]


@dataclass(frozen=True)
class Figures:
    """`tables` are lists of rows, the first being the heading. `bars` are tokens by contender, for the chart."""

    tables: list
    goals: list
    bars: dict = field(default_factory=dict)


def markdown(rows):
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def compact(data):
    return json.dumps(data, separators=(",", ":"), ensure_ascii=False)


def tokens(texts):
    return json.loads(succeed("node", ROOT / "tests/node/count_tokens.mjs", input=json.dumps(texts)))


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def medians(samplers, rounds):
    """The median of each figure that each sampler gives. They take turns, so that noise falls on all of them alike."""
    samples = {name: [] for name in samplers}
    for _ in range(1 + rounds):
        for name, sample in samplers.items():
            samples[name].append(sample())
    # The first round fills caches.
    return {name: [*map(statistics.median, zip(*taken[1:], strict=True))] for name, taken in samples.items()}
