"""Fuzzes one target with atheris. `make fuzz` runs this as `run_fuzzer.py TARGET FOLDER [libFuzzer's options]`.

A run goes on after a finding, and keeps in FOLDER/findings the shortest input for each place that raised.
"""

import logging
import random
import sys
import traceback
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["toolchef", "toolchef_templates"]):
    from fuzz_seeds import GRAFTS, SEEDS
    from fuzz_targets import TARGETS

name, folder, *options = sys.argv[1:]
corpus, findings, scratch = (Path(folder, part) for part in ("corpus", "findings", "scratch"))
seeds = SEEDS[name]()
logger = logging.getLogger(__name__)


def run(data):
    try:
        TARGETS[name](data, scratch)
    except Exception as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        kept = findings / f"{type(error).__name__}-{Path(ours[-1].filename).stem}-{ours[-1].lineno}"
        if not kept.exists() or len(data) < kept.stat().st_size:
            kept.write_bytes(data)
            logger.exception(f"The input in {kept} raised")


def mutate(data, most_bytes, seed):
    random.seed(seed)
    if name in GRAFTS and random.random() < 0.6:
        with suppress(ValueError, SyntaxError, IndexError, RecursionError):
            return GRAFTS[name](data, seeds)[:most_bytes]
    return atheris.Mutate(data, most_bytes)


for made in (corpus, findings, scratch):
    made.mkdir(parents=True, exist_ok=True)
for index, seed in enumerate(seeds):
    (corpus / f"seed-{index}").write_bytes(seed)
flags = [f"-artifact_prefix={findings}/", "-timeout=60", "-print_final_stats=1", *options]
atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
atheris.Fuzz()
