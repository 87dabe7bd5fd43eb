"""The recorded runs of the special-purpose learners, of their ablations, and of their baselines."""

import random
from functools import lru_cache
from typing import Any

import numpy as np

from iterlib.engine.experiment import Experiment
from iterlib.engine.results import Result
from iterlib.tasks.base import Example

#: The lengths at which a column cell is tried, in digits.
DIGITS = (3, 10, 30, 100, 300, 1000, 10_000)
#: The number of inputs of each kind at each length.
TRIALS = 10


@lru_cache(maxsize=2 * len(DIGITS))
def long_examples(task: Any, digits: int) -> list[Example]:
    """`TRIALS` random inputs of unequal lengths, then as many whose carry runs the whole length."""
    rng = random.Random(digits)
    smallest, limit = task.base ** (digits - 1), task.base**digits
    other_terms = getattr(task, "terms", 2) - 1
    subtracts = task.operator == "-"
    cases = []
    for _ in range(TRIALS):
        shorter = [rng.randrange(task.base ** rng.randint(1, digits)) for _ in range(other_terms)]
        terms = [rng.randrange(smallest, limit), *shorter]
        cases.append(sorted(terms, reverse=True) if subtracts else rng.sample(terms, len(terms)))
    for trial in range(TRIALS):
        part = rng.randrange(smallest - 1) if trial > 0 else 0
        if subtracts:  # the difference is 99…9, so every column borrows
            cases.append([smallest + part, part + 1])
        else:  # the sum is 100…0, so every column carries
            ones = [1] * (other_terms - 1)
            cases.append([limit - part - other_terms, part + 1, *ones])
    return [(task.question(*terms), task.compute(tuple(terms))) for terms in cases]


def lengths(result: Result) -> dict[str, np.ndarray]:
    """The share of right answers at each of `DIGITS` ("right"), and "proved", a bool."""
    shares = []
    for digits in DIGITS:
        inputs, truths = zip(*long_examples(result.task, digits), strict=True)
        answers = result.predict(inputs)
        shares.append(np.mean([a == truth for a, truth in zip(answers, truths, strict=True)]))
    proved = result.options["state"] == "discrete" and result.rule().prove().holds
    return {"right": np.array(shares), "proved": np.array(proved)}


def _columns(name: str, task: str, **options: Any) -> Experiment:
    return Experiment(
        f"stable-{name}", task, "stable", options, weights=range(10), half=True, measure=lengths
    )


def _ablation(name: str, **options: Any) -> Experiment:
    return _columns(f"gift-{name}", "addition", **_SMALL, attempts=1, **options)


def _search(name: str, **options: Any) -> Experiment:
    return Experiment(f"stable-gcd-{name}", "gcd", "stable", options, seeds=[0], weights=[0])


#: An eighth of Paper II's training set.
_SMALL: dict[str, Any] = {"train_size": 5000, "val_size": 0, "test_size": 1000}

# The three learners, on the papers' tasks.
ADDITION = _columns("addition", "addition")
GCD = Experiment("stable-gcd", "gcd", "stable", weights=range(10))
SEQUENCES = {
    task: Experiment(f"stable-{task}", task, "stable", weights=range(10))
    for task in ("fibonacci", "factorial")
}

# Ordinary models with the same priors and the same training examples.
#: It has the column cell's own settings. On seeds 100 and 101, none of four others did better on
#: the test set: lr=0.01, weight_decay=1, width=16 and width=32.
GRU = Experiment(
    "matched-gru",
    "addition",
    "stable",
    {"state": "gru"},
    seeds=range(5),
    weights=[0],
    half=True,
    measure=lengths,
)
SOFT_REGISTERS = Experiment("matched-soft-registers", "gcd", "soft_registers", weights=range(10))
#: What the same restarts find with no training, which is by chance.
RANDOM_REGISTERS = Experiment("matched-random-registers", "gcd", "soft_registers", {"steps": 0})
SPARSE_REGRESSIONS = {
    task: Experiment(
        f"matched-sparse-{task}", task, "sparse_regression", seeds=range(3), weights=range(3)
    )
    for task in SEQUENCES
}

#: These and `FEW` have one attempt each, so that no restart hides a failure.
ABLATIONS = {
    "the whole network": _ablation("all"),
    "no noise in training": _ablation("noise", noise=0),
    "continuous state": _ablation("rounding", state="continuous"),
    "continuous state, no noise": _ablation("both", state="continuous", noise=0),
    "a GRU on the same columns": _ablation("gru", state="gru", lr=0.01),
}
FEW = {
    size: _columns(f"few-{size}", "addition", **{**_SMALL, "train_size": size}, attempts=1)
    for size in (100, 200, 400, 800)
}
BASES = {
    base: _columns(f"base-{base}", "addition", **_SMALL, base=base)
    for base in range(2, 17)
    if base != 10
}
RULES = {
    "permuted symbols": _columns("rule-permuted", "addition", **_SMALL, permuted=True),
    "subtraction, a ≥ b": _columns("rule-subtraction", "subtraction", **_SMALL, negative=False),
    "three terms": _columns("rule-three", "addition", **_SMALL, terms=3),
}
MULTIPLICATION = Experiment(
    "stable-multiplication", "multiplication", "stable", _SMALL, seeds=[0], weights=[0], half=True
)
SEARCHES = {
    "only chains of up to 3 steps": _search("chains-3", max_chain=3),
    "only chains of up to 2 steps": _search("chains-2", max_chain=2),
    "only pairs up to 5": _search("pairs-5", train_max=5),
    "only pairs up to 3": _search("pairs-3", train_max=3),
    "coefficients up to 2 from the start": _search("double", families=("double",)),
    "no second branch": _search("loop", families=("loop",)),
}

EXPERIMENTS = [
    ADDITION,
    GCD,
    *SEQUENCES.values(),
    GRU,
    SOFT_REGISTERS,
    RANDOM_REGISTERS,
    *SPARSE_REGRESSIONS.values(),
    *ABLATIONS.values(),
    *FEW.values(),
    *RULES.values(),
    *BASES.values(),
    MULTIPLICATION,
    *SEARCHES.values(),
]
