"""The baselines of the logical tasks and of the length benchmark.

Where `ITERLIB_DATA` names a folder with `sudoku/*.txt` and `arc/training`, recording also scores
each run on those public files. Only the scores are kept.
"""

import os
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from iterlib import metrics, tasks
from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.support.progress import say
from iterlib.tasks import SUITES
from iterlib.tasks.readers.gscan import SPLITS as GSCAN_SPLITS

#: Paper II's three models, which read and write strings.
STRINGS = ("transformer", "seq2seq", "mlp")
#: How many of ARC's 400 training tasks are scored.
ARC_SAMPLE = 40


def public(result: Result) -> dict[str, np.ndarray]:
    """For each public set: its name, the right answers, the examples, and the seconds taken."""
    folder = os.environ.get("ITERLIB_DATA")
    if not folder:
        say("ITERLIB_DATA is not set, so this run is not scored on the public files.")
        return {}
    sets = _public_sets(result.task.name, Path(folder))
    right, counts, seconds = [], [], []
    for task in sets.values():
        started = time.process_time()
        score = metrics.evaluate(task, result.predict, "test")["test"]
        seconds.append(time.process_time() - started)
        right.append(round(score["exact_match"] * score["count"]))
        counts.append(score["count"])
    return {
        "public_name": np.array(list(sets)),
        "public_right": np.array(right),
        "public_count": np.array(counts),
        "public_seconds": np.array(seconds),
    }


def _public_sets(task: str, folder: Path) -> dict[str, tasks.Task]:
    """ARC or a Sudoku task with each public file as its test split, by the file's name."""
    if task == "arc":
        sample = tasks.task("arc", path=folder / "arc" / "training", sample=ARC_SAMPLE)
        return {f"{ARC_SAMPLE} of ARC's training tasks": sample}
    files = ("easy50.txt", "top95.txt")
    return {name: tasks.task(task, path=folder / "sudoku" / name) for name in files}


def other_splits(result: Result) -> dict[str, np.ndarray]:
    """The exact match on each test of gSCAN that shares the run's training set."""
    names = [name for name in GSCAN_SPLITS if name != "length"]
    shares = []
    for name in names:
        task = result.task if name == "random" else _gscan(name)
        shares.append(metrics.evaluate(task, result.predict, "test")["test"]["exact_match"])
    return {"split_name": np.array(names), "split_exact_match": np.array(shares)}


@cache
def _gscan(split: str) -> tasks.Task:
    """The seeds share a task, because drawing its examples takes seconds."""
    return tasks.task("gscan", split=split)


def _baseline(task: str, model: str, **options: Any) -> Experiment:
    """Three seeds of a model at its preset. `options` may change both the task and the model."""
    if task in SUITES["chomsky"]:
        name = f"benchmark-{model}-{task}"
    elif "split" in options:
        name = f"suite-{task}-{options['split']}-{model}"
    else:
        name = f"suite-{task}-{model}"
    return Experiment(name, task, model, options, seeds=range(3))


# These train on lengths up to 10, and take the benchmark's own test. Seed 100 chose them.
_SHORT = {"train_up_to": 10}
_WIDE = {**_SHORT, "width": 128, "lr": 5e-3, "batch_size": 64, "curriculum": 0.0, "steps": 3000}
_TINY = {
    **_SHORT,
    "width": 32,
    "feedforward": 64,
    "lr": 5e-3,
    "batch_size": 64,
    "schedule": "cosine",
}
_SHALLOW = {**_TINY, "depth": 1, "feedforward": 128, "lr": 2e-3}

#: Each `lstm`, `mlp`, `seq2seq` and `transformer` here gets 90% on validation data, as a median.
BASELINES = [
    replace(_baseline("subtraction", "stable"), weights=range(3)),
    replace(_baseline("multiplication", "stable"), weights=range(3)),
    replace(_baseline("division", "stable"), weights=range(3)),
    _baseline("operation_table", "transformer"),
    replace(_baseline("sudoku", "grid"), weights=[0], half=True, measure=public),
    replace(_baseline("visual_sudoku", "grid"), weights=[0], half=True, measure=public),
    _baseline("scan", "seq2seq", split="simple"),
    _baseline("scan", "seq2seq", split="length"),
    _baseline("scan", "seq2seq", split="jump"),
    _baseline("scan", "seq2seq", split="turn_left"),
    replace(_baseline("gscan", "glimpse"), measure=other_splits),
    replace(_baseline("grid_world", "grid"), weights=[0], half=True),
    _baseline("grid_world_3d", "grid"),
    replace(_baseline("arc", "grid"), answers=True, measure=public),
    _baseline("even_pairs", "lstm"),
    _baseline("modular_arithmetic", "lstm"),
    _baseline("parity", "lstm"),
    _baseline("cycle_navigation", "lstm"),
    _baseline("missing_duplicate", "lstm"),
    _baseline("bucket_sort", "lstm"),
    _baseline("reverse", "lstm", **_SHORT),
    _baseline("stack_manipulation", "lstm", **_SHORT),
    _baseline("duplicate", "lstm", **_WIDE),
    _baseline("odds_first", "lstm", **_WIDE),
    _baseline("binary_addition", "lstm", **_WIDE),
    _baseline("even_pairs", "transformer", **_TINY, epochs=20),
    _baseline("parity", "transformer", **_SHALLOW, epochs=120),
    _baseline("cycle_navigation", "transformer", **_TINY, epochs=3),
    _baseline("reverse", "transformer", **_TINY, epochs=32),
    _baseline("stack_manipulation", "transformer", **_TINY, epochs=4),
    _baseline("duplicate", "transformer", **_TINY, epochs=32),
    _baseline("binary_addition", "transformer", **_TINY, epochs=24),
]

#: What the tables show: the baselines, and runs that other studies record.
SHOWN = [
    *(_baseline("addition", model) for model in (*STRINGS, "stable", "automaton")),
    _baseline("subtraction", "automaton", train_length=20),
    _baseline("subtraction", "automaton", train_length=20, negative=False),
    _baseline("multiplication", "automaton", train_length=20),
    *(_baseline(task, "automaton") for task in SUITES["chomsky"]),
    *BASELINES,
]

#: Less of the table and a weaker decay, so that the model generalises late.
GROKKING = Experiment(
    "suite-grokking",
    "operation_table",
    "transformer",
    {"train_fraction": 0.3, "weight_decay": 0.4, "epochs": 1000},
    seeds=range(3),
)

EXPERIMENTS = [GROKKING, *BASELINES]
