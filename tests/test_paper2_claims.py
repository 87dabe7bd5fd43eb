"""Each of Paper II's claims passes on made-up runs that bear it out, and fails on others."""

from functools import cache

import pandas as pd
import pytest

import iterlib
from iterbook.paper2 import claims as paper2
from iterbook.paper2.experiments import LARGER
from iterlib import mathematics_dataset

FAILED = {"differs", "not reproduced"}


@cache
def square(larger):
    """A task with a small test set, and that set's pairs."""
    ranges = {name: LARGER[name] for name in ("train_range", "test_range")} if larger else {}
    task = iterlib.task("addition", train_size=10, val_size=10, test_size=5000, **ranges)
    pairs = [tuple(map(int, task.numerals(question))) for question in task.inputs("test")]
    return task, pairs


class Run:
    """What the claims read of a result. `answer(a, b, seed)` gives a number, or "" for none."""

    status = "finished"

    def __init__(self, model, seed, larger, val, test, masked=1, answer=None):
        self.model = model
        task, self.pairs = square(larger)
        self.options = {"train_range": task.train_range, "test_range": task.test_range}
        self.answer = lambda a, b: str(answer(a, b, seed))
        self.metrics = {"val": {"exact_match": val}, "test": {"exact_match": test}}
        with_masks = {**self.metrics, "val": {"exact_match": masked}}
        self.details = {"ways": {"unmasked": {}, "masked": {"metrics": with_masks}}}

    def predictions(self):
        rows = [(f"{a}+{b}=", str(a + b), self.answer(a, b)) for a, b in self.pairs]
        frame = pd.DataFrame(rows, columns=["input", "truth", "answer"])
        return frame.assign(correct=frame.truth == frame.answer)


def as_the_paper_says(a, b, seed):
    total = a + b
    if 1000 <= total <= 3000 and (total // 100 + seed) % 3:
        return total
    if total % 100 < 20:
        return abs(total - 1000)
    return total + 100


def right_where(condition):
    return lambda a, b, seed: a + b if condition(a, b) else a + b + 7


def is_near(a, b):
    return min(a, b) >= 300 and max(a, b) < 2700


#: Each world says how the three models do, how the larger Transformer answers, and how many
#: digits the data set's answers have.
AGREES = {
    "mlp": {"val": 0.069, "test": 0.0097},
    "seq2seq": {"val": 0.999, "test": 0.013},
    "transformer": {"val": 0.86, "test": 0.13, "masked": 0.87, "answer": as_the_paper_says},
    "larger": right_where(is_near),
    "digits": 20,
}
DISAGREES = {
    "mlp": {"val": 0.9, "test": 0.9},
    "seq2seq": {"val": 0.3, "test": 0.2},
    "transformer": {"val": 1, "test": 0.01, "answer": right_where(lambda a, b: a > b > 1500)},
    "larger": right_where(lambda a, b: not is_near(a, b)),
    "digits": 25,
}


def verdicts(world, seeds=3):
    @cache
    def runs(model, larger=False):
        settings = {**world[model], "answer": world["larger"]} if larger else world[model]
        return [Run(model, seed, larger, **settings) for seed in range(seeds)]

    by_digits = [1000] * (world["digits"] + 1)
    histograms = {"modules": {"add_or_sub": {"whole": by_digits, "all": by_digits}}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(paper2, "recorded_runs", runs)
        patch.setattr(iterlib, "predictions", Run.predictions)
        patch.setattr(mathematics_dataset, "recorded", lambda: histograms)
        found = {claim.statement: claim.test() for claim in paper2.CLAIMS}
    return {name: finding for name, finding in found.items() if finding.verdict != "not run"}


def test_every_claim_can_pass():
    found = verdicts(AGREES)
    assert len(found) == len(paper2.CLAIMS) - 1  # one is about GPT-NeoX-20B itself
    assert [name for name, finding in found.items() if finding.verdict != "reproduced"] == []


def test_every_claim_can_fail():
    found = verdicts(DISAGREES)
    assert [name for name, finding in found.items() if finding.verdict not in FAILED] == []


@pytest.mark.parametrize("world", [AGREES, DISAGREES])
def test_one_seed_decides_nothing(world):
    trained = [finding for finding in verdicts(world, seeds=1).values() if finding.seeds]
    assert len(trained) == len(paper2.CLAIMS) - 2  # the language model, and its data set
    assert {finding.verdict for finding in trained} == {"inconclusive"}


def test_a_figure_between_our_two_readings_of_it_is_inconclusive():
    def two_fifths_right_and_a_quarter_no_number(a, b, seed):
        return a + b if a % 20 < 8 else "" if a % 20 < 13 else a + b + 7

    transformer = {**AGREES["transformer"], "answer": two_fifths_right_and_a_quarter_no_number}
    found = verdicts({**AGREES, "transformer": transformer})
    assert found[paper2.THOUSANDS.statement].verdict == "inconclusive"
